"""The services that a command starts: for its group of commands or, with `up`, for everyone."""

import asyncio
import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from copydesk.client import BadInput
from copydesk.service import die_with_parent
from copydesk_cli.launcher import one_process
from copydesk_cli.launcher.keeper import HURRIED_S
from copydesk_cli.launcher.shared_process import Program, SharedProcess

SERVICES = ("orchestrator", "budget", "librarian", "editor", "checker")
ALL_IN_ONE = "process of the services"
"""In place of a service's name: all five, in one process."""
_MAX_LOG_BYTES = 20 * 2**20
_MAX_RESTARTS = 5
_STEADY_S = 60
_GRACE_S = 22
"""With the server's own, it keeps the end of a stack within 30 s of its last user's."""
_CHILD_ENV = {
    # The services cannot share one port for their health checks.
    "COPYDESK_MONITOR_PORT": "0",
    # glibc keeps what each thread has freed, and the librarian reads and searches in threads.
    "MALLOC_ARENA_MAX": "1",
    # NumPy would start a thread for each core, for algebra that the search does not use.
    "OPENBLAS_NUM_THREADS": "1",
}
_GROUP_VARIABLES = re.compile(
    r"(ANTHROPIC_|CLAUDE|COPYDESK_(?!GATEWAY_)|AWS_|GOOGLE_|CLOUD_ML_|VERTEX_|OPENAI_).*"
    r"|.*(_KEY|_TOKEN|_SECRET|_PROXY|_BASE_URL)",
    re.IGNORECASE,
)


def group_name() -> str:
    """Name this command's worker group: a hash of its keys, settings and working folder."""
    decisive = sorted(pair for pair in os.environ.items() if _GROUP_VARIABLES.fullmatch(pair[0]))
    return hashlib.sha256(json.dumps([sys.executable, str(Path.cwd()), decisive]).encode()).hexdigest()[:16]


class ServiceProcess(ABC):
    """A service that this command keeps running."""

    def __init__(self, service: str, url: str) -> None:
        self.service = service
        self.serves = SERVICES if service == ALL_IN_ONE else (service,)
        self._url = url
        self._restarts = 0
        self._restarted_at = time.monotonic()

    def restart_if_stopped(self) -> None:
        """Raises `BadInput` once the service keeps stopping soon after its start."""
        if self.is_running() or not self.start():
            return
        self._restarts = 1 if time.monotonic() - self._restarted_at > _STEADY_S else self._restarts + 1
        self._restarted_at = time.monotonic()
        if self._restarts > _MAX_RESTARTS:
            raise BadInput(self.why_stopped())

    @abstractmethod
    def start(self) -> bool:
        """Start the process. False if another command was there first."""

    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def why_stopped(self) -> str: ...

    @abstractmethod
    async def stop(self, *, hurry: bool) -> None:
        """Let go of the service, and wait for it to end. In a hurry it gets no time to finish its work."""

    @abstractmethod
    def abandon(self) -> None:
        """Let go of the service at once."""


class OwnService(ServiceProcess):
    """A service of `up`: it works for everyone, logs to standard error and dies with the command."""

    def __init__(self, service: str, url: str, grace_s: float) -> None:
        super().__init__(service, url)
        self._grace_s = grace_s
        self.start()

    def start(self) -> bool:
        self._process = subprocess.Popen(
            die_with_parent.command(signal.SIGKILL, *_words(self.service)),
            env=_environment(self._url, ""),
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            # Ctrl-C is for the command alone, which stops the services in order.
            start_new_session=True,
        )
        return True

    def is_running(self) -> bool:
        return self._process.poll() is None

    def why_stopped(self) -> str:
        return f"The {self.service} has stopped; its log is above."

    async def stop(self, *, hurry: bool) -> None:
        self._process.terminate()
        give_up = time.monotonic() + (HURRIED_S if hurry else self._grace_s)
        while self.is_running() and time.monotonic() < give_up:
            await asyncio.sleep(0.02)

    def abandon(self) -> None:
        self._process.kill()
        self._process.wait()


class GroupService(ServiceProcess):
    """A service that the commands of one group share. It ends when the last of them has left."""

    def __init__(
        self, service: str, url: str, data_dir: Path, server: SharedProcess, *, group: str, for_everyone: bool
    ) -> None:
        super().__init__(service, url)
        self.shared = SharedProcess(data_dir, f"{group}.{service.split()[-1]}{'.open' * for_everyone}")
        self.group = "" if for_everyone else group
        self._data_dir = data_dir
        self._server = server

    def start(self) -> bool:
        program = Program(_words(self.service), signal.SIGKILL, signal.SIGTERM, _GRACE_S)
        environment = _environment(self._url, self.group)
        with _log(self._data_dir) as log:
            # It inherits this command's hold on the server, which therefore outlives it.
            return bool(self.shared.start(program, log, environment, self._server.descriptors))

    def is_running(self) -> bool:
        return self.shared.is_running()

    def why_stopped(self) -> str:
        path = self._data_dir / "services.log"
        lines = path.read_text("utf-8", "replace").splitlines()[-50:]
        said = [line for line in lines if any(f"{each} cannot start" in line for each in self.serves)]
        return said[-1] if said else f"The {self.service} has stopped; see {path}."

    async def stop(self, *, hurry: bool) -> None:
        self.shared.leave(hurry=hurry)
        await self.shared.ended(_GRACE_S + 2)

    def abandon(self) -> None:
        self.shared.leave(hurry=True)


def _words(service: str) -> list[str]:
    module = one_process.__name__ if service == ALL_IN_ONE else f"copydesk_{service}"
    return [sys.executable, "-P", "-m", module]


def _environment(url: str, group: str) -> dict[str, str]:
    return {**os.environ, **_CHILD_ENV, "COPYDESK_NATS_URL": url, "COPYDESK_WORKER_GROUP": group}


@contextlib.contextmanager
def _log(data_dir: Path) -> Iterator[IO[bytes]]:
    path = data_dir / "services.log"
    with contextlib.suppress(FileNotFoundError):
        if path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old"))
    with path.open("ab") as log:
        yield log
