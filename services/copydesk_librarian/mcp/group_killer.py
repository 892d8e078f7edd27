"""Runs a server, and kills its process group when the librarian is gone, however that died.

Usage: group_killer.py PARENT_PID COMMAND [ARG]...

A parent-death signal would be Linux's alone, and would miss what `npx` or a shell starts.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def main(parent: int, command: list[str]) -> None:
    try:
        server = subprocess.Popen(command)
        # The client's SIGTERM goes to the whole group, and someone must stay to clear up after it.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.close(0)
        os.close(1)
        while server.poll() is None and os.getppid() == parent:
            with suppress(subprocess.TimeoutExpired):
                server.wait(0.25)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    finally:
        # The MCP client makes this process the leader of a new group.
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
