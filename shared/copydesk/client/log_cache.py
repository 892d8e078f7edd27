"""The logs that were read last, kept in memory so that reading one again fetches only what is new."""

import contextlib
from collections import OrderedDict
from collections.abc import AsyncGenerator

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, Stored

_LOGS_KEPT = 8


class LogCache:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._logs: OrderedDict[str, list[Stored]] = OrderedDict()

    async def read(self, subject: str) -> AsyncGenerator[Stored, None]:
        """Yield a run's whole log. Each message that is not in memory costs one request."""
        log = [*self._logs.get(subject, ())]
        if log and not await self._is_still_stored(subject, log[-1]):
            log = []
        for stored in log:
            yield stored
        async for stored in self._bus.read(
            subjects.EVENTS_STREAM, subject, after=log[-1].sequence if log else 0
        ):
            log.append(stored)
            yield stored
        self._logs[subject] = log
        self._logs.move_to_end(subject)
        if len(self._logs) > _LOGS_KEPT:
            self._logs.popitem(last=False)

    async def _is_still_stored(self, subject: str, last: Stored) -> bool:
        """False once the run has been deleted, even if a new run has taken its id."""
        rest = self._bus.read(subjects.EVENTS_STREAM, subject, after=last.sequence - 1)
        async with contextlib.aclosing(rest):
            return await anext(rest, None) == last
