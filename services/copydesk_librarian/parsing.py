"""Reading a document in another process, where a slow or crashing parser cannot stall heartbeats."""

import contextlib
import os
import time
from dataclasses import dataclass
from functools import partial

import anyio
import anyio.to_process

from copydesk.contracts.sources import Document
from copydesk.readers import Unreadable, read_document

_TIME_LIMIT_S = 600
_IDLE_S = 10
_AT_ONCE = 4
_LARGE_BYTES = 5 * 2**20
# A parser needs many times its file's size in memory, so large files take turns.
_large = anyio.Semaphore(1)
_small = anyio.Semaphore(_AT_ONCE)


@dataclass
class _Pool:
    """What can be known from outside of anyio's pool of processes."""

    busy: int = 0
    most: int = 0
    used_at: float = 0


_pool = _Pool()


async def parse(
    name: str, data: bytes, media_type: str | None = None, base_url: str | None = None
) -> Document:
    read = partial(read_document, name, data, media_type=media_type, base_url=base_url)
    _pool.busy += 1
    _pool.most = max(_pool.most, min(_pool.busy, _AT_ONCE + 1, os.cpu_count() or 2))
    try:
        async with _large if len(data) > _LARGE_BYTES else _small:
            with anyio.fail_after(_TIME_LIMIT_S):
                return await anyio.to_process.run_sync(read, cancellable=True)
    except TimeoutError as error:
        raise Unreadable(f"reading it took more than {_TIME_LIMIT_S} s") from error
    except anyio.BrokenWorkerProcess as error:
        raise Unreadable("its parser crashed, so the file is probably damaged") from error
    finally:
        _pool.busy -= 1
        _pool.used_at = time.monotonic()


async def retire_idle(idle_s: float = _IDLE_S) -> None:
    """anyio keeps its processes, each with all the memory of its largest file, until the next call."""
    while True:
        await anyio.sleep(idle_s / 10)
        while _pool.most and not _pool.busy and time.monotonic() - _pool.used_at > idle_s:
            _pool.most -= 1
            with contextlib.suppress(anyio.BrokenWorkerProcess):
                await anyio.to_process.run_sync(os._exit, 0)
