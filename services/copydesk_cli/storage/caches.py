"""Clearing the librarians' caches of what deleted runs had read."""

import asyncio
import contextlib
import uuid

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, WriteConflict
from copydesk.contracts.library import Deleted
from copydesk.settings import Settings
from copydesk.sources.cache import Cache

_ROLL_CALL_S = 0.3
_CLEARING_S = 30


async def clear(bus: Bus, settings: Settings) -> int:
    """Gives the number of librarians that are up and have not confirmed it. Any clears its own in the end."""
    deleted = Deleted(id=uuid.uuid4().hex)
    while True:
        revision, _ = await bus.get(subjects.WORK_BUCKET, subjects.LAST_DELETION, Deleted)
        with contextlib.suppress(WriteConflict):
            await bus.set(subjects.WORK_BUCKET, subjects.LAST_DELETION, deleted, revision=revision)
            break
    # A local stack has no librarian running now, and its cache is on this machine.
    await Cache(settings.cache_folder, settings.cache_mb * 2**20).catch_up(bus)
    up = await _answers(bus, subjects.ping("librarian"), b"", None, _ROLL_CALL_S)
    return up - await _answers(bus, subjects.FORGET, await bus.pack(deleted), up, _CLEARING_S)


async def _answers(bus: Bus, subject: str, data: bytes, enough: int | None, patience_s: float) -> int:
    replies = await bus.client.subscribe(bus.client.new_inbox())
    await bus.client.publish(subject, data, reply=replies.subject)
    count = 0
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(patience_s):
            # Where nobody listens, the server answers with an empty message.
            while count != enough and (await replies.next_msg(None)).data:
                count += 1
    await replies.unsubscribe()
    return count
