"""Real servers and services as separate processes, each of which can be killed, paused and restarted."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from copydesk.client import connect
from copydesk.service import die_with_parent
from copydesk_cli.launcher import nats_server
from tests.workspace import EXAMPLES, QUICK, alive

ONE_EACH = dict.fromkeys(("orchestrator", "budget", "librarian", "editor", "checker"), 1)
TWO_EACH = dict.fromkeys(ONE_EACH, 2)


async def until(condition, what, timeout_s=120):
    """The condition's first true value. The limit only ends a test that would otherwise hang."""
    give_up = time.monotonic() + timeout_s
    while not (value := await found if asyncio.iscoroutine(found := condition()) else found):
        assert time.monotonic() < give_up, f"gave up waiting until {what}"
        await asyncio.sleep(0.05)
    return value


class Process:
    def __init__(self, kind, log, command, env):
        self.kind = kind
        self.log = log
        self.command = command
        self.env = env
        self.sessions = []
        """Every start is a session of its own, by which its orphans can be found."""
        self.turn = asyncio.Lock()

    def start(self):
        with self.log.open("ab") as output:
            self._said_before = output.tell()
            self.popen = subprocess.Popen(
                die_with_parent.command(signal.SIGKILL, *self.command),
                cwd=self.log.parent,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.sessions.append(self.popen.pid)

    def said(self):
        """Its log since it was last started."""
        with self.log.open("rb") as output:
            output.seek(self._said_before)
            return output.read().decode(errors="replace")

    def children(self):
        return psutil.Process(self.popen.pid).children() if self.popen.poll() is None else []

    async def ready(self):
        def is_ready():
            assert self.popen.poll() is None, f"{self.log.stem} ended by itself:\n{self.said()[-3000:]}"
            return ("Server is ready" if self.kind == "nats" else "service.ready") in self.said()

        await until(is_ready, f"{self.log.stem} is ready")

    async def end(self, how):
        """Its exit code."""
        assert self.popen.poll() is None, f"{self.log.stem} ended by itself:\n{self.said()[-3000:]}"
        self.popen.send_signal(how)
        await until(lambda: self.popen.poll() is not None, f"{self.log.stem} has ended on {how.name}")
        return self.popen.returncode

    async def restart(self, how, down_s=0):
        await self.end(how)
        await asyncio.sleep(down_s)
        self.start()
        await self.ready()

    @contextlib.contextmanager
    def paused(self):
        self.popen.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.popen.send_signal(signal.SIGCONT)


class Rig:
    def __init__(self, folder, replicas=ONE_EACH, *, nodes=1, env=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        program, self.version = nats_server.find()
        ports = _free_ports(nodes * 2)
        self._ports, self._routes = ports[:nodes], ports[nodes:]
        self.url = ",".join(f"nats://127.0.0.1:{port}" for port in self._ports)
        self.configure()
        self.servers = [
            Process("nats", self.folder / f"nats{n}.log", [program, "-c", f"nats{n}.conf"], {})
            for n in range(nodes)
        ]
        own = ("ANTHROPIC_", "CLAUDE", "COPYDESK_")
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(own)},
            **QUICK,
            "COPYDESK_NATS_URL": self.url,
            "COPYDESK_NATS_REPLICAS": str(nodes),
            # The audit compares the stored replies with what the API was asked.
            "COPYDESK_KEEP_REPLIES": "true",
            "COPYDESK_DATA_DIR": str(self.folder),
            "COPYDESK_COLLECTIONS": json.dumps({"vendors": str(EXAMPLES / "vendors")}),
            "TMPDIR": str(self.folder),
            **(env or {}),
        }
        self.services = []
        for kind, count in replicas.items():
            for _ in range(count):
                self.add(kind)

    def add(self, kind, **env):
        """A service that has yet to be started."""
        log = self.folder / f"{kind}{len(self.of(kind))}.log"
        command = [sys.executable, "-P", "-m", f"copydesk_{kind}"]
        self.services.append(Process(kind, log, command, {**self.env, **env}))
        return self.services[-1]

    def of(self, kind):
        return [each for each in (*self.servers, *self.services) if each.kind == kind]

    def configure(self, **store):
        """Write the servers' settings, which they read when they next start."""
        if self.version >= (2, 10):
            store["sync_interval"] = "always"
        routes = [f"nats://127.0.0.1:{port}" for port in self._routes]
        for n, port in enumerate(self._ports):
            config = {
                "server_name": f"nats{n}",
                "listen": f"127.0.0.1:{port}",
                "jetstream": {"store_dir": str(self.folder / f"store{n}"), **store},
            }
            if len(routes) > 1:
                config["cluster"] = {
                    "name": "rig",
                    "listen": f"127.0.0.1:{self._routes[n]}",
                    "routes": routes,
                }
            (self.folder / f"nats{n}.conf").write_text(json.dumps(config, indent=1))

    def connect(self):
        return connect(self.url, retry_forever=True)

    def survivors(self):
        """Whatever still runs of all that the rig ever started, and of all that those started."""
        sessions = {pid for each in (*self.servers, *self.services) for pid in each.sessions}
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(ProcessLookupError):
                found += [process] if os.getsid(process.pid) in sessions else []
        return alive(found)

    async def start(self):
        for group in (self.servers, self.services):
            for each in group:
                each.start()
            for each in group:
                await each.ready()

    async def stop(self):
        """An orderly stop, which every process has to obey."""
        for each in self.services:
            await each.ready()
        codes = await asyncio.gather(*(each.end(signal.SIGTERM) for each in self.services))
        assert not any(codes), f"the services exited with {codes}"
        await asyncio.gather(*(each.end(signal.SIGINT) for each in self.servers))
        await until(lambda: not self.survivors(), "no process is left behind", 5)

    def kill(self):
        for each in (*self.services, *self.servers):
            if each.sessions:
                each.popen.kill()
                each.popen.wait()

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            self.kill()
            raise
        return self

    async def __aexit__(self, *_):
        self.kill()


def _free_ports(count):
    """Below the range that the system hands out, so that none is taken while its server is down."""
    ports = []
    port = 20_000 + int.from_bytes(os.urandom(2)) % 10_000
    while len(ports) < count:
        port += 1
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            ports.append(port)
    return ports
