"""A backup: every stream in one zip file. The logs are JetStream's own snapshots, which keep sequences."""

import asyncio
import base64
import contextlib
import json
import zipfile
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from nats.aio.msg import Msg
from nats.js.api import RawStreamMsg
from nats.js.errors import NotFoundError

from copydesk.bus import streams, subjects
from copydesk.bus.connection import Bus
from copydesk.client import BadInput
from copydesk.client.tokens import Tokens
from copydesk.contracts.base import Message
from copydesk.contracts.commands import Pause
from copydesk.contracts.events import TaggedEvent
from copydesk.contracts.library import Deleted
from copydesk.contracts.people import Grant
from copydesk.contracts.view import RunView
from copydesk.runs.log import replay
from copydesk.runs.view import view_of
from copydesk_cli.storage import store

_MANIFEST = "manifest.json"
_CHUNK_BYTES = 128 * 1024
_CHUNK_S = 30
_UNPACKING_S = 3_600
# Tasks follow from the logs, so a restored run's are published anew.
_SAVED = tuple(stream for stream in store.STREAMS if stream != subjects.TASKS_STREAM)
# A snapshot is a copy of the stream's files, and these streams' files keep what has been replaced or handled.
_LISTED = (store.RUNS, store.WORK, subjects.INBOX_STREAM)


class Manifest(Message):
    taken_at: datetime
    runs: int
    streams: dict[str, dict[str, Any]]
    """Each stream's `config` and `state`, as the server gave them."""
    listed: tuple[str, ...] = ()
    """The streams that are saved message by message."""
    tokens: tuple[Grant, ...] = ()


async def save(bus: Bus, file: IO[bytes]) -> Manifest:
    """Write a backup. Raises `BadInput` if a deletion overlapped it, and may have left a run in part."""
    taken_at, saved = datetime.now(UTC), {}
    logged, last_deletion = await _deletable(bus)
    with zipfile.ZipFile(file, "w") as archive:
        for stream in _SAVED:
            with archive.open(stream, "w", force_zip64=True) as entry:
                saved[stream] = await (_save_messages if stream in _LISTED else _snapshot)(bus, stream, entry)
        runs, tokens = saved[store.RUNS]["state"]["messages"], tuple(await Tokens(bus).all())
        manifest = Manifest(taken_at=taken_at, runs=runs, streams=saved, listed=_LISTED, tokens=tokens)
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
    still_logged, deletion = await _deletable(bus)
    if deletion != last_deletion or not logged <= still_logged:
        raise BadInput("Nothing was saved, since runs were being deleted. Try again when that has ended.")
    return manifest


async def _deletable(bus: Bus) -> tuple[set[str], int]:
    """The runs that have a log, and the revision that every deletion raises as it ends."""
    revision, _ = await bus.get(subjects.WORK_BUCKET, subjects.LAST_DELETION, Deleted)
    return set(await store.logged_runs(bus)), revision


async def _snapshot(bus: Bus, stream: str, entry: IO[bytes]) -> dict[str, Any]:
    chunks = await bus.client.subscribe(bus.client.new_inbox())
    request = {"deliver_subject": chunks.subject, "no_consumers": True, "chunk_size": _CHUNK_BYTES}
    about = await store.api(bus, f"STREAM.SNAPSHOT.{stream}", request)
    while (chunk := await chunks.next_msg(_CHUNK_S)).data:
        entry.write(chunk.data)
        if chunk.reply:
            await chunk.respond(b"")
    await chunks.unsubscribe()
    if (status := (chunk.headers or {}).get("Status", "204")) != "204":
        raise BadInput(f"The server broke off its snapshot of {stream} with status {status}. Try again.")
    return {"config": about["config"], "state": about["state"]}


def inspect(path: Path) -> Manifest:
    """Check a whole backup file and return its manifest, before anything on the server is touched."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
            whole = set(_SAVED) <= set(archive.namelist()) & set(manifest.streams) and not archive.testzip()
    except (zipfile.BadZipFile, KeyError, ValueError):
        whole = False
    if not whole:
        raise BadInput(f"{path} is damaged, or is not a file that `copydesk backup` wrote.")
    return manifest


async def is_empty(bus: Bus) -> bool:
    for stream in store.STREAMS:
        if set(await store.subjects_in(bus, stream)) - {subjects.HEALTH_PROBE}:
            return False
    return True


async def load(bus: Bus, path: Path, manifest: Manifest, replicas: int) -> list[str]:
    """Restore a backup into empty streams, and return the runs that were running.

    A failure empties them again.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            for stream in reversed(_SAVED):
                await store.api(bus, f"STREAM.DELETE.{stream}")
                about = manifest.streams[stream]
                config = {**about["config"], "num_replicas": replicas}
                with archive.open(stream) as entry:
                    if stream in manifest.listed:
                        await _load_messages(bus, config, entry)
                    else:
                        await _restore(bus, stream, {"config": config, "state": about["state"]}, entry)
        await Tokens(bus).restore(manifest.tokens, replicas)
        return await _pause_unfinished(bus)
    except BaseException:
        if bus.client.is_connected:
            for stream in set((await store.api(bus, "STREAM.NAMES"))["streams"] or ()) & set(store.STREAMS):
                await store.api(bus, f"STREAM.DELETE.{stream}")
            await streams.prepare(bus, replicas)
        raise


async def _restore(bus: Bus, stream: str, about: dict[str, Any], entry: IO[bytes]) -> None:
    subject = (await store.api(bus, f"STREAM.RESTORE.{stream}", about))["deliver_subject"]
    while chunk := entry.read(_CHUNK_BYTES):
        _check(stream, await bus.client.request(subject, chunk, _CHUNK_S))
    _check(stream, await bus.client.request(subject, b"", _UNPACKING_S))


def _check(stream: str, reply: Msg) -> None:
    if reply.data.startswith(b"-ERR"):
        raise BadInput(f"The server refused {stream}: {reply.data[4:].decode(errors='replace').strip()}")
    store.answer(reply.data)


async def _pause_unfinished(bus: Bus) -> list[str]:
    """Bring each run's view up to its log, and pause those that were running, so that nothing is spent."""
    running = []
    for run_id in await store.logged_runs(bus):
        revision, view = await bus.get(subjects.RUNS_BUCKET, run_id, RunView)
        last = await bus.js.get_last_msg(subjects.EVENTS_STREAM, subjects.events(run_id))
        if view is None or view.sequence != last.seq:
            log = bus.read(subjects.EVENTS_STREAM, subjects.events(run_id))
            state = replay([await bus.unpack(stored.data, TaggedEvent) async for stored in log])
            if state is None:
                continue
            view = view_of(state, last.seq or 0)
            await bus.set(subjects.RUNS_BUCKET, run_id, view, revision=revision)
        if view.status == "running":
            running.append(run_id)
            await bus.publish(subjects.commands(run_id), Pause(by="restore"))
    # A lease names the one copy of a task that may run, and those copies were not saved.
    keys = set(await store.subjects_in(bus, store.WORK))
    for key in keys:
        if key.endswith(".claim") and f"{key.removesuffix('.claim')}.result" not in keys:
            await store.purge(bus, store.WORK, key)
    return running


_AT_ONCE = 64


async def _save_messages(bus: Bus, stream: str, entry: IO[bytes]) -> dict[str, Any]:
    """Save a stream as its live messages, one JSON object a line, and return its `config` and `state`."""
    about, sequence = await store.api(bus, f"STREAM.INFO.{stream}"), 0
    with contextlib.suppress(NotFoundError):
        while True:
            query = {"seq": sequence + 1, "next_by_subj": ">"}
            message = (await store.api(bus, f"STREAM.MSG.GET.{stream}", query))["message"]
            sequence, data = message["seq"], base64.b64decode(message.get("data", ""))
            if message["subject"] == subjects.REQUESTS or message["subject"].startswith(
                subjects.commands("")
            ):
                data = _with_id(data, RawStreamMsg.from_response(message))
            packed = base64.b64encode(zlib.compress(data)).decode()
            entry.write(f"{json.dumps({'subject': message['subject'], 'data': packed})}\n".encode())
    return {"config": about["config"], "state": about["state"]}


async def _load_messages(bus: Bus, config: dict[str, Any], entry: IO[bytes]) -> None:
    await store.api(bus, f"STREAM.CREATE.{config['name']}", {**config, "deny_delete": False})
    lines = (json.loads(line) for line in entry)
    # One connection keeps them in order.
    while batch := [line for _, line in zip(range(_AT_ONCE), lines, strict=False)]:
        messages = [(each["subject"], zlib.decompress(base64.b64decode(each["data"]))) for each in batch]
        await asyncio.gather(*(bus.js.publish(*each, timeout=30) for each in messages))


def _with_id(data: bytes, stored: RawStreamMsg) -> bytes:
    """Give a queued request or command the id implied by its place in the stream, which will change."""
    with contextlib.suppress(ValueError, RecursionError):
        fields = json.loads(data)
        if isinstance(fields, dict) and not fields.get("id") and stored.time:
            named = subjects.implied_id(stored.time, stored.seq or 0)
            return json.dumps(fields | {"id": named}).encode()
    return data
