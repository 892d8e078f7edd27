"""One run's sources: storing new ones, and searching and reading those it has."""

import asyncio
import hashlib
import time
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from copydesk.bus import subjects
from copydesk.bus.connection import CHUNK_BYTES, Bus
from copydesk.bus.library import Catalogue
from copydesk.contracts.library import Excerpts, Read, Search, Shelved
from copydesk.contracts.request import SourceRef
from copydesk.contracts.search import Look, Shown
from copydesk.contracts.sources import Document, Excerpt, Passage, Snapshot, Source, SourceProblem, Stated
from copydesk.readers.formats import EDITION
from copydesk.text import clip
from copydesk_librarian.borrowing import on_offer
from copydesk_librarian.kinds import kind_of
from copydesk_librarian.search.owners import Owners
from copydesk_librarian.semantic import Semantic, is_sentence
from copydesk_librarian.volumes.shelf import Shelf
from copydesk_librarian.volumes.volume import Volume

if TYPE_CHECKING:
    from copydesk_librarian.search.finder import Finder

_STORES_KEPT = 128
_IDLE_S = 300
_COPY_SHARE = 0.7
_ALL_COMPARED = 200_000
_SAMPLING = 64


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
    pdf: bytes = b""
    """Kept beside the snapshot, so that a reviewer can see the page itself."""

    def keeping(self, data: bytes) -> "Arrival":
        """With the file that was read, if that is a PDF."""
        if b"%PDF-" not in data[:1024]:
            return self
        return self._replace(pdf=data, original=self.original or hashlib.sha256(data).hexdigest())


async def snapshot_of(arrival: Arrival, shelf: Shelf) -> tuple[Source, Volume]:
    uri, document, kind, via, *_ = arrival
    volume = await shelf.of_document(document)

    def name() -> str:
        digest = hashlib.sha256()
        for piece in _pieces(arrival, volume):
            digest.update(piece)
        return digest.hexdigest()

    details = Snapshot(**dict(volume.shell), stated=arrival.stated).details
    source = Source(
        sha256=await asyncio.to_thread(name) if arrival.stored or arrival.stated else volume.digest,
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
    return source, volume


def _pieces(arrival: Arrival, volume: Volume) -> Iterator[bytes]:
    if data := arrival.stored:
        return (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))
    return volume.snapshot(arrival.stated)


class SourceStore:
    def __init__(self, bus: Bus, run_id: str, shelf: Shelf, semantic: Semantic) -> None:
        self._bus = bus
        self._shelf = shelf
        self._semantic = semantic
        self.catalogue = Catalogue(run_id)
        self.used_at = time.monotonic()
        self._volumes: dict[str, Volume] = {}
        self._awaited: dict[str, Volume] = {}
        self._first_seen_in: dict[int, str] = {}
        self._owners = Owners()
        self._finder: Finder | None = None
        self._turn, self._indexing, self._embedding = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()

    async def catch_up(self) -> None:
        """Take in whatever any librarian has added to the run."""
        self.used_at = time.monotonic()
        async with self._turn:
            await self.catalogue.catch_up(self._bus)
            if len(self._volumes) == len(self.catalogue.sources):
                return
            for source in self.catalogue.sources.values():
                if source.key in self._volumes:
                    continue
                volume = self._awaited.pop(source.key, None)
                if volume is None:
                    volume = await self._shelf.of_snapshot(self._bus, source.sha256)
                    self._original_of(source.sha256, volume)
                self._volumes[source.key] = volume
                self.used_at = time.monotonic()

    async def add(self, arrivals: Sequence[Arrival], problems: Sequence[SourceProblem] = ()) -> Shelved:
        """Store snapshots, then record them as the run's. Identical documents are one source."""
        sources = []
        for arrival in arrivals:
            source, volume = await self._described(arrival)
            await self._bus.put_chunks(source.sha256, _pieces(arrival, volume))
            if arrival.pdf:
                await self._bus.put_blob(arrival.pdf)
            self._shelf.note_use(source.sha256, volume)
            if source.key not in self._volumes:
                self._awaited[source.key] = volume
            sources.append(source)
        entry = Shelved(sources=tuple(sources), problems=(*problems, *_partly_read(arrivals)))
        if entry.sources or entry.problems:
            await self._bus.publish(subjects.sources(self.catalogue.run_id), entry)
        return entry

    async def add_unstored(self, arrivals: Sequence[Arrival]) -> list[SourceProblem]:
        """For a search that belongs to no run. It gives what was left out of them."""
        for arrival in arrivals:
            self._hold(*await self._described(arrival))
        return _partly_read(arrivals)

    async def borrow_unstored(self, refs: Sequence[SourceRef]) -> list[SourceProblem]:
        """Likewise, the sources of the runs that these name. It gives what could not be read."""
        offered = await on_offer(self._bus, refs)
        for source in offered.sources:
            self._hold(source, await self._shelf.of_snapshot(self._bus, source.sha256))
        return [*offered.problems]

    def _hold(self, source: Source, volume: Volume) -> None:
        self.catalogue.add(source)
        self._volumes.setdefault(source.key, volume)

    async def search(self, request: Search) -> Excerpts:
        found = await asyncio.to_thread((await self._ready(by_meaning=True)).search, request)
        return self._with_owners(found.excerpts, [*request.subjects, request.subject])

    async def look(self, request: Look) -> Shown:
        by_meaning = any(map(is_sentence, request.wanted.queries))
        shown = await asyncio.to_thread((await self._ready(by_meaning=by_meaning)).look, request)
        problem = self._semantic.problem if by_meaning else ""
        return shown.model_copy(update={"notes": (*shown.notes, problem)}) if problem else shown

    def read(self, request: Read) -> Excerpts:
        found = {hit.id: hit for wanted in request.ids for hit in self._around(wanted, request.around)}
        return self._with_owners(found.values(), request.subjects)

    def _with_owners(self, excerpts: Iterable[Excerpt], subjects: Sequence[str]) -> Excerpts:
        owners = self._owners.of([*self.catalogue.sources.values()], subjects)
        owner = dict(zip(self.catalogue.sources, owners, strict=True))
        return Excerpts(
            excerpts=tuple(hit.model_copy(update={"owner": owner[hit.source.key]}) for hit in excerpts)
        )

    def passages(self, source: Source) -> Sequence[Passage]:
        return self._volumes[source.key]

    def links_to(self, url: str) -> bool:
        return any(url in each.links for each in self._volumes.values())

    async def _ready(self, *, by_meaning: bool) -> "Finder":
        async with self._indexing:
            if self._finder is None or len(self._finder.index.held) != len(self._volumes):
                held = [(self.catalogue.sources[key], volume) for key, volume in self._volumes.items()]
                self._finder = await asyncio.to_thread(_finder_of, held)
            finder = self._finder
        if by_meaning:
            async with self._embedding:
                finder.meaning = finder.meaning or await self._semantic.meaning_of(finder.index)
        return finder

    async def _described(self, arrival: Arrival) -> tuple[Source, Volume]:
        source, volume = await snapshot_of(arrival, self._shelf)
        self.used_at = time.monotonic()
        return source.model_copy(update={"copy_of": self._original_of(source.sha256, volume)}), volume

    def _around(self, passage_id: str, reach: int) -> list[Excerpt]:
        key, _, number = passage_id.partition(":")
        passages: Sequence[Passage] = self._volumes.get(key, ())
        if not number.isdecimal() or int(number) >= len(passages):
            return []
        source = self.catalogue.sources[key]
        positions = range(max(0, int(number) - reach), min(len(passages), int(number) + reach + 1))
        return [Excerpt(id=source.passage_id(at), passage=passages[at], source=source) for at in positions]

    def _original_of(self, sha256: str, volume: Volume) -> str | None:
        """The earlier source that has most of this text word for word, if there is one."""
        shared: Counter[str] = Counter()
        # Of a very long table, the same sample of the texts is taken in every source.
        step = _SAMPLING if len(volume) > _ALL_COMPARED else 1
        for text, size in zip(volume.column("prints"), volume.column("chars"), strict=True):
            if not text % step:
                shared[self._first_seen_in.setdefault(text, sha256)] += size
        for origin, size in shared.most_common(1):
            if origin != sha256 and size >= _COPY_SHARE * shared.total():
                return origin
        return None


def _partly_read(arrivals: Sequence[Arrival]) -> list[SourceProblem]:
    return [
        SourceProblem(uri=uri, cause=each, partial=True, summed=True)
        for uri, read, *_ in arrivals
        for each in read.warnings
    ]


def _finder_of(held: Sequence[tuple[Source, Volume]]) -> "Finder":
    # NumPy is loaded for the first search, so that the service starts as quickly without it.
    from copydesk_librarian.search.finder import Finder
    from copydesk_librarian.search.index import Held

    return Finder([Held(*each) for each in held])


class SourceStores:
    """The stores of the runs that were asked about lately."""

    def __init__(self, bus: Bus, shelf: Shelf, semantic: Semantic) -> None:
        self._bus = bus
        self.shelf = shelf
        self._semantic = semantic
        self._stores: OrderedDict[str, SourceStore] = OrderedDict()
        self._clearing = asyncio.Lock()

    def scratch(self, run_id: str = "") -> SourceStore:
        """One that is not remembered."""
        return SourceStore(self._bus, run_id, self.shelf, self._semantic)

    async def of(self, run_id: str) -> SourceStore:
        store = self._stores[run_id] = self._stores.get(run_id) or self.scratch(run_id)
        self._stores.move_to_end(run_id)
        if len(self._stores) > _STORES_KEPT:
            self._stores.popitem(last=False)
        await store.catch_up()
        return store

    async def search(self, request: Search) -> Excerpts:
        return await (await self.of(request.run_id)).search(request)

    async def read(self, request: Read) -> Excerpts:
        return (await self.of(request.run_id)).read(request)

    async def forget_deleted(self) -> None:
        """A run that remains is taken up again from the cache."""
        async with self._clearing:
            if await self.shelf.cache.catch_up(self._bus):
                self._stores.clear()

    async def forget_idle(self) -> None:
        while True:
            # This librarian may have been down, or cut off, when it was told of a deletion.
            await self.forget_deleted()
            await asyncio.sleep(_IDLE_S / 10)
            for run_id in [
                key for key, each in self._stores.items() if time.monotonic() - each.used_at > _IDLE_S
            ]:
                del self._stores[run_id]
