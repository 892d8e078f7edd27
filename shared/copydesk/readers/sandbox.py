"""Reading a document in another process, where a slow or crashing parser cannot stall heartbeats."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import anyio
import anyio.to_thread

from copydesk.contracts.sources import Document
from copydesk.readers import Unreadable, read_document
from copydesk.readers.sandbox_process import Crashed, ReaderProcess

T = TypeVar("T")

_TIME_LIMIT_S = 600
_S_A_MEGABYTE = 18
_IDLE_S = 10
_AT_ONCE = 4
_LARGE_BYTES = 5 * 2**20
# A parser needs many times its file's size in memory, so large files take turns.
_large = anyio.Semaphore(1)
_small = anyio.Semaphore(_AT_ONCE)
_cores = anyio.Semaphore(os.cpu_count() or 2)
_idle_since: dict[ReaderProcess, float] = {}


async def parse(
    name: str, data: bytes, media_type: str | None = None, base_url: str | None = None
) -> Document:
    read = partial(read_document, name, data, media_type=media_type, base_url=base_url)
    return await in_a_reader(read, len(data))


async def in_a_reader(read: Callable[[], T], size: int) -> T:
    """`size` is that of the file, in bytes."""
    limit_s = max(_TIME_LIMIT_S, _S_A_MEGABYTE * (size >> 20))
    try:
        async with _large if size > _LARGE_BYTES else _small, _cores:
            with anyio.fail_after(limit_s):
                return await _run(read)
    except TimeoutError as error:
        raise Unreadable(f"reading it took more than {limit_s} s") from error
    except Crashed as error:
        raise Unreadable("its parser crashed, so the file is probably damaged") from error


async def retire_idle(idle_s: float = _IDLE_S) -> None:
    """A process keeps all the memory of its largest file."""
    while True:
        await anyio.sleep(idle_s / 10)
        for reader in [each for each, since in _idle_since.items() if time.monotonic() - since > idle_s]:
            del _idle_since[reader]
            reader.end()


async def _run(read: Callable[[], T]) -> T:
    reader = _take_reader()
    try:
        answer = await anyio.to_thread.run_sync(reader.run, read, abandon_on_cancel=True)
    except BaseException:
        reader.end()
        raise
    _idle_since[reader] = time.monotonic()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _take_reader() -> ReaderProcess:
    """The one that worked last, so that the others can retire."""
    while _idle_since:
        reader, _ = _idle_since.popitem()
        if reader.is_alive:
            return reader
        reader.end()
    return ReaderProcess()
