"""Deleting runs, and then the blobs that nothing refers to any more."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from nats.js.errors import APIError, NotFoundError

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, WriteConflict
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.events import TaggedEvent
from copydesk.pipelines.definitions import AUDIT
from copydesk.service.lease import is_anyone_at_work
from copydesk_cli.storage import store
from copydesk_cli.storage.erasure import erase, erase_one

_HASH = re.compile(rb"[0-9a-f]{64}")
_OPENING = re.compile(rb'\{"schema_version":\d+,"(?:id|task_id|run_id)":"([\w-]+)[."]')
QUEUES = (subjects.TASKS_STREAM, subjects.INBOX_STREAM)
_WINDING_DOWN_S = 10
_UNCLAIMED_FOR = timedelta(days=1)
"""How long an upload may wait for the request that names it."""


class StoredRun(NamedTuple):
    run_id: str
    status: str
    last_active: datetime
    question: str
    spending: bool
    is_finished_check: bool = False
    """A check with findings ends as `needs_review`, but waits for nobody."""

    @property
    def is_busy(self) -> bool:
        return self.status == "running" or self.spending


class _Blob(NamedTuple):
    name: str
    entry: str
    chunks: str
    size: int
    stored_at: datetime
    sequence: int
    use: str


class Swept(NamedTuple):
    files: int
    size: int
    awaited: int
    """How many of the released files were kept, since someone has just uploaded them again."""


async def find(bus: Bus, run_id: str) -> StoredRun | None:
    """Look up a run, or the log of a request that was rejected."""
    if view := await store.view(bus, run_id):
        _, statement = await bus.get(subjects.COSTS_BUCKET, run_id, CostStatement)
        spending = statement is not None and any(hold.deadline > datetime.now(UTC) for hold in statement.open)
        checked = view.pipeline == AUDIT and view.status == "needs_review"
        return StoredRun(run_id, view.status, view.updated_at, view.question, spending, checked)
    log = bus.read(subjects.EVENTS_STREAM, subjects.events(run_id))
    events = [await bus.unpack(each.data, TaggedEvent) async for each in log]
    if not events:
        return None
    # A run's view is stored a moment after its first event.
    accepted = any(each.type == "run.accepted" for each in events)
    return StoredRun(run_id, "running" if accepted else "rejected", events[-1].at, "", spending=False)


async def blobs_of(bus: Bus, run_id: str) -> set[str]:
    found: set[str] = set()
    for stream, pattern in _places(run_id):
        async for stored in bus.read(stream, pattern):
            found |= await _named_in(bus, stored.data)
    return found


async def wait_for_workers(bus: Bus, run_id: str, silence_s: float) -> bool:
    """Wait briefly for workers to let go of a run, and return whether they have.

    What one wrote afterwards would outlive the run.
    """
    prefix = f"$KV.{subjects.WORK_BUCKET}."
    give_up = time.monotonic() + _WINDING_DOWN_S
    keys = {
        each.removeprefix(prefix) for each in await store.subjects_in(bus, store.WORK, f"{prefix}{run_id}.>")
    }
    leased = {each.removesuffix(".claim") for each in keys if each.endswith(".claim")}
    tasks = [each for each in leased if f"{each}.result" not in keys]
    while any(await asyncio.gather(*(is_anyone_at_work(bus, task, silence_s) for task in tasks))):
        if time.monotonic() > give_up:
            return False
    return True


async def dequeue(bus: Bus, run_ids: set[str]) -> None:
    """Erase these runs' queued tasks, commands and results, which a new run of the same id would inherit."""
    for stream in QUEUES:
        async for stored in bus.read(stream, ">"):
            with contextlib.suppress(ValueError, RecursionError):
                if _run_named_by(json.loads(stored.data)) in run_ids:
                    await erase_one(bus, stream, stored.sequence)
    for run_id in run_ids:
        await erase(bus, subjects.INBOX_STREAM, subjects.commands(run_id))


def _run_named_by(message: object) -> str | None:
    match message:
        case {"run_id": str(run_id)}:
            return run_id
    return None


async def delete_run(bus: Bus, run_id: str) -> None:
    """Erase a run's data. Its view goes last, so that an interrupted deletion can be repeated."""
    for stream, pattern in _places(run_id):
        await erase(bus, stream, pattern)
    # The ledger stays whole, and the day's spend with it. An empty statement keeps its place in the
    # ledger, or a budget service that replays the tail would add the run's costs up again.
    while True:
        revision, statement = await bus.get(subjects.COSTS_BUCKET, run_id, CostStatement)
        with contextlib.suppress(WriteConflict):
            if statement:
                emptied = CostStatement(run_id=run_id, sequence=statement.sequence)
                await bus.set(subjects.COSTS_BUCKET, run_id, emptied, revision=revision)
            break
    await erase(bus, store.RUNS, f"$KV.{subjects.RUNS_BUCKET}.{run_id}")


async def delete_letters(bus: Bus, run_ids: set[str]) -> set[str]:
    """Delete these runs' dead letters, and return the blobs that they referred to."""
    found: set[str] = set()
    for number, letter in (await store.dead_letters(bus)).items():
        if letter.run_id in run_ids:
            found |= await _named_in(bus, letter.model_dump_json().encode(), letter=True)
            await store.drop_letter(bus, number)
    return found


async def sweep(bus: Bus, released: set[str], run_ids: set[str]) -> Swept:
    """Delete the unused blobs that are released, these runs', only searched or old."""
    blobs = {blob.name: blob async for blob in _blobs(bus)}
    reached = {stream: 0 for stream in store.STREAMS if stream not in (store.BLOBS, subjects.LEDGER_STREAM)}

    async def spare_the_used() -> None:
        for stream in reached:
            async for message in bus.read(stream, ">", after=reached[stream]):
                reached[stream] = message.sequence
                for used in await _named_in(bus, message.data, letter=stream == subjects.DEAD_STREAM):
                    blobs.pop(used, None)

    await spare_the_used()
    old = datetime.now(UTC) - _UNCLAIMED_FOR
    awaited = 0
    for blob in [blob for blob in blobs.values() if blob.stored_at >= old and blob.use != "done"]:
        if blob.use == "awaited":
            awaited += blob.name in released
            del blobs[blob.name]
        elif not (blob.name in released or await _owner(bus, blob) in run_ids):
            del blobs[blob.name]
    # The first pass can be long. This one reads only what the services wrote meanwhile.
    await spare_the_used()
    for blob in list(blobs.values()):
        # Only the entry that was read. An upload since then has written a newer one, and keeps the blob.
        with contextlib.suppress(APIError):
            await store.api(bus, f"STREAM.MSG.DELETE.{store.BLOBS}", {"seq": blob.sequence})
        if (entry := await _blob_at(bus, blob.entry)) and entry.sequence == blob.sequence:
            await store.purge(bus, store.BLOBS, blob.entry)
        elif entry and entry.chunks == blob.chunks:
            del blobs[blob.name]
            continue
        await erase(bus, store.BLOBS, blob.chunks)
    return Swept(len(blobs), sum(blob.size for blob in blobs.values()), awaited)


async def _blobs(bus: Bus) -> AsyncIterator[_Blob]:
    for subject in await store.subjects_in(bus, store.BLOBS, f"$O.{subjects.BLOBS_BUCKET}.M.>"):
        if blob := await _blob_at(bus, subject):
            yield blob


async def _blob_at(bus: Bus, subject: str) -> _Blob | None:
    with contextlib.suppress(NotFoundError, ValueError):
        stored = await bus.js.get_last_msg(store.BLOBS, subject)
        match info := json.loads(stored.data or b""):
            # An uploader writes this entry, and a wildcard in it would purge every blob's chunks.
            case {"name": str(name), "nuid": str(nuid), "size": int(size)} if nuid.isalnum():
                chunks, at = f"$O.{subjects.BLOBS_BUCKET}.C.{nuid}", stored.time or datetime.now(UTC)
                return _Blob(name, subject, chunks, size, at, stored.seq or 0, str(info.get("description")))
    return None


async def _owner(bus: Bus, blob: _Blob) -> str | None:
    """Find the run whose large request, task or result a blob holds, from the start of its JSON."""
    async with contextlib.aclosing(bus.read(store.BLOBS, blob.chunks)) as chunks:
        first = await anext(chunks, None)
    found = _OPENING.match(first.data) if first else None
    return found[1].decode() if found else None


def _places(run_id: str) -> list[tuple[str, str]]:
    return [
        (subjects.EVENTS_STREAM, subjects.events(run_id)),
        (subjects.SOURCES_STREAM, subjects.sources(run_id)),
        (store.WORK, f"$KV.{subjects.WORK_BUCKET}.{run_id}.>"),
    ]


async def _named_in(bus: Bus, data: bytes, *, letter: bool = False) -> set[str]:
    """Find the blobs that a message refers to. Any hash counts, so that no new field can be overlooked."""
    found = {each.decode() for each in _HASH.findall(data)}
    with contextlib.suppress(ValueError, RecursionError):
        whole = await bus.expand(data)
        found |= {each.decode() for each in _HASH.findall(whole)} if whole is not data else set()
        if letter:
            found |= await _named_in(bus, await bus.get_blob(json.loads(whole)["payload"]))
    return found
