"""The long form: every scenario, then a storm.

python -m tests.chaos [--seed N] [--runs N] [--faults N] [--nodes 3] [--keep FOLDER] [NAME]...
"""

import argparse
import asyncio
import logging
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

import structlog

from copydesk_cli.launcher import nats_server
from tests.chaos.scenarios import SCENARIOS
from tests.chaos.storm import weather


async def storm(folder, options):
    findings = await weather(
        folder,
        seed=options.seed,
        runs=options.runs,
        faults=options.faults,
        nodes=options.nodes,
        gap_s=3,
        at_once=8,
    )
    assert not findings.broken, "\n".join([*findings.broken, str(dict(findings.counts))])
    return findings.counts


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*SCENARIOS, "storm"]))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=200, help="the least number of runs in the storm")
    parser.add_argument("--faults", type=int, default=216, help="the least number of faults")
    parser.add_argument("--nodes", type=int, choices=(1, 3), default=1, help="NATS servers in the storm")
    parser.add_argument("--keep", type=Path, help="keep the logs and stores under this folder")
    options = parser.parse_args()
    known = {**SCENARIOS, "storm": lambda folder: storm(folder, options)}
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no scenario {min(unknown)}")
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    print(f"nats-server {'.'.join(map(str, nats_server.find()[1]))}, seed {options.seed}", flush=True)
    failed = False
    for name in options.names or known:
        folder, began = (
            Path(tempfile.mkdtemp(prefix=f"{name}-", dir=options.keep)).resolve(),
            time.monotonic(),
        )
        try:
            measured = asyncio.run(known[name](folder))
        except (AssertionError, ExceptionGroup):
            failed = True
            print(f"FAILED {name}; its logs are in {folder}\n{traceback.format_exc()}", flush=True)
            continue
        print(f"passed {name} in {time.monotonic() - began:.0f} s")
        print(
            "".join(f"  {label}: {round(value, 3)}\n" for label, value in measured.items()),
            end="",
            flush=True,
        )
        if not options.keep:
            shutil.rmtree(folder)
    return failed


if __name__ == "__main__":
    sys.exit(main())
