"""Erasing deleted runs' text from the server's files and the librarians' caches. A purge only unlists it."""

import contextlib
import uuid
from collections.abc import Collection

from nats.js.errors import APIError, NotFoundError

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, WriteConflict
from copydesk.bus.replicas import groups_up, replies
from copydesk.contracts.library import Deleted
from copydesk.settings import Settings
from copydesk.sources.cache import Cache
from copydesk_cli.storage import store

_FILE_BYTES = 4 * 2**20
"""The size of the files in which nats-server keeps a bucket."""
_PADDING_BYTES = 60_000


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


async def drop_handled(bus: Bus, stream: str) -> bool:
    """Drop a work queue's files up to its oldest message, since they still hold what has been handled.

    Returns whether that was all of them.
    """
    while True:
        state = (await store.api(bus, f"STREAM.INFO.{stream}"))["state"]
        oldest = state["first_seq"] if state["messages"] else state["last_seq"] + 1
        is_left_over = state["messages"] and await _was_handled(bus, stream, oldest)
        if (keep_from := oldest + bool(is_left_over)) > 1:
            await store.api(bus, f"STREAM.PURGE.{stream}", {"seq": keep_from})
        if not is_left_over:
            return not state["messages"]


async def _was_handled(bus: Bus, stream: str, sequence: int) -> bool:
    """Whether a message has been acknowledged. A server that is killed just then keeps it for good."""
    try:
        subject = (await bus.js.get_msg(stream, sequence)).subject
    except NotFoundError:
        return False
    return any(
        consumer.ack_floor and consumer.ack_floor.stream_seq >= sequence
        for consumer in await bus.js.consumers_info(stream)
        if consumer.config.filter_subject in (None, "", subject)
    )


async def drop_replaced(bus: Bus, stream: str, busy_runs: Collection[str]) -> None:
    """Rid a bucket's files of the values that were replaced, which the server cannot be asked to erase.

    It removes a file once no entry in it is live. So fill the last file, and then write each entry again.
    A lease of one of `busy_runs` stays where it is, since its holder would take a new revision for a rival's.
    """
    prefix = f"$KV.{stream.removeprefix('KV_')}."
    padding = {"Padding": "0" * _PADDING_BYTES}
    for _ in range(_FILE_BYTES // _PADDING_BYTES + 1):
        await bus.js.publish(f"{prefix}_padding", b"", headers=padding)
    for subject in await store.subjects_in(bus, stream):
        key = subject.removeprefix(prefix)
        if not (key.endswith(".claim") and key.partition(".")[0] in busy_runs):
            with contextlib.suppress(NotFoundError, WriteConflict):
                entry = await bus.js.get_last_msg(stream, subject)
                await bus.append_bytes(subject, entry.data or b"", entry.seq or 0)
    await store.purge(bus, stream, f"{prefix}_padding")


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
