"""One run's sources: storing new ones, and searching and reading those it has."""

import asyncio
import hashlib
import time
from collections import Counter, OrderedDict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.bus.library import Catalogue
from copydesk.contracts.library import Excerpts, Read, Search, Shelved
from copydesk.contracts.sources import Document, Excerpt, Passage, Snapshot, Source, SourceProblem, Stated
from copydesk.readers.formats import EDITION
from copydesk.text import clip
from copydesk_librarian.index import Index
from copydesk_librarian.kinds import kind_of

_STORES_KEPT = 128
_IDLE_S = 300
_COPY_SHARE = 0.7


class Arrival(NamedTuple):
    """A document that has been read and is yet to be stored."""

    uri: str
    document: Document
    kind: str | None = None
    via: str = ""
    stated: Stated | None = None
    original: str | None = None
    """The SHA-256 of the file."""
    touched: datetime | None = None
    """When a collection's file last changed."""
    edition: int = EDITION
    stored: bytes | None = None
    """The snapshot that an earlier run made of it, which keeps its name and so its passages' ids."""


async def snapshot_of(arrival: Arrival) -> tuple[Source, bytes]:
    uri, document, kind, via, *_ = arrival
    snapshot = Snapshot(**dict(document) | {"stated": arrival.stated})
    data = arrival.stored or (await asyncio.to_thread(snapshot.model_dump_json)).encode()
    details = snapshot.details
    source = Source(
        sha256=hashlib.sha256(data).hexdigest(),
        uri=uri,
        title=clip(details.title or PurePosixPath(uri).stem or uri, 200),
        lead=clip(" ".join(each.text for each in document.passages[:3]), 240),
        kind=kind or kind_of(details.public_url or uri, document),
        published=details.published,
        public_url=details.public_url,
        original=arrival.original,
        edition=arrival.edition,
        retrieved_at=datetime.now(UTC),
        via=via,
    )
    return source, data


class SourceStore:
    def __init__(self, bus: Bus, run_id: str) -> None:
        self._bus = bus
        self.catalogue = Catalogue(run_id)
        self.used_at = time.monotonic()
        self._passages: dict[str, tuple[Passage, ...]] = {}
        self._first_seen_in: dict[int, str] = {}
        self._index = Index()
        self._turn = asyncio.Lock()

    async def catch_up(self) -> None:
        """Take in whatever any librarian has added to the run."""
        self.used_at = time.monotonic()
        async with self._turn:
            await self.catalogue.catch_up(self._bus)
            if len(self._passages) == len(self.catalogue.sources):
                return
            new = []
            for source in self.catalogue.sources.values():
                if source.key not in self._passages:
                    data = await self._bus.get_blob(source.sha256)
                    new.append(
                        (source, (await asyncio.to_thread(Snapshot.model_validate_json, data)).passages)
                    )
            await asyncio.to_thread(self._index.add, new)
            for source, passages in new:
                self._passages[source.key] = passages
                self._original_of(source.sha256, passages)

    async def add(self, arrivals: Sequence[Arrival], problems: Sequence[SourceProblem] = ()) -> Shelved:
        """Store snapshots, then record them as the run's. Identical documents are one source."""
        sources = []
        for arrival in arrivals:
            source, data = await snapshot_of(arrival)
            await self._bus.put_blob(data)
            original = self._original_of(source.sha256, arrival.document.passages)
            sources.append(source.model_copy(update={"copy_of": original}))
        partial = [
            SourceProblem(uri=uri, cause=each, partial=True, summed=True)
            for uri, read, *_ in arrivals
            for each in read.warnings
        ]
        entry = Shelved(sources=tuple(sources), problems=(*problems, *partial))
        if entry.sources or entry.problems:
            await self._bus.publish(subjects.sources(self.catalogue.run_id), entry)
        return entry

    def search(self, request: Search) -> Excerpts:
        only = None
        if request.only or request.kinds:
            named = set(request.only)
            only = [
                source.key
                for source in self.catalogue.sources.values()
                if (not named or {source.sha256, source.key, source.uri} & named)
                and (not request.kinds or source.kind in request.kinds)
            ]
        without = [sha256[:16] for sha256 in request.without]
        hits = self._index.search(
            request.query, request.limit * 2, subject=request.subject, only=only, without=without
        )
        found = [
            each.model_copy(update={"score": hit.score}) for hit in hits for each in self._around(hit.id, 0)
        ]
        # A passage that a syndicated copy repeats is given once, from the original.
        originals = {each.passage.text for each in found if not each.source.copy_of}
        distinct = {
            (each.source.copy_of or each.source.sha256, each.passage.text, each.passage.locator): each
            for each in found
            if not (each.source.copy_of and each.passage.text in originals)
        }
        return Excerpts(excerpts=tuple(distinct.values())[: request.limit])

    def read(self, request: Read) -> Excerpts:
        found = {each.id: each for wanted in request.ids for each in self._around(wanted, request.around)}
        return Excerpts(excerpts=tuple(found.values()))

    def passages(self, source: Source) -> tuple[Passage, ...]:
        return self._passages[source.key]

    def links_to(self, url: str) -> bool:
        return any(
            link.url == url for each in self._passages.values() for passage in each for link in passage.links
        )

    def _around(self, passage_id: str, reach: int) -> list[Excerpt]:
        key, _, number = passage_id.partition(":")
        passages = self._passages.get(key, ())
        if not number.isdecimal() or int(number) >= len(passages):
            return []
        source = self.catalogue.sources[key]
        positions = range(max(0, int(number) - reach), min(len(passages), int(number) + reach + 1))
        return [Excerpt(id=source.passage_id(at), passage=passages[at], source=source) for at in positions]

    def _original_of(self, sha256: str, passages: Sequence[Passage]) -> str | None:
        """The earlier source that has most of this text word for word, if there is one."""
        shared: Counter[str] = Counter()
        for passage in passages:
            shared[self._first_seen_in.setdefault(hash(passage.text), sha256)] += len(passage.text)
        for origin, size in shared.most_common(1):
            if origin != sha256 and size >= _COPY_SHARE * shared.total():
                return origin
        return None


class SourceStores:
    """The stores of the runs that were asked about lately."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._stores: OrderedDict[str, SourceStore] = OrderedDict()

    async def of(self, run_id: str) -> SourceStore:
        store = self._stores[run_id] = self._stores.get(run_id) or SourceStore(self._bus, run_id)
        self._stores.move_to_end(run_id)
        if len(self._stores) > _STORES_KEPT:
            self._stores.popitem(last=False)
        await store.catch_up()
        return store

    async def search(self, request: Search) -> Excerpts:
        return (await self.of(request.run_id)).search(request)

    async def read(self, request: Read) -> Excerpts:
        return (await self.of(request.run_id)).read(request)

    async def forget_idle(self) -> None:
        while True:
            await asyncio.sleep(_IDLE_S / 10)
            for run_id in [
                key for key, each in self._stores.items() if time.monotonic() - each.used_at > _IDLE_S
            ]:
                del self._stores[run_id]
