"""A run that a person waits for, on an idle stack and behind 200 others. The settings are the defaults."""

import asyncio
import statistics
import time

from copydesk.bus import subjects
from copydesk.contracts.request import ResearchRequest
from tests.benchmarks.speed_calls import CALL_S
from tests.benchmarks.speed_steps import BRIEF
from tests.chaos.rig import Rig
from tests.fake_api import FakeApi

_ROUNDS = 3


async def _waited_for(client, request):
    began = time.monotonic()
    run_id = await client.submit(request.model_copy(update={"urgent": True}))
    accepted = time.monotonic()
    view = await client.wait(run_id)
    assert view.status == "verified", view
    return time.monotonic() - began, accepted - began


async def _compare(client, request, others, *, afresh):
    """With `afresh`, each round has a new backlog, since the last one may have been worked off."""
    await _waited_for(client, request)
    idle = [await _waited_for(client, request) for _ in range(_ROUNDS)]
    behind, left = [], []
    for turn in range(_ROUNDS):
        while afresh and await client.runs(statuses=["running"]):
            await asyncio.sleep(0.5)
        for n in range(others if afresh or not turn else 0):
            await client.bus.publish(
                subjects.REQUESTS, request.model_copy(update={"id": f"other-{turn}-{n}"})
            )
        behind.append(await _waited_for(client, request))
        left.append(len(await client.runs(statuses=["running"])))
    return idle, behind, left


async def backlog(folder, options):
    others = round(200 * options.scale)
    for engine, label in (("claude", "with a model"), ("extractive", "with no model")):
        request = ResearchRequest(**{**BRIEF, "engine": engine})
        with FakeApi() as api:
            script = api.script(request.question, delay_s=CALL_S * options.scale)
            rig = Rig(folder / engine, env={**api.env, "COPYDESK_ACK_WAIT_S": "10"})
            async with rig, rig.connect() as client:
                client.on_wait = lambda what: None
                idle, behind, left = await _compare(client, request, others, afresh=engine == "extractive")
        times = ", ".join(f"{whole:.2f} ({queued:.2f} to be accepted)" for whole, queued in behind)
        a, b = (statistics.median(whole for whole, _ in each) for each in (behind, idle))
        detail = f"{times} s against {b:.2f} s; {min(left)} still running; {len(script.calls)} calls"
        yield f"An urgent run behind {others} others over alone ({label}; median of {_ROUNDS})", a / b, detail
