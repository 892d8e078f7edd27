"""The ingest task: every source of a request is stored, or named with its cause."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import structlog

from copydesk.bus.connection import Bus, MissingBlob
from copydesk.bus.job import TaskFailure
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILES, Document, SourceProblem
from copydesk.contracts.tasks import Ingested
from copydesk.folders import TooManyFiles, files_in, obstacle
from copydesk.readers import SUFFIXES, Unreadable
from copydesk_librarian.parsing import parse
from copydesk_librarian.store import Arrival, SourceStore
from copydesk_librarian.web import Fetcher, FetchFailed

log = structlog.get_logger()

_AT_ONCE = 8
Loader = tuple[str, str | None, Callable[[], Awaitable[Document]]]
"""A source's URI, its stated kind, and how to read it."""


class Ingester:
    def __init__(self, bus: Bus, collections: Mapping[str, Path], fetcher: Fetcher) -> None:
        self._bus = bus
        self._collections = collections
        self._fetcher = fetcher

    async def ingest(self, store: SourceStore, refs: Sequence[SourceRef]) -> Ingested:
        sources: list[str] = []
        problems: list[SourceProblem] = []
        async for loaded in self.read(refs):
            entry = await store.add(
                [each for each in loaded if isinstance(each, Arrival)],
                [each for each in loaded if isinstance(each, SourceProblem)],
            )
            sources += [source.sha256 for source in entry.sources]
            problems += entry.problems
        await store.catch_up()
        return Ingested(sources=tuple(dict.fromkeys(sources)), problems=tuple(problems))

    async def read(self, refs: Sequence[SourceRef]) -> AsyncIterator[list[Arrival | SourceProblem]]:
        """A few at a time, so that memory does not grow with their number."""
        loaders = await asyncio.to_thread(
            lambda: [each for n, ref in enumerate(refs, 1) for each in self._loaders(ref, n)]
        )
        if len(loaders) > MAX_FILES:
            raise TaskFailure("setup", str(TooManyFiles()))
        for start in range(0, len(loaders), _AT_ONCE):
            yield await asyncio.gather(*(_load(*each) for each in loaders[start : start + _AT_ONCE]))

    def _loaders(self, ref: SourceRef, number: int) -> Iterator[Loader]:
        if ref.collection is None:
            name = ref.url or ref.name or f"text {number}"
            yield name, ref.kind, partial(self._read, ref, name)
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
            uri = f"{ref.collection}/{path.relative_to(folder).as_posix()}"
            yield uri, ref.kind, partial(_read_file, folder, path)

    async def _read(self, ref: SourceRef, name: str) -> Document:
        if ref.url is not None:
            return (await self._fetcher.fetch(ref.url)).document
        if ref.upload is not None:
            return await parse(name, await self._bus.get_blob(ref.upload))
        if ref.text is not None:
            has_format = PurePosixPath(name).suffix.lower() in SUFFIXES
            return await parse(name if has_format else f"{name}.md", ref.text.encode("utf-8-sig"))
        raise Unreadable(str(ref.unreadable))


async def _read_file(folder: Path, path: Path) -> Document:
    outside = not path.resolve().is_relative_to(folder.resolve())
    if cause := "it is a link to somewhere outside the collection" if outside else obstacle(path):
        raise Unreadable(cause)
    return await parse(path.name, await asyncio.to_thread(path.read_bytes))


async def _load(
    uri: str, kind: str | None, read: Callable[[], Awaitable[Document]]
) -> Arrival | SourceProblem:
    try:
        return Arrival(uri, await read(), kind)
    except (Unreadable, FetchFailed, MissingBlob) as error:
        log.warning("source.unreadable", uri=uri, cause=str(error))
        return SourceProblem(uri=uri, cause=str(error))
