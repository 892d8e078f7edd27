"""A process that reads documents for a service, one at a time, and the service's handle on it."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

from copydesk.service import die_with_parent

T = TypeVar("T")


class Crashed(Exception):
    """The process ended without an answer."""


class ReaderProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            die_with_parent.command(signal.SIGKILL, sys.executable, "-P", "-m", __name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, read: Callable[[], T]) -> T | Exception:
        """What `read` returns or raises there. It blocks, until `end` at the latest."""
        jobs, answers = self._process.stdin, self._process.stdout
        assert jobs and answers
        try:
            pickle.dump(read, jobs)
            jobs.flush()
            answer: T | Exception = pickle.load(answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            raise Crashed from error
        return answer

    def end(self) -> None:
        # Leaving the block closes the pipes and reaps the process.
        with contextlib.suppress(BrokenPipeError), self._process:
            self._process.kill()


def _serve() -> None:
    # The pipes move out of the way of any parser that prints, or starts a program.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    while jobs.peek(1):
        try:
            answer = pickle.load(jobs)()
        except Exception as error:  # noqa: BLE001 - the service raises it
            answer = error
        answers.write(pickle.dumps(answer))
        answers.flush()


if __name__ == "__main__":
    _serve()
