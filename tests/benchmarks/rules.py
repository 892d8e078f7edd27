"""What the rules catch, what they wrongly fail, and how fast.

python -m tests.benchmarks.rules CLAIMS_FOLDER [DOCUMENTS_FOLDER]
"""

import json
import sys
import time
from pathlib import Path

from copydesk.rules import Evidence, breaches
from copydesk.text import sentences
from tests.benchmarks.conflicts import read_folder
from tests.unit.rules.planted import CASES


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


def measure_own_cases():
    flagged = [(case, bool(breaches(case.claim, [Evidence(case.source)]))) for case in CASES]
    print(f"own planted errors caught {share([flag for case, flag in flagged if case.rule])}")
    print(f"own faithful claims failed {share([flag for case, flag in flagged if not case.rule])}")


def measure_copies(folder):
    """The lead-in keeps a sentence from being recognised as a copy, so it tests the parsers."""
    copied, led_in = [], []
    for excerpt in read_folder(folder):
        evidence = [Evidence(excerpt.passage.text, excerpt.context)]
        for sentence in sentences(excerpt.passage.text):
            copied.append(bool(breaches(sentence, evidence)))
            led_in.append(bool(breaches(f"As the page has it; {sentence}", evidence)))
    print(f"{folder.name}: copied sentences failed {share(copied)}, with a lead-in {share(led_in)}")


if __name__ == "__main__":
    measure_claims(Path(sys.argv[1]))
    measure_own_cases()
    for documents in sys.argv[2:]:
        measure_copies(Path(documents))
