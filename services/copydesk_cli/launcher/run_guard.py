"""Pausing the run of a command that was killed, since the services may go on for other commands.

Usage: python -m copydesk_cli.launcher.run_guard RUN USER [DESCRIPTOR]...
"""

import asyncio
import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import Client, CopydeskError, NoSuchRun, connect
from copydesk.contracts.commands import Pause

_PATIENCE_S = 12
_ACCEPTING_S = 3


@contextlib.contextmanager
def guarded(
    url: str, run_id: str, user: str, services: Sequence[int], server: Sequence[int], *, any_error: bool
) -> Iterator[None]:
    """Have the run paused if this process dies or is interrupted during the block.

    A shell waits on a pipe, and runs this module if the pipe closes with nothing written.
    """
    pausing = [sys.executable, "-P", "-m", __name__, run_id, user, *map(str, services)]
    guard = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r dismissed || exec "$@"', "guard", *pausing],
        env={**os.environ, "COPYDESK_NATS_URL": url},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[*services, *server],
        start_new_session=True,
    )
    dismissal = b"\n"
    try:
        yield
    except BaseException as error:
        if any_error or isinstance(error, KeyboardInterrupt | asyncio.CancelledError):
            dismissal = b""
        raise
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            guard.communicate(dismissal, timeout=None if dismissal else 0.1)


async def _pause(run_id: str, user: str) -> None:
    with contextlib.suppress(CopydeskError, *BUS_ERRORS):
        async with asyncio.timeout(_PATIENCE_S), connect() as client:
            if not await _is_running(client, run_id):
                return
            await client.bus.publish(subjects.commands(run_id), Pause(by=user))
            while await _is_running(client, run_id) or (await client.cost(run_id)).open:
                await asyncio.sleep(0.1)


async def _is_running(client: Client, run_id: str) -> bool:
    """Whether the run is running, after a short wait for an orchestrator to accept it."""
    for _ in range(_ACCEPTING_S * 10):
        with contextlib.suppress(NoSuchRun):
            return (await client.status(run_id)).status == "running"
        await asyncio.sleep(0.1)
    return False


if __name__ == "__main__":
    asyncio.run(_pause(*sys.argv[1:3]))
    # Paid requests have had their time, so the services need be given no more. See `SharedProcess.leave`.
    for descriptor in sys.argv[3:]:
        os.ftruncate(int(descriptor), 1)
