"""Asking every replica of a service at once."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncGenerator

from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS, Bus


def answer(group: str) -> bytes:
    """A replica's reply to a ping."""
    return f"ready {group}".strip().encode()


async def replies(
    bus: Bus, subject: str, data: bytes = b"", *, first_s: float = 3, next_s: float = 0.2
) -> AsyncGenerator[bytes, None]:
    """Send one request and yield every reply, waiting `first_s` for the first and `next_s` for each other."""
    heard: asyncio.Queue[bytes] = asyncio.Queue()

    async def hear(message: Msg) -> None:
        heard.put_nowait(message.data)

    inbox = await bus.client.subscribe(bus.client.new_inbox(), cb=hear)
    try:
        await bus.client.publish(subject, data, reply=inbox.subject)
        patience_s = first_s
        while True:
            reply = b""
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience_s):
                    reply = await heard.get()
            # Where nobody listens, the server answers with an empty message.
            if not reply:
                return
            yield reply
            patience_s = next_s
    finally:
        await inbox.unsubscribe()


async def groups_up(bus: Bus, service: str, *, until: str | None = None, times: int = 1) -> Counter[str]:
    """Count a service's live replicas by worker group. Stop early once the group `until` has `times`."""
    found: Counter[str] = Counter()
    if bus.client.is_connected:
        with contextlib.suppress(*BUS_ERRORS):
            async with contextlib.aclosing(replies(bus, subjects.ping(service))) as answers:
                async for reply in answers:
                    found[reply.decode(errors="replace").partition(" ")[2]] += 1
                    if until is not None and found[until] >= times:
                        break
    return found
