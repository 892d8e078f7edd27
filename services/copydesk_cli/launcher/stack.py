"""The launcher: use what is running, start what is not, and leave nothing behind the last command."""

import asyncio
import contextlib
import os
import signal
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping

from nats.js.errors import APIError

from copydesk.bus import groups, streams
from copydesk.bus.cancellation import in_background
from copydesk.bus.connection import BUS_ERRORS
from copydesk.bus.replicas import groups_up
from copydesk.client import BadInput, Client, NoServer, connect
from copydesk.client.local import Address, is_full
from copydesk.client.waiting import announce_if_slow
from copydesk.service.logs import redact
from copydesk.settings import Settings
from copydesk_cli.console.terminal import tell, tell_waiting, user
from copydesk_cli.launcher import data_folder, nats_server
from copydesk_cli.launcher import run_guard as run_guard
from copydesk_cli.launcher.services import ALL_IN_ONE, GroupService, OwnService, ServiceProcess, group_name
from copydesk_cli.launcher.services import SERVICES as SERVICES
from copydesk_cli.launcher.shared_process import SharedProcess

SERVABLE = (*SERVICES, "gateway")
LAUNCHER = "COPYDESK_GATEWAY_LAUNCHER"
"""The variable that tells a gateway on which subject the command that started it listens."""
_LAST_TO_STOP = ("budget", "orchestrator")
"""So that they can still take the workers' last settlements and results."""
_FINDING_S = 60
_PROBE_S = 2
_FAILED_PROBES = 3
_REFUSING = "The store in {folder} is refusing writes, so all work is waiting. nats.log there has the cause."
_FILE_TIME_S = 2
"""How far a file's time of change can lag behind the clock."""


class Stack:
    client: Client

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.url = ""
        self.hurry = False
        """Stop the services without waiting for their work."""
        self.is_brief = False
        """The work is so little that starting a process for each service would take longer."""
        self._group = group_name()
        self._server = SharedProcess(settings.data_dir, "server")
        self._processes: list[ServiceProcess] = []
        self._needed: set[str] = set()
        self._runs: set[str] = set()
        self._starting = asyncio.Lock()
        self._synced_at = 0.0

    @property
    def has_workers(self) -> bool:
        """Whether stopping this command could cut off work."""
        return bool(self._processes)

    def runs(self, service: str) -> bool:
        """Whether this command keeps a replica running."""
        return any(service in process.serves for process in self._processes)

    async def is_shared(self, service: str) -> bool:
        """Whether a replica is up that works for everyone, as `up`'s do."""
        return "" in await groups_up(self.client.bus, service, until="")

    async def is_up(self, service: str) -> bool:
        """Whether a replica is up that would work for this command."""
        return not {"", self._group}.isdisjoint(await groups_up(self.client.bus, service, until=""))

    async def services_up(self) -> list[str]:
        """List the services that have any replica up."""
        answers = await asyncio.gather(*(groups_up(self.client.bus, service) for service in SERVICES))
        return [service for service, up in zip(SERVICES, answers, strict=True) if up]

    async def need(self, *services: str) -> None:
        """Make sure that each of these services is up, now and for as long as this command runs."""
        async with self._starting:
            self._needed |= set(services)
            await self._join(await self._missing())

    async def add(self, replicas: Mapping[str, int]) -> None:
        """Start so many replicas of each service, to work for everyone, and wait until they answer."""
        grace_s = self.settings.shutdown_grace_s + 10
        new = [OwnService(name, self.url, grace_s) for name, count in replicas.items() for _ in range(count)]
        async with self._starting:
            self._processes += new
            for service, count in Counter(process.service for process in new).items():
                with announce_if_slow(f"the {service} to start", tell_waiting):
                    while (await groups_up(self.client.bus, service, until="", times=count))[""] < count:
                        for process in new:
                            if not process.is_running():
                                raise BadInput(process.why_stopped())
                        await asyncio.sleep(0.05)

    @contextlib.asynccontextmanager
    async def pausing_if_killed(self, run_id: str, *, any_error: bool = False) -> AsyncIterator[None]:
        """Have the run paused if this command is killed during the block or, if asked, the block fails."""
        if run_id in self._runs:
            yield
            return
        self._runs.add(run_id)
        held = [lock for process in self._group_services.values() for lock in process.shared.descriptors]
        try:
            with run_guard.guarded(
                self.url, run_id, user(), held, self._server.descriptors, any_error=any_error
            ):
                yield
        finally:
            self._runs.discard(run_id)

    async def _missing(self) -> list[str]:
        others = sorted(each for each in self._needed if not self.runs(each))
        shared = await asyncio.gather(*map(self.is_shared, others))
        return [each for each, is_shared in zip(others, shared, strict=True) if not is_shared]

    async def _join(self, services: list[str]) -> None:
        """Use this group's process of each service, starting those that no other command has started."""
        if not services:
            return
        # Workers that serve everyone can ask only a budget and a librarian that do.
        borrows_workers = bool({"editor", "checker"} & self._needed - {*services, *self._group_services})
        if self.is_brief and len(services) == len(SERVICES):
            # A group apart, since it must not take the work of a command that does not keep it running.
            services, self._group = [ALL_IN_ONE], f"{self._group}-brief"
        joined = []
        for service in services:
            for_everyone = borrows_workers and service in ("budget", "librarian")
            process = GroupService(
                service,
                self.url,
                self.settings.data_dir,
                self._server,
                group=self._group,
                for_everyone=for_everyone,
            )
            with announce_if_slow(f"the last command's {service} to stop", tell_waiting):
                await process.shared.join()
            self._processes.append(process)
            joined.append(process)
        with announce_if_slow("the services to start", tell_waiting):
            await asyncio.gather(*map(self._ready, joined))
        self.client.bus.group = self._group
        for run_id in [*self._runs]:
            await groups.assign(self.client.bus, run_id)

    @property
    def _group_services(self) -> dict[str, GroupService]:
        return {process.service: process for process in self._processes if isinstance(process, GroupService)}

    async def _ready(self, process: GroupService) -> None:
        """Start a service if need be, and wait until it answers."""
        started, awaited = False, [*process.serves]
        while awaited:
            if not process.is_running():
                if started:
                    raise BadInput(process.why_stopped())
                started = process.start()
            elif process.group in await groups_up(self.client.bus, awaited[-1], until=process.group):
                awaited.pop()
                continue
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
                await self._wait_for_server()
            async with self._starting:
                for process in self._processes:
                    process.restart_if_stopped()
            # Services that have only lost their connection need a moment to find it again.
            if await self._missing():
                await asyncio.sleep(2)
                if self.client.bus.client.is_connected:
                    await self.need()

    async def _wait_for_server(self) -> None:
        with announce_if_slow(
            f"the NATS server at {redact(self.url).replace('[redacted]@', '')}", tell_waiting
        ):
            while not self.client.bus.client.is_connected:
                with contextlib.suppress(nats_server.DiskFull):
                    if await self._find_server() != self.url:
                        raise NoServer(
                            "The stack stopped, and its port has been taken. Run the command again."
                        )
                await asyncio.sleep(0.5)

    async def sync(self) -> None:
        """Write the local store through to the disk, which servers before 2.10 do every two minutes."""
        version = self.client.bus.client.connected_server_version
        if not self.settings.nats_url and (version.major, version.minor) < nats_server.SYNCS_FROM:
            began = time.time()
            await asyncio.to_thread(data_folder.sync_store, self.settings.data_dir, self._synced_at)
            self._synced_at = began - _FILE_TIME_S

    async def _keep_synced(self) -> None:
        while True:
            await asyncio.sleep(1)
            with contextlib.suppress(OSError):
                await self.sync()

    async def _watch_store(self) -> None:
        """Say when the store refuses writes, since the services wait that out, which would look like a hang.

        A server whose disk has filled can stay stuck, so restart it once there is room.
        """
        folder, said, failures, stuck = self.settings.data_dir, "", 0, None
        while not self.settings.nats_url:
            await asyncio.sleep(_PROBE_S)
            pid, problem = nats_server.process_id(folder), ""
            if is_full(folder):
                stuck = pid
                problem = f"{nats_server.DiskFull(folder)} All work is waiting, and goes on by itself."
            elif not self.client.bus.client.is_connected:
                continue
            elif pid and pid == stuck:
                await self.restart_server()
                stuck, failures = None, 0
            elif refusal := await self._refusal():
                failures += 1
                is_stuck = "no space" in str(refusal) or not isinstance(refusal, APIError)
                stuck = pid if is_stuck and failures >= _FAILED_PROBES else None
                problem = _REFUSING.format(folder=folder) if isinstance(refusal, APIError) else ""
            else:
                failures = 0
            if problem and problem != said:
                tell(problem, "yellow")
            said = problem

    async def _refusal(self) -> Exception | None:
        """Try a write, and return its error if the server is otherwise answering."""
        try:
            await self.client.bus.probe()
        except BUS_ERRORS as error:
            with contextlib.suppress(*BUS_ERRORS):
                await self.client.bus.client.flush(_PROBE_S)
                return error
        return None

    async def restart_server(self) -> None:
        """Kill the data folder's server, and wait until a command has started another."""
        folder, connection = self.settings.data_dir, self.client.bus.client
        if not (connection.is_connected and (pid := nats_server.process_id(folder))):
            return
        before = connection.stats["reconnects"]
        # A stuck server does not stop when asked. All that it acknowledged is in its files.
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
            async with asyncio.timeout(_FINDING_S):
                while connection.stats["reconnects"] == before or not connection.is_connected:
                    await asyncio.sleep(0.1)

    async def _stop(self) -> None:
        try:
            with announce_if_slow("the services to finish the requests that are under way", tell_waiting):
                for last in (False, True):
                    turn = [
                        process for process in self._processes if (process.service in _LAST_TO_STOP) == last
                    ]
                    await asyncio.gather(*(process.stop(hurry=self.hurry) for process in turn))
        finally:
            for process in self._processes:
                process.abandon()


@contextlib.asynccontextmanager
async def attach(settings: Settings) -> AsyncIterator[Stack]:
    """Connect to the server, starting the data folder's own if need be. No service is started yet."""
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
            stack.client.user = user()
            exits.push_async_callback(stack.sync)
            exits.push_async_callback(stack._stop)
            async with in_background(stack._supervise, stack._watch_store, stack._keep_synced):
                with announce_if_slow("the server to set up its streams", tell_waiting):
                    await streams.prepare(stack.client.bus, settings.nats_replicas)
                yield stack
    finally:
        stack._server.leave()
        await stack._server.ended(nats_server.GRACE_S + 2)
        data_folder.return_to_owner(settings.data_dir)
