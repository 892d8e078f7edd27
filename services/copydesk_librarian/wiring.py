"""Wires the librarian."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from copydesk.bus import subjects
from copydesk.contracts.library import (
    Deleted,
    Discover,
    Discovered,
    Excerpts,
    Locate,
    Preview,
    Previewed,
    Read,
    Search,
)
from copydesk.contracts.search import SearchRequest, SearchResult
from copydesk.contracts.tasks import IngestWork, Output, RereadWork
from copydesk.readers.sandbox import retire_idle
from copydesk.service.app import Service
from copydesk.service.job import Job, TaskFailure
from copydesk.service.worker import Worker, while_wanted
from copydesk.sources.cache import cache_of
from copydesk_librarian.index.cache import IndexCache
from copydesk_librarian.ingest.discovery import Discovery
from copydesk_librarian.ingest.task import Ingester
from copydesk_librarian.mcp import Connectors, load_servers
from copydesk_librarian.pending_searches import PendingSearches
from copydesk_librarian.refresh.task import Refresher
from copydesk_librarian.row_finder import RowFinder
from copydesk_librarian.search.semantic import Semantic, model_for
from copydesk_librarian.store import SourceStores
from copydesk_librarian.web import Fetcher

_RUNS_A_SLOT = 4


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    settings = service.settings
    servers = load_servers(settings.mcp_config) if settings.mcp_config else {}
    model = model_for(settings.semantic_model)
    async with AsyncExitStack() as held:
        indexes = IndexCache(held.enter_context(cache_of(settings)))
        fetching = Fetcher(
            indexes.parse,
            allow_hosts=settings.allow_hosts,
            host_interval_s=settings.host_interval_s,
            contact=settings.contact,
            proxy=settings.fetch_proxy,
            chromium=settings.chromium,
        )
        fetcher = await held.enter_async_context(fetching)
        connectors = await held.enter_async_context(Connectors(servers))
        stores = SourceStores(service.bus, indexes, Semantic(model, indexes.cache))
        discovery = Discovery(service.bus, settings, stores, fetcher, servers, connectors)
        ingester = Ingester(service.bus, settings.collections, fetcher, indexes)
        searches = PendingSearches(stores, ingester)
        refresher = Refresher(service.bus, stores, ingester, discovery)
        locator = RowFinder(stores)

        async def perform(job: Job) -> Output:
            work = job.task.work
            if isinstance(work, IngestWork):
                return await refresher.ingest(job, work)
            if isinstance(work, RereadWork):
                return await refresher.refresh(job, work.reread)
            raise TaskFailure("logic", f"The librarian cannot do {work.kind} work.")

        @service.responder(subjects.SEARCH)
        async def search(request: Search) -> Excerpts:
            return await searches.search(request)

        @service.responder(subjects.READ)
        async def read(request: Read) -> Excerpts:
            return await searches.read(request)

        @service.responder(subjects.LOOK)
        async def look(request: SearchRequest) -> SearchResult:
            return await searches.look(request)

        @service.responder(subjects.FORGET, every_replica=True)
        async def forget(request: Deleted) -> Deleted:
            await stores.forget_deleted()
            return request

        @service.responder(subjects.LOCATE)
        async def locate(request: Locate) -> Excerpts:
            return await locator.locate(request)

        @service.responder(subjects.DISCOVER)
        async def discover(request: Discover) -> Discovered:
            return await discovery.discover(request)

        @service.responder(subjects.PREVIEW)
        async def preview(request: Preview) -> Previewed:
            return await (
                refresher.dry_run(request.again) if request.again else discovery.preview(request.url)
            )

        # Ingestion is mostly waiting, and a small run must find a slot beside several large ones.
        worker = Worker(service, partial(while_wanted, perform))
        worker.take("librarian", subjects.LIBRARIAN_TASKS, slots=settings.slots * _RUNS_A_SLOT)
        service.background(stores.forget_idle)
        service.background(retire_idle)
        yield
