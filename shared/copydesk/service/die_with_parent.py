"""Run a program so that it dies with the process that started it.

Usage: python -I -S die_with_parent.py PARENT_PID SIGNAL PROGRAM [ARGUMENT]...
It is run as a script and imports nothing of ours, since it delays every model call.
"""

import os
import sys

_PR_SET_PDEATHSIG = 1
RUN_AS = "DIE_WITH_PARENT_USER"
"""The variable in which root can name the `UID:GID` that the program runs as."""


def command(signal: int, *program: str) -> list[str]:
    """The command line that runs `program`, which gets `signal` when this process dies."""
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(signal), *program]


def _watch(parent: int, signal: int) -> None:
    """Without a parent-death signal, a forked process polls for it."""
    import time

    program = os.getpid()
    if os.fork():
        return
    os.closerange(0, 256)
    while os.getppid() == program:
        try:
            os.kill(parent, 0)
        except ProcessLookupError:
            os.kill(program, signal)
            break
        time.sleep(0.2)
    os._exit(0)


def _main(parent: int, signal: int, program: list[str]) -> None:
    import ctypes

    # First, since a change of user clears the parent-death signal.
    if owner := os.environ.pop(RUN_AS, ""):
        user, group = map(int, owner.split(":"))
        os.setgroups([])
        os.setgid(group)
        os.setuid(user)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal)
    else:
        _watch(parent, signal)
    if os.getppid() != parent:
        sys.exit(1)
    os.execv(program[0], program)


if __name__ == "__main__":
    _main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
