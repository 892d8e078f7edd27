"""A user's workspace: a data folder, the real `copydesk` command, and the stack that it starts."""

import contextlib
import json
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import psutil
import structlog
from typer.testing import CliRunner

from copydesk.client import connect
from copydesk.client.local import Address
from copydesk.settings import Settings
from copydesk_cli.main import application
from tests import forked

EXAMPLES = Path(__file__).parent.parent / "examples"
QUICK = {
    "COPYDESK_ACK_WAIT_S": "3",
    "COPYDESK_RETRY_BASE_S": "0.05",
    "COPYDESK_RATE_LIMIT_PAUSE_S": "0.2",
    "COPYDESK_HOST_INTERVAL_S": "0",
    "COPYDESK_DAILY_BUDGET_USD": "10000",
}


def until(condition, timeout_s=90):
    """The condition's first true value. The limit only ends a test that would otherwise hang."""
    give_up = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.05)
    return value


class Workspace:
    def __init__(self, folder, **env):
        self.folder = Path(folder)
        self.data = self.folder / "data"
        self.env = {**os.environ, **QUICK, "COPYDESK_DATA_DIR": str(self.data), **env}
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            self.kill(process)
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def processes(self):
        """Those that its commands started, whoever their parent is by now."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if (
                    process.environ().get("COPYDESK_DATA_DIR") == str(self.data)
                    and process.pid != os.getpid()
                ):
                    found.append(process)
        return alive(found)

    @property
    def url(self):
        return Address.read(self.data).url

    def connect(self):
        return connect(self.url)

    def run(self, *arguments, **env):
        return forked.run([*map(str, arguments)], self.folder, {**self.env, **env})

    def invoke(self, *arguments, **env):
        """Like `run`, but in this process, through Typer's runner. For what needs no service."""
        words = [*map(str, arguments)]
        with contextlib.chdir(self.folder), _logs_kept():
            result = CliRunner().invoke(
                application(words[0]), words, env={**self.env, **env}, catch_exceptions=False
            )
        return subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)

    def settings(self):
        """As a service that this workspace starts has them."""
        with mock.patch.dict(os.environ, self.env):
            return Settings(nats_url=self.url)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def start(self, *arguments, **env):
        """In the background. `output` on the result reads all that it has printed so far."""
        log = self.folder / f"{arguments[0]}-{len(self._started)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "copydesk_cli", *map(str, arguments)],
                cwd=self.folder,
                env={**self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        process.output = lambda: log.read_text("utf-8", "replace")
        self._started.append(process)
        return process

    def up(self, *arguments, **env):
        process = self.start("up", *arguments, **env)
        until(lambda: "Copydesk is up" in process.output() or process.poll() is not None)
        assert process.poll() is None, process.output()
        return process

    def kill(self, process):
        """SIGKILL a command and everything under it."""
        with contextlib.suppress(psutil.NoSuchProcess):
            family = descendants(process) if process.poll() is None else []
            process.kill()
            for each in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.send_signal(signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def _logs_kept():
    """A command sends the whole process's logs to its standard error, which the runner then closes."""
    configured, handlers = structlog.get_config(), logging.root.handlers[:]
    try:
        yield
    finally:
        structlog.configure(**configured)
        logging.root.handlers[:] = handlers


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    def lives(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [each for each in processes if lives(each)]
