"""Adding to a run's sources from the web and from MCP servers. A lead is evidence only once it is fetched."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Mapping

import structlog

from copydesk.bus.connection import Bus, Unreachable
from copydesk.contracts.budget import Usage
from copydesk.contracts.library import Discover, Discovered, Previewed
from copydesk.contracts.sources import SourceProblem
from copydesk.contracts.tasks import Failure
from copydesk.llm.billing import BudgetClient, Receipt, RequestFailed, failure_kind
from copydesk.llm.providers import REGIONAL, can_search_the_web, surcharge
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import parse
from copydesk.service.job import RunHasStopped, TaskFailure
from copydesk.service.journal import Journal
from copydesk.service.logs import redact
from copydesk.settings import Settings
from copydesk_librarian.mcp import ConnectorFailed, Connectors, ServerConfig
from copydesk_librarian.store import ParsedSource, SourceStore, SourceStores
from copydesk_librarian.web import AnthropicSearch, Fetcher, FetchFailed, SearchFailed, SearchReply, Searxng

log = structlog.get_logger()

_PAGES_PER_SEARCH = 5
_SEARCH_TIME_S = 120
_SEARCH_MAX_TOKENS = 4_096
"""Nearly all of it is room to think, which a model does even for this."""
_PASSING = ("too_many_requests", "unavailable")
"""Anthropic gives these codes within a reply that is a 200."""


class SearchFindings(Receipt):
    """What one search of a service gave."""

    leads: tuple[str, ...] = ()
    texts: tuple[tuple[str, str, str], ...] = ()
    """The URI, title and text of each document."""


class Discovery:
    def __init__(
        self,
        bus: Bus,
        settings: Settings,
        stores: SourceStores,
        fetcher: Fetcher,
        servers: Mapping[str, ServerConfig],
        connectors: Connectors,
    ) -> None:
        self._bus = bus
        self._settings = settings
        self._stores = stores
        self._fetcher = fetcher
        self._servers = servers
        self._connectors = connectors
        self._under_way: dict[str, asyncio.Task[Discovered]] = {}

    async def discover(self, request: Discover) -> Discovered:
        """Search a service and store what it finds. Identical requests at the same time share one search."""
        name = hashlib.sha256(f"{request.service} {request.query}".encode()).hexdigest()[:24]
        key = f"{request.spender.run_id}.{name}"
        if key not in self._under_way:
            self._under_way[key] = asyncio.create_task(self._answer(request, name))
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key))
        return await self._under_way[key]

    async def preview(self, url: str) -> Previewed:
        found = await self._fetch(url)
        return (
            Previewed(document=found.document)
            if isinstance(found, ParsedSource)
            else Previewed(cause=found.cause)
        )

    async def _answer(self, request: Discover, name: str) -> Discovered:
        store = await self._stores.of(request.spender.run_id)
        try:
            found = await self._search(request, name, store)
        except TaskFailure as error:
            failure = error.failure.model_copy(update={"message": redact(error.failure.message)})
            if not isinstance(error, RequestFailed):
                return Discovered(failure=failure)
            problem = SourceProblem(uri=request.service, cause=failure.message, search=True)
            await store.add([], [problem])
            return Discovered(failure=failure, problems=(problem,), has_sources=bool(store.catalogue.sources))
        except Unreachable as error:
            return Discovered(failure=Failure(kind="transient", message=str(error)))
        except RunHasStopped:
            return Discovered(deferred=True)
        known = {source.uri: source.sha256 for source in store.catalogue.sources.values()}
        failed = {problem.uri: problem for problem in store.catalogue.problems if not problem.partial}
        leads = list(dict.fromkeys(found.leads))[:_PAGES_PER_SEARCH]
        loaded = await asyncio.gather(
            *(self._fetch(url) for url in leads if url not in known and url not in failed),
            *(_document(request.service, *each) for each in found.texts),
        )
        entry = await store.add(
            [each for each in loaded if isinstance(each, ParsedSource)],
            [each for each in loaded if isinstance(each, SourceProblem)],
        )
        log.info(
            "sources.discovered", run_id=request.spender.run_id, by=request.service, new=len(entry.sources)
        )
        return Discovered(
            sources=(
                *(known[url] for url in leads if url in known),
                *(each.sha256 for each in entry.sources),
            ),
            problems=(*(failed[url] for url in leads if url in failed), *entry.problems),
        )

    async def _search(self, request: Discover, name: str, store: SourceStore) -> SearchFindings:
        kind, _, server = request.service.partition(":")
        query = request.query
        if kind in ("url", "link"):
            allowed = kind == "url" or store.links_to(query)
            return SearchFindings(usage=Usage(), leads=(query,) if allowed else ())
        journal = Journal(self._bus, f"{request.spender.run_id}.searches")

        async def paid(
            model: str, most: Usage, search: Callable[[], Awaitable[SearchFindings]]
        ) -> SearchFindings:
            spender = request.spender.model_copy(update={"model": model, "step": f"search.{name}"})
            budget = BudgetClient(self._bus, self._settings, spender)
            return await budget.buy(
                journal, name, SearchFindings, search, most=most, timeout_s=_SEARCH_TIME_S
            )

        if kind == "mcp":
            if server not in self._servers:
                raise TaskFailure(
                    "setup", f"There is no MCP server {server} in the file that COPYDESK_MCP_CONFIG names."
                )
            fee = Usage(fee_usd=self._servers[server].cost_usd)
            if fee.fee_usd:
                return await paid(request.service, fee, lambda: self._mcp(server, query, fee))
            return await journal.once(name, SearchFindings, lambda: self._mcp(server, query, fee))
        if url := self._settings.searxng_url:
            return await journal.once(name, SearchFindings, lambda: _searxng(url, query))
        if not can_search_the_web():
            raise TaskFailure("setup", "Web search needs ANTHROPIC_API_KEY or COPYDESK_SEARXNG_URL.")
        engine = AnthropicSearch(self._settings.search_model, _SEARCH_MAX_TOKENS)
        most = Usage(
            input_tokens=engine.max_input_tokens,
            output_tokens=engine.max_output_tokens,
            web_searches=1,
            surcharge=REGIONAL,
        )
        return await paid(self._settings.search_model, most, lambda: _anthropic(engine, query))

    async def _mcp(self, server: str, query: str, fee: Usage) -> SearchFindings:
        try:
            found = await self._connectors.search(server, query)
        except ConnectorFailed as error:
            raise RequestFailed("tool", error.cause, None if error.maybe_billed else Usage()) from error
        texts = tuple((each.uri, each.title, each.text) for each in found.documents)
        return SearchFindings(usage=fee, leads=tuple(found.leads), texts=texts)

    async def _fetch(self, url: str) -> ParsedSource | SourceProblem:
        try:
            page = await self._fetcher.fetch(url)
            open_web = self._fetcher.is_open_web(url, page)
            return ParsedSource(url, page.document, open_web=open_web).with_pdf(page.data)
        except (FetchFailed, Unreadable) as error:
            return SourceProblem(uri=url, cause=str(error))


async def _document(service: str, uri: str, title: str, text: str) -> ParsedSource | SourceProblem:
    try:
        document = await parse("result.md", text.encode("utf-8-sig"))
    except Unreadable as error:
        return SourceProblem(uri=uri, cause=str(error))
    return ParsedSource(
        uri, document.model_copy(update={"title": title or document.title}), via=service.removeprefix("mcp:")
    )


async def _searxng(url: str, query: str) -> SearchFindings:
    try:
        leads = await Searxng(url).search(query, _PAGES_PER_SEARCH)
    except SearchFailed as error:
        raise RequestFailed("transient" if error.status == 429 else "tool", str(error), Usage()) from error
    return SearchFindings(usage=Usage(), leads=tuple(lead.url for lead in leads))


async def _anthropic(engine: AnthropicSearch, query: str) -> SearchFindings:
    try:
        reply = await engine.search(query)
    except SearchFailed as error:
        usage = _usage(error.usage) if error.usage else None if error.maybe_billed else Usage()
        lasting = error.usage and error.error_code not in _PASSING
        kind = "tool" if lasting else failure_kind(error.status, error.error_code)
        raise RequestFailed(kind, str(error), usage, error.status, error.retry_after_s) from error
    return SearchFindings(usage=_usage(reply), leads=tuple(lead.url for lead in reply.leads))


def _usage(reply: SearchReply) -> Usage:
    return Usage(
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cache_read_tokens=reply.cache_read_tokens,
        cache_write_tokens=reply.cache_write_tokens,
        web_searches=reply.searches,
        surcharge=surcharge("", reply.inference_geo, environ={}),
    )
