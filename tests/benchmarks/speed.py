"""Speed and memory. Each figure is a ratio within one run, or a size.

python -m tests.benchmarks.speed [--langgraph PYTHON] [--release COMMAND] [--scale SHARE] [NAME]...
"""

import argparse
import asyncio
import os
import sys
import tempfile
from pathlib import Path

from copydesk_cli.launcher import nats_server
from tests.benchmarks.speed_backlog import backlog
from tests.benchmarks.speed_calls import checkers, wall
from tests.benchmarks.speed_check import cold, documents
from tests.benchmarks.speed_memory import memory
from tests.benchmarks.speed_steps import scale, steps

BENCHMARKS = {
    each.__name__: each for each in (cold, documents, backlog, wall, checkers, steps, scale, memory)
}


async def measure(benchmark, options):
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as folder:
        async for label, figure, detail in benchmark(Path(folder), options):
            print(f"{figure:8.2f}  {label}: {detail}", flush=True)
    print(f"          load average {load:.1f} before, {os.getloadavg()[0]:.1f} after", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.speed")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--langgraph", help="a Python with langgraph and langgraph-checkpoint-sqlite")
    parser.add_argument("--release", help="an earlier release's `copydesk` command, for cold to compare with")
    parser.add_argument("--scale", type=float, default=1, help="shrink the work, to try the benchmarks out")
    options = parser.parse_args()
    names = options.names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}")
    if "steps" in names and not options.langgraph:
        parser.error("steps needs --langgraph")
    for name in [each for each in os.environ if each.startswith(("ANTHROPIC_", "CLAUDE", "COPYDESK_"))]:
        del os.environ[name]
    version = ".".join(map(str, nats_server.find()[1]))
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, nats-server {version}", flush=True)
    for name in names:
        asyncio.run(measure(BENCHMARKS[name], options))


if __name__ == "__main__":
    main()
