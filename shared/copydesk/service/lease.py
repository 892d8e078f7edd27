"""Task leases: which delivery of a task is working on it, and how often it has been started."""

import asyncio
import contextlib
import math
import time
import uuid

from copydesk.bus.connection import BUS_ERRORS, Bus, WriteConflict
from copydesk.bus.subjects import WORK_BUCKET
from copydesk.contracts.base import Message
from copydesk.contracts.tasks import TaskResult
from copydesk.service.job import Superseded


class LeaseRecord(Message):
    sequence: int
    """The one copy of the task that may run, by its place in the stream."""
    starts: int
    holder: str = ""
    """The delivery that is at work, or that died at work."""
    last_error: str = ""


async def is_anyone_at_work(bus: Bus, task_id: str, silence_s: float) -> bool:
    """Whether a worker renews the task's lease within `silence_s`, with no result stored yet."""
    before, lease = await bus.get(WORK_BUCKET, f"{task_id}.claim", LeaseRecord)
    give_up = time.monotonic() + silence_s
    while lease and lease.holder and time.monotonic() < give_up:
        if (await bus.get(WORK_BUCKET, f"{task_id}.result", TaskResult))[1]:
            break
        revision, lease = await bus.get(WORK_BUCKET, f"{task_id}.claim", LeaseRecord)
        if revision != before:
            return True
        await asyncio.sleep(0.05)
    return False


class TaskLease:
    """One delivery's view of a task's lease. Every write is a compare-and-set."""

    def __init__(self, bus: Bus, task_id: str, sequence: int) -> None:
        self._bus = bus
        self._key = f"{task_id}.claim"
        self._me = uuid.uuid4().hex
        self._revision = 0
        self._renewed_at = -math.inf
        self.found = LeaseRecord(sequence=sequence, starts=0)
        """As it was before this delivery started."""

    async def read(self) -> bool:
        """Load the lease, and return whether the task has ever been leased."""
        self._revision, stored = await self._stored()
        self.found = stored or self.found
        return stored is not None

    async def is_renewed_within(self, seconds: float) -> bool:
        """Wait, and return whether the holder renewed the lease meanwhile.

        After an outage the server delivers every task again, though its worker may be alive.
        """
        await asyncio.sleep(seconds)
        return (await self._stored())[0] != self._revision

    async def take(self) -> None:
        """Take or renew the lease. Raises `Superseded` if another delivery has written it."""
        began = time.monotonic()
        await self._write(starts=self.found.starts + 1, holder=self._me)
        self._renewed_at = began

    async def keep_renewing(self, every_s: float) -> None:
        with contextlib.suppress(Superseded, *BUS_ERRORS):
            while True:
                await asyncio.sleep(every_s)
                await self.take()

    async def is_mine(self) -> bool:
        _, stored = await self._stored()
        return stored is not None and stored.holder == self._me

    async def was_taken_over(self, takeover_s: float) -> bool:
        """Whether another delivery has the lease. After a renewal within `takeover_s`, none can."""
        return time.monotonic() - self._renewed_at >= takeover_s and not await self.is_mine()

    async def is_deleted(self) -> bool:
        """Whether the lease has been deleted, along with its run."""
        return (await self._stored())[1] is None

    async def confirm(self) -> None:
        """Raise `Superseded` unless this delivery still holds the lease."""
        if not await self.is_mine():
            raise Superseded

    async def hand_back(self) -> None:
        """Release the lease, without counting this start."""
        await self._write(holder="")

    async def give_up(self, error: str) -> None:
        """Release the lease after a crash, counting this start."""
        await self._write(starts=self.found.starts + 1, holder="", last_error=error)

    async def _stored(self) -> tuple[int, LeaseRecord | None]:
        return await self._bus.get(WORK_BUCKET, self._key, LeaseRecord)

    async def _write(self, **changes: object) -> None:
        lease = self.found.model_copy(update=changes)
        while True:
            try:
                self._revision = await self._bus.set(WORK_BUCKET, self._key, lease, revision=self._revision)
                return
            except WriteConflict:
                # The other writer can be this very delivery, in a try whose answer was lost.
                revision, stored = await self._stored()
                if stored is None or stored.holder != self._me:
                    raise Superseded from None
                self._revision = revision
