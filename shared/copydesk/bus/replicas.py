"""Which replicas of a service are up."""

import asyncio
import contextlib
from collections import Counter

from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS, Bus

_FIRST_S = 3
_NEXT_S = 0.2


def answer(group: str) -> bytes:
    return f"ready {group}".strip().encode()


async def groups_up(bus: Bus, service: str, *, until: str | None = None, times: int = 1) -> Counter[str]:
    """How many answer, by group. It stops once the group `until` has answered so many `times`."""
    found: Counter[str] = Counter()
    if not bus.client.is_connected:
        return found
    replies: asyncio.Queue[bytes] = asyncio.Queue()

    async def hear(message: Msg) -> None:
        replies.put_nowait(message.data)

    with contextlib.suppress(*BUS_ERRORS):
        inbox = await bus.client.subscribe(bus.client.new_inbox(), cb=hear)
        try:
            await bus.client.publish(subjects.ping(service), reply=inbox.subject)
            while until is None or found[until] < times:
                async with asyncio.timeout(_NEXT_S if found else _FIRST_S):
                    # Where nobody listens, the server answers with an empty message.
                    if not (data := await replies.get()):
                        break
                found[data.decode(errors="replace").partition(" ")[2]] += 1
        finally:
            await inbox.unsubscribe()
    return found
