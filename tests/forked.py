"""The `copydesk` command in a process of its own, forked from one that has done the imports.

A fresh interpreter would spend a second on them, which is most of what a command costs.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

from copydesk_cli.main import main

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.preloaded"])


@cache
def _start_server():
    """It finds its modules only through the environment."""
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent.parent)):
        multiprocessing.forkserver.ensure_running()


def run(arguments, cwd, env):
    _start_server()
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = _forks.Process(target=_command, args=(arguments, cwd, env, outputs))
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        printed = [each.read_text("utf-8") for each in outputs]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _command(arguments, cwd, env, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["copydesk", *arguments]
    main()
