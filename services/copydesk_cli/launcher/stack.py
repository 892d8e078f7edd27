"""The launcher: borrow what is running, start what is not, and leave nothing behind."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

from nats.js.errors import APIError, NoStreamResponseError

from copydesk import die_with_parent
from copydesk.bus import streams, subjects
from copydesk.bus.connection import BUS_ERRORS
from copydesk.cancellation import in_background
from copydesk.client import Client, NoServer, connect
from copydesk.local import Address
from copydesk.settings import Settings
from copydesk_cli.console.terminal import BadInput, tell
from copydesk_cli.launcher import nats_server

SERVICES = ("orchestrator", "budget", "librarian", "editor", "checker")
SERVABLE = (*SERVICES, "gateway")
LAUNCHER = "COPYDESK_GATEWAY_LAUNCHER"
"""The variable that tells a gateway on which subject the command that started it listens."""
_MAX_LOG_BYTES = 20 * 2**20
_MAX_RESTARTS = 5
_STEADY_S = 60
_CHILD_ENV = {
    # The services cannot share one port for their health checks.
    "COPYDESK_MONITOR_PORT": "0",
    # glibc keeps what each thread has freed, and the librarian reads and searches in threads.
    "MALLOC_ARENA_MAX": "1",
    # NumPy would start a thread for each core, for algebra that the search does not use.
    "OPENBLAS_NUM_THREADS": "1",
}
_PROBE_S = 5
_REFUSING = (
    "The store in {folder} is refusing writes, so all work is waiting. If its disk is full, free some space, "
    "stop this command and resume the run. nats.log there has the cause."
)


@dataclass
class _Child:
    service: str
    process: subprocess.Popen[bytes]
    restarts: int = 0
    started: float = field(default_factory=time.monotonic)


class Stack:
    client: Client

    def __init__(self, settings: Settings, *, foreground: bool) -> None:
        self.settings = settings
        self.url = ""
        self.hurry = False
        """Stop the services without waiting for their work."""
        self._foreground = foreground
        self._server: subprocess.Popen[bytes] | None = None
        self._children: list[_Child] = []
        self._needed: set[str] = set()
        self._starting = asyncio.Lock()

    @property
    def has_workers(self) -> bool:
        """Whether stopping this command would cut off work."""
        return bool(self._children or self._server)

    async def is_up(self, service: str) -> bool:
        try:
            await self.client.bus.client.request(subjects.ping(service), b"", timeout=3)
        except BUS_ERRORS:
            return False
        return True

    async def services_up(self) -> list[str]:
        answers = await asyncio.gather(*map(self.is_up, SERVICES))
        return [service for service, up in zip(SERVICES, answers, strict=True) if up]

    async def need(self, *services: str) -> None:
        """See that one of each is running, now and for as long as this command is."""
        async with self._starting:
            self._needed |= set(services)
            await self._start(await self._missing())

    async def add(self, replicas: Mapping[str, int]) -> None:
        """Start these, whatever else is running."""
        async with self._starting:
            await self._start([service for service, count in replicas.items() for _ in range(count)])

    async def _missing(self) -> list[str]:
        ours = {child.service for child in self._children}
        return [each for each in sorted(self._needed - ours) if not await self.is_up(each)]

    async def _start(self, services: list[str]) -> None:
        new = [self._spawn(service) for service in services]
        self._children += new
        for service, count in Counter(services).items():
            while await self._answering(service, count) < count:
                for child in new:
                    if child.process.poll() is not None:
                        raise BadInput(self._last_words(child.service))
                await asyncio.sleep(0.05)

    async def _answering(self, service: str, enough: int) -> int:
        if enough == 1:
            return await self.is_up(service)
        connection = self.client.bus.client
        replies = await connection.subscribe(connection.new_inbox())
        await connection.publish(subjects.ping(service), reply=replies.subject)
        await asyncio.sleep(0.2)
        await replies.unsubscribe()
        return replies.delivered

    def _spawn(self, service: str, restarts: int = 0) -> _Child:
        with contextlib.ExitStack() as files:
            log = None
            if not self._foreground:
                path = self.settings.data_dir / "services.log"
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
                    path.replace(path.with_suffix(".old"))
                log = files.enter_context(path.open("ab"))
            process = subprocess.Popen(
                die_with_parent.command(signal.SIGKILL, sys.executable, "-P", "-m", f"copydesk_{service}"),
                env={**os.environ, **_CHILD_ENV, "COPYDESK_NATS_URL": self.url},
                stdin=subprocess.DEVNULL,
                stdout=log or sys.stderr,
                stderr=log,
                # Ctrl-C is for this process alone, which pauses the run before it stops them.
                start_new_session=True,
            )
        return _Child(service, process, restarts)

    def _last_words(self, service: str) -> str:
        if self._foreground:
            return f"The {service} has stopped; its log is above."
        path = self.settings.data_dir / "services.log"
        said = [
            line for line in path.read_text("utf-8", "replace").splitlines()[-50:] if "cannot start" in line
        ]
        return said[-1] if said else f"The {service} has stopped; see {path}."

    async def _find_server(self) -> str:
        if self.settings.nats_url:
            return self.settings.nats_url.get_secret_value()
        self._server = await nats_server.start(self.settings.data_dir)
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
                stopped = self._server is None or self._server.poll() is not None
                if stopped and await self._find_server() != self.url:
                    raise NoServer("The stack stopped, and its port has been taken. Run the command again.")
                continue
            for at, child in enumerate(self._children):
                if child.process.poll() is not None:
                    restarts = 1 if time.monotonic() - child.started > _STEADY_S else child.restarts + 1
                    if restarts > _MAX_RESTARTS:
                        raise BadInput(self._last_words(child.service))
                    self._children[at] = self._spawn(child.service, restarts)
            # Services that have only lost their connection need a moment to find it again.
            if await self._missing():
                await asyncio.sleep(2)
                await self.need()

    async def _watch_store(self) -> None:
        """Services outwait a store that refuses writes, which from outside would look like a hang."""
        refused = False
        while True:
            await asyncio.sleep(_PROBE_S)
            if self._server is None or not self.client.bus.client.is_connected:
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
        """Workers go first, so that the budget and the orchestrator can take their last words."""
        try:
            for last in (False, True):
                group = [
                    c.process for c in self._children if (c.service in ("budget", "orchestrator")) == last
                ]
                await _end(group, signal.SIGTERM, 1.5 if self.hurry else self.settings.shutdown_grace_s + 10)
        finally:
            await _end([child.process for child in self._children], signal.SIGKILL, 5)


async def _end(processes: list[subprocess.Popen[bytes]], how: signal.Signals, patience_s: float) -> None:
    for process in processes:
        process.send_signal(how)
    give_up = time.monotonic() + patience_s
    while any(process.poll() is None for process in processes) and time.monotonic() < give_up:
        await asyncio.sleep(0.02)


@contextlib.asynccontextmanager
async def attach(settings: Settings, *, foreground: bool = False) -> AsyncIterator[Stack]:
    """A connected stack, with no service started yet. In the foreground, services log to standard error."""
    stack = Stack(settings, foreground=foreground)
    try:
        async with contextlib.AsyncExitStack() as exits:
            for tries_left in (2, 1, 0):
                try:
                    stack.url = await stack._find_server()
                    stack.client = await exits.enter_async_context(
                        connect(stack.url, settings=settings, patient=True)
                    )
                    break
                except NoServer:
                    # A borrowed stack may have been on its way up or down.
                    if settings.nats_url or stack._server or not tries_left:
                        raise
                    await asyncio.sleep(0.5)
            exits.push_async_callback(stack._stop)
            async with in_background(stack._supervise, stack._watch_store):
                await streams.prepare(stack.client.bus, settings.nats_replicas)
                yield stack
    finally:
        if stack._server:
            await _end([stack._server], signal.SIGINT, 30)
            await _end([stack._server], signal.SIGKILL, 5)
