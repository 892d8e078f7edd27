"""Keep a program running for as long as anyone holds a shared lock on a file, whoever started it.

It is run as a script, with its orders in COPYDESK_KEEPER, and imports nothing of ours, so that it costs
little. The kernel releases a lock however its holder ends, so a killed command leaves nothing behind.
"""

import contextlib
import fcntl
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

HURRIED_S = 1.5


def _keep(users: str, watchdog: str, program: list[str], fatal: int, stop: int, grace_s: float) -> None:
    child = subprocess.Popen(
        [sys.executable, "-I", "-S", watchdog, str(os.getpid()), str(fatal), *program], close_fds=False
    )
    lock = os.open(users, os.O_RDONLY)

    def stop_when_unused() -> None:
        # Held to the end, so that a newcomer waits for this one to go and then starts its own.
        fcntl.flock(lock, fcntl.LOCK_EX)
        unused.set()
        child.send_signal(stop)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(HURRIED_S if os.fstat(lock).st_size else grace_s)
        child.kill()

    unused = threading.Event()
    threading.Thread(target=stop_when_unused, daemon=True).start()
    child.wait()
    if unused.is_set():
        for path in (Path(users).with_suffix(".keeper"), Path(users)):
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    _keep(**json.loads(os.environ.pop("COPYDESK_KEEPER")))
