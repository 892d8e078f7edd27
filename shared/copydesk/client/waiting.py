"""Telling the user what a long wait is for."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator

# The standard library's, since structlog would print into the output of a program that has not set it up.
log = logging.getLogger("copydesk.client")

SILENT_S = 10


def log_waiting(what: str) -> None:
    log.warning("Copydesk is waiting for %s.", what)


@contextlib.contextmanager
def announce_if_slow(what: str, say: Callable[[str], None]) -> Iterator[None]:
    """Call `say(what)` once if the block takes more than ten seconds."""
    timer = asyncio.get_running_loop().call_later(SILENT_S, say, what)
    try:
        yield
    finally:
        timer.cancel()


def growing_pauses(longest_s: float) -> Iterator[float]:
    """The pauses between polls: short at first, so that a small run's end is seen soon."""
    pause_s = 0.005
    while True:
        yield pause_s
        pause_s = min(pause_s * 1.5, longest_s)
