"""A wait that has no limit says what it is for."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator

import structlog

log = structlog.get_logger()

SILENT_S = 10


def log_waiting(what: str) -> None:
    log.warning("client.waiting", waiting_for=what)


@contextlib.contextmanager
def saying(what: str, say: Callable[[str], None]) -> Iterator[None]:
    """Calls `say` once, if the block takes long."""
    timer = asyncio.get_running_loop().call_later(SILENT_S, say, what)
    try:
        yield
    finally:
        timer.cancel()
