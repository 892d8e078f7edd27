"""Seeded faults, dealt from a shuffled deck and overlapping, while runs are under way."""

import asyncio
import contextlib
import itertools
import json
import random
import signal
from collections import Counter, deque

import psutil

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS
from tests.chaos.audit import audit, calm_outcomes
from tests.chaos.rig import ONE_EACH, TWO_EACH, Rig, until
from tests.chaos.workload import KINDS, Workload
from tests.fake_api import Cut, FakeApi, Hang, Status

MISHAPS = {"429": Status(429), "529": Status(529), "hang": Hang(), "cut": Cut()}
DECK = (
    *itertools.product(("kill", "pause", "restart"), ("nats", *ONE_EACH)),
    *(("api", name) for name in MISHAPS),
    *(("duplicate", name) for name in ("tasks", "inbox", "budget")),
    ("kill", "cli"),
    ("delete", "consumer"),
)
_OVERHEARD = {
    "tasks": ["copydesk.tasks.>"],
    "inbox": [subjects.REQUESTS, subjects.results("*"), subjects.commands("*")],
    "budget": [subjects.RESERVE, subjects.SETTLE],
}
_CONSUMERS = (
    (subjects.INBOX_STREAM, "orchestrator"),
    (subjects.TASKS_STREAM, "editor"),
    (subjects.TASKS_STREAM, subjects.checker_queue("facts")),
)
_AT_ONCE = 4
_CALLERS = ("editor", "checker")
_SETTINGS = {"COPYDESK_STREAM_IDLE_S": "10", "COPYDESK_SHUTDOWN_GRACE_S": "1"}


class Storm:
    def __init__(self, rig, workload, seed):
        self.dealt = Counter()
        self._rig = rig
        self._workload = workload
        self._bus = workload.client.bus
        self._random = random.Random(seed)
        self._heard = {name: deque(maxlen=40) for name in _OVERHEARD}

    async def blow(self, faults, runs, gap_s):
        """The seed fixes the faults, their order and their lengths. What they hit is up to the machine."""
        for name, overheard in _OVERHEARD.items():
            for subject in overheard:
                await self._bus.client.subscribe(subject, cb=self._listener(name))
        decks = (card for _ in itertools.count() for card in self._random.sample(DECK, len(DECK)))
        # On a slow machine, faults at a fixed pace would pile up until no call could ever finish.
        room = asyncio.Semaphore(_AT_ONCE)
        async with asyncio.TaskGroup() as group:
            for dealt, (action, target) in enumerate(decks):
                if dealt >= faults and len(self._workload.runs) >= runs:
                    break
                await asyncio.sleep(self._random.uniform(0, 2 * gap_s))
                await room.acquire()
                fault = group.create_task(self._inflict(action, target, random.Random(self._random.random())))
                fault.add_done_callback(lambda _: room.release())

    def _listener(self, name):
        async def hear(message):
            self._heard[name].append(message)

        return hear

    async def _inflict(self, action, target, dice):
        match action, target:
            case "api", name:
                self._workload.mishaps.append(MISHAPS[name])
                await until(lambda: not self._workload.mishaps, "the API is called", 300)
            case "duplicate", name:
                await self._duplicate(name, dice)
            case "delete", _:
                await self._delete(*dice.choice(_CONSUMERS))
            case "kill", "cli":
                await until(self._kill_a_cli, "a model call is under way", 300)
            case _:
                await self._disturb(action, await self._victim(target, dice), dice)
        self.dealt[f"{action} {target}"] += 1

    async def _victim(self, kind, dice):
        """Of the workers, one that is in the middle of a call, if there soon is one."""
        replicas = self._rig.of(kind)
        replicas = dice.sample(replicas, len(replicas))
        for _ in range(100 if kind in _CALLERS else 0):
            if busy := [each for each in replicas if each.children() and not each.turn.locked()]:
                return busy[0]
            await asyncio.sleep(0.05)
        return replicas[0]

    async def _disturb(self, action, process, dice):
        async with process.turn:
            if action == "pause":
                # From well within the wait for an ack to long enough for another replica to take over.
                with process.paused():
                    await asyncio.sleep(dice.uniform(0.5, 7))
            else:
                await process.restart(
                    signal.SIGKILL if action == "kill" else signal.SIGTERM, dice.uniform(0, 2)
                )

    async def _duplicate(self, name, dice):
        """Without their ids, as copies that come after the server's own window for duplicates."""
        heard = list(await until(lambda: self._copyable(name), f"there are {name} messages", 300))
        for message in [*heard[-4:], *dice.sample(heard, min(4, len(heard)))]:
            await self._bus.retry(
                lambda message=message: self._bus.client.publish(
                    message.subject, message.data, reply=self._bus.client.new_inbox()
                )
            )

    def _copyable(self, name):
        """NATS repeats no request. A worker does, and a copy that was held up can follow the settlement."""
        if name != "budget":
            return self._heard[name]
        heard = [(each, json.loads(each.data)["hold_id"]) for each in self._heard[name]]
        paid = {hold for each, hold in heard if each.subject == subjects.SETTLE and _billed(each)}
        return [each for each, hold in heard if hold in paid]

    async def _delete(self, stream, consumer):
        async def deleted():
            with contextlib.suppress(*BUS_ERRORS):
                return await self._bus.js.delete_consumer(stream, consumer)

        await until(deleted, f"the consumer {consumer} is deleted", 300)

    def _kill_a_cli(self):
        for worker in (each for kind in _CALLERS for each in self._rig.of(kind)):
            for cli in worker.children():
                with contextlib.suppress(psutil.NoSuchProcess):
                    cli.kill()
                    return True
        return False


def _billed(settlement):
    return (json.loads(settlement.data)["usage"] or {}).get("output_tokens")


async def weather(folder, *, seed, runs, faults, gap_s, at_once, nodes=1):
    """Runs and faults both go on until there have been enough of each. The audit's findings."""
    with FakeApi() as api:
        async with (
            Rig(folder, TWO_EACH, nodes=nodes, env={**api.env, **_SETTINGS}) as rig,
            rig.connect() as client,
        ):
            before = Workload(api, client)
            calm = await calm_outcomes(before, await asyncio.gather(*map(before.complete, KINDS)))
            workload = Workload(api, client)
            storm, kinds = Storm(rig, workload, seed), itertools.cycle(KINDS)

            async def keep_one_running():
                while not blowing.done():
                    await workload.complete(next(kinds))

            async with asyncio.TaskGroup() as group:
                blowing = group.create_task(storm.blow(faults, runs, gap_s))
                for _ in range(at_once):
                    group.create_task(keep_one_running())
            findings = await audit(workload, calm)
            findings.counts["faults"] = storm.dealt.total()
            findings.counts["kinds of fault"] = len(storm.dealt)
            await rig.stop()
    return findings
