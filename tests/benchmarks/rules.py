"""What the rules catch, what they wrongly fail, and how fast.

python -m tests.benchmarks.rules CLAIMS_FOLDER
"""

import json
import sys
import time
from pathlib import Path

from copydesk.rules import Evidence, breaches


def share(flags):
    return f"{sum(flags)}/{len(flags)} ({sum(flags) / max(1, len(flags)):.1%})"


def measure_claims(folder):
    claims = seconds = 0
    for path in sorted(folder.glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
        started = time.process_time()
        flagged = [(row, bool(breaches(row["claim"], [Evidence(row["source"])]))) for row in rows]
        taken = time.process_time() - started
        claims, seconds = claims + len(rows), seconds + taken
        wrongly = [flag for row, flag in flagged if row["supported"]]
        caught = [flag for row, flag in flagged if not row["supported"] and row.get("label") != "meaning"]
        print(f"{path.stem}: supported failed {share(wrongly)}, unsupported caught {share(caught)}")
        print(f"  {len(rows) / taken:.0f} claims a CPU second")
    print(f"all sets: {claims / seconds:.0f} claims a CPU second")


if __name__ == "__main__":
    measure_claims(Path(sys.argv[1]))
