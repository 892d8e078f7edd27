"""Reading an earlier run's sources again, for a refresh or for its dry run."""

import asyncio

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.bus.library import Catalogue
from copydesk.contracts.library import Previewed, Search, SourcesStored
from copydesk.contracts.plan import Question
from copydesk.contracts.refresh import Reread, SourceComparison
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import Source
from copydesk.contracts.tasks import Ingested, IngestWork
from copydesk.service.job import Job, RunHasStopped, TaskFailure
from copydesk.service.library import UNSEEN_PAGES, Library
from copydesk.sources.snapshots import without_passages
from copydesk.text import terms
from copydesk_librarian.ingest.discovery import Discovery
from copydesk_librarian.ingest.task import Ingester, Reviser
from copydesk_librarian.other_runs import sources_of_runs
from copydesk_librarian.refresh.source_diff import SourceVersion, by_name, compare
from copydesk_librarian.store import ParsedSource, SourceStore, SourceStores, snapshot_of

_RANKED = 6


class Refresher:
    def __init__(self, bus: Bus, stores: SourceStores, ingester: Ingester, discovery: Discovery) -> None:
        self._bus = bus
        self._stores = stores
        self._ingester = ingester
        self._discovery = discovery

    async def refresh(self, job: Job, reread: Reread) -> SourceComparison:
        """Read the sources again, repeat the searches, and compare the result with the earlier run's."""
        before = await self._earlier(reread)
        store = await self._stores.of(job.task.run_id)
        await self._ingester.ingest(store, _to_read(reread, before), self._reviser(before))
        for service in Library(job).services:
            for query in reread.searches:
                await job.ensure_lease()
                found = await self._discovery.discover(Library(job).discovery(service, query, UNSEEN_PAGES))
                if found.deferred:
                    raise RunHasStopped
                if found.failure:
                    raise TaskFailure(found.failure.kind, found.failure.message)
        await store.catch_up()
        # What an earlier delivery of this task kept from the old run was not read again.
        stamps = {(version.source.sha256, version.source.retrieved_at) for version in before.values()}
        read = [
            source
            for source in store.catalogue.sources.values()
            if (source.sha256, source.retrieved_at) not in stamps
        ]
        now = _unfetchable(before) | by_name(SourceVersion(source, store.passages(source)) for source in read)
        comparison = await asyncio.to_thread(compare, before, now, reread.passages)
        kept = [old.source for uri, old in before.items() if now.get(uri, old) is old]
        if kept:
            await self._bus.publish(subjects.sources(job.task.run_id), SourcesStored(sources=tuple(kept)))
            await store.catch_up()
        news = {
            question.id: hit
            for question in reread.questions
            if (hit := await _new_evidence(store, question, comparison))
        }
        return comparison.model_copy(update={"news": news})

    async def ingest(self, job: Job, work: IngestWork) -> Ingested:
        """Read sources, and find what they have to say on a finished report's questions."""
        store = await self._stores.of(job.task.run_id)
        read = await self._ingester.ingest(store, work.sources, confirm=job.ensure_lease)
        added = SourceComparison(sources=(), traces={}, fresh=read.sources)
        news = {
            question.id: hit
            for question in work.questions
            if (hit := await _new_evidence(store, question, added))
        }
        return read.model_copy(update={"news": news})

    async def dry_run(self, reread: Reread) -> Previewed:
        """Compare the sources as they are now with the earlier run's. Nothing is stored or searched."""
        before = await self._earlier(reread)
        now = _unfetchable(before)
        for source in (await sources_of_runs(self._bus, _to_read(reread, before))).sources:
            now[source.uri] = await self._version(source)
        try:
            async for loaded in self._ingester.read(_to_read(reread, before), self._reviser(before)):
                for parsed in (each for each in loaded if isinstance(each, ParsedSource)):
                    now[parsed.uri] = SourceVersion(*await snapshot_of(parsed, self._stores.indexes))
        except TaskFailure as error:
            return Previewed(cause=str(error))
        return Previewed(comparison=await asyncio.to_thread(compare, before, now, reread.passages))

    async def _earlier(self, reread: Reread) -> dict[str, SourceVersion]:
        catalogue = Catalogue(reread.since_run)
        await catalogue.catch_up(self._bus)
        return by_name([await self._version(source) for source in catalogue.sources.values()])

    async def _version(self, source: Source) -> SourceVersion:
        return SourceVersion(source, await self._stores.indexes.of_snapshot(self._bus, source.sha256))

    def _reviser(self, before: dict[str, SourceVersion]) -> Reviser:
        """Give a file whose bytes have not changed its earlier snapshot, so its claims keep their verdicts.

        A newer reader might otherwise split it into other passages.
        """
        by_hash = {old.source.original: old.source for old in before.values() if old.source.original}

        async def revise(parsed: ParsedSource) -> ParsedSource:
            if (old := by_hash.get(parsed.original or "")) is None:
                return parsed
            stored = await self._bus.get_blob(old.sha256)
            stated = (await asyncio.to_thread(without_passages, stored)).stated
            document = (await self._stores.indexes.of_snapshot(self._bus, old.sha256)).document
            return parsed._replace(document=document, stored=stored if stated == parsed.stated else None)

        return revise


def _to_read(reread: Reread, before: dict[str, SourceVersion]) -> tuple[SourceRef, ...]:
    """The request's sources, and the pages that searches and links led to."""
    named = {ref.url or ref.name for ref in reread.sources}
    pages = [
        version.source
        for version in before.values()
        if _is_page(version.source) and named.isdisjoint({version.source.uri, version.source.requested})
    ]
    taken = {version.source.from_run for version in before.values()}
    refs = [ref for ref in reread.sources if ref.run not in taken]
    return (*refs, *(SourceRef(url=uri) for uri in dict.fromkeys(source.uri for source in pages)))


def _is_page(source: Source) -> bool:
    return source.uri.startswith(("http://", "https://")) and not source.via


def _unfetchable(before: dict[str, SourceVersion]) -> dict[str, SourceVersion]:
    """The sources that have no address to read again: MCP documents and other runs' files."""
    return {
        uri: version
        for uri, version in before.items()
        if version.source.via or (version.source.from_run and not _is_page(version.source))
    }


async def _new_evidence(store: SourceStore, question: Question, comparison: SourceComparison) -> str | None:
    """A new passage among the question's best hits, unless it only replaces one that is cited."""
    query = " ".join([question.text, *question.terms])
    wanted = set(terms(query)) - set(terms(question.subject))
    successors = {trace.id for trace in comparison.traces.values()}
    search = Search(
        run_id=store.catalogue.run_id,
        query=query,
        limit=_RANKED,
        subject=question.subject,
        kinds=question.kinds,
    )
    for hit in (await store.search(search)).excerpts:
        fresh = hit.id not in successors and {hit.id, hit.source.sha256}.intersection(comparison.fresh)
        if fresh and wanted.intersection(terms(f"{hit.passage.locator} {hit.passage.text}")):
            return hit.id
    return None
