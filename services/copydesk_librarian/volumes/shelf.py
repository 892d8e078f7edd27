"""The volumes on this librarian's disk. A file is parsed and indexed once, for every run that has it."""

import asyncio
import hashlib
import json
import re
import sys
from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib import metadata
from pathlib import Path

import structlog

import copydesk
from copydesk.bus.connection import Bus
from copydesk.contracts.sources import Document, Snapshot
from copydesk.readers.formats import circumstances
from copydesk.readers.sandbox import in_a_reader
from copydesk.sources.cache import Cache
from copydesk_librarian.volumes import writing
from copydesk_librarian.volumes.volume import Damaged, Volume

log = structlog.get_logger()

_IN_PROCESS_BYTES = 2**20
_SHARED = Path(copydesk.__file__).parent
_LIBRARIAN = Path(__file__).parent.parent
_MADE_BY = {
    "reading": (_SHARED / "readers", _SHARED / "sources" / "skipped.py"),
    "volume": tuple(_LIBRARIAN / "volumes" / name for name in ("keys.py", "volume.py", "writing.py")),
    "vectors": tuple(_LIBRARIAN / "search" / name for name in ("meaning.py", "embedder.py")),
}
_UNDER_ALL = ("text", "quantities", "contracts/sources.py", "contracts/tables.py")


@cache
def edition_of(kind: str) -> str:
    """A hash of the code and the libraries that make a kind of file, so that no change needs remembering."""
    digest = hashlib.sha256(f"{sys.version_info[:2]} {sys.byteorder} {_libraries()}".encode())
    for root in (*(_SHARED / each for each in _UNDER_ALL), *_MADE_BY[kind]):
        for path in sorted(root.rglob("*.py")) if root.is_dir() else [root]:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _libraries() -> list[str]:
    needed = [each for each in metadata.requires("copydesk") or () if "extra ==" not in each]
    names = {re.split(r"[^\w.-]", each)[0].lower().replace("-", "_") for each in needed}
    # The folders' names give the versions, at a hundredth of the cost of reading their metadata.
    installed = (each.name for folder in sys.path for each in Path(folder).glob("*.dist-info"))
    return sorted(each for each in installed if each.partition("-")[0].lower() in names)


class Shelf:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache

    async def parse(
        self, name: str, data: bytes, media_type: str | None = None, base_url: str | None = None
    ) -> Document:
        """As `parsing.parse`, but its passages are a volume."""

        def link() -> str:
            inputs = [hashlib.sha256(data).hexdigest(), name, media_type, base_url, circumstances()]
            return (
                hashlib.sha256(json.dumps([*inputs, edition_of("reading")]).encode()).hexdigest() + ".reading"
            )

        key = await asyncio.to_thread(link)
        volume = await self._open(self.cache.follow(key))
        if volume is None:
            write = partial(writing.from_file, name=name, data=data, media_type=media_type, base_url=base_url)
            volume = await self._make(lambda path: in_a_reader(partial(write, path), len(data)))
            # OCR gives up on a page after a time, so another try may read more.
            if not any("OCR" in each and "install" not in each for each in volume.shell.warnings):
                self.cache.write(key, volume.digest.encode())
        return volume.document

    async def of_document(self, document: Document) -> Volume:
        passages: object = document.passages
        if isinstance(passages, Volume) and all(
            getattr(document, name) == getattr(passages.shell, name)
            for name in ("title", "published", "warnings")
        ):
            return passages
        fields = dict(document) | {"passages": tuple(document.passages), "stated": None}
        data = (await asyncio.to_thread(Snapshot(**fields).model_dump_json)).encode()
        return await self._open(hashlib.sha256(data).hexdigest()) or await self._index(data)

    async def of_snapshot(self, bus: Bus, sha256: str) -> Volume:
        volume = await self._open(self.cache.follow(f"{sha256}.snapshot"))
        if volume is None:
            volume = await self._index(await bus.get_blob(sha256))
            self.note_use(sha256, volume)
        return volume

    def note_use(self, snapshot: str, volume: Volume) -> None:
        """The volume outlives a deletion for as long as this snapshot does."""
        if self.cache.follow(f"{snapshot}.snapshot") != volume.digest:
            self.cache.write(f"{snapshot}.snapshot", volume.digest.encode())

    async def _index(self, data: bytes) -> Volume:
        write = partial(writing.from_snapshot, data=data)
        if len(data) < _IN_PROCESS_BYTES:
            return await self._make(partial(asyncio.to_thread, write))
        return await self._make(lambda path: in_a_reader(partial(write, path), len(data)))

    async def _open(self, digest: str | None) -> Volume | None:
        path = self.cache.find(_name(digest)) if digest else None
        try:
            return await asyncio.to_thread(Volume, path) if path else None
        except (Damaged, OSError) as error:
            log.warning("cache.unreadable", file=str(path), cause=type(error).__name__)
            return None

    async def _make(self, write: Callable[[Path], Awaitable[None]]) -> Volume:
        with self.cache.draft() as path:
            await write(path)
            volume = await asyncio.to_thread(Volume, path)
            self.cache.keep(path, _name(volume.digest))
        return volume


def _name(digest: str) -> str:
    return f"{digest}.{edition_of('volume')}.volume"
