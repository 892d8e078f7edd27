"""Faults too slow for `make test-system`. Each takes a folder, asserts, and returns what it measured."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import httpx
import psutil

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS
from copydesk.bus.streams import OLDEST_CLUSTER
from copydesk.client import connect
from copydesk.contracts.base import Message
from copydesk.contracts.request import ResearchRequest
from copydesk_cli.launcher import nats_server
from tests.chaos.rig import ONE_EACH, TWO_EACH, Rig, until
from tests.chaos.scene import GRACE_S, scene
from tests.chaos.workload import PRICES, Workload
from tests.fake_api import FakeApi
from tests.integration.test_gateway_api import link_in
from tests.workspace import Workspace, alive, descendants

_OWN_MOUNTS = "CHAOS_HAS_OWN_MOUNTS"
# The wait for an ack as it is in production, where the rig shortens it.
_UNHURRIED = {"COPYDESK_ACK_WAIT_S": "10"}


async def a_worker_is_killed(folder):
    """What a crash costs at the default settings."""
    async with scene(folder, env=_UNHURRIED) as at:
        async with at.in_mid_call("searching") as (runs, _):
            worker = at.caller()
            cli, began = worker.children(), time.monotonic()
            await worker.end(signal.SIGKILL)
            await until(lambda: not alive(cli), "the model call has died with its worker", 5)
            await until(lambda: len(runs[0].script.calls) == 2, "another worker has taken over")
            seconds = time.monotonic() - began
        worker.start()
        assert (await at.finish(runs))["requests repeated"] == 1
    return {"requests repeated": 1, "seconds until another worker calls": seconds}


async def the_launchers_children_are_killed(folder):
    """`copydesk run` loses its server and all its services in mid-call, and carries on."""
    with FakeApi() as api, Workspace(folder, **api.env) as workspace:
        (folder / "prices.md").write_text(PRICES)
        question = "What does the Team plan cost?"
        script = api.script(question, delay_s=2)
        command = workspace.start(
            "run", question, "--pipeline", "brief", "--source", "prices.md", "--out", "out"
        )
        await until(lambda: script.of("write"), "the draft is being written")
        family = descendants(command)
        for each in psutil.Process(command.pid).children():
            each.kill()
        await until(lambda: script.of("judge"), "the draft is being judged")
        family += descendants(command)
        await until(lambda: command.poll() is not None, "the command has ended")
        assert command.returncode == 0, command.output()
        assert [call.role for call in script.calls] == ["research", "write", "write", "judge"]
        assert not alive(family)
    return {"requests repeated": 1}


async def the_local_store_fills(folder):
    """The launcher says why nothing moves, and the run goes on once there is room."""
    with FakeApi() as api, Workspace(folder, **api.env) as workspace:
        up = workspace.up()
        async with workspace.connect() as client:
            js, workload = client.bus.js, Workload(api, client)
            config = (await js.stream_info(f"KV_{subjects.WORK_BUCKET}")).config
            await js.update_stream(config.evolve(max_bytes=100, discard="new"))
            run = await workload.submit("searching")
            await until(lambda: "is refusing writes" in up.output(), "the launcher has noticed")
            assert not run.script.calls
            await js.update_stream(config)
            assert (await client.wait(run.id)).status == "verified"
    return {}


@contextlib.contextmanager
def _small_disk(folder, megabytes):
    """Mount a file system of that size on a folder, and give a function that fills it."""

    def fill():
        with contextlib.suppress(OSError), (folder / "ballast").open("ab", buffering=0) as ballast:
            while True:
                ballast.write(bytes(4_096))

    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True)
    try:
        yield fill
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


async def the_disk_fills(folder):
    """The data folder's disk really fills in mid-call. Space is freed by hand, and then by `delete`."""
    if not os.environ.get(_OWN_MOUNTS):
        return _with_own_mounts("the_disk_fills")
    with (
        FakeApi() as api,
        _small_disk(folder / "data", 64) as fill,
        Workspace(folder, **api.env) as workspace,
    ):
        up, answer = workspace.up(), threading.Event()
        health = partial(httpx.get, f"{link_in(up)[0]}/healthz", timeout=30)
        script = api.script(question := "What does the Team plan cost?", any=lambda _: answer.wait() and None)
        async with connect(workspace.url, retry_forever=True) as client:
            prices, large = (
                {"name": "prices.md", "text": PRICES},
                await client.upload("noise.bin", os.urandom(6 * 2**20)),
            )
            asked = ResearchRequest(
                id="old", question=question, pipeline="brief", sources=[prices, large], engine="extractive"
            )
            await client.wait(await client.submit(asked))
            await client.submit(
                ResearchRequest(id="caught", question=question, pipeline="brief", sources=[prices])
            )
            await until(lambda: script.calls, "the first call has begun")
            fill()
            answer.set()
            await until(lambda: "is full" in up.output(), "the launcher has said why")
            assert health().status_code == 503
            (workspace.data / "ballast").unlink()
            began = time.monotonic()
            assert (await client.wait("caught")).status == "verified"
            seconds = time.monotonic() - began
            assert health().status_code == 200
            assert [call.role for call in script.calls] == ["research", "write", "judge"]
        up.terminate()
        await until(lambda: up.poll() is not None, "the stack has stopped")
        fill()
        refused = workspace.run("runs")
        assert refused.returncode == 2 and "is full" in refused.stderr, refused.stderr
        deleted = workspace.run("delete", "old")
        assert deleted.returncode == 0, deleted.stderr
        assert [run["run_id"] for run in workspace.json("runs")] == ["caught"]
    return {"requests repeated": 0, "seconds to finish once there is room": seconds}


def _with_own_mounts(scenario):
    """Run a scenario again in a namespace where it may mount, which leaves nothing mounted if it dies."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], check=False).returncode:
        return {"disks filled, since this system lets no test mount one": 0}
    again = [*unshare, sys.executable, "-m", "tests.chaos", scenario]
    assert not subprocess.run(again, env={**os.environ, _OWN_MOUNTS: "1"}, check=False).returncode
    return {}


async def sigterm_during_an_outage(folder):
    """A worker holds answers that it cannot store, and still has to stop within one grace."""
    async with scene(folder, ONE_EACH) as at:
        [server], [editor] = at.rig.servers, at.rig.of("editor")
        async with at.in_mid_call("searching", "searching", "searching") as (runs, _):
            await server.end(signal.SIGKILL)
        await until(lambda: not editor.children(), "the calls are answered")
        began = time.monotonic()
        assert await editor.end(signal.SIGTERM) == 0
        seconds = time.monotonic() - began
        editor.start()
        server.start()
        assert (await at.finish(runs))["requests repeated"] == len(runs)
    return {"requests repeated": len(runs), f"seconds to exit, with a grace of {GRACE_S}": seconds}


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
        assert (counts["requests repeated"], counts["holds charged in full"], failures) == (0, 0, [])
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
    async with scene(folder, ONE_EACH) as at:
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
        assert counts["requests repeated"] == 0
    return {"requests repeated": 0}


async def a_cluster_loses_its_leader(folder):
    """The leaders of the events, the tasks and the ledger are killed in turn. Then one freezes."""
    if nats_server.find()[1] < OLDEST_CLUSTER:
        return await _an_old_cluster_is_refused(folder)
    kinds = ("searching", "revised", "comparison")
    losses = (subjects.EVENTS_STREAM, subjects.TASKS_STREAM, subjects.LEDGER_STREAM, subjects.INBOX_STREAM)
    measured = {"requests repeated": 0, "runs": 0}
    async with scene(folder, TWO_EACH, kinds=kinds, nodes=3, env=_UNHURRIED) as at:
        assert await races_with_two_winners(at.client.bus) == 0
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
            measured["requests repeated"] += counts["requests repeated"]
            measured["runs"] += counts["runs"]
    return measured


async def _an_old_cluster_is_refused(folder):
    async with Rig(folder, {}, nodes=3) as rig:
        budget = rig.add("budget")
        budget.start()
        await until(lambda: budget.popen.poll() is not None, "the service has refused to start")
        assert "The budget cannot start. Replicated streams need nats-server" in budget.said()
    return {"leaders lost, since services refuse a cluster of this version": 0}


async def races_with_two_winners(bus):
    """Replicas agree only because, of the writes that expect one sequence, the server stores one."""
    after = doubled = 0
    for _ in range(50):
        writes = [bus.set(subjects.WORK_BUCKET, "race", Message(), revision=after) for _ in range(4)]
        won = [
            each for each in await asyncio.gather(*writes, return_exceptions=True) if isinstance(each, int)
        ]
        after, doubled = max(won), doubled + (len(won) > 1)
    return doubled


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
        a_worker_is_killed,
        the_launchers_children_are_killed,
        sigterm_during_an_outage,
        the_store_fills,
        the_local_store_fills,
        the_disk_fills,
        a_cluster_loses_its_leader,
        an_outage,
    )
}
