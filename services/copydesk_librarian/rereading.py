"""Reading an earlier run's sources again, for a refresh or for its dry run."""

import asyncio
import hashlib
from collections.abc import Sequence

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.bus.library import Catalogue
from copydesk.client import Client
from copydesk.contracts.library import Discover, Previewed, Search, Shelved
from copydesk.contracts.plan import Question
from copydesk.contracts.refresh import Comparison, Reread
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import Passage, Snapshot, Source
from copydesk.contracts.tasks import Ingested, IngestWork
from copydesk.readers.formats import EDITION
from copydesk.service.job import Job, RunHasStopped, TaskFailure
from copydesk.service.library import Library
from copydesk.text import terms
from copydesk_librarian.borrowing import on_offer
from copydesk_librarian.discovery import Discovery
from copydesk_librarian.editions import says_the_same
from copydesk_librarian.ingest import Ingester, Reviser, text_bytes
from copydesk_librarian.store import Arrival, SourceStore, SourceStores, snapshot_of
from copydesk_librarian.tracing import Edition, by_name, compare

_RANKED = 6


class Rereader:
    def __init__(self, bus: Bus, stores: SourceStores, ingester: Ingester, discovery: Discovery) -> None:
        self._bus = bus
        self._stores = stores
        self._ingester = ingester
        self._discovery = discovery

    async def refresh(self, job: Job, reread: Reread) -> Comparison:
        before = await self._earlier(reread)
        store = await self._stores.of(job.task.run_id)
        await self._ingester.ingest(store, _to_read(reread, before), self._reviser(before))
        for service in Library(job).services:
            for query in reread.searches:
                await job.ensure_lease()
                asked = Discover(spender=job.spender("librarian", service), service=service, query=query)
                found = await self._discovery.discover(asked)
                if found.deferred:
                    raise RunHasStopped
                if found.failure:
                    raise TaskFailure(found.failure.kind, found.failure.message)
        await store.catch_up()
        # What an earlier delivery of this task kept from the old run was not read again.
        stamps = {(each.source.sha256, each.source.retrieved_at) for each in before.values()}
        read = [
            each
            for each in store.catalogue.sources.values()
            if (each.sha256, each.retrieved_at) not in stamps
        ]
        now = _out_of_reach(before) | by_name(Edition(each, store.passages(each)) for each in read)
        comparison = compare(before, now, reread.passages)
        kept = [old.source for uri, old in before.items() if now.get(uri, old) is old]
        if kept:
            await self._bus.publish(subjects.sources(job.task.run_id), Shelved(sources=tuple(kept)))
            await store.catch_up()
        news = {each.id: hit for each in reread.questions if (hit := await _news(store, each, comparison))}
        return comparison.model_copy(update={"news": news})

    async def take_in(self, job: Job, work: IngestWork) -> Ingested:
        """Read sources, and find what they have to say on a finished report's questions."""
        store = await self._stores.of(job.task.run_id)
        read = await self._ingester.ingest(store, work.sources, confirm=job.ensure_lease)
        added = Comparison(sources=(), traces={}, fresh=read.sources)
        news = {each.id: hit for each in work.questions if (hit := await _news(store, each, added))}
        return read.model_copy(update={"news": news})

    async def rehearse(self, reread: Reread) -> Previewed:
        """Nothing is stored, and nothing is searched."""
        before = await self._earlier(reread)
        now = _out_of_reach(before)
        for source in (await on_offer(self._bus, _to_read(reread, before))).sources:
            now[source.uri] = await self._edition(source)
        try:
            async for loaded in self._ingester.read(_to_read(reread, before), self._reviser(before)):
                for arrival in (each for each in loaded if isinstance(each, Arrival)):
                    now[arrival.uri] = Edition(*await snapshot_of(arrival, self._stores.shelf))
        except TaskFailure as error:
            return Previewed(cause=str(error))
        return Previewed(comparison=compare(before, now, reread.passages))

    async def _earlier(self, reread: Reread) -> dict[str, Edition]:
        catalogue = Catalogue(reread.since_run)
        await catalogue.catch_up(self._bus)
        sent = _originals(
            [ref for refs in (await Client(self._bus).state(reread.since_run)).intake for ref in refs]
        )
        editions = []
        for source in catalogue.sources.values():
            known = source.model_copy(update={"original": source.original or sent.get(source.uri)})
            editions.append(await self._edition(known))
        return by_name(editions)

    async def _edition(self, source: Source) -> Edition:
        return Edition(source, Snapshot.model_validate_json(await self._bus.get_blob(source.sha256)).passages)

    def _reviser(self, before: dict[str, Edition]) -> Reviser:
        by_original = {each.source.original: each for each in before.values() if each.source.original}
        # Files that read alike were one source, so only the first of them is known by name.
        by_text = {
            _wording(each.passages): each for each in before.values() if each.source.edition != EDITION
        }

        async def revise(new: Arrival) -> Arrival:
            old = by_original.get(new.original or "") or before.get(new.uri)
            if old is None:
                old = by_text.get(_wording(new.document.passages))
            elif not await asyncio.to_thread(_is_unchanged, old, new):
                old = None
            return await self._as_before(old, new) if old else new

        return revise

    async def _as_before(self, old: Edition, arrival: Arrival) -> Arrival:
        """A source that has not changed keeps its earlier reading, and so its claims keep their verdicts."""
        stored = await self._bus.get_blob(old.source.sha256)
        snapshot = await asyncio.to_thread(Snapshot.model_validate_json, stored)
        kept = arrival._replace(document=snapshot, edition=old.source.edition)
        return kept._replace(stored=stored) if snapshot.stated == arrival.stated else kept


def _originals(refs: list[SourceRef]) -> dict[str, str | None]:
    """By name, the SHA-256 of each file that came with a request, which the log of every release has."""
    found: dict[str, str | None] = {}
    for number, ref in enumerate(refs, 1):
        name = ref.name or f"text {number}"
        own = ref.upload if ref.text is None else hashlib.sha256(text_bytes(ref.text)).hexdigest()
        found[name] = own if found.get(name, own) == own else None
    return found


def _wording(passages: Sequence[Passage]) -> tuple[tuple[str, str], ...]:
    return tuple((each.locator, each.text) for each in passages)


def _is_unchanged(old: Edition, arrival: Arrival) -> bool:
    if old.source.original and arrival.original:
        return old.source.original == arrival.original
    if arrival.touched and arrival.touched < old.source.retrieved_at:
        return True
    new = arrival.document
    redated = old.source.published and old.source.published != new.published
    return old.source.edition != arrival.edition and not redated and says_the_same(old.passages, new.passages)


def _to_read(reread: Reread, before: dict[str, Edition]) -> tuple[SourceRef, ...]:
    """The request's sources, and the pages that searches and links led to."""
    named = {each.url or each.name for each in reread.sources}
    pages = [
        each.source for each in before.values() if each.source.uri not in named and _is_page(each.source)
    ]
    taken = {each.source.from_run for each in before.values()}
    refs = [each for each in reread.sources if each.run not in taken]
    return (*refs, *(SourceRef(url=uri) for uri in dict.fromkeys(each.uri for each in pages)))


def _is_page(source: Source) -> bool:
    return source.uri.startswith(("http://", "https://")) and not source.via


def _out_of_reach(before: dict[str, Edition]) -> dict[str, Edition]:
    """An MCP server's document, or another run's file, has no address. It stands until it is given anew."""
    return {
        uri: each
        for uri, each in before.items()
        if each.source.via or (each.source.from_run and not _is_page(each.source))
    }


async def _news(store: SourceStore, question: Question, comparison: Comparison) -> str | None:
    """A fresh passage among the question's best, unless it only replaces one that is already in use."""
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
