"""Single faults, placed exactly. Each scenario takes a folder, asserts, and returns what it measured."""

import asyncio
import contextlib
import signal
import threading
import time

import psutil

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS
from tests.chaos.audit import audit, calm_outcomes
from tests.chaos.rig import ONE_EACH, TWO_EACH, Rig, until
from tests.chaos.workload import Workload
from tests.desk import alive
from tests.fake_api import FakeApi

_TWO_WORKERS = ONE_EACH | {"editor": 2}
# The wait for an ack as it is in production, where the other scenarios shorten it.
_UNHURRIED = {"COPYDESK_ACK_WAIT_S": "10"}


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
        return findings.counts

    async def starts(self, run):
        """How many starts count against the run's first research task."""
        key = f"{run.id}.research.p1.1.t1.claim"
        return (await self.client.bus.get(subjects.WORK_BUCKET, key, dict))[1]["starts"]


@contextlib.asynccontextmanager
async def scene(folder, replicas=ONE_EACH, *, kinds=("searching",), nodes=1, env=None):
    with FakeApi() as api:
        settings = {**api.env, "COPYDESK_SHUTDOWN_GRACE_S": "2", **(env or {})}
        async with Rig(folder, replicas, nodes=nodes, env=settings) as rig, rig.connect() as client:
            before = Workload(api, client)
            calm = await calm_outcomes(before, await asyncio.gather(*map(before.complete, kinds)))
            yield Scene(rig, Workload(api, client), calm)
            await rig.stop()


def _repeated(counts):
    return counts["requests"] - counts["finished calls"]


async def sigterm_lets_a_call_finish(folder):
    """The answer comes within the grace: it is stored, and the task's next call is another worker's."""
    async with scene(folder, _TWO_WORKERS, env={"COPYDESK_SHUTDOWN_GRACE_S": "60"}) as at:
        async with at.in_mid_call("searching") as (runs, answer):
            worker = at.caller()
            ending = asyncio.create_task(worker.end(signal.SIGTERM))
            await until(lambda: "service.stopping" in worker.said(), "the worker is stopping")
            answer()
            assert await ending == 0
        assert "task.handed_back" in worker.said()
        counts = await at.finish(runs)
        assert (_repeated(counts), counts["holds charged in full"], await at.starts(runs[0])) == (0, 0, 1)
        worker.start()
        await worker.ready()
    return {"requests repeated": _repeated(counts)}


async def sigterm_cuts_a_call_that_outlasts_the_grace(folder):
    async with scene(folder) as at:
        async with at.in_mid_call("searching") as (runs, _):
            worker = at.caller()
            cli, began = worker.children(), time.monotonic()
            assert await worker.end(signal.SIGTERM) == 0
            seconds = time.monotonic() - began
            assert not alive(cli)
            statement = await at.client.cost(runs[0].id)
            assert (len(statement.open), len(statement.unconfirmed), await at.starts(runs[0])) == (0, 1, 0)
        worker.start()
        counts = await at.finish(runs)
        assert _repeated(counts) == 1
    return {"requests repeated": 1, "seconds to exit, with 2 of grace": seconds}


async def a_worker_is_killed(folder):
    """What a crash costs at the default settings."""
    async with scene(folder, _TWO_WORKERS, env=_UNHURRIED) as at:
        async with at.in_mid_call("searching") as (runs, _):
            worker = at.caller()
            cli, began = worker.children(), time.monotonic()
            await worker.end(signal.SIGKILL)
            await until(lambda: not alive(cli), "the model call has died with its worker", 5)
            await until(lambda: len(runs[0].script.calls) == 2, "another worker has taken over")
            seconds = time.monotonic() - began
        worker.start()
        assert _repeated(await at.finish(runs)) == 1
    return {"requests repeated": 1, "seconds until another worker calls": seconds}


async def consumers_are_deleted(folder):
    """All of them, with one task in mid-call and a request yet to come."""
    async with scene(folder, _TWO_WORKERS) as at:
        async with at.in_mid_call("searching") as (runs, _):
            began = time.monotonic()
            for stream in (subjects.INBOX_STREAM, subjects.TASKS_STREAM):
                for each in await at.js.consumers_info(stream):
                    await at.js.delete_consumer(stream, each.name)
            runs.append(await at.workload.submit("searching"))
            await until(lambda: runs[1].script.calls, "the new run makes a call")
            seconds = time.monotonic() - began
            await asyncio.sleep(3)
        counts = await at.finish(runs)
        assert (_repeated(counts), await at.starts(runs[0])) == (0, 1)
    return {"requests repeated": 0, "seconds until work resumes": seconds}


async def an_outage(folder, seconds=180):
    """The server is killed with three calls under way, which are answered while it is down."""
    async with scene(folder, TWO_EACH, env=_UNHURRIED) as at:
        [server], spare = at.rig.servers, at.rig.of("checker")[0]
        async with at.in_mid_call("searching", "searching", "searching") as (runs, answer):
            await server.end(signal.SIGKILL)
            began, cpu_before = time.monotonic(), _cpu_s(at.rig.services[:-2])
            await asyncio.sleep(seconds / 2)
            answer()
            assert await spare.end(signal.SIGTERM) == 0
            spare.start()
            await asyncio.sleep(began + seconds - time.monotonic())
            busy = (_cpu_s(at.rig.services[:-2]) - cpu_before) / seconds / len(at.rig.services[:-2])
            assert len(at.workload.calls) == len(runs), "a request was made with no budget service in reach"
        server.start()
        began = time.monotonic()
        await until(lambda: len(at.workload.calls) > len(runs), "work resumes")
        resumed_s = time.monotonic() - began
        await spare.ready()
        counts = await at.finish(runs)
        failures = [each for run in runs async for each in at.client.events(run.id) if _failed(each.event)]
        assert (_repeated(counts), counts["holds charged in full"], failures) == (0, 0, [])
    return {
        "requests repeated": 0,
        "seconds until work resumes": resumed_s,
        "cores a waiting service uses": busy,
    }


def _failed(event):
    return event.type in ("task.failed", "message.dead")


def _cpu_s(processes):
    return sum(sum(psutil.Process(each.popen.pid).cpu_times()[:2]) for each in processes)


async def the_store_fills(folder):
    """The server refuses every write while calls are under way, until an operator gives it more room."""
    async with scene(folder) as at:
        [server] = at.rig.servers
        at.rig.configure(max_file_store=2**21)
        await server.restart(signal.SIGINT)
        async with at.in_mid_call("searching", "searching") as (runs, _):
            await at.js.add_stream(name="BALLAST", subjects=["ballast"])
            for size in (2**16, 2**10, 1):
                with contextlib.suppress(*BUS_ERRORS):
                    while True:
                        await at.js.publish("ballast", bytes(size))
        await until(lambda: "bus.retrying" in at.rig.of("editor")[0].said(), "the store refuses an answer")
        await asyncio.sleep(10)
        assert len(at.workload.calls) == len(runs), "a request was made that the ledger could not record"
        at.rig.configure(max_file_store=2**26)
        await server.restart(signal.SIGINT)
        counts = await at.finish(runs)
        assert _repeated(counts) == 0
    return {"requests repeated": 0}


async def a_cluster_loses_its_leader(folder):
    """The leaders of the events, the tasks and the ledger are killed in turn. Then one freezes."""
    kinds = ("searching", "revised", "comparison")
    losses = (subjects.EVENTS_STREAM, subjects.TASKS_STREAM, subjects.LEDGER_STREAM, subjects.INBOX_STREAM)
    measured = {"requests repeated": 0, "runs": 0}
    async with scene(folder, TWO_EACH, kinds=kinds, nodes=3, env=_UNHURRIED) as at:
        for stream in losses:
            leader = await until(lambda stream=stream: _leader(at, stream), "the cluster is whole")
            freezes = stream == losses[-1]
            with contextlib.ExitStack() as thaw:
                async with at.in_mid_call("searching", "revised") as (runs, _):
                    runs.append(await at.workload.submit("comparison"))
                    if freezes:
                        thaw.enter_context(leader.paused())
                    else:
                        await leader.end(signal.SIGKILL)
                began = time.monotonic()
                await asyncio.gather(*map(at.workload.see_through, runs))
                measured[f"seconds to finish on two nodes ({stream})"] = time.monotonic() - began
            if not freezes:
                leader.start()
            await until(lambda stream=stream: _leader(at, stream), "the cluster is whole")
            counts = await at.finish(runs)
            measured["requests repeated"] += _repeated(counts)
            measured["runs"] += counts["runs"]
    return measured


async def _leader(at, stream):
    """The stream's leader, once both other nodes have caught up with it."""
    with contextlib.suppress(*BUS_ERRORS):
        cluster = (await at.js.stream_info(stream)).cluster
        if cluster.leader and sum(bool(each.current) for each in cluster.replicas or ()) == 2:
            return next(each for each in at.rig.servers if each.log.stem == cluster.leader)
    return None


SCENARIOS = {
    each.__name__: each
    for each in (
        sigterm_lets_a_call_finish,
        sigterm_cuts_a_call_that_outlasts_the_grace,
        a_worker_is_killed,
        consumers_are_deleted,
        the_store_fills,
        a_cluster_loses_its_leader,
        an_outage,
    )
}
