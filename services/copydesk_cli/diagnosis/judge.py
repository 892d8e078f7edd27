"""`doctor --judge`: how the fact judge does on claims whose truth is known."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from importlib.resources import files
from random import Random
from typing import NamedTuple

import yaml

from copydesk.contracts.report import Report
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.runs.audit import claim_id
from copydesk.settings import Settings
from copydesk_cli.diagnosis.local import Finding
from copydesk_cli.following import run_to_rest
from copydesk_cli.launcher.stack import attach

_MUST_CATCH, _MUST_PASS = 0.9, 0.8
_FIX = "Set COPYDESK_CHECKER_MODEL to a stronger model."


class KnownClaim(NamedTuple):
    kind: str
    """The error that it has, or that its false twin has."""
    statement: Statement
    is_true: bool


def papers() -> list[list[KnownClaim]]:
    """The claims in two halves. Twins are kept apart, since one would give the other away."""
    kinds = yaml.safe_load((files(__package__) / "judge_claims.yaml").read_text("utf-8"))
    halves: list[list[KnownClaim]] = [[], []]
    for kind, pairs in kinds.items():
        for number, pair in enumerate(pairs):
            for half, side in enumerate(("right", "wrong"), number):
                statement = Statement(text=pair[side], evidence=pair["source"])
                halves[half % 2].append(KnownClaim(kind, statement, side == "right"))
    return [Random(seed).sample(half, len(half)) for seed, half in enumerate(halves)]


async def examine(settings: Settings, budget_usd: Decimal) -> list[Finding]:
    """Check the claims as `check --claims` would, within the budget, and grade the rulings."""
    ruled: list[tuple[KnownClaim, bool]] = []
    spent, judge = Decimal(0), ""
    async with attach(settings) as stack:
        for paper in papers():
            request = ResearchRequest(
                question="Check these claims",
                statements=tuple(claim.statement for claim in paper),
                budget_usd=max(budget_usd - spent, Decimal("0.000001")),
            )
            report = await stack.client.report(await run_to_rest(stack, request, [], quiet=True))
            spent += report.cost_usd
            if unfinished := _unfinished(report):
                return [unfinished]
            judge = report.judge_test.judge if report.judge_test else judge
            found = (report.claim[claim_id(position)].finding for position in range(len(paper)))
            ruled += [(claim, finding == "supported") for claim, finding in zip(paper, found, strict=True)]
    return [*_by_kind(ruled), _overall(ruled, judge, spent)]


def _unfinished(report: Report) -> Finding | None:
    """Why a run's rulings cannot be graded, if they cannot."""
    test = report.judge_test
    if test and test.failed:
        missed = f"{test.judge} passed {test.planted - test.caught} of {test.planted} plainly false claims."
        return Finding("problem", "judge", missed, _FIX)
    if report.status == "paused":
        return Finding("problem", "judge", f"The test stopped. {report.reason}", "Run it again after that.")
    if not report.claims or any(claim.status == "unchecked" for claim in report.claims):
        why = report.review[0].problem if report.review else report.reason
        return Finding("problem", "judge", f"The judge did not rule on every claim. {why}", _FIX)
    return None


def _tally(ruled: Sequence[tuple[KnownClaim, bool]]) -> tuple[float, float, str]:
    """The shares of false claims caught and of true claims passed, and both in words."""
    caught = [not passed for claim, passed in ruled if not claim.is_true]
    kept = [passed for claim, passed in ruled if claim.is_true]
    words = (
        f"caught {sum(caught)} of {len(caught)} false claims, and passed {sum(kept)} of {len(kept)} true ones"
    )
    return sum(caught) / len(caught), sum(kept) / len(kept), words


def _by_kind(ruled: Sequence[tuple[KnownClaim, bool]]) -> Iterator[Finding]:
    for kind in sorted({claim.kind for claim, _ in ruled}):
        caught, kept, words = _tally([each for each in ruled if each[0].kind == kind])
        yield Finding("ok" if caught == kept == 1 else "warning", "judge", f"On {kind}, it {words}.")


def _overall(ruled: Sequence[tuple[KnownClaim, bool]], judge: str, spent: Decimal) -> Finding:
    caught, kept, words = _tally(ruled)
    found = f"{judge} {words}, for ${spent:.2f}."
    if caught >= _MUST_CATCH and kept >= _MUST_PASS:
        return Finding("ok", "judge", found)
    needed = f"A judge should catch {_MUST_CATCH:.0%} and pass {_MUST_PASS:.0%}."
    return Finding("problem", "judge", f"{found} {needed}", _FIX)
