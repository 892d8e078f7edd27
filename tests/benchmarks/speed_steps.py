"""Durable steps a second through the real orchestrator, beside LangGraph and as runs pile up.

A step is one task: scheduled in the log, stored in its queue, answered, and its result recorded in the log.
The workers are a stand-in that answers at once with what the real ones answered in a recorded run.
"""

import asyncio
import contextlib
import json
import signal
import statistics
import subprocess
import time
import uuid
from pathlib import Path

from copydesk.bus import subjects
from copydesk.contracts.request import ResearchRequest
from copydesk.runs.state import step_of
from tests.chaos.rig import Rig
from tests.chaos.workload import KINDS

_NOTES = [{"name": f"note{n}", "kind": "notes"} for n in range(19)]
_LONG = {"extends": "brief", "stages": ["research", *_NOTES, "write"]}
BRIEF = {**KINDS["searching"].request, "engine": "extractive"}
_REQUESTS = {"small steps": {**BRIEF, "pipeline": "long"}, "a real comparison": KINDS["comparison"].request}


async def flood(client, request, runs):
    """Submit them all at once. The seconds until the last is verified."""
    batch, done, stopped = uuid.uuid4().hex[:6], asyncio.Event(), []

    async def hear(message):
        if b'"type":"run.stopped"' in message.data:
            stopped.append(json.loads(message.data))
            if len(stopped) == runs:
                done.set()

    listening = await client.bus.client.subscribe(subjects.events("*"), cb=hear)
    began = time.monotonic()
    for n in range(runs):
        await client.bus.publish(subjects.REQUESTS, ResearchRequest(**request, id=f"{batch}-{n}"))
    async with asyncio.timeout(60 + runs):
        await done.wait()
    seconds = time.monotonic() - began
    await listening.unsubscribe()
    assert {each["status"] for each in stopped} == {"verified"}, [each["reason"] for each in stopped][:3]
    return seconds


async def _record(client, request):
    """Each step's result, from the real workers."""
    results = {}

    async def hear(message):
        result = json.loads(message.data)
        results[step_of(result["task_id"])] = result["result"]

    listening = await client.bus.client.subscribe(subjects.results("*"), cb=hear)
    await flood(client, request, 1)
    await listening.unsubscribe()
    return results


@contextlib.asynccontextmanager
async def _standing_in(client, results):
    js = client.bus.js
    encoded = {step: json.dumps(result) for step, result in results.items()}

    async def answer(message):
        task_id = message.headers["Nats-Msg-Id"]
        run_id = task_id.partition(".")[0]
        result = f'{{"task_id": "{task_id}", "run_id": "{run_id}", "result": {encoded[step_of(task_id)]}}}'
        await js.publish(subjects.results(run_id), result.encode(), timeout=60)
        await message.ack()

    async def work(queue):
        pulls = await js.pull_subscribe_bind(queue, subjects.TASKS_STREAM)
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.gather(*map(answer, await pulls.fetch(32, timeout=1)))

    queues = ("librarian", "editor", subjects.checker_queue("facts"))
    workers = [asyncio.create_task(work(queue)) for queue in queues]
    try:
        yield
    finally:
        for each in workers:
            each.cancel()
        # Until their last pulls have expired, the server would hand tasks to nobody.
        await asyncio.sleep(1.2)


@contextlib.asynccontextmanager
async def _orchestrator_alone(folder):
    (folder / "pipelines").mkdir()
    (folder / "pipelines" / "long.json").write_text(json.dumps(_LONG))
    env = {"COPYDESK_PIPELINES_DIR": str(folder / "pipelines"), "COPYDESK_ACK_WAIT_S": "10"}
    async with Rig(folder, env=env) as rig, rig.connect() as client:
        recorded = {name: await _record(client, request) for name, request in _REQUESTS.items()}
        await asyncio.gather(
            *(each.end(signal.SIGTERM) for each in rig.services if each.kind != "orchestrator")
        )
        yield client, recorded


def _langgraph(python, folder, runs, results):
    (folder / "results.json").write_text(json.dumps(results))
    script = Path(__file__).with_name("speed_langgraph.py")
    command = [python, "-I", script, str(runs), folder / "results.json", folder / f"{uuid.uuid4().hex}.db"]
    return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


async def steps(folder, options):
    runs = round(100 * options.scale)
    async with _orchestrator_alone(folder) as (client, recorded):
        for name, results in recorded.items():
            ours, theirs, empty = [], [], []
            async with _standing_in(client, results):
                for _ in range(3):
                    ours.append(runs * len(results) / await flood(client, _REQUESTS[name], runs))
                    for rates, written in ((theirs, [*results.values()]), (empty, [{}] * len(results))):
                        rates.append(
                            await asyncio.to_thread(_langgraph, options.langgraph, folder, runs, written)
                        )
            for rival, rates in (("storing the same results", theirs), ("with empty steps", empty)):
                a, b = statistics.median(ours), statistics.median(rates)
                detail = f"{a:.0f} against {b:.0f} a second; {runs} runs of {len(results)} steps; median of 3"
                yield f"Steps over LangGraph {rival} ({name})", a / b, detail


async def scale(folder, options):
    few, many = round(100 * options.scale), round(1_000 * options.scale)

    async def compare(name, client, request, count):
        before = await flood(client, request, few) / few
        crowded = await flood(client, request, many) / many
        calm = (before + await flood(client, request, few) / few) / 2
        detail = f"{crowded / count * 1000:.2f} against {calm / count * 1000:.2f} ms a step"
        return f"Time a step, {many} runs in flight over {few} ({name})", crowded / calm, detail

    async with _orchestrator_alone(folder) as (client, recorded):
        results = recorded["small steps"]
        async with _standing_in(client, results):
            yield await compare("the orchestrator", client, _REQUESTS["small steps"], len(results))
    async with Rig(folder / "whole", env={"COPYDESK_ACK_WAIT_S": "10"}) as rig, rig.connect() as client:
        yield await compare("all five services", client, BRIEF, len(await _record(client, BRIEF)))
