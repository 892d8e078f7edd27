"""The `copydesk` command in a process of its own, forked from one that has done the imports.

A fresh interpreter would spend a second on them, which is most of what a command costs.
"""

import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

import copydesk_cli
from copydesk_cli.main import main

_MODULES = [each.name for each in pkgutil.walk_packages(copydesk_cli.__path__, "copydesk_cli.")]
_forks = multiprocessing.get_context("forkserver")
# Each fork imports the test runner's main script, and so pytest.
_forks.set_forkserver_preload(["pytest", __name__, *(each for each in _MODULES if "__main__" not in each)])


def run(arguments, cwd, env):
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
