"""Reading a document in another process, with limits on time and memory.

A slow or crashing parser then cannot stall a service's heartbeats. The process runs as the service's user,
so this is no defence against a parser that has been taken over.
"""

import contextlib
import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import anyio
import anyio.to_thread
import structlog

from copydesk.contracts.sources import Document
from copydesk.readers import Unreadable, read_document
from copydesk.service import die_with_parent
from copydesk.text import clip

log = structlog.get_logger()

T = TypeVar("T")

_TIME_LIMIT_S = 600
_S_A_MEGABYTE = 18
_MEMORY_BYTES = min(8 * 2**30, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 3 // 4)
_IDLE_S = 10
_AT_ONCE = 4
_LARGE_BYTES = 5 * 2**20
_ERROR_BYTES = 2_000
# A parser needs many times its file's size in memory, so large files take turns.
_large = anyio.Semaphore(1)
_small = anyio.Semaphore(_AT_ONCE)
_cores = anyio.Semaphore(os.cpu_count() or 2)
_idle_since: "dict[_Reader, float]" = {}


async def parse(
    name: str, data: bytes, media_type: str | None = None, base_url: str | None = None
) -> Document:
    """Call `read_document` in a reader process."""
    read = partial(read_document, name, data, media_type=media_type, base_url=base_url)
    return await in_a_reader(read, len(data))


async def in_a_reader(read: Callable[[], T], size: int) -> T:
    """Call `read` in a reader process. `size` is the file's, in bytes, and sets the time limit."""
    limit_s = max(_TIME_LIMIT_S, _S_A_MEGABYTE * (size >> 20))
    try:
        async with _large if size > _LARGE_BYTES else _small, _cores:
            with anyio.fail_after(limit_s):
                return await _run(read)
    except TimeoutError as error:
        raise Unreadable(f"reading it took more than {limit_s} s") from error
    except MemoryError as error:
        raise Unreadable(f"reading it needs more than {_MEMORY_BYTES >> 20:,} MB of memory") from error


async def retire_idle(idle_s: float = _IDLE_S) -> None:
    """End idle readers until cancelled, since each keeps all the memory of its largest file."""
    while True:
        await anyio.sleep(idle_s / 10)
        for reader in [reader for reader, since in _idle_since.items() if time.monotonic() - since > idle_s]:
            del _idle_since[reader]
            reader.end()


async def _run(read: Callable[[], T]) -> T:
    if used := _idle_reader():
        try:
            return await _run_in(used, read)
        except Unreadable:
            # It may have been killed for the memory of its earlier files, or just before this one came.
            if used.process.returncode != -signal.SIGKILL:
                raise
    return await _run_in(_Reader(), read)


async def _run_in(reader: "_Reader", read: Callable[[], T]) -> T:
    try:
        answer = await anyio.to_thread.run_sync(reader.run, read, abandon_on_cancel=True)
    except BaseException:
        reader.end()
        raise
    _idle_since[reader] = time.monotonic()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _idle_reader() -> "_Reader | None":
    """The idle reader that worked last, so that the others can retire."""
    while _idle_since:
        reader, _ = _idle_since.popitem()
        if reader.process.poll() is None:
            return reader
        reader.end()
    return None


class _Reader:
    """A process that runs one function at a time."""

    def __init__(self) -> None:
        self._errors = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - closed by `end`
        program = (sys.executable, "-P", "-m", __name__, str(_MEMORY_BYTES))
        self.process = subprocess.Popen(
            die_with_parent.command(signal.SIGKILL, *program),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )

    def run(self, read: Callable[[], T]) -> T | Exception:
        """What `read` returns or raises there. This blocks, until `end` at the latest."""
        jobs, answers = self.process.stdin, self.process.stdout
        assert jobs and answers
        try:
            pickle.dump(read, jobs)
            jobs.flush()
            answer: T | Exception = pickle.load(answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            raise self._crash() from error
        self._errors.truncate(0)
        return answer

    def _crash(self) -> Unreadable:
        """Log the process's last output, and say why it ended. Only a fatal signal points at the file."""
        status = self.process.wait()
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - _ERROR_BYTES))
        output = self._errors.read().decode(errors="replace").strip()
        log.warning("reader.crashed", status=status, stderr=output)
        if status == -signal.SIGKILL:
            return Unreadable("its reader was killed, perhaps because the machine ran out of memory")
        if status < 0:
            return Unreadable("its parser crashed, so the file is probably damaged")
        last_line = clip(output.rpartition("\n")[2], 200)
        return Unreadable(f"its reader failed with status {status}: {last_line or 'no message'}")

    def end(self) -> None:
        # Leaving the block closes the pipes and reaps the process.
        with self._errors, contextlib.suppress(BrokenPipeError), self.process:
            self.process.kill()


def _serve(memory_bytes: int) -> None:
    # A stricter limit may be set already, and macOS refuses this one.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    # The pipes move out of the way of any parser that prints, or starts a program.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    while jobs.peek(1):
        try:
            answer = pickle.load(jobs)()
        except Exception as error:  # noqa: BLE001 - the service raises it
            answer = error.with_traceback(None)
        answers.write(pickle.dumps(answer))
        answers.flush()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
