"""Erasing deleted runs' text from the server's files and the librarians' caches. A purge only unlists it."""

import contextlib
import uuid

from nats.js.errors import APIError, NotFoundError

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, WriteConflict
from copydesk.bus.replicas import groups_up, replies
from copydesk.contracts.library import Deleted
from copydesk.settings import Settings
from copydesk.sources.cache import Cache
from copydesk_cli.storage import store


async def erase(bus: Bus, stream: str, pattern: str) -> None:
    """Erase every message on a subject. A stream that forbids that, as older buckets do, is only purged."""
    if not (await store.api(bus, f"STREAM.INFO.{stream}"))["config"].get("deny_delete"):
        async for stored in bus.read(stream, pattern):
            await erase_one(bus, stream, stored.sequence)
    await store.purge(bus, stream, pattern)


async def erase_one(bus: Bus, stream: str, sequence: int) -> None:
    """Have the server overwrite one message. Raises `APIError` if it is still there afterwards."""
    try:
        await store.api(bus, f"STREAM.MSG.DELETE.{stream}", {"seq": sequence})
    except APIError:
        # Servers use one error code for a message that is gone already and for one that they cannot erase.
        try:
            await store.api(bus, f"STREAM.MSG.GET.{stream}", {"seq": sequence})
        except NotFoundError:
            return
        raise


async def drop_handled(bus: Bus, stream: str) -> None:
    """Drop a work queue's files up to its oldest message, since they still hold what has been handled."""
    state = (await store.api(bus, f"STREAM.INFO.{stream}"))["state"]
    oldest = state["first_seq"] if state["messages"] else state["last_seq"] + 1
    if oldest > 1:
        await store.api(bus, f"STREAM.PURGE.{stream}", {"seq": oldest})


_CLEARING_S = 30


async def clear_caches(bus: Bus, settings: Settings) -> int:
    """Have every librarian clear its cache, and return how many did not confirm. Those catch up later."""
    deleted = Deleted(id=uuid.uuid4().hex)
    while True:
        revision, _ = await bus.get(subjects.WORK_BUCKET, subjects.LAST_DELETION, Deleted)
        with contextlib.suppress(WriteConflict):
            await bus.set(subjects.WORK_BUCKET, subjects.LAST_DELETION, deleted, revision=revision)
            break
    # A local stack has no librarian running now, and its cache is on this machine.
    await Cache(settings.cache_folder, settings.cache_mb * 2**20).catch_up(bus)
    unconfirmed = (await groups_up(bus, "librarian")).total()
    asking = replies(bus, subjects.FORGET, await bus.pack(deleted), first_s=_CLEARING_S, next_s=_CLEARING_S)
    async with contextlib.aclosing(asking):
        while unconfirmed:
            if await anext(asking, None) is None:
                break
            unconfirmed -= 1
    return unconfirmed
