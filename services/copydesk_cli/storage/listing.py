"""A stream in a backup as its live messages, one JSON object a line."""

import asyncio
import base64
import contextlib
import json
import zlib
from typing import IO, Any

from nats.js.api import RawStreamMsg
from nats.js.errors import NotFoundError

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk_cli.storage import store

_AT_ONCE = 64


async def save(bus: Bus, stream: str, entry: IO[bytes]) -> dict[str, Any]:
    """Gives the stream's `config` and `state`."""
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


async def load(bus: Bus, config: dict[str, Any], entry: IO[bytes]) -> None:
    await store.api(bus, f"STREAM.CREATE.{config['name']}", {**config, "deny_delete": False})
    lines = (json.loads(line) for line in entry)
    # One connection keeps them in order.
    while batch := [line for _, line in zip(range(_AT_ONCE), lines, strict=False)]:
        messages = [(each["subject"], zlib.decompress(base64.b64decode(each["data"]))) for each in batch]
        await asyncio.gather(*(bus.js.publish(*each, timeout=30) for each in messages))


def _with_id(data: bytes, stored: RawStreamMsg) -> bytes:
    """One with no id is named after its place in the stream, and must not be taken twice in a new place."""
    with contextlib.suppress(ValueError, RecursionError):
        fields = json.loads(data)
        if isinstance(fields, dict) and not fields.get("id") and stored.time:
            named = subjects.implied_id(stored.time, stored.seq or 0)
            return json.dumps(fields | {"id": named}).encode()
    return data
