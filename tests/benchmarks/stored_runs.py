"""A restart and the first page of runs, with 500 stored runs and with 5,000.

python -m tests.benchmarks.stored_runs [--few N] [--many N]
"""

import argparse
import asyncio
import os
import re
import signal
import statistics
import tempfile
import time

import httpx

from tests.benchmarks.speed_steps import BRIEF, flood
from tests.workspace import Workspace

_BATCH = 100
_REPEATS = 5


async def fill(workspace, runs):
    async with workspace.connect() as client:
        for done in range(0, runs, _BATCH):
            await flood(client, BRIEF, min(_BATCH, runs - done))


def stop(process):
    process.send_signal(signal.SIGINT)
    process.wait()


def seconds(work):
    began = time.monotonic()
    work()
    return time.monotonic() - began


def measure(workspace, stored):
    """The medians, in seconds. A restart lasts until the desk has given its first page."""
    found = {"restart": [], "the desk's first page": [], "the API's first page": [], "runs --limit 50": []}
    for _ in range(_REPEATS):
        began = time.monotonic()
        process = workspace.up()
        desk, token = re.search(r"desk is at (\S+)/\?token=(\w+)", process.output()).groups()
        with httpx.Client(base_url=desk, headers={"Authorization": f"Bearer {token}"}, timeout=60) as http:
            found["the desk's first page"].append(seconds(lambda http=http: http.get("/").raise_for_status()))
            found["restart"].append(time.monotonic() - began)
            found["the API's first page"].append(seconds(lambda http=http: http.get("/api/runs")))
            assert http.get("/api/runs").headers["X-Total-Count"] == str(stored)
        found["runs --limit 50"].append(seconds(lambda: workspace.start("runs", "--limit", 50).wait()))
        stop(process)
    assert len(workspace.json("runs")) == stored
    return {name: statistics.median(each) for name, each in found.items()}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.stored_runs")
    parser.add_argument("--few", type=int, default=500)
    parser.add_argument("--many", type=int, default=5_000)
    options = parser.parse_args()
    for name in [each for each in os.environ if each.startswith(("ANTHROPIC_", "CLAUDE", "COPYDESK_"))]:
        del os.environ[name]
    env = {"COPYDESK_ACK_WAIT_S": "10", "COPYDESK_GATEWAY_PORT": "0", "COPYDESK_LOG_LEVEL": "error"}
    measured, stored = [], 0
    with tempfile.TemporaryDirectory() as folder, Workspace(folder, **env) as workspace:
        for runs in (options.few, options.many):
            process = workspace.up()
            asyncio.run(fill(workspace, runs - stored))
            stop(process)
            measured.append(measure(workspace, stored := runs))
    few, many = measured
    for name in few:
        print(f"{many[name] / few[name]:6.2f}  {name}: {many[name]:.3f} s against {few[name]:.3f} s")


if __name__ == "__main__":
    main()
