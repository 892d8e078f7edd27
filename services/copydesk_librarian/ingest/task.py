"""Reading a request's sources. Each is stored, or reported with the reason why it could not be read."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import structlog

from copydesk.bus.connection import Bus, MissingBlob
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILES, SourceDetails, SourceProblem
from copydesk.contracts.tasks import Ingested
from copydesk.readers import SUFFIXES, Unreadable
from copydesk.readers.containers.zip_archive import members
from copydesk.readers.files import UnpackLimits
from copydesk.readers.folders import TooManyFiles, as_text, files_in, obstacle
from copydesk.readers.formats import suffix_of
from copydesk.service.job import TaskFailure
from copydesk.text import clip
from copydesk_librarian.index.cache import IndexCache
from copydesk_librarian.other_runs import reuse_sources
from copydesk_librarian.store import ParsedSource, SourceStore
from copydesk_librarian.web import Fetcher, FetchFailed

log = structlog.get_logger()

_AT_ONCE = 8
_QUEUED = 2

Reviser = Callable[[ParsedSource], Awaitable[ParsedSource]]


class _File(NamedTuple):
    uri: str
    ref: SourceRef
    load: Callable[[], Awaitable[bytes]] | None
    """`None` for a web page, which the fetcher reads."""
    part: str = ""
    """Its name within the collection or the archive that `ref` is."""


class Ingester:
    def __init__(
        self, bus: Bus, collections: Mapping[str, Path], fetcher: Fetcher, indexes: IndexCache
    ) -> None:
        self._bus = bus
        self._collections = collections
        self._fetcher = fetcher
        self._indexes = indexes

    async def ingest(
        self,
        store: SourceStore,
        refs: Sequence[SourceRef],
        revise: Reviser | None = None,
        *,
        confirm: Callable[[], Awaitable[None]] | None = None,
    ) -> Ingested:
        """Read and store sources. `confirm` raises once the task has lost its lease, as on deletion."""
        reused = await reuse_sources(self._bus, store.catalogue.run_id, refs)
        sources, problems = [source.sha256 for source in reused.sources], [*reused.problems]
        async for loaded in self.read(refs, revise):
            if confirm:
                await confirm()
            entry = await store.add(
                [each for each in loaded if isinstance(each, ParsedSource)],
                [each for each in loaded if isinstance(each, SourceProblem)],
            )
            sources += [source.sha256 for source in entry.sources]
            problems += entry.problems
        await store.catch_up()
        return Ingested(sources=tuple(dict.fromkeys(sources)), problems=tuple(problems))

    async def read(
        self, refs: Sequence[SourceRef], revise: Reviser | None = None
    ) -> AsyncIterator[list[ParsedSource | SourceProblem]]:
        """Read sources in small batches, so that memory does not grow with their number."""
        files = await asyncio.to_thread(
            lambda: [file for n, ref in enumerate(refs, 1) if not ref.run for file in self._files(ref, n)]
        )
        if len(files) > MAX_FILES:
            raise TaskFailure("setup", str(TooManyFiles()))
        # Parsers and hosts serve in turn, so a run that queues little at each keeps no other waiting long.
        lanes: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_QUEUED))

        async def read_in_turn(file: _File) -> ParsedSource | SourceProblem:
            async with lanes["" if file.load else file.uri.partition("://")[2].partition("/")[0]]:
                return await self._read_file(file, revise)

        batch: list[_File] = []
        async for file in _with_archives_opened(files):
            batch.append(file)
            if len(batch) == _AT_ONCE:
                yield await asyncio.gather(*map(read_in_turn, batch))
                batch = []
        if batch:
            yield await asyncio.gather(*map(read_in_turn, batch))

    def _files(self, ref: SourceRef, number: int) -> Iterator[_File]:
        if ref.collection is None:
            yield _File(
                ref.url or ref.name or f"text {number}", ref, None if ref.url else partial(self._sent, ref)
            )
            return
        folder = self._collections.get(ref.collection)
        if folder is None or not folder.is_dir():
            fix = "Add its folder to COPYDESK_COLLECTIONS where the librarian runs, and resume."
            raise TaskFailure("setup", f"There is no collection {ref.collection}. {fix}")
        try:
            paths = files_in(folder)
        except TooManyFiles as error:
            raise TaskFailure("setup", f"Collection {ref.collection}: {error}") from error
        for path in paths:
            name = as_text(path.relative_to(folder).as_posix())
            yield _File(
                f"{ref.collection}/{name}",
                ref,
                partial(asyncio.to_thread, _read_in_collection, folder, path),
                name,
            )

    async def _sent(self, ref: SourceRef) -> bytes:
        if ref.upload is not None:
            return await self._bus.get_blob(ref.upload)
        if ref.text is not None:
            return ref.text.encode("utf-8-sig")
        raise Unreadable(str(ref.unreadable))

    async def _read_file(self, file: _File, revise: Reviser | None) -> ParsedSource | SourceProblem:
        try:
            parsed = await self._parsed(file)
        except (Unreadable, FetchFailed, MissingBlob) as error:
            log.warning("source.unreadable", uri=file.uri, cause=str(error))
            return SourceProblem(uri=file.uri, cause=str(error), summed=file.load is not None)
        parsed = parsed._replace(kind=file.ref.kind, stated=_stated(file, parsed.document.title))
        return await revise(parsed) if revise else parsed

    async def _parsed(self, file: _File) -> ParsedSource:
        if file.load is None:
            return ParsedSource.fetched(file.uri, await self._fetcher.fetch(file.uri))
        data = await file.load()
        is_note = file.ref.text is not None and suffix_of(file.uri) not in SUFFIXES
        # A name that looks like an address must not be taken for one.
        name = f"file{'.md' if is_note else suffix_of(file.uri)}"
        original = await asyncio.to_thread(lambda: hashlib.sha256(data).hexdigest())
        document = await self._indexes.parse(name, data)
        return ParsedSource(file.uri, document, original=original).with_pdf(data)


async def _with_archives_opened(files: Sequence[_File]) -> AsyncIterator[_File]:
    """Replace each zip archive by its files, each of which is a source of its own."""
    count = len(files)
    for file in files:
        if file.load is None or file.ref.text is not None or suffix_of(file.uri) != ".zip":
            yield file
            continue
        try:
            inside = await asyncio.to_thread(members, await file.load(), UnpackLimits())
            if count + len(inside) - 1 > MAX_FILES:
                raise Unreadable(f"With its files the run would have more than {MAX_FILES:,}, the limit.")
        except (Unreadable, MissingBlob) as error:
            yield file._replace(load=partial(_refuse, str(error)))
            continue
        count += len(inside) - 1
        for name, load, _ in inside:
            yield _File(f"{file.uri}/{name}", file.ref, partial(asyncio.to_thread, load), name)


async def _refuse(cause: str) -> bytes:
    raise Unreadable(cause)


def _read_in_collection(folder: Path, path: Path) -> bytes:
    outside = not path.resolve().is_relative_to(folder.resolve())
    if cause := "it is a link to somewhere outside the collection" if outside else obstacle(path):
        raise Unreadable(cause)
    return path.read_bytes()


def _stated(file: _File, own_title: str) -> SourceDetails | None:
    ref = file.ref
    if not (ref.title or ref.published or ref.public_url):
        return None
    title = f"{ref.title}: {own_title or file.part}" if ref.title and file.part else ref.title
    return SourceDetails(
        title=clip(title or "", 200), published=ref.published, public_url=ref.public_url or ""
    )
