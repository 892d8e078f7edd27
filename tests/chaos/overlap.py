"""Seeded pairs and triples of commands that overlap on one data folder.

python -m tests.chaos.overlap [--seed N] [--groups N]
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.fake_api import FakeApi
from tests.workspace import Workspace, until

PRICES = "The Team plan costs $41 per month. The Team plan includes 1,200 build minutes."
_KINDS = {"paid": 3, "other key": 0.5, "extractive": 2, "check": 1, "search": 1, "runs": 2, "report": 1}
_ENDS_WITHIN_S = 30


class Group:
    def __init__(self, workspace, apis, number, rng):
        self.workspace, self.apis = workspace, apis
        self.scripts = {}
        count = rng.choice((2, 2, 3))
        kinds = [rng.choice(("paid", "extractive")), *rng.choices([*_KINDS], [*_KINDS.values()], k=count - 1)]
        rng.shuffle(kinds)
        # From all at once to about when the first is leaving.
        self.commands = [
            (f"g{number}-{at}", kind, at and rng.choice((0, rng.uniform(0, 8))), rng.uniform(0, 0.7))
            for at, kind in enumerate(kinds)
        ]

    def play(self, command):
        run_id, kind, after_s, delay_s = command
        question, env = f"What does the Team plan cost, {run_id}?", {}
        run = ["run", question, "--pipeline", "brief", "--source", "prices.md", "--id", run_id]
        if kind in ("paid", "other key"):
            api = self.apis[kind == "other key"]
            self.scripts[run_id], env = api.script(question, delay_s=delay_s), api.env
        words = {
            "extractive": [*run, "--engine", "extractive"],
            "check": ["check", "prices.md", "--source", "source.md", "--engine", "extractive"],
            "search": ["search", "Team plan", "--source", "prices.md"],
            "runs": ["runs", "--limit", "5"],
            "report": ["report", "first", "--out", f"out/{run_id}"],
        }.get(kind, run)
        time.sleep(after_s)
        result = self.workspace.run(*words, **env)
        return result.returncode and f"{run_id} ({kind}) exited {result.returncode}: {result.stderr[-600:]}"

    def faults(self):
        with ThreadPoolExecutor(3) as pool:
            yield from filter(None, pool.map(self.play, self.commands))
        try:
            until(lambda: not self.workspace.processes(), _ENDS_WITHIN_S)
        except AssertionError:
            yield f"left behind: {[each.cmdline() for each in self.workspace.processes()]}"
        for run_id, script in self.scripts.items():
            roles = [call.role for call in script.calls]
            cost = json.loads((self.workspace.folder / "out" / run_id / "report.json").read_text())[
                "cost_usd"
            ]
            if roles != ["research", "write", "judge"] or abs(float(cost) - float(script.bill)) > 1e-4:
                yield f"{run_id} made the calls {roles}, billed at {script.bill} and charged at {cost}"
        for api in self.apis:
            if api.default.calls:
                yield f"{len(api.default.calls)} calls went to another command's endpoint"
                api.default.calls.clear()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos.overlap")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--groups", type=int, default=200)
    options = parser.parse_args()
    for name in [each for each in os.environ if each.startswith(("ANTHROPIC_", "CLAUDE", "COPYDESK_"))]:
        del os.environ[name]
    rng, played, faults = random.Random(options.seed), Counter(), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeApi() as api,
        FakeApi() as other,
        Workspace(folder, **api.env, COPYDESK_ACK_WAIT_S="10") as workspace,
    ):
        for name in ("prices.md", "source.md"):
            (workspace.folder / name).write_text(PRICES)
        first = [
            "run",
            "What does it cost?",
            "--source",
            "prices.md",
            "--engine",
            "extractive",
            "--id",
            "first",
        ]
        assert workspace.run(*first).returncode == 0
        for number in range(options.groups):
            group = Group(workspace, (api, other), number, rng)
            played.update(kind for _, kind, *_ in group.commands)
            for fault in group.faults():
                faults += 1
                print(f"group {number}: {fault}", flush=True)
            if number % 10 == 9:
                print(f"{number + 1} groups, {faults} faults", flush=True)
    print(f"{options.groups} groups, {played.total()} commands ({dict(played)}), {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
