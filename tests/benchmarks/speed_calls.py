"""What Copydesk adds to the time of its model calls, through the real SDK and a fake API that takes 5 s."""

import asyncio
import json
import time
from collections import Counter

from copydesk.contracts.request import ResearchRequest
from tests.chaos.rig import ONE_EACH, Rig
from tests.fake_api import FakeApi

CALL_S = 5
_ROOMY = {"COPYDESK_MAX_OPEN_HOLDS": "64", "COPYDESK_ACK_WAIT_S": "10"}
_FIVE_AT_ONCE = {"extends": "general", "min_parts": 5, "parts_at_once": 5, "words": 6_000}
_PIPELINES = {"facts": {**_FIVE_AT_ONCE, "domains": ["facts"]}, "panel": _FIVE_AT_ONCE}
_FACT = "The Team plan costs $41 per month."
# Each waits for the one before it: the parts are written, and the author joins them into what is checked.
_CALLS = {
    "plan": 1,
    "research": 5,
    "notes": 5,
    "structure": 1,
    "write": 5,
    "author": 1,
    "critic": 1,
    "judge": 1,
}


async def _verified(client, **request):
    view = await client.wait(await client.submit(ResearchRequest(**request, budget_usd=100)))
    assert view.status == "verified", view


async def wall(folder, options):
    call_s = CALL_S * options.scale
    (folder / "pipelines").mkdir()
    for name, fields in _PIPELINES.items():
        (folder / "pipelines" / f"{name}.json").write_text(json.dumps(fields))
    env = {**_ROOMY, "COPYDESK_SLOTS": "5", "COPYDESK_PIPELINES_DIR": str(folder / "pipelines")}
    cases = (
        ("facts", "facts checked, first run of a stack"),
        ("facts", "facts checked"),
        ("panel", "facts, grammar and style checked"),
    )
    with FakeApi() as api:
        async with Rig(folder, env={**api.env, **env}) as rig, rig.connect() as client:
            for n, (pipeline, label) in enumerate(cases, 1):
                question = "What does the Team plan cost" + "?" * n
                script, began = api.script(question, delay_s=call_s), time.monotonic()
                await _verified(client, question=question, pipeline=pipeline, sources=[{"text": _FACT}])
                seconds, path_s = time.monotonic() - began, len(_CALLS) * call_s
                made = Counter(call.role for call in script.calls)
                assert {role: made[role] for role in _CALLS} == _CALLS, (
                    f"the critical path has changed: {made}"
                )
                detail = f"{seconds:.1f} s over {path_s:.0f} s; {made.total()} calls"
                yield f"Five parts at once over their critical path ({label})", seconds / path_s, detail


async def checkers(folder, options):
    """Each check is the audit of one sentence, so the judge's is its only call."""
    call_s, apiece = CALL_S * options.scale, 20
    audit = {"question": "Is this right?", "statements": [{"text": _FACT, "evidence": _FACT}]}
    rates = {}
    with FakeApi() as api:
        script = api.script(audit["question"], delay_s=call_s)
        for replicas in (1, 8):
            env = {**api.env, **_ROOMY, "COPYDESK_SLOTS": "1"}
            rig = Rig(folder / str(replicas), ONE_EACH | {"checker": replicas}, env=env)
            async with rig, rig.connect() as client:
                for count in (replicas, replicas * apiece):
                    before, began = len(script.calls), time.monotonic()
                    await asyncio.gather(*(_verified(client, **audit) for _ in range(count)))
                    rates[replicas] = count / (time.monotonic() - began)
                    assert len(script.calls) - before == count
    detail = f"{rates[8] * 60:.1f} against {rates[1] * 60:.1f} checks a minute; {apiece} a replica, after one"
    yield "Check throughput, 8 one-slot replicas over 1", rates[8] / rates[1], detail
