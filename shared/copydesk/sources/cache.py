"""The folder in which a librarian keeps what it has read. Any file in it can be lost at no cost but time.

A file's name starts with the digest of the text that it was made from. Small link files map a parsed file,
or a snapshot in the object store, to that digest. The command line clears the folder when no librarian is up.
"""

import asyncio
import contextlib
import os
import re
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import structlog

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.contracts.library import Deleted
from copydesk.settings import Settings

log = structlog.get_logger()

_OURS = re.compile(
    r"(?P<digest>[0-9a-f]{64})\.[0-9a-f.]*(?P<kind>sqlite|volume|vectors|reading|snapshot|partial)"
)
"""Nothing writes a `volume` now, but one that is left over still holds text that a deletion must erase."""
_LINKS = ("reading", "snapshot")
_BLOCK_BYTES = 4096
_ABANDONED_S = 3600
_AFTER_TRIMMING = 0.9


@contextlib.contextmanager
def cache_of(settings: Settings) -> Iterator["Cache"]:
    """Open the cache. It is a temporary folder if the one that is set cannot be written."""
    folder, limit_bytes = settings.cache_folder, settings.cache_mb * 2**20
    with contextlib.suppress(OSError):
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.mkdir(exist_ok=True, mode=0o700)
    if folder.is_dir() and os.access(folder, os.W_OK):
        yield Cache(folder, limit_bytes)
        return
    log.warning("cache.unwritable", folder=str(folder), fix="Set COPYDESK_CACHE_DIR.")
    with tempfile.TemporaryDirectory(prefix="copydesk-cache-") as spare:
        yield Cache(Path(spare), limit_bytes)


class Cache:
    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self.folder = folder
        self._limit_bytes = limit_bytes
        self._used_bytes: int | None = None
        self._deletion = ""
        self._counting = threading.Lock()

    def find(self, name: str) -> Path | None:
        """The path of a cached file, if there is one. This marks it as just used."""
        try:
            os.utime(self.folder / name)
        except OSError:
            return None
        return self.folder / name

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        """A temporary path to write a file to, so that no other process sees it before `keep`."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = self.folder / f"{uuid.uuid4().hex * 2}.partial"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def keep(self, draft: Path, name: str) -> None:
        """Put a finished draft in place. This may scan the whole folder, so call it in a thread."""
        # A deletion may have cleared the draft away.
        with self._counting, contextlib.suppress(FileNotFoundError):
            size = max(draft.stat().st_size, _BLOCK_BYTES)
            if size > self._limit_bytes:
                return
            draft.replace(self.folder / name)
            if self._used_bytes is None or self._used_bytes + size > self._limit_bytes:
                self.trim()
            else:
                self._used_bytes += size

    def write(self, name: str, data: bytes) -> None:
        with self.draft() as path:
            path.write_bytes(data)
            self.keep(path, name)

    def read(self, name: str) -> bytes:
        path = self.find(name)
        with contextlib.suppress(FileNotFoundError):
            return path.read_bytes() if path else b""
        return b""

    def follow(self, link: str) -> str | None:
        """The digest that a link file holds."""
        digest = self.read(link).decode(errors="replace")
        return digest if re.fullmatch("[0-9a-f]{64}", digest) else None

    def trim(self) -> None:
        """If the folder is over its limit, delete the files that were used longest ago."""
        files = []
        for path, _, kind in self._files():
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                if kind != "partial":
                    files.append((status.st_mtime, max(status.st_size, _BLOCK_BYTES), path))
                elif time.time() - status.st_mtime > _ABANDONED_S:
                    path.unlink()
        used = sum(size for _, size, _ in files)
        if used > self._limit_bytes:
            for _, size, path in sorted(files)[:-1]:
                if used <= self._limit_bytes * _AFTER_TRIMMING:
                    break
                path.unlink(missing_ok=True)
                used -= size
        self._used_bytes = used

    async def catch_up(self, bus: Bus) -> bool:
        """If runs were deleted since the last call, erase what only they used. Returns whether any were."""
        _, latest = await bus.get(subjects.WORK_BUCKET, subjects.LAST_DELETION, Deleted)
        mark = self.folder / "last-deletion"
        if latest is None or latest.id == self._deletion:
            return False
        # Processes that share the folder need clear it only once.
        if self.folder.is_dir() and not (mark.exists() and mark.read_text() == latest.id):
            snapshots = [name for _, name, kind in await asyncio.to_thread(self._files) if kind == "snapshot"]
            await asyncio.to_thread(self.keep_only, {name for name in snapshots if await bus.has_blob(name)})
            mark.write_text(latest.id)
        self._deletion = latest.id
        return True

    def keep_only(self, snapshots: set[str]) -> None:
        """Delete every file that none of these snapshots uses."""
        used = {digest for snapshot in snapshots if (digest := self.follow(f"{snapshot}.snapshot"))}
        for path, name, kind in self._files():
            is_used = (self.follow(path.name) if kind in _LINKS else name) in used
            if kind != "partial" and not (name in snapshots if kind == "snapshot" else is_used):
                path.unlink(missing_ok=True)
        self.trim()

    def _files(self) -> list[tuple[Path, str, str]]:
        """The cache's own files. Anything else in the folder is left alone."""
        paths = self.folder.iterdir() if self.folder.is_dir() else ()
        return [
            (path, ours["digest"], ours["kind"]) for path in paths if (ours := _OURS.fullmatch(path.name))
        ]
