"""The streams as an operator sees them: what they hold, and taking things out."""

import json
from typing import Any

from nats.js.errors import APIError

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.contracts.tasks import DeadLetter
from copydesk.contracts.view import RunView

RUNS = f"KV_{subjects.RUNS_BUCKET}"
WORK = f"KV_{subjects.WORK_BUCKET}"
COSTS = f"KV_{subjects.COSTS_BUCKET}"
BLOBS = f"OBJ_{subjects.BLOBS_BUCKET}"

# In the order of a backup. Whatever one stream refers to was written earlier to one further down, so a
# copy that is taken from top to bottom while the services work has no reference that leads nowhere.
STREAMS = (
    RUNS,
    subjects.INBOX_STREAM,
    subjects.TASKS_STREAM,
    subjects.EVENTS_STREAM,
    subjects.DEAD_STREAM,
    WORK,
    subjects.SOURCES_STREAM,
    COSTS,
    subjects.LEDGER_STREAM,
    BLOBS,
)


def failing_fast(bus: Bus) -> Bus:
    """Return a bus on the same connection that raises during an outage, instead of waiting for its end."""
    return Bus(bus.client)


async def api(bus: Bus, call: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    """One call of the JetStream API, such as `STREAM.INFO.<stream>`."""
    data = json.dumps(body).encode() if body else b""
    return answer(
        (await failing_fast(bus).retry(lambda: bus.client.request(f"$JS.API.{call}", data, 10))).data
    )


def answer(data: bytes) -> dict[str, Any]:
    found: dict[str, Any] = json.loads(data or b"{}")
    if "error" in found:
        APIError.from_error(found["error"])
    return found


async def subjects_in(bus: Bus, stream: str, pattern: str = ">") -> list[str]:
    found: list[str] = []
    while True:
        page = await api(bus, f"STREAM.INFO.{stream}", {"subjects_filter": pattern, "offset": len(found)})
        found += page["state"].get("subjects") or ()
        if len(found) >= page.get("total", 0):
            return found


async def purge(bus: Bus, stream: str, pattern: str) -> None:
    await api(bus, f"STREAM.PURGE.{stream}", {"filter": pattern})


async def logged_runs(bus: Bus) -> list[str]:
    """List every id that has a log, including those of rejected requests."""
    return [each.rpartition(".")[2] for each in await subjects_in(bus, subjects.EVENTS_STREAM)]


async def view(bus: Bus, run_id: str) -> RunView | None:
    return (await bus.get(subjects.RUNS_BUCKET, run_id, RunView))[1]


async def dead_letters(bus: Bus) -> dict[int, DeadLetter]:
    stored = bus.read(subjects.DEAD_STREAM, subjects.DEAD)
    return {each.sequence: await bus.unpack(each.data, DeadLetter) async for each in stored}


async def drop_letter(bus: Bus, number: int) -> None:
    await api(bus, f"STREAM.MSG.DELETE.{subjects.DEAD_STREAM}", {"seq": number})
