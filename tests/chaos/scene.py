"""A running rig in which one fault at a time can be placed exactly."""

import asyncio
import contextlib
import threading

from copydesk.bus import subjects
from tests.chaos.audit import audit, calm_outcomes
from tests.chaos.rig import ONE_EACH, Rig, until
from tests.chaos.workload import Workload
from tests.fake_api import FakeApi

TWO_EDITORS = ONE_EACH | {"editor": 2}
GRACE_S = 5


class Scene:
    """A running rig, which knows how its kinds of run end when nothing goes wrong."""

    def __init__(self, rig, workload, calm):
        self.rig, self.workload, self.calm = rig, workload, calm
        self.client, self.js = workload.client, workload.client.bus.js

    @contextlib.asynccontextmanager
    async def in_mid_call(self, *kinds):
        """Start runs, and keep the API from answering their first calls until the block ends or says so."""
        answer, before = threading.Event(), len(self.workload.calls)
        self.workload.gate = lambda _: answer.wait()
        try:
            runs = [await self.workload.submit(kind) for kind in kinds]
            await until(lambda: len(self.workload.calls) == before + len(runs), "the calls have begun")
            yield runs, answer.set
        finally:
            answer.set()

    def caller(self):
        return next(each for each in self.rig.of("editor") if each.children())

    async def finish(self, runs):
        """See the runs through, and hold them against the promises. The audit's counts."""
        await asyncio.gather(*map(self.workload.see_through, runs))
        findings = await audit(self.workload, self.calm)
        self.workload.runs.clear()
        assert not findings.broken, "\n".join(findings.broken)
        findings.counts["requests repeated"] = findings.counts["requests"] - findings.counts["finished calls"]
        return findings.counts

    async def starts(self, run):
        """How many starts count against the run's first research task."""
        key = f"{run.id}.research.p1.1.t1.claim"
        return (await self.client.bus.get(subjects.WORK_BUCKET, key, dict))[1]["starts"]


@contextlib.asynccontextmanager
async def scene(folder, replicas=TWO_EDITORS, *, kinds=("searching",), nodes=1, env=None):
    with FakeApi() as api:
        settings = {**api.env, "COPYDESK_SHUTDOWN_GRACE_S": str(GRACE_S), **(env or {})}
        async with Rig(folder, replicas, nodes=nodes, env=settings) as rig, rig.connect() as client:
            before = Workload(api, client)
            calm = await calm_outcomes(before, await asyncio.gather(*map(before.complete, kinds)))
            yield Scene(rig, Workload(api, client), calm)
            await rig.stop()
