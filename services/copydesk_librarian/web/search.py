"""Web search results, and the SearXNG client. A result is only an address to fetch, never evidence."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

import httpx
from pydantic import Field, ValidationError

from copydesk.contracts.base import Contract
from copydesk.contracts.web import WebResult, host_of
from copydesk.providers import SEARXNG_HEADERS, searxng_advice, searxng_endpoint
from copydesk.readers.metadata import stated_date
from copydesk.text import clip

_SNIPPET_CHARS = 300


@dataclass(frozen=True)
class SearchReply:
    """The leads of a paid search, and what it used."""

    leads: list[WebResult]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    searches: int
    inference_geo: str | None = None


class SearchFailed(Exception):
    """The search did not happen, which is not the same as finding nothing."""

    def __init__(
        self,
        cause: str,
        *,
        status: int | None = None,
        maybe_billed: bool = False,
        usage: SearchReply | None = None,
        error_code: str = "",
        retry_after_s: float | None = None,
    ) -> None:
        self.cause = clip(cause, 400)
        super().__init__(self.cause)
        self.status = status
        """The HTTP status that refused the request."""
        self.maybe_billed = maybe_billed
        self.error_code = error_code
        self.retry_after_s = retry_after_s
        self.usage = usage
        """What was billed, if the reply arrived whole."""


def web_leads(found: Iterable[tuple[str, str, str, str]]) -> list[WebResult]:
    """The results with a web address, each once and in order, from address, title, date and snippet."""
    leads: dict[str, WebResult] = {}
    for url, title, dated, snippet in found:
        if host_of(url) and url not in leads:
            leads[url] = WebResult(
                url=url,
                title=clip(title or url, 200),
                published=stated_date(dated),
                snippet=clip(snippet, _SNIPPET_CHARS),
            )
    return list(leads.values())


class _Result(Contract):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published: str | None = Field(None, alias="publishedDate")


class _Answer(Contract):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []  # noqa: RUF012


class Searxng:
    def __init__(self, url: str, *, timeout_s: float = 30.0) -> None:
        self._url = searxng_endpoint(url)
        self._timeout_s = timeout_s

    async def search(self, query: str, limit: int) -> list[WebResult]:
        # To SearXNG a word that starts with one of these picks an engine, a language or a time-out.
        words = " ".join(filter(None, (word.lstrip("!:<") for word in query.split())))
        try:
            async with (
                asyncio.timeout(self._timeout_s),
                httpx.AsyncClient(trust_env=False, timeout=None) as http,
            ):
                response = await http.get(
                    self._url,
                    params={"q": words, "format": "json", "language": "all"},
                    headers=SEARXNG_HEADERS,
                )
        except TimeoutError:
            raise SearchFailed(f"SearXNG did not answer in {self._timeout_s:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise SearchFailed("SearXNG could not be reached; check COPYDESK_SEARXNG_URL") from None
        if (status := response.status_code) != 200:
            fix = searxng_advice(status)
            raise SearchFailed(f"SearXNG answered HTTP {status}; {fix}", status=status)
        try:
            answer = _Answer.model_validate_json(response.content)
        except ValidationError:
            raise SearchFailed("the answer is not SearXNG's JSON; check COPYDESK_SEARXNG_URL") from None
        leads = web_leads(
            (result.url or "", result.title or "", result.published or "", result.content or "")
            for result in answer.results
        )
        # An engine that failed earlier is listed as suspended on every query, and was not asked this one.
        failed = [each for each in answer.unresponsive_engines if not each[-1].startswith("Suspended")]
        if not leads and failed:
            engines = ", ".join(sorted(": ".join(each) for each in failed))
            raise SearchFailed(f"SearXNG's engines failed ({engines})")
        return leads[:limit]
