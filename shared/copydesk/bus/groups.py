"""Worker groups, which keep commands with different keys from doing each other's work.

The services that a command starts are a group, named after its key, endpoint and settings. They work only on
runs that a command of their group has asked for. Services with no group, such as `up`'s, work on any.
"""

import contextlib

from copydesk.bus.connection import Bus, WriteConflict
from copydesk.bus.subjects import WORK_BUCKET
from copydesk.contracts.base import Message

_STEP_S = 0.02
_SLOWEST_S = 2


class _Assignment(Message):
    group: str


async def assign(bus: Bus, run_id: str) -> None:
    """Give the run's work from now on to this connection's group, if it has one."""
    while bus.group:
        revision, stored = await bus.get(WORK_BUCKET, _key(run_id), _Assignment)
        if stored and stored.group == bus.group:
            return
        with contextlib.suppress(WriteConflict):
            await bus.set(WORK_BUCKET, _key(run_id), _Assignment(group=bus.group), revision=revision)
            return


async def group_of(bus: Bus, run_id: str) -> str:
    _, stored = await bus.get(WORK_BUCKET, _key(run_id), _Assignment)
    return stored.group if stored else ""


def delay_s(deliveries: int) -> float:
    """How long to put off a message that is for another group. It grows, in case that group has gone."""
    return min(_STEP_S * deliveries, _SLOWEST_S)


def _key(run_id: str) -> str:
    return f"{run_id}.group"
