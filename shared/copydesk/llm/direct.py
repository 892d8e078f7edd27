"""Exactly one billed request to OpenAI, Gemini, OpenRouter, Ollama or an OpenAI-compatible server."""

import asyncio
import json
import os
from dataclasses import dataclass
from typing import Any, cast

import httpx2
import pydantic_ai as ai
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from copydesk.contracts.budget import Usage
from copydesk.llm.billing import RequestFailed, failure_kind, refusal, seconds_to_wait, timed_out
from copydesk.llm.model import ModelReply, ModelRequest
from copydesk.llm.prices import Prices
from copydesk.providers import Provider, provider_of
from copydesk.settings import Settings
from copydesk.text import clip

_CONNECTING_S = 10


async def send(request: ModelRequest) -> ModelReply:
    """Make one request. Raises `RequestFailed`. Cancelling it ends the request at once."""
    provider = provider_of(request.model)
    assert provider
    clock = _Clock(asyncio.get_running_loop().time() + request.timeout_s)
    # Longer than the request's own limit, which `clock` keeps.
    timeout = httpx2.Timeout(request.timeout_s + 1, connect=_CONNECTING_S)
    try:
        async with httpx2.AsyncClient(timeout=timeout) as http:
            response = await _stream(_client(provider, request.model, http), request, clock)
    except TimeoutError:
        if not clock.fell_silent:
            raise timed_out(request.model, request.timeout_s) from None
        silent = f"was silent for {request.idle_s:.0f} s (COPYDESK_STREAM_IDLE_S)"
        raise RequestFailed("transient", f"The answer from {request.model} {silent}.", None) from None
    except (exceptions.AgentRunError, exceptions.UserError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise _failure(provider, request.model, error, began=clock.began) from error
    return _reply(request, response)


@dataclass
class _Clock:
    deadline: float
    began: bool = False
    fell_silent: bool = False
    """Whether the limit in force is the one on silence."""

    def after_event(self, idle_s: float) -> float:
        """The time by which the next event must come."""
        due = asyncio.get_running_loop().time() + idle_s
        self.fell_silent = due < self.deadline
        return min(due, self.deadline)


async def _stream(model: Model, request: ModelRequest, clock: _Clock) -> ai.ModelResponse:
    # Not a tool: a local server enforces a format with any template, and some reasoning models take no tools.
    parameters = ModelRequestParameters(
        output_mode="native" if model.profile.get("supports_json_schema_output") else "prompted",
        output_object=OutputObjectDefinition(request.schema, name="StructuredOutput", strict=False),
        prompted_output_template=False,
    )
    prompt = (ai.SystemPromptPart(request.system), ai.UserPromptPart("\n".join(request.blocks)))
    async with (
        asyncio.timeout_at(clock.deadline) as limit,
        model_request_stream(
            model,
            [ai.ModelRequest(parts=prompt)],
            model_settings=_settings(model, request),
            model_request_parameters=parameters,
            instrument=False,
        ) as stream,
    ):
        clock.began = True
        # A model may think in silence, so silence counts only once it has begun to answer.
        async for event in stream:
            if isinstance(event, ai.PartDeltaEvent | ai.PartStartEvent):
                limit.reschedule(clock.after_event(request.idle_s))
        return stream.get()


def _client(provider: Provider, model: str, http: httpx2.AsyncClient) -> Model:
    name, url = model.partition(":")[2], os.environ.get(provider.url_variable) or provider.default_url
    # A key is always given, or the OpenAI client would send OPENAI_API_KEY to another provider.
    key = provider.key() or "none"
    match provider.name:
        case "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=url, http_client=http))
        case "openrouter":
            from pydantic_ai.models.openrouter import OpenRouterModel
            from pydantic_ai.providers.openrouter import OpenRouterProvider

            return OpenRouterModel(
                name, provider=OpenRouterProvider(api_key=key, base_url=url, http_client=http)
            )
        case "ollama":
            from pydantic_ai.models.ollama import OllamaModel
            from pydantic_ai.providers.ollama import OllamaProvider

            return OllamaModel(name, provider=OllamaProvider(api_key=key, base_url=url, http_client=http))
        case _:
            from pydantic_ai.models.openai import OpenAIChatModel
            from pydantic_ai.providers.openai import OpenAIProvider

            return OpenAIChatModel(name, provider=OpenAIProvider(api_key=key, base_url=url, http_client=http))


def _settings(model: Model, request: ModelRequest) -> ai.ModelSettings:
    settings: dict[str, Any] = {"max_tokens": request.max_tokens, "max_retries": 0}
    if request.effort:
        settings["thinking"] = "xhigh" if request.effort == "max" else request.effort
    if model.system == "openrouter":
        # It chooses among hosts whose prices differ, and only this price was reserved.
        prompt, completion = Prices(Settings().prices).per_million(request.model, request.most)
        settings["openrouter_provider"] = {
            "max_price": {"prompt": float(prompt), "completion": float(completion)}
        }
    return cast(ai.ModelSettings, settings)


def _failure(provider: Provider, model: str, error: Exception, *, began: bool) -> RequestFailed:
    said = clip(str(getattr(error, "body", None) or error), 300)
    if isinstance(error, exceptions.ModelHTTPError) and not (began or error.in_stream):
        status = error.status_code
        fixes = {
            401: f"Check {provider.key_variables[0]}.",
            404: f"Check its name and {provider.url_variable}.",
        }
        # It comes as a 429, and no wait ends it.
        no_credit = isinstance(error, exceptions.ModelQuotaExceededError)
        message = refusal(model, 402 if no_credit else status, said, fixes.get(status))
        wait_s = seconds_to_wait(None if error.retry_after is None else f"{error.retry_after:f}")
        return RequestFailed("setup" if no_credit else failure_kind(status), message, Usage(), status, wait_s)
    if isinstance(error, exceptions.ModelConnectionError) and error.phase in ("pool", "connect"):
        fix = f"Check the network and {provider.url_variable}."
        return RequestFailed("transient", f"The API could not be reached ({said}). {fix}", Usage())
    if isinstance(error, exceptions.UserError | httpx2.InvalidURL) and not began:
        return RequestFailed("setup", f"No request can be made of {model}: {said}", Usage())
    return RequestFailed("transient", f"The answer from {model} broke off. {said}", None)


def _reply(request: ModelRequest, response: ai.ModelResponse) -> ModelReply:
    counted, answer = response.usage, _json_object(response.text or "")
    refused = response.finish_reason == "content_filter" or "refusal" in (response.provider_details or {})
    truncated = response.finish_reason == "length"
    # The count comes last, so a stream that lacks both it and a whole answer was cut.
    if response.finish_reason == "error" or not (counted.output_tokens or answer or refused or truncated):
        raise RequestFailed("transient", f"The answer from {request.model} broke off.", None)
    usage = Usage(
        input_tokens=max(counted.input_tokens - counted.cache_read_tokens - counted.cache_write_tokens, 0),
        output_tokens=counted.output_tokens,
        cache_read_tokens=counted.cache_read_tokens,
        cache_write_tokens=counted.cache_write_tokens,
    )
    return ModelReply(usage=usage, answer=answer, refused=refused, truncated=truncated)


def _json_object(text: str) -> dict[str, Any] | None:
    """Parse the object in a reply. A server that enforces no format may put a code fence around it."""
    try:
        return dict(json.loads(text[text.index("{") : text.rindex("}") + 1]))
    except (ValueError, RecursionError):
        return None
