"""Web search through the operator's SearXNG."""

import asyncio

import httpx
from pydantic import ValidationError

from copydesk.contracts.base import Contract
from copydesk.llm.providers import SEARXNG_HEADERS
from copydesk_librarian.web.leads import Lead, SearchFailed, web_leads


class _Result(Contract):
    url: str | None = None
    title: str | None = None


class _Answer(Contract):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []  # noqa: RUF012


class Searxng:
    def __init__(self, url: str, *, timeout_s: float = 30.0) -> None:
        self._url = url.rstrip("/").removesuffix("/search") + "/search"
        self._timeout_s = timeout_s

    async def search(self, query: str, limit: int) -> list[Lead]:
        # To SearXNG a word that starts with one of these picks an engine, a language or a time-out.
        words = " ".join(filter(None, (word.lstrip("!:<") for word in query.split())))
        try:
            async with (
                asyncio.timeout(self._timeout_s),
                httpx.AsyncClient(trust_env=False, timeout=None) as http,
            ):
                response = await http.get(
                    self._url, params={"q": words, "format": "json"}, headers=SEARXNG_HEADERS
                )
        except TimeoutError:
            raise SearchFailed(f"SearXNG did not answer in {self._timeout_s:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise SearchFailed("SearXNG could not be reached; check COPYDESK_SEARXNG_URL") from None
        if (status := response.status_code) != 200:
            fix = (
                "add json to search.formats in its settings.yml"
                if status == 403
                else "check COPYDESK_SEARXNG_URL"
            )
            raise SearchFailed(f"SearXNG answered HTTP {status}; {fix}", status=status)
        try:
            answer = _Answer.model_validate_json(response.content)
        except ValidationError:
            raise SearchFailed("the answer is not SearXNG's JSON; check COPYDESK_SEARXNG_URL") from None
        leads = web_leads((each.url or "", each.title or "") for each in answer.results)
        # An engine that failed earlier is listed as suspended on every query, and was not asked this one.
        failed = [each for each in answer.unresponsive_engines if not each[-1].startswith("Suspended")]
        if not leads and failed:
            engines = ", ".join(sorted(": ".join(each) for each in failed))
            raise SearchFailed(f"SearXNG's engines failed ({engines})")
        return leads[:limit]
