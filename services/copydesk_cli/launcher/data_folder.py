"""A data folder's files: room on their disk, writing them through to it, and keeping them their owner's."""

import contextlib
import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

from copydesk.client.local import is_full

_RESERVE_BYTES = 16 * 2**20


def reserve_space(data_dir: Path) -> None:
    """Set some space aside if there is plenty, since the server needs room even to delete."""
    reserve = data_dir / "reserve"
    if not reserve.exists() and shutil.disk_usage(data_dir).free > 2 * _RESERVE_BYTES:
        with contextlib.suppress(OSError), reserve.open("xb") as file:
            if sys.platform == "linux":
                os.posix_fallocate(file.fileno(), 0, _RESERVE_BYTES)
            else:
                file.write(bytes(_RESERVE_BYTES))


def release_space(data_dir: Path) -> bool:
    """Give up the reserve if the disk has less room than that, and return whether it was full."""
    if not data_dir.exists() or shutil.disk_usage(data_dir).free >= _RESERVE_BYTES:
        return False
    was_full = is_full(data_dir)
    (data_dir / "reserve").unlink(missing_ok=True)
    return was_full


def sync_store(data_dir: Path, since: float) -> None:
    """Write the store's files and folders that changed after `since` through to the disk."""
    for folder, _, names in os.walk(data_dir / "jetstream"):
        for path in (*(Path(folder, name) for name in names), Path(folder)):
            with contextlib.suppress(FileNotFoundError):
                if path.stat().st_mtime >= since:
                    descriptor = os.open(path, os.O_RDONLY)
                    try:
                        os.fsync(descriptor)
                    finally:
                        os.close(descriptor)


def erase_from_logs(data_dir: Path, run_ids: Collection[str]) -> None:
    """Remove these runs' lines from the services' logs, where they can name a source."""
    marks = [f'"run_id": "{run_id}"'.encode() for run_id in run_ids]
    for name in ("services.log", "services.old") if marks else ():
        # In place, since running services keep the file open.
        with contextlib.suppress(FileNotFoundError), (data_dir / name).open("r+b") as log:
            kept = [line for line in log if not any(mark in line for mark in marks)]
            log.seek(0)
            log.writelines(kept)
            log.truncate()


def other_owner(data_dir: Path) -> tuple[int, int] | None:
    """The folder's user and group, if this process is root's and the folder is not."""
    if os.geteuid() or not data_dir.exists():
        return None
    status = data_dir.stat()
    return (status.st_uid, status.st_gid) if status.st_uid else None


def return_to_owner(data_dir: Path) -> None:
    """Give the folder's owner what root has created in it. Links are neither followed nor changed."""
    if not (owner := other_owner(data_dir)):
        return
    for _, folders, files, parent in os.fwalk(data_dir.resolve()):
        for name in (*folders, *files):
            with contextlib.suppress(OSError):
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
                try:
                    status = os.fstat(descriptor)
                    if not status.st_uid and (name in folders or status.st_nlink == 1):
                        os.fchown(descriptor, *owner)
                finally:
                    os.close(descriptor)
