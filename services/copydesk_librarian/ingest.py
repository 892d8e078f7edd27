"""The ingest task: every source of a request is stored, or named with its cause."""

import asyncio
import contextlib
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import structlog

from copydesk.bus.connection import Bus, MissingBlob
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILES, SourceProblem, Stated
from copydesk.contracts.tasks import Ingested
from copydesk.readers import SUFFIXES, Unreadable
from copydesk.readers.containers.members import Allowance
from copydesk.readers.containers.zipped import members
from copydesk.readers.formats import suffix_of
from copydesk.service.job import TaskFailure
from copydesk.sources.folders import TooManyFiles, as_text, files_in, obstacle
from copydesk.text import clip
from copydesk_librarian.borrowing import borrow
from copydesk_librarian.store import Arrival, SourceStore
from copydesk_librarian.volumes.shelf import Shelf
from copydesk_librarian.web import Fetcher, FetchFailed

log = structlog.get_logger()

_AT_ONCE = 8
_QUEUED = 2

Reviser = Callable[[Arrival], Awaitable[Arrival]]


class _File(NamedTuple):
    uri: str
    ref: SourceRef
    load: Callable[[], Awaitable[bytes]] | None
    """A page has none: the fetcher reads it."""
    part: str = ""
    """Its name within the collection or the archive that `ref` is."""
    touched: datetime | None = None


def text_bytes(text: str) -> bytes:
    return text.encode("utf-8-sig")


class Ingester:
    def __init__(self, bus: Bus, collections: Mapping[str, Path], fetcher: Fetcher, shelf: Shelf) -> None:
        self._bus = bus
        self._collections = collections
        self._fetcher = fetcher
        self._shelf = shelf

    async def ingest(
        self,
        store: SourceStore,
        refs: Sequence[SourceRef],
        revise: Reviser | None = None,
        *,
        confirm: Callable[[], Awaitable[None]] | None = None,
    ) -> Ingested:
        """`confirm` raises if the task has lost its lease, as it has once its run is deleted."""
        borrowed = await borrow(self._bus, store.catalogue.run_id, refs)
        sources, problems = [each.sha256 for each in borrowed.sources], [*borrowed.problems]
        async for loaded in self.read(refs, revise):
            if confirm:
                await confirm()
            entry = await store.add(
                [each for each in loaded if isinstance(each, Arrival)],
                [each for each in loaded if isinstance(each, SourceProblem)],
            )
            sources += [source.sha256 for source in entry.sources]
            problems += entry.problems
        await store.catch_up()
        return Ingested(sources=tuple(dict.fromkeys(sources)), problems=tuple(problems))

    async def read(
        self, refs: Sequence[SourceRef], revise: Reviser | None = None
    ) -> AsyncIterator[list[Arrival | SourceProblem]]:
        """A few at a time, so that memory does not grow with their number."""
        files = await asyncio.to_thread(
            lambda: [each for n, ref in enumerate(refs, 1) if not ref.run for each in self._files(ref, n)]
        )
        if len(files) > MAX_FILES:
            raise TaskFailure("setup", str(TooManyFiles()))
        # Parsers and hosts serve in turn, so a run that queues little at each keeps no other waiting long.
        lanes: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_QUEUED))

        async def arrive(file: _File) -> Arrival | SourceProblem:
            async with lanes["" if file.load else file.uri.partition("://")[2].partition("/")[0]]:
                return await self._arrive(file, revise)

        batch: list[_File] = []
        async for file in _with_archives_opened(files):
            batch.append(file)
            if len(batch) == _AT_ONCE:
                yield await asyncio.gather(*map(arrive, batch))
                batch = []
        if batch:
            yield await asyncio.gather(*map(arrive, batch))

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
                partial(asyncio.to_thread, _kept, folder, path),
                name,
                _touched(folder, path),
            )

    async def _sent(self, ref: SourceRef) -> bytes:
        if ref.upload is not None:
            return await self._bus.get_blob(ref.upload)
        if ref.text is not None:
            return text_bytes(ref.text)
        raise Unreadable(str(ref.unreadable))

    async def _arrive(self, file: _File, revise: Reviser | None) -> Arrival | SourceProblem:
        try:
            arrival = await self._parsed(file)
        except (Unreadable, FetchFailed, MissingBlob) as error:
            log.warning("source.unreadable", uri=file.uri, cause=str(error))
            return SourceProblem(uri=file.uri, cause=str(error), summed=file.load is not None)
        arrival = arrival._replace(kind=file.ref.kind, stated=_stated(file, arrival.document.title))
        return await revise(arrival) if revise else arrival

    async def _parsed(self, file: _File) -> Arrival:
        if file.load is None:
            page = await self._fetcher.fetch(file.uri)
            return Arrival(file.uri, page.document).keeping(page.data)
        data = await file.load()
        is_note = file.ref.text is not None and suffix_of(file.uri) not in SUFFIXES
        # A name that looks like an address must not be taken for one.
        name = f"file{'.md' if is_note else suffix_of(file.uri)}"
        original = await asyncio.to_thread(lambda: hashlib.sha256(data).hexdigest())
        document = await self._shelf.parse(name, data)
        return Arrival(file.uri, document, original=original, touched=file.touched).keeping(data)


async def _with_archives_opened(files: Sequence[_File]) -> AsyncIterator[_File]:
    """Each file of a zip archive is a source of its own, as in a folder."""
    count = len(files)
    for file in files:
        if file.load is None or file.ref.text is not None or suffix_of(file.uri) != ".zip":
            yield file
            continue
        try:
            inside = await asyncio.to_thread(members, await file.load(), Allowance())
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


def _kept(folder: Path, path: Path) -> bytes:
    outside = not path.resolve().is_relative_to(folder.resolve())
    if cause := "it is a link to somewhere outside the collection" if outside else obstacle(path):
        raise Unreadable(cause)
    return path.read_bytes()


def _touched(folder: Path, path: Path) -> datetime | None:
    """When the file at this path last changed. A copy or a move sets `ctime`, whatever date it keeps."""
    with contextlib.suppress(OSError):
        own = [each for status in (path.stat(), path.lstat()) for each in (status.st_mtime, status.st_ctime)]
        # Adding a file sets both times of a folder, while moving another folder into its place sets one.
        above = [(each.is_symlink(), each.lstat()) for each in path.parents if each.is_relative_to(folder)]
        moves = [status.st_ctime for is_link, status in above if is_link or status.st_ctime > status.st_mtime]
        return datetime.fromtimestamp(max(own + moves), UTC)
    return None


def _stated(file: _File, own_title: str) -> Stated | None:
    ref = file.ref
    if not (ref.title or ref.published or ref.public_url):
        return None
    title = f"{ref.title}: {own_title or file.part}" if ref.title and file.part else ref.title
    return Stated(title=clip(title or "", 200), published=ref.published, public_url=ref.public_url or "")
