"""Searching the web and MCP servers, and opening pages. A result is evidence only once it is fetched."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from urllib.parse import unquote_plus

import structlog

from copydesk.bus.connection import Bus, Unreachable
from copydesk.contracts.budget import Usage
from copydesk.contracts.library import Discover, Discovered, Previewed
from copydesk.contracts.sources import SourceProblem
from copydesk.contracts.tasks import Failure
from copydesk.contracts.versions import version_in, without_version
from copydesk.contracts.web import WebFilters, WebResult, WebSearch, host_of
from copydesk.llm.billing import BudgetClient, Receipt, RequestFailed, failure_kind
from copydesk.providers import REGIONAL, can_search_the_web, surcharge
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import parse
from copydesk.service.job import RunHasStopped, TaskFailure
from copydesk.service.journal import Journal
from copydesk.service.logs import redact
from copydesk.settings import Settings
from copydesk_librarian.mcp import ConnectorFailed, Connectors, ServerConfig
from copydesk_librarian.store import ParsedSource, SourceStore, SourceStores
from copydesk_librarian.web import AnthropicSearch, Fetcher, FetchFailed, SearchFailed, SearchReply, Searxng
from copydesk_librarian.web.downloads import BadStatus, SiteBusy

log = structlog.get_logger()

_RESULTS_A_SEARCH = 10
_RESULTS_ASKED = 30
_SEARCH_TIME_S = 120
_SEARCH_MAX_TOKENS = 4_096
"""Nearly all of it is room to think, which a model does even for this."""
_PASSING = ("too_many_requests", "unavailable")
"""Anthropic gives these codes within a reply that is a 200."""


class SearchFindings(Receipt):
    """What one search of a service gave."""

    results: tuple[WebResult, ...] = ()
    leads: tuple[str, ...] = ()
    """Addresses that came with no title or snippet."""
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
        """Search a service, or store a page. Identical requests at the same time share the work."""
        name = hashlib.sha256(
            f"{request.service} {request.query} {request.subject}".strip().encode()
        ).hexdigest()[:24]
        key = f"{request.spender.run_id}.{name}"
        if key not in self._under_way:
            self._under_way[key] = asyncio.create_task(self._answer(request, name))
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key))
        return await self._under_way[key]

    async def preview(self, url: str) -> Previewed:
        found = await self._fetch(url, WebFilters())
        return (
            Previewed(document=found.document)
            if isinstance(found, ParsedSource)
            else Previewed(cause=found.cause)
        )

    async def _answer(self, request: Discover, name: str) -> Discovered:
        store = await self._stores.of(request.spender.run_id)
        kind, _, server = request.service.partition(":")
        is_linked = kind in ("url", "link") and store.links_to(request.query)
        if kind == "link" and not is_linked:
            return Discovered(withheld="No source links to that page.")
        sent = (
            ""
            if is_linked
            else unquote_plus(request.query.split("://", 1)[-1] if kind == "url" else request.query)
        )
        if sent and (
            secret := await store.private_words(f"{sent} {request.subject}", request.users_words, server)
        ):
            return Discovered(withheld=f"Not sent, since only a private source has: {', '.join(secret)}.")
        if kind in ("url", "link"):
            return await self._open(request.query, request.filters, store, guessed=not is_linked)
        try:
            found = await self._search(request, name)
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
        listed = (*found.results, *(WebResult(url=url) for url in found.leads))
        allowed = (result for result in listed if not request.filters.refusal(result.url, result.published))
        results = tuple(allowed)[:_RESULTS_A_SEARCH]
        if kind == "web":
            await store.record(WebSearch(query=request.query, results=results))
        texts = (each for each in found.texts if not (host_of(each[0]) and request.filters.refusal(each[0])))
        documents = await asyncio.gather(*(_document(request.service, *each) for each in texts))
        urls = [result.url for result in results[: request.fetch]]
        stored = await self._store(urls, request.filters, store, documents)
        return stored.model_copy(update={"results": results})

    async def _open(self, url: str, filters: WebFilters, store: SourceStore, *, guessed: bool) -> Discovered:
        """Store a page. With an old version of one, store the current version too, if the site has it."""
        opened = await self._store([url], filters, store, guessed=guessed)
        await store.catch_up()
        page = store.catalogue.at(url)
        if page and version_in(page.uri) and not page.superseded_by:
            current = await self._fetch(without_version(page.uri), filters)
            if isinstance(current, ParsedSource) and not store.catalogue.at(current.uri):
                await store.add([current])
        return opened

    async def _store(
        self,
        urls: Sequence[str],
        filters: WebFilters,
        store: SourceStore,
        documents: Sequence[ParsedSource | SourceProblem] = (),
        *,
        guessed: bool = False,
    ) -> Discovered:
        """Store documents, and the pages that the run has not yet read or been refused.

        A `guessed` address came from no search or link, so its failure is no news to a reader.
        """
        known = {url: source.sha256 for url in urls if (source := store.catalogue.at(url))}
        failed = {
            problem.uri: problem
            for problem in store.catalogue.problems
            if not (problem.partial or problem.passing)
        }
        new = (url for url in urls if url not in known and url not in failed)
        loaded = [*await asyncio.gather(*(self._fetch(url, filters) for url in new)), *documents]
        problems = (each for each in loaded if isinstance(each, SourceProblem))
        entry = await store.add(
            [each for each in loaded if isinstance(each, ParsedSource)],
            [each.model_copy(update={"dead_end": True}) if guessed else each for each in problems],
        )
        log.info("sources.discovered", run_id=store.catalogue.run_id, new=len(entry.sources))
        return Discovered(
            sources=(*known.values(), *(source.sha256 for source in entry.sources)),
            problems=(*(failed[url] for url in urls if url in failed), *entry.problems),
        )

    async def _search(self, request: Discover, name: str) -> SearchFindings:
        kind, _, server = request.service.partition(":")
        query = request.query
        if kind == "web" and "site:" not in query:
            query = " ".join([query, " OR ".join(f"site:{site}" for site in request.filters.sites)]).strip()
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
                return await paid(request.service, fee, lambda: self._mcp(server, request, fee))
            return await journal.once(name, SearchFindings, lambda: self._mcp(server, request, fee))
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

    async def _mcp(self, server: str, request: Discover, fee: Usage) -> SearchFindings:
        try:
            found = await self._connectors.search(server, request.query, request.subject)
        except ConnectorFailed as error:
            raise RequestFailed("tool", error.cause, None if error.maybe_billed else Usage()) from error
        texts = tuple((text.uri, text.title, text.text) for text in found.documents)
        return SearchFindings(usage=fee, leads=tuple(found.leads), texts=texts)

    async def _fetch(self, url: str, filters: WebFilters) -> ParsedSource | SourceProblem:
        try:
            return ParsedSource.fetched(url, await self._fetcher.fetch(url, filters))
        except (FetchFailed, Unreadable) as error:
            is_missing = isinstance(error, BadStatus) and error.status in (404, 410)
            return SourceProblem(
                uri=url, cause=str(error), passing=isinstance(error, SiteBusy), dead_end=is_missing
            )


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
        leads = await Searxng(url).search(query, _RESULTS_ASKED)
    except SearchFailed as error:
        raise RequestFailed("transient" if error.status == 429 else "tool", str(error), Usage()) from error
    return SearchFindings(usage=Usage(), results=tuple(leads))


async def _anthropic(engine: AnthropicSearch, query: str) -> SearchFindings:
    try:
        reply = await engine.search(query)
    except SearchFailed as error:
        usage = _usage(error.usage) if error.usage else None if error.maybe_billed else Usage()
        lasting = error.usage and error.error_code not in _PASSING
        kind = "tool" if lasting else failure_kind(error.status, error.error_code)
        raise RequestFailed(kind, str(error), usage, error.status, error.retry_after_s) from error
    return SearchFindings(usage=_usage(reply), results=tuple(reply.leads))


def _usage(reply: SearchReply) -> Usage:
    return Usage(
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cache_read_tokens=reply.cache_read_tokens,
        cache_write_tokens=reply.cache_write_tokens,
        web_searches=reply.searches,
        surcharge=surcharge("", reply.inference_geo, environ={}),
    )
