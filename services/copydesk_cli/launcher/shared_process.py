"""A process that several commands use together, and that ends when the last one leaves.

Each user holds a shared lock on `NAME.users`. The process runs under `keeper.py`, which holds `NAME.keeper`
and stops it on getting `NAME.users` to itself. A byte in that file asks for a quick stop.
"""

import asyncio
import contextlib
import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from copydesk.service import die_with_parent
from copydesk_cli.launcher import keeper

_POLL_S = 0.02


class Program(NamedTuple):
    words: Sequence[str]
    fatal: signal.Signals
    """What it gets if its keeper is killed."""
    stop: signal.Signals
    grace_s: float


class SharedProcess:
    def __init__(self, data_dir: Path, name: str) -> None:
        self._users = data_dir.resolve() / "stack" / f"{name}.users"
        self._keeper = self._users.with_suffix(".keeper")
        self._lock: int | None = None
        self._started: subprocess.Popen[bytes] | None = None

    @property
    def descriptors(self) -> list[int]:
        """This command's open lock. A child process that inherits it counts as a user too."""
        return [] if self._lock is None else [self._lock]

    async def join(self) -> None:
        """Become a user. If the process is being stopped, wait until it has gone."""
        self._users.parent.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._users.parent.mkdir(exist_ok=True, mode=0o700)
        while self._lock is None:
            with _locked(self._users, fcntl.LOCK_SH, create=True) as lock:
                # A keeper that has stopped removes the file.
                if lock is not None and os.fstat(lock).st_nlink:
                    os.ftruncate(lock, 0)
                    self._lock = os.dup(lock)
                    return
            await asyncio.sleep(_POLL_S)

    def is_running(self) -> bool:
        if self._started:
            self._started.poll()
        return _is_held(self._keeper, against=fcntl.LOCK_SH)

    def start(
        self, program: Program, log: IO[bytes], env: Mapping[str, str], needs: Sequence[int] = ()
    ) -> subprocess.Popen[bytes] | None:
        """Start the program and return its keeper, or None if another command was first.

        The keeper inherits the locks in `needs`.
        """
        with _locked(self._keeper, fcntl.LOCK_EX, create=True) as lock:
            if lock is None:
                return None
            orders = {"users": str(self._users), "watchdog": die_with_parent.__file__, **program._asdict()}
            orders["program"] = orders.pop("words")
            self._started = subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__],
                env={**env, "COPYDESK_KEEPER": json.dumps(orders)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock, *needs],
                # Ctrl-C is for one command alone.
                start_new_session=True,
            )
        return self._started

    def leave(self, *, hurry: bool = False) -> None:
        """Stop being a user.

        With `hurry`, the process gets no time to finish its work if this was the last.
        """
        if self._lock is not None:
            os.ftruncate(self._lock, int(hurry))
            os.close(self._lock)
            self._lock = None

    async def ended(self, patience_s: float) -> None:
        """After `leave`, wait until the process has stopped or is seen to have other users."""
        give_up = time.monotonic() + patience_s
        while self.is_running() and not self._has_users() and time.monotonic() < give_up:
            await asyncio.sleep(_POLL_S)
        if self._started and not self.is_running():
            self._started.wait()

    def _has_users(self) -> bool:
        return _is_held(self._users, against=fcntl.LOCK_EX) and not _is_held(self._users, fcntl.LOCK_SH)


@contextlib.contextmanager
def _locked(path: Path, how: int, *, create: bool = False) -> Iterator[int | None]:
    """Try to lock a file, and give its descriptor, or None if another lock is in the way."""
    descriptor = os.open(path, os.O_RDWR | (os.O_CREAT if create else 0), 0o600)
    try:
        try:
            fcntl.flock(descriptor, how | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            yield descriptor
    finally:
        os.close(descriptor)


def _is_held(path: Path, against: int) -> bool:
    try:
        with _locked(path, against) as lock:
            return lock is None
    except FileNotFoundError:
        return False
