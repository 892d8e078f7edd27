"""Taking messages out so that their text is gone from the server's files too. A purge only unlists them."""

import contextlib

from nats.js.errors import APIError

from copydesk.bus.connection import Bus
from copydesk_cli.storage import store


async def erase(bus: Bus, stream: str, pattern: str) -> None:
    """A stream that forbids deleting single messages, as older stores' buckets do, is only purged."""
    if not (await store.api(bus, f"STREAM.INFO.{stream}"))["config"].get("deny_delete"):
        async for stored in bus.read(stream, pattern):
            await erase_one(bus, stream, stored.sequence)
    await store.purge(bus, stream, pattern)


async def erase_one(bus: Bus, stream: str, sequence: int) -> None:
    """The server overwrites it. It may be gone already."""
    with contextlib.suppress(APIError):
        await store.api(bus, f"STREAM.MSG.DELETE.{stream}", {"seq": sequence})


async def drop_handled(bus: Bus, stream: str) -> None:
    """A work queue's file keeps what has been handled, until the file is dropped."""
    state = (await store.api(bus, f"STREAM.INFO.{stream}"))["state"]
    oldest = state["first_seq"] if state["messages"] else state["last_seq"] + 1
    if oldest > 1:
        await store.api(bus, f"STREAM.PURGE.{stream}", {"seq": oldest})
