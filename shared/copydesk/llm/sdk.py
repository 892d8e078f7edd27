"""Exactly one billed request through claude-agent-sdk, with no tool, file or setting of the host."""

import asyncio
import contextlib
import os
import re
import shlex
import shutil
import signal
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk

from copydesk.contracts.budget import Usage
from copydesk.llm.billing import SPEND_LIMIT, RequestFailed, failure_kind, refusal, timed_out
from copydesk.llm.cli_diagnostics import DIAGNOSTICS, Diagnostics
from copydesk.llm.model import ModelReply, ModelRequest
from copydesk.providers import cloud, surcharge
from copydesk.service import die_with_parent
from copydesk.text import clip

_NOT_FOUND_FIX = "Check COPYDESK_EDITOR_MODEL, COPYDESK_CHECKER_MODEL and ANTHROPIC_BASE_URL."
_CREDENTIAL_FIXES = {
    "Bedrock": "Check the AWS credentials and AWS_REGION.",
    "Vertex": "Check the Google Cloud credentials and ANTHROPIC_VERTEX_PROJECT_ID.",
    "": "Check ANTHROPIC_API_KEY.",
}
_NO_CLOUD_CREDENTIALS = re.compile(r"Could not load (AWS|Google Cloud|the default) credentials")
_UNPARSED = "__unparsedToolInput"
"""The key under which the SDK passes on an answer that is not whole JSON."""
_NO_PROBES = {
    f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL": f"claude-{family}-5-5"
    for family in ("opus", "sonnet", "haiku")
}


@dataclass
class _Seen:
    """What the SDK's messages show of how the request went."""

    started: bool = False
    ended: bool = False
    stop_reason: str | None = None
    answer: dict[str, Any] | None = None
    error: str = ""
    error_type: str | None = None
    result: sdk.ResultMessage | None = None
    refusal_category: str = ""
    inference_geo: str | None = None
    diagnostics: Diagnostics = field(default_factory=Diagnostics)


async def send(request: ModelRequest) -> ModelReply:
    """Make one request. Raises `RequestFailed`. Cancelling it ends the request at once."""
    seen = _Seen()
    with tempfile.TemporaryDirectory(prefix="copydesk-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        listening = asyncio.create_task(_listen(request, _options(request, folder, seen.diagnostics), seen))
        try:
            await asyncio.wait([listening], timeout=request.timeout_s)
        finally:
            late = not listening.done()
            # The SDK gives a cancelled CLI five more seconds, in which it can spend.
            while not listening.done():
                with contextlib.suppress(OSError, ValueError):
                    os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
                await asyncio.wait([listening], timeout=0.1)
        listening.result()
        seen.diagnostics.read(folder)
    if late and seen.result is None:
        raise timed_out(request.model, request.timeout_s)
    return _reply(request, seen)


def _options(request: ModelRequest, folder: Path, diagnostics: Diagnostics) -> sdk.ClaudeAgentOptions:
    return sdk.ClaudeAgentOptions(
        model=request.model,
        system_prompt=request.system,
        output_format={"type": "json_schema", "schema": request.schema},
        # Without this, `@/some/path` in a source's text would send that file.
        verbatim_prompts=True,
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        permission_mode="dontAsk",
        extra_args={"bare": None, "no-session-persistence": None, "debug-file": str(folder / DIAGNOSTICS)},
        # Together with no retries, these two stop the CLI after its first request, however that ends.
        max_turns=1,
        max_budget_usd=1e-6,
        include_partial_messages=True,
        max_buffer_size=32 * 2**20,
        cwd=folder,
        cli_path=_launcher(folder),
        stderr=diagnostics.hear,
        env={
            "CLAUDE_CONFIG_DIR": str(folder),
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens),
            "API_TIMEOUT_MS": str(int(request.timeout_s * 1000) + 1000),
            "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": str(int(request.idle_s * 1000)),
            # A second watchdog, which would otherwise end the wait after five minutes.
            "CLAUDE_STREAM_IDLE_TIMEOUT_MS": str(int(max(request.idle_s, 300) * 1000)),
            # Even when empty, so that the shell's own cannot change the bill.
            "CLAUDE_CODE_EFFORT_LEVEL": request.effort or "",
            "CLAUDE_CODE_EXTRA_BODY": "",
            # On Bedrock the CLI would first send billed requests, to find which of its own defaults exist.
            **(_NO_PROBES if cloud() == "Bedrock" else {}),
            # The only way to the reply's headers.
            "BUN_CONFIG_VERBOSE_FETCH": "true",
            # The request has its own cache marks. The CLI's would pay to store prompts that never recur.
            "DISABLE_PROMPT_CACHING": "1",
            # That header is a system block which changes with the prompt, and would void a gateway's cache.
            "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
        },
    )


def _launcher(folder: Path) -> Path:
    """Write a script that starts the CLI, notes its process id and makes it die with this process."""
    bundled = Path(sdk.__file__).parent / "_bundled" / "claude"
    cli = str(bundled) if bundled.exists() else shutil.which("claude")
    if cli is None:
        raise RequestFailed(
            "setup", "claude-agent-sdk has no CLI for this platform. Install Claude Code.", Usage()
        )
    script = folder / "claude"
    start = shlex.join(die_with_parent.command(signal.SIGKILL, cli))
    script.write_text(
        f'#!/bin/sh\necho $$ > {shlex.quote(str(folder / "pid"))}\nexec {start} "$@"\n', "utf-8"
    )
    script.chmod(0o700)
    return script


async def _listen(request: ModelRequest, options: sdk.ClaudeAgentOptions, seen: _Seen) -> None:
    async def prompt() -> AsyncIterator[dict[str, Any]]:
        yield {"type": "user", "message": {"role": "user", "content": request.content}}

    try:
        async for message in sdk.query(prompt=prompt(), options=options):
            _note(message, seen)
    except sdk.ClaudeSDKError as error:
        # The allowance makes even a good answer end in an error, so the messages tell what happened.
        if seen.result is None:
            seen.error = seen.error or str(error)


def _note(message: sdk.Message, seen: _Seen) -> None:
    if isinstance(message, sdk.StreamEvent):
        seen.started |= message.event.get("type") == "message_start"
        usage = message.event.get("message", message.event).get("usage") or {}
        seen.inference_geo = usage.get("inference_geo") or seen.inference_geo
        if message.event.get("type") == "message_delta":
            details = message.event.get("delta", {}).get("stop_details") or {}
            seen.refusal_category = clip(str(details.get("category") or ""), 40)
            seen.ended = True
            seen.stop_reason = message.event.get("delta", {}).get("stop_reason") or seen.stop_reason
    elif isinstance(message, sdk.AssistantMessage):
        seen.stop_reason = seen.stop_reason or message.stop_reason
        for block in message.content:
            if isinstance(block, sdk.ToolUseBlock) and block.name == "StructuredOutput":
                seen.answer = block.input
            elif isinstance(block, sdk.TextBlock) and message.error:
                seen.error, seen.error_type = block.text, message.error
    elif isinstance(message, sdk.ResultMessage):
        seen.result = message


def _reply(request: ModelRequest, seen: _Seen) -> ModelReply:
    status, diagnostics = seen.result.api_error_status if seen.result else None, seen.diagnostics
    if not seen.started and status:
        fix = {401: _CREDENTIAL_FIXES[cloud()], 404: _NOT_FOUND_FIX}.get(status)
        if diagnostics.error_code == SPEND_LIMIT:
            fix = "The account has reached its monthly spend limit. Have it raised, then resume."
        message = refusal(request.model, status, seen.error, fix)
        kind = failure_kind(status, diagnostics.error_code)
        raise RequestFailed(kind, message, Usage(), status, diagnostics.retry_after_s)
    if not seen.started and diagnostics.unconnected:
        fix = "Check the network and ANTHROPIC_BASE_URL."
        cause = f"The API could not be reached ({diagnostics.unconnected}). {fix}"
        raise RequestFailed("transient", cause, Usage())
    if not seen.started and diagnostics.error_event:
        raise RequestFailed(
            "transient", f"The API did not start on {request.model}: {diagnostics.error_event}.", Usage()
        )
    if not seen.started and (
        seen.error_type in ("authentication_failed", "billing_error")
        or _NO_CLOUD_CREDENTIALS.search(seen.error)
    ):
        raise RequestFailed("setup", f"{clip(seen.error, 300)} {_CREDENTIAL_FIXES[cloud()]}", Usage())
    counted = (seen.result.model_usage or {}).values() if seen.result else ()
    usage = Usage(
        input_tokens=sum(each["inputTokens"] for each in counted),
        output_tokens=sum(each["outputTokens"] for each in counted),
        cache_read_tokens=sum(each["cacheReadInputTokens"] for each in counted),
        cache_write_tokens=sum(each["cacheCreationInputTokens"] for each in counted),
        surcharge=surcharge(request.model, seen.inference_geo),
    )
    stops = {seen.stop_reason, seen.result.stop_reason if seen.result else None}
    refused = "refusal" in stops
    truncated = (
        bool(stops & {"max_tokens", "model_context_window_exceeded"})
        or seen.error_type == "max_output_tokens"
        # The SDK loses the stop reason of a reply whose end arrives in one burst.
        or (_UNPARSED in (seen.answer or ()) and usage.output_tokens >= request.max_tokens)
    )
    if not (seen.ended and counted) or (seen.error and not (refused or truncated)):
        silent = f"broke off, or was silent for {request.idle_s:.0f} s (COPYDESK_STREAM_IDLE_S)"
        how = silent if seen.started else "never began. Check the network and ANTHROPIC_BASE_URL"
        raise RequestFailed(
            "transient", f"The answer from {request.model} {how}. {clip(seen.error, 300)}".strip(), None
        )
    return ModelReply(
        usage=usage,
        answer=None if truncated else seen.answer,
        refused=refused,
        truncated=truncated,
        refusal_category=seen.refusal_category,
    )
