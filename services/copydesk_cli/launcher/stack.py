"""The launcher: use what is running, start what is not, and leave nothing behind the last command."""

import asyncio
import contextlib
import signal
import subprocess
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping

from nats.js.errors import APIError, NoStreamResponseError

from copydesk.bus import groups, streams
from copydesk.bus.cancellation import in_background
from copydesk.bus.connection import BUS_ERRORS
from copydesk.bus.replicas import groups_up
from copydesk.client import Client, NoServer, connect
from copydesk.client.local import Address
from copydesk.client.waiting import announce_if_slow
from copydesk.service.logs import redact
from copydesk.settings import Settings
from copydesk_cli.console.terminal import BadInput, tell, tell_waiting, user
from copydesk_cli.launcher import nats_server, orphans
from copydesk_cli.launcher.services import GRACE_S, Child, Member, group_name, last_words
from copydesk_cli.launcher.shares import Share

SERVICES = ("orchestrator", "budget", "librarian", "editor", "checker")
SERVABLE = (*SERVICES, "gateway")
LAUNCHER = "COPYDESK_GATEWAY_LAUNCHER"
"""The variable that tells a gateway on which subject the command that started it listens."""
_LAST_TO_STOP = ("budget", "orchestrator")
"""So that they can take the workers' last words."""
_FINDING_S = 60
_PROBE_S = 5
_REFUSING = (
    "The store in {folder} is refusing writes, so all work is waiting. If its disk is full, free some space, "
    "stop this command and resume the run. nats.log there has the cause."
)


class Stack:
    client: Client

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.url = ""
        self.hurry = False
        """Stop the services without waiting for their work."""
        self._group = group_name()
        self._server = Share(settings.data_dir, "server")
        self._children: list[Child] = []
        self._members: dict[str, Member] = {}
        self._needed: set[str] = set()
        self._runs: set[str] = set()
        self._starting = asyncio.Lock()

    @property
    def has_workers(self) -> bool:
        """Whether stopping this command could cut off work."""
        return bool(self._children or self._members)

    async def is_shared(self, service: str) -> bool:
        """Whether one is up that works for everyone, as `up`'s do."""
        return "" in await groups_up(self.client.bus, service, until="")

    async def is_up(self, service: str) -> bool:
        """Whether one is up that would work for this command."""
        return not {"", self._group}.isdisjoint(await groups_up(self.client.bus, service, until=""))

    async def services_up(self) -> list[str]:
        """Whoever they work for."""
        answers = await asyncio.gather(*(groups_up(self.client.bus, each) for each in SERVICES))
        return [service for service, up in zip(SERVICES, answers, strict=True) if up]

    async def need(self, *services: str) -> None:
        """See that one of each works for this command, now and for as long as it runs."""
        async with self._starting:
            self._needed |= set(services)
            await self._join(await self._missing())

    async def add(self, replicas: Mapping[str, int]) -> None:
        """Start these for everyone, whatever else is running. They log to standard error."""
        new = [Child(service, self.url) for service, count in replicas.items() for _ in range(count)]
        async with self._starting:
            self._children += new
            for service, count in Counter(child.service for child in new).items():
                with announce_if_slow(f"the {service} to start", tell_waiting):
                    while (await groups_up(self.client.bus, service, until="", times=count))[""] < count:
                        for child in new:
                            if child.process.poll() is not None:
                                raise BadInput(f"The {child.service} has stopped; its log is above.")
                        await asyncio.sleep(0.05)

    @contextlib.asynccontextmanager
    async def in_charge_of(self, run_id: str) -> AsyncIterator[None]:
        """If this command is killed meanwhile, the run is paused."""
        if run_id in self._runs:
            yield
            return
        self._runs.add(run_id)
        held = [each for member in self._members.values() for each in member.share.descriptors]
        try:
            with orphans.guarded(self.url, run_id, user(), held, self._server.descriptors):
                yield
        finally:
            self._runs.discard(run_id)

    async def _missing(self) -> list[str]:
        others = sorted(self._needed - {*self._members, *(child.service for child in self._children)})
        shared = await asyncio.gather(*map(self.is_shared, others))
        return [each for each, is_shared in zip(others, shared, strict=True) if not is_shared]

    async def _join(self, services: list[str]) -> None:
        if not services:
            return
        # Workers that serve everyone can ask only a budget and a librarian that do.
        borrowed = {"editor", "checker"} & self._needed - {*services, *self._members}
        for service in services:
            for_everyone = bool(borrowed) and service in ("budget", "librarian")
            member = Member(self.settings.data_dir, service, self._group, for_everyone=for_everyone)
            with announce_if_slow(f"the last command's {service} to stop", tell_waiting):
                await member.share.join()
            self._members[service] = member
        with announce_if_slow("the services to start", tell_waiting):
            await asyncio.gather(*map(self._ready, services))
        self.client.bus.group = self._group
        for run_id in [*self._runs]:
            await groups.assign(self.client.bus, run_id)

    async def _ready(self, service: str) -> None:
        member, tried = self._members[service], False
        while True:
            if not member.share.is_running():
                if tried:
                    raise BadInput(last_words(self.settings.data_dir, service))
                tried = member.start(self.url, self._server)
            elif member.group in await groups_up(self.client.bus, service, until=member.group):
                return
            await asyncio.sleep(0.05)

    async def _find_server(self) -> str:
        if self.settings.nats_url:
            return self.settings.nats_url.get_secret_value()
        with announce_if_slow("the last command's server to stop", tell_waiting):
            await self._server.join()
        await nats_server.start(self.settings.data_dir, self._server)
        address = Address.read(self.settings.data_dir)
        if address is None:
            raise NoServer(
                f"Another command has {self.settings.data_dir}, and has not said where its server is."
            )
        return address.url

    async def _supervise(self) -> None:
        while True:
            await asyncio.sleep(1)
            if not self.client.bus.client.is_connected:
                await self._outwait()
            async with self._starting:
                self._restart()
            # Services that have only lost their connection need a moment to find it again.
            if await self._missing():
                await asyncio.sleep(2)
                if self.client.bus.client.is_connected:
                    await self.need()

    async def _outwait(self) -> None:
        with announce_if_slow(
            f"the NATS server at {redact(self.url).replace('[redacted]@', '')}", tell_waiting
        ):
            while not self.client.bus.client.is_connected:
                if await self._find_server() != self.url:
                    raise NoServer("The stack stopped, and its port has been taken. Run the command again.")
                await asyncio.sleep(0.5)

    def _restart(self) -> None:
        for child in self._children:
            if child.process.poll() is not None:
                if not child.restarts.one_more():
                    raise BadInput(f"The {child.service} has stopped; its log is above.")
                child.start()
        for service, member in self._members.items():
            stopped = not member.share.is_running()
            if stopped and member.start(self.url, self._server) and not member.restarts.one_more():
                raise BadInput(last_words(self.settings.data_dir, service))

    async def _watch_store(self) -> None:
        """Services outwait a store that refuses writes, which from outside would look like a hang."""
        refused = False
        while not self.settings.nats_url:
            await asyncio.sleep(_PROBE_S)
            if not self.client.bus.client.is_connected:
                continue
            with contextlib.suppress(*BUS_ERRORS):
                try:
                    await self.client.bus.probe()
                    refused = False
                except (APIError, NoStreamResponseError):
                    if not refused:
                        tell(_REFUSING.format(folder=self.settings.data_dir), "yellow")
                    refused = True

    async def _stop(self) -> None:
        patience_s = 1.5 if self.hurry else self.settings.shutdown_grace_s + 10
        try:
            with announce_if_slow("the services to finish the requests that are under way", tell_waiting):
                for last in (False, True):
                    ours = [c.process for c in self._children if (c.service in _LAST_TO_STOP) == last]
                    await _end(ours, signal.SIGTERM, patience_s)
                    shares = [m.share for name, m in self._members.items() if (name in _LAST_TO_STOP) == last]
                    for share in shares:
                        share.leave(hurry=self.hurry)
                    await asyncio.gather(*(share.ended(GRACE_S + 2) for share in shares))
        finally:
            for member in self._members.values():
                member.share.leave(hurry=True)
            await _end([child.process for child in self._children], signal.SIGKILL, 5)


async def _end(processes: list[subprocess.Popen[bytes]], how: signal.Signals, patience_s: float) -> None:
    for process in processes:
        process.send_signal(how)
    give_up = time.monotonic() + patience_s
    while any(process.poll() is None for process in processes) and time.monotonic() < give_up:
        await asyncio.sleep(0.02)


@contextlib.asynccontextmanager
async def attach(settings: Settings) -> AsyncIterator[Stack]:
    """A connected stack, with no service started yet. It keeps the data folder's server alive."""
    stack, give_up = Stack(settings), time.monotonic() + _FINDING_S
    try:
        async with contextlib.AsyncExitStack() as exits:
            with announce_if_slow("the data folder's server to answer", tell_waiting):
                while True:
                    try:
                        stack.url = await stack._find_server()
                        stack.client = await exits.enter_async_context(
                            connect(stack.url, settings=settings, retry_forever=True)
                        )
                        break
                    except NoServer:
                        # Another command's server may be on its way up.
                        if settings.nats_url or time.monotonic() > give_up:
                            raise
                        await asyncio.sleep(0.1)
            stack.client.on_wait = tell_waiting
            exits.push_async_callback(stack._stop)
            async with in_background(stack._supervise, stack._watch_store):
                with announce_if_slow("the server to set up its streams", tell_waiting):
                    await streams.prepare(stack.client.bus, settings.nats_replicas)
                yield stack
    finally:
        stack._server.leave()
        await stack._server.ended(nats_server.GRACE_S + 2)
