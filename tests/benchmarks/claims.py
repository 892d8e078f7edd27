"""How well the rules and the support score together tell supported claims from others, and how fast.

python -m tests.benchmarks.claims CLAIMS_FOLDER [--nli [MODEL]] [--cache FILE] [--sample N] [--fit]
"""

import argparse
import hashlib
import json
import math
import random
import time
from collections import Counter
from dataclasses import dataclass
from functools import cache
from operator import mul
from pathlib import Path
from statistics import fmean

from copydesk.rules import Evidence, breaches
from copydesk_checker.support import DEFAULT_NLI_MODEL, THRESHOLD, Scorer
from copydesk_checker.support.entailment import EntailmentModel
from copydesk_checker.support.premise import premise
from copydesk_checker.support.signals import signals
from copydesk_checker.support.weights import WEIGHTS_BY_MODE, WEIGHTS_FILE, Weights, fitted_weights
from tests.benchmarks.clauses import clauses

RIDGE = 0.003


@dataclass(frozen=True)
class Case:
    row: dict
    breaks_a_rule: bool
    signals: dict

    @property
    def group(self):
        return self.row["set"], self.row["supported"]

    def passes(self, weights):
        return not self.breaks_a_rule and weights.score(self.signals) >= THRESHOLD


def digest(*texts):
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:24]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def sampled(rows, most):
    classes = ([row for row in rows if row["supported"] == truth] for truth in (True, False))
    return [
        row for each in classes for row in random.Random(0).sample(each, min(most or len(each), len(each)))
    ]


def signals_of(row, entailment, by_clauses):
    """By clauses, each is held against its own best sentences."""

    def weakest(_, claim):
        return min(entailment(premise(each, [row["source"]]), each) for each in clauses(claim))

    return signals(row["claim"], [row["source"]], weakest if by_clauses else entailment)


def remembering(name, path):
    """The model, with its answers kept in a file so that a refit costs nothing."""
    model = cache(lambda: EntailmentModel(name))
    if path is None:
        return model().log_odds
    path.touch()
    known = dict(read_lines(path))

    def log_odds(premise, claim):
        key = digest(name, premise, claim)
        if key not in known:
            known[key] = model().log_odds(premise, claim)
            with path.open("a", encoding="utf-8") as file:
                print(json.dumps([key, known[key]]), file=file)
        return known[key]

    return log_odds


def fit(cases):
    """Ridge logistic regression by coordinate descent. Each class of each set weighs the same."""
    sizes = Counter(case.group for case in cases)
    cases = [case for case in cases if not case.breaks_a_rule and len(case.signals) > 1]
    shares = [1 / sizes[case.group] / len(sizes) for case in cases]
    truths = [case.row["supported"] for case in cases]
    names = [name for name in cases[0].signals if name != "copied"]
    raw = [[case.signals[name] for case in cases] for name in names]
    means = [fmean(column) for column in raw]
    columns = [[value - mean for value in column] for column, mean in zip(raw, means, strict=True)]
    columns.append([1.0] * len(cases))
    weights, log_odds = [0.0] * len(columns), [0.0] * len(cases)
    for _ in range(80):
        for at, column in enumerate(columns):
            spread = sum(map(mul, shares, map(mul, column, column)))
            errors = [1 / (1 + math.exp(-odds)) - truth for odds, truth in zip(log_odds, truths, strict=True)]
            slope = sum(map(mul, shares, map(mul, errors, column))) + RIDGE * spread * weights[at]
            step = slope / (spread * (0.25 + RIDGE))
            weights[at] -= step
            log_odds = [odds - step * value for odds, value in zip(log_odds, column, strict=True)]
    bias = weights.pop() - sum(map(mul, weights, means))
    rounded = {name: round(weight, 3) for name, weight in zip(names, weights, strict=True)}
    return Weights(bias=round(bias, 3), signals=rounded)


def report_accuracy(title, cases, weights_of):
    right = {}
    for case in cases:
        right.setdefault(case.group, []).append(case.passes(weights_of(case)) == case.row["supported"])
    print(title)
    for name in sorted({name for name, _ in right}):
        kept, caught = fmean(right[name, True]), fmean(right[name, False])
        print(f"  {name}: {50 * (kept + caught):.1f} (supported {kept:.1%}, others {caught:.1%})")
    variance = sum(fmean(hits) * (1 - fmean(hits)) / len(hits) for hits in right.values())
    margin = 196 * math.sqrt(variance) / len(right)
    print(f"  mean balanced accuracy: {100 * fmean(map(fmean, right.values())):.1f} ± {margin:.1f}")


def report_planted(cases, weights):
    for label in sorted({case.row["label"] for case in cases}):
        passed = [case.passes(weights) for case in cases if case.row["label"] == label]
        print(f"planted, {label}: {sum(passed)} of {len(passed)} pass")


def report_speed(cases, model, weights):
    """Runs the product's own calls with no cache, on a sample of each set."""
    scorer = Scorer(model)
    scorer.score("The model warms up.", ["The model warms up."])
    for name in sorted({case.row["set"] for case in cases}):
        members = [case for case in cases if case.row["set"] == name]
        sample = random.Random(0).sample(members, min(len(members), 30 if model else 300))
        clock, processor = time.perf_counter(), time.process_time()
        for case in sample:
            breaches(case.row["claim"], [Evidence(case.row["source"])])
            score = scorer.score(case.row["claim"], [case.row["source"]])
            assert math.isclose(score, weights.score(case.signals), abs_tol=0.05), "the cache is stale"
        clock, processor = time.perf_counter() - clock, time.process_time() - processor
        print(
            f"{name}: {len(sample) / clock:.1f} claims a second, {len(sample) / processor:.1f} a CPU second"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nli", nargs="?", const=DEFAULT_NLI_MODEL, metavar="MODEL")
    parser.add_argument("--cache", type=Path, help="keep the model's answers in this file")
    parser.add_argument("--fit", action="store_true", help="replace this mode's weights in weights.json")
    parser.add_argument("--sample", type=int, metavar="N", help="at most N of each class of each set")
    parser.add_argument("--clauses", action="store_true", help="take the entailment of the weakest clause")
    parser.add_argument("--no-speed", action="store_true")
    options = parser.parse_args()

    entailment = remembering(options.nli, options.cache) if options.nli else None
    cases = [
        Case(
            {**row, "set": path.stem},
            bool(breaches(row["claim"], [Evidence(row["source"])])),
            signals_of(row, entailment, options.clauses),
        )
        for path in sorted(options.folder.glob("*.jsonl"))
        for row in sampled(read_lines(path), options.sample)
    ]
    public = [case for case in cases if case.row["set"] != "planted"]
    mode = "nli" if options.nli else "overlap"
    if options.fit:
        WEIGHTS_FILE.write_bytes(
            WEIGHTS_BY_MODE.dump_json({**fitted_weights(), mode: fit(public)}, indent=2) + b"\n"
        )
    shipped = fitted_weights()[mode]

    sets = {case.row["set"] for case in public}
    unseen = {name: fit([case for case in public if case.row["set"] != name]) for name in sets}
    report_accuracy(
        "each set, with weights fitted to the others", public, lambda case: unseen[case.row["set"]]
    )
    report_accuracy("shipped weights", public, lambda _: shipped)
    report_planted([case for case in cases if case.row["set"] == "planted"], shipped)
    if not (options.no_speed or options.clauses):
        report_speed(public, options.nli, shipped)


if __name__ == "__main__":
    main()
