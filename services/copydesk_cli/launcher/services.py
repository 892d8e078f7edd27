"""The services that a command starts: for its group of commands or, with `up`, for everyone."""

import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from copydesk.service import die_with_parent
from copydesk_cli.launcher.shares import Program, Share

_MAX_LOG_BYTES = 20 * 2**20
_MAX_RESTARTS = 5
_STEADY_S = 60
GRACE_S = 22
"""With the server's own, it keeps the end of a stack within 30 s of its last user's."""
_CHILD_ENV = {
    # The services cannot share one port for their health checks.
    "COPYDESK_MONITOR_PORT": "0",
    # glibc keeps what each thread has freed, and the librarian reads and searches in threads.
    "MALLOC_ARENA_MAX": "1",
    # NumPy would start a thread for each core, for algebra that the search does not use.
    "OPENBLAS_NUM_THREADS": "1",
}
_DECISIVE = re.compile(
    r"(ANTHROPIC_|CLAUDE|COPYDESK_(?!GATEWAY_)|AWS_|GOOGLE_|CLOUD_ML_|VERTEX_).*|.*(_KEY|_TOKEN|_SECRET|_PROXY)",
    re.IGNORECASE,
)


def group_name() -> str:
    """The same for commands whose services would spend on the same key and behave alike."""
    decisive = sorted(pair for pair in os.environ.items() if _DECISIVE.fullmatch(pair[0]))
    return hashlib.sha256(json.dumps([sys.executable, str(Path.cwd()), decisive]).encode()).hexdigest()[:16]


@dataclass
class Restarts:
    count: int = 0
    last: float = field(default_factory=time.monotonic)

    def one_more(self) -> bool:
        """False once a service keeps stopping soon after its start."""
        self.count = 1 if time.monotonic() - self.last > _STEADY_S else self.count + 1
        self.last = time.monotonic()
        return self.count <= _MAX_RESTARTS


@dataclass
class Child:
    """A service of `up`'s, which dies with it."""

    service: str
    url: str
    restarts: Restarts = field(default_factory=Restarts)
    process: subprocess.Popen[bytes] = field(init=False)

    def __post_init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            die_with_parent.command(signal.SIGKILL, *_words(self.service)),
            env=_environment(self.url, ""),
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            # Ctrl-C is for the command alone, which stops them in order.
            start_new_session=True,
        )


class Member:
    """A service that the commands of a group share."""

    def __init__(self, data_dir: Path, service: str, group: str, *, for_everyone: bool) -> None:
        self.share = Share(data_dir, f"{group}.{service}{'.open' * for_everyone}")
        self.restarts = Restarts()
        self.group = "" if for_everyone else group
        self._data_dir = data_dir
        self._service = service

    def start(self, url: str, server: Share) -> bool:
        """Whether this command has started it. Its keeper is a user of the server."""
        program = Program(_words(self._service), signal.SIGKILL, signal.SIGTERM, GRACE_S)
        with _log(self._data_dir) as log:
            return bool(self.share.start(program, log, _environment(url, self.group), server.descriptors))


def last_words(data_dir: Path, service: str) -> str:
    path = data_dir / "services.log"
    lines = path.read_text("utf-8", "replace").splitlines()[-50:]
    said = [line for line in lines if f"{service} cannot start" in line]
    return said[-1] if said else f"The {service} has stopped; see {path}."


def _words(service: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"copydesk_{service}"]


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
