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
from copydesk.contracts.library import Excerpts, Read, Search, SourcesStored
from copydesk.contracts.request import SourceRef
from copydesk.contracts.search import SearchRequest, SearchResult
from copydesk.contracts.sources import (
    Document,
    Excerpt,
    Passage,
    Snapshot,
    Source,
    SourceDetails,
    SourceProblem,
    split_passage_id,
)
from copydesk.contracts.versions import are_versions, version_in
from copydesk.contracts.web import OfficialSites, WebSearch, host_of
from copydesk.sources.owners import Owners
from copydesk.text import clip
from copydesk_librarian.index.cache import IndexCache
from copydesk_librarian.index.source_index import SourceIndex
from copydesk_librarian.other_runs import sources_of_runs
from copydesk_librarian.search.semantic import Semantic, is_sentence
from copydesk_librarian.source_kinds import kind_of
from copydesk_librarian.web import Page
from copydesk_librarian.web.privacy import PrivateWords

if TYPE_CHECKING:
    from copydesk_librarian.search.searcher import Searcher

_STORES_KEPT = 128
_IDLE_S = 300
_COPY_SHARE = 0.7
_ALL_COMPARED = 200_000
_SAMPLING = 64


class ParsedSource(NamedTuple):
    """A document that has been read and is yet to be stored."""

    uri: str
    document: Document
    kind: str | None = None
    via: str = ""
    stated: SourceDetails | None = None
    original: str | None = None
    """The SHA-256 of the file."""
    stored: bytes | None = None
    """An earlier run's snapshot of the same file. Reusing its bytes keeps the passages' ids."""
    pdf: bytes = b""
    """Kept beside the snapshot, so that a reviewer can see the page itself."""
    open_web: bool = False
    requested: str = ""
    """The address that was asked for, if that led to `uri`."""

    @classmethod
    def fetched(cls, url: str, page: Page) -> "ParsedSource":
        """A page under the address at which its redirects ended."""
        requested = "" if url == page.url else url
        return cls(page.url, page.document, open_web=page.open_web, requested=requested).with_pdf(page.data)

    def with_pdf(self, data: bytes) -> "ParsedSource":
        """A copy that also holds the file's bytes, if it is a PDF."""
        if b"%PDF-" not in data[:1024]:
            return self
        return self._replace(pdf=data, original=self.original or hashlib.sha256(data).hexdigest())


async def snapshot_of(parsed: ParsedSource, indexes: IndexCache) -> tuple[Source, SourceIndex]:
    """Index a document, and make its entry for a run's catalogue."""
    uri, document, kind, via, *_ = parsed
    index = await indexes.of_document(document)

    def name() -> str:
        digest = hashlib.sha256()
        for piece in _pieces(parsed, index):
            digest.update(piece)
        return digest.hexdigest()

    details = Snapshot(**dict(index.shell), stated=parsed.stated).details
    source = Source(
        sha256=await asyncio.to_thread(name) if parsed.stored or parsed.stated else index.digest,
        uri=uri,
        title=clip(details.title or PurePosixPath(uri).stem or uri, 200),
        lead=clip(" ".join(passage.text for passage in document.passages[:3]), 240),
        kind=kind or kind_of(details.public_url or uri, document),
        published=details.published,
        updated=document.updated,
        version=version_in(uri) or document.version or None,
        requested=parsed.requested,
        public_url=details.public_url,
        original=parsed.original,
        retrieved_at=datetime.now(UTC),
        via=via,
        open_web=parsed.open_web,
    )
    return source, index


def _pieces(parsed: ParsedSource, index: SourceIndex) -> Iterator[bytes]:
    if data := parsed.stored:
        return (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))
    return index.snapshot(parsed.stated)


class SourceStore:
    def __init__(self, bus: Bus, run_id: str, indexes: IndexCache, semantic: Semantic) -> None:
        self._bus = bus
        self._indexes = indexes
        self._semantic = semantic
        self.catalogue = Catalogue(run_id)
        self.used_at = time.monotonic()
        self._contents: dict[str, SourceIndex] = {}
        self._awaited: dict[str, SourceIndex] = {}
        self._uncompared: list[tuple[Source, SourceIndex]] = []
        """Stored sources, whose texts are needed only once a new source could be a copy of one."""
        self._first_seen_in: dict[int, str] = {}
        self._owners = Owners()
        self._private_words = PrivateWords()
        self._described_as: dict[str, Source] = {}
        self._searcher: Searcher | None = None
        self._turn, self._indexing, self._embedding = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()

    async def catch_up(self) -> None:
        """Load the sources that any librarian has added to the run."""
        self.used_at = time.monotonic()
        async with self._turn:
            await self.catalogue.catch_up(self._bus)
            if len(self._contents) == len(self.catalogue.sources):
                return
            for source in self.catalogue.sources.values():
                if source.key in self._contents:
                    continue
                index = self._awaited.pop(source.key, None)
                if index is None:
                    index = await self._indexes.of_snapshot(self._bus, source.sha256)
                    self._uncompared.append((source, index))
                self._contents[source.key] = index
                self.used_at = time.monotonic()

    async def add(
        self, parsed_sources: Sequence[ParsedSource], problems: Sequence[SourceProblem] = ()
    ) -> SourcesStored:
        """Store snapshots, then record them as the run's. Identical documents are one source."""
        sources = []
        for parsed in parsed_sources:
            source, index = await self._described(parsed)
            await self._bus.put_chunks(source.sha256, _pieces(parsed, index))
            if parsed.pdf:
                await self._bus.put_blob(parsed.pdf)
            await self._indexes.link_snapshot(source.sha256, index)
            if source.key not in self._contents:
                self._awaited[source.key] = index
            sources.append(source)
        entry = SourcesStored(sources=tuple(sources), problems=(*problems, *_partly_read(parsed_sources)))
        if entry.sources or entry.problems:
            await self._bus.publish(subjects.sources(self.catalogue.run_id), entry)
        return entry

    async def add_unstored(self, parsed_sources: Sequence[ParsedSource]) -> list[SourceProblem]:
        """Add documents in memory only, for a search that belongs to no run. Returns their warnings."""
        for parsed in parsed_sources:
            self._hold(*await self._described(parsed))
        return _partly_read(parsed_sources)

    async def reuse_unstored(self, refs: Sequence[SourceRef]) -> list[SourceProblem]:
        """Add other runs' sources in memory only. Returns what those runs could not read."""
        offered = await sources_of_runs(self._bus, refs)
        for source in offered.sources:
            self._hold(source, await self._indexes.of_snapshot(self._bus, source.sha256))
        return [*offered.problems]

    def _hold(self, source: Source, index: SourceIndex) -> None:
        self.catalogue.add(source)
        self._contents.setdefault(source.key, index)

    async def search(self, request: Search) -> Excerpts:
        found = await asyncio.to_thread((await self._ready(by_meaning=True)).search, request)
        return self._with_owners(found.excerpts, [*request.subjects, request.subject], request.official_sites)

    async def look(self, request: SearchRequest) -> SearchResult:
        by_meaning = any(map(is_sentence, request.wanted.queries))
        shown = await asyncio.to_thread((await self._ready(by_meaning=by_meaning)).look, request)
        problem = self._semantic.problem if by_meaning else ""
        return shown.model_copy(update={"notes": (*shown.notes, problem)}) if problem else shown

    def read(self, request: Read) -> Excerpts:
        found = {hit.id: hit for wanted in request.ids for hit in self._around(wanted, request.around)}
        return self._with_owners(found.values(), request.subjects, request.official_sites)

    def _with_owners(
        self, excerpts: Iterable[Excerpt], subjects: Sequence[str], official: OfficialSites
    ) -> Excerpts:
        owners = self._owners.of([*self.catalogue.sources.values()], subjects, official)
        owner = dict(zip(self.catalogue.sources, owners, strict=True))
        return Excerpts(
            excerpts=tuple(hit.model_copy(update={"owner": owner[hit.source.key]}) for hit in excerpts)
        )

    def passages(self, source: Source) -> Sequence[Passage]:
        return self._contents[source.key]

    def links_to(self, url: str) -> bool:
        """Whether a source or a search result has this address."""
        found = (result.url for search in self.catalogue.searches.values() for result in search.results)
        return any(url in index.links for index in self._contents.values()) or url in found

    async def record(self, search: WebSearch) -> None:
        """Note a search in the catalogue, where the run's other agents see it."""
        if search.query not in self.catalogue.searches:
            await self._bus.publish(
                subjects.sources(self.catalogue.run_id), SourcesStored(searches=(search,))
            )

    async def private_words(self, text: str, users_words: str, server: str) -> list[str]:
        """The names and figures of a query or an address that only a private source holds."""
        async with self._turn:
            return await asyncio.to_thread(
                self._private_words.among, text, self.catalogue, self._contents, users_words, server
            )

    async def _ready(self, *, by_meaning: bool) -> "Searcher":
        async with self._indexing:
            if self._searcher is None or len(self._searcher.index.held) != len(self._contents):
                held = [(self.catalogue.sources[key], index) for key, index in self._contents.items()]
                self._searcher = await asyncio.to_thread(_searcher_of, held, self._searcher)
            searcher = self._searcher
        if by_meaning:
            async with self._embedding:
                searcher.meaning = searcher.meaning or await self._semantic.vectors_of_run(searcher.index)
        return searcher

    async def _described(self, parsed: ParsedSource) -> tuple[Source, SourceIndex]:
        source, index = await snapshot_of(parsed, self._indexes)
        self.used_at = time.monotonic()
        while self._uncompared:
            self._original_of(*self._uncompared.pop(0))
        return source.model_copy(update={"copy_of": self._original_of(source, index)}), index

    def _around(self, passage_id: str, reach: int) -> list[Excerpt]:
        key, position = split_passage_id(passage_id)
        passages: Sequence[Passage] = self._contents.get(key, ())
        if position is None or position >= len(passages):
            return []
        source = self.catalogue.sources[key]
        positions = range(max(0, position - reach), min(len(passages), position + reach + 1))
        return [Excerpt(id=source.passage_id(at), passage=passages[at], source=source) for at in positions]

    def _original_of(self, source: Source, index: SourceIndex) -> str | None:
        """The earlier source of which this is mostly a word-for-word copy, if there is one."""
        self._described_as.setdefault(source.sha256, source)
        shared: Counter[str] = Counter()
        step = _SAMPLING if len(index) > _ALL_COMPARED else 1
        for text_hash, size in index.text_hashes(step):
            shared[self._first_seen_in.setdefault(text_hash, source.sha256)] += size
        for origin, size in shared.most_common(1):
            is_copy = origin != source.sha256 and size >= _COPY_SHARE * shared.total()
            if is_copy and not _is_revision(source, self._described_as[origin]):
                return origin
        return None


def _is_revision(source: Source, earlier: Source) -> bool:
    """Whether a page that repeats most of another is an edition of it, whose differences matter.

    So is a site's own page beside an archive's copy, which has that site in its path.
    """
    site = host_of(source.uri).removeprefix("www.").rpartition(".")[0]
    return (
        are_versions(source, earlier)
        or bool(source.version and earlier.version and source.version != earlier.version)
        or bool(site and f"/{site}" in earlier.uri.replace("/www.", "/") and not site[0].isdigit())
    )


def _partly_read(parsed_sources: Sequence[ParsedSource]) -> list[SourceProblem]:
    return [
        SourceProblem(uri=uri, cause=warning, partial=True, summed=True)
        for uri, read, *_ in parsed_sources
        for warning in read.warnings
    ]


def _searcher_of(held: Sequence[tuple[Source, SourceIndex]], earlier: "Searcher | None") -> "Searcher":
    # NumPy is loaded for the first search, so that the service starts as quickly without it.
    from copydesk_librarian.search.run_index import IndexedSource
    from copydesk_librarian.search.searcher import Searcher

    return Searcher([IndexedSource(*each) for each in held], earlier)


class SourceStores:
    """The stores of the runs that were asked about lately."""

    def __init__(self, bus: Bus, indexes: IndexCache, semantic: Semantic) -> None:
        self._bus = bus
        self.indexes = indexes
        self._semantic = semantic
        self._stores: OrderedDict[str, SourceStore] = OrderedDict()
        self._clearing = asyncio.Lock()

    def scratch(self, run_id: str = "") -> SourceStore:
        """A new store that is not remembered."""
        return SourceStore(self._bus, run_id, self.indexes, self._semantic)

    async def of(self, run_id: str) -> SourceStore:
        if (known := self._stores.get(run_id)) and await known.catalogue.is_outdated(self._bus):
            self._stores.pop(run_id, None)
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
        """After runs were deleted, clear the cache and drop every store. Those still needed are reloaded."""
        async with self._clearing:
            if await self.indexes.cache.catch_up(self._bus):
                self._stores.clear()

    async def forget_idle(self) -> None:
        """Drop stores that are no longer used, until cancelled."""
        while True:
            # This librarian may have been down, or cut off, when it was told of a deletion.
            await self.forget_deleted()
            await asyncio.sleep(_IDLE_S / 10)
            for run_id in [
                key for key, store in self._stores.items() if time.monotonic() - store.used_at > _IDLE_S
            ]:
                del self._stores[run_id]
