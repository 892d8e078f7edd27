"""The parsed sources on this librarian's disk. A file is parsed once, for every run that has it."""

import asyncio
import hashlib
import json
import re
import sqlite3
import sys
from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from weakref import WeakValueDictionary

import structlog

import copydesk
from copydesk.bus.connection import Bus
from copydesk.contracts.sources import Document, Snapshot
from copydesk.readers.formats import ocr_version
from copydesk.readers.sandbox import in_a_reader
from copydesk.sources.cache import Cache
from copydesk_librarian.index import writing
from copydesk_librarian.index.source_index import DamagedIndex, SourceIndex

log = structlog.get_logger()

_IN_PROCESS_BYTES = 2**20
_SHARED = Path(copydesk.__file__).parent
_LIBRARIAN = Path(__file__).parent.parent
_CODE_OF = {
    "reading": (_SHARED / "readers", _SHARED / "sources" / "skipped.py"),
    "index": (_LIBRARIAN / "index",),
    "vectors": (_LIBRARIAN / "search" / "embeddings.py",),
}
_CODE_OF_ALL = ("text", "quantities", "contracts/sources.py", "contracts/tables.py")


@cache
def code_hash(kind: str) -> str:
    """A hash of the code and libraries that make a kind of cached file. A change to them renames it."""
    digest = hashlib.sha256(f"{sys.version_info[:2]} {sqlite3.sqlite_version} {_libraries()}".encode())
    for root in (*(_SHARED / each for each in _CODE_OF_ALL), *_CODE_OF[kind]):
        for path in sorted(root.rglob("*.py")) if root.is_dir() else [root]:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _libraries() -> list[str]:
    needed = [each for each in metadata.requires("copydesk") or () if "extra ==" not in each]
    names = {re.split(r"[^\w.-]", each)[0].lower().replace("-", "_") for each in needed}
    # The folders' names give the versions, at a hundredth of the cost of reading their metadata.
    installed = (path.name for folder in sys.path for path in Path(folder).glob("*.dist-info"))
    return sorted(each for each in installed if each.partition("-")[0].lower() in names)


class IndexCache:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._in_use: WeakValueDictionary[Path, SourceIndex] = WeakValueDictionary()
        """So that the runs which have a source share one copy of it."""

    async def parse(
        self, name: str, data: bytes, media_type: str | None = None, base_url: str | None = None
    ) -> Document:
        """Read a file, or find that it was read before. The document's passages are a `SourceIndex`."""

        def link() -> str:
            inputs = [hashlib.sha256(data).hexdigest(), name, media_type, base_url, ocr_version()]
            return (
                hashlib.sha256(json.dumps([*inputs, code_hash("reading")]).encode()).hexdigest() + ".reading"
            )

        key = await asyncio.to_thread(link)
        index = await self._open(self.cache.follow(key))
        if index is None:
            write = partial(writing.from_file, name=name, data=data, media_type=media_type, base_url=base_url)
            index = await self._make(lambda path: in_a_reader(partial(write, path), len(data)))
            # OCR gives up on a page after a time, so another try may read more.
            if not any("OCR" in warning and "install" not in warning for warning in index.shell.warnings):
                await asyncio.to_thread(self.cache.write, key, index.digest.encode())
        return index.document

    async def of_document(self, document: Document) -> SourceIndex:
        passages: object = document.passages
        if isinstance(passages, SourceIndex) and all(
            getattr(document, name) == getattr(passages.shell, name)
            for name in Document.model_fields.keys() - {"passages"}
        ):
            return passages
        fields = dict(document) | {"passages": tuple(document.passages), "stated": None}
        data = (await asyncio.to_thread(Snapshot(**fields).model_dump_json)).encode()
        return await self._open(hashlib.sha256(data).hexdigest()) or await self._index(data)

    async def of_snapshot(self, bus: Bus, sha256: str) -> SourceIndex:
        index = await self._open(self.cache.follow(f"{sha256}.snapshot"))
        if index is None:
            index = await self._index(await bus.get_blob(sha256))
            await self.link_snapshot(sha256, index)
        return index

    async def link_snapshot(self, snapshot: str, index: SourceIndex) -> None:
        """Record that a snapshot uses an index, which keeps the index when other runs are deleted."""
        if self.cache.follow(f"{snapshot}.snapshot") != index.digest:
            await asyncio.to_thread(self.cache.write, f"{snapshot}.snapshot", index.digest.encode())

    async def _index(self, data: bytes) -> SourceIndex:
        write = partial(writing.from_snapshot, data=data)
        if len(data) < _IN_PROCESS_BYTES:
            return await self._make(partial(asyncio.to_thread, write))
        return await self._make(lambda path: in_a_reader(partial(write, path), len(data)))

    async def _open(self, digest: str | None) -> SourceIndex | None:
        path = self.cache.find(_name(digest)) if digest else None
        if path is None:
            return None
        try:
            index = self._in_use.get(path) or await asyncio.to_thread(SourceIndex, path)
            return self._in_use.setdefault(path, index)
        except (DamagedIndex, OSError, sqlite3.DatabaseError) as error:
            log.warning("cache.unreadable", file=str(path), cause=type(error).__name__)
            return None

    async def _make(self, write: Callable[[Path], Awaitable[None]]) -> SourceIndex:
        with self.cache.draft() as path:
            await write(path)
            index = await asyncio.to_thread(SourceIndex, path)
            await asyncio.to_thread(self.cache.keep, path, _name(index.digest))
        self._in_use[self.cache.folder / _name(index.digest)] = index
        return index


def _name(digest: str) -> str:
    return f"{digest}.{code_hash('index')}.sqlite"
