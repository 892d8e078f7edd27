"""A person's own wording: the rules see it first, and overriding one is an act of its own."""

from collections.abc import Sequence
from typing import Any

from copydesk.contracts.events import CommandRefused, EditProposed, Event, ReviewDecided
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.runs.items import open_items
from copydesk.runs.log import Stamp
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import checks
from copydesk_orchestrator.core.background import with_background
from copydesk_orchestrator.core.moves import Due


def check(state: RunState, part: RunPart, proposal: EditProposed) -> Due:
    decision, claim_id = proposal.decision, str(proposal.decision.claim)

    def record(report: CheckReport, stamp: Stamp) -> Event:
        stamp = {**stamp, "command_id": str(proposal.command_id)}
        broken = [issue for issue in report.verdict.issues if issue.serious]
        overridden = overriding(broken)
        rules = tuple(dict.fromkeys(overridden["rules"]))
        named = set(rules) <= set(decision.override or ())
        if broken and not (named and decision.reason):
            which = f"the {' and '.join(rules)} rule{'s' if len(rules) > 1 else ''}"
            problems = " ".join(overridden["overrode"])
            advice = f"You can override {which}: name {'them' if len(rules) > 1 else 'it'} and give a reason."
            return CommandRefused(**stamp, reason=f"{problems} {advice}", rules=rules)
        decided = ReviewDecided(
            **stamp,
            decision=decision,
            item=next((each for each in open_items(state) if each.id == decision.item), None),
            drafts=(proposal.draft,),
            accepted=(claim_id,),
            own_words=(claim_id,),
            cleared=reopening(ClaimStatuses(state, part).faults(claim_id)),
            **overridden,
        )
        return with_background(state, decided, [claim_id])

    return Due(
        step=f"edit.{part.id}.{part.edits}",
        stage="review",
        part=part.id,
        work=lambda: checks.check_of(state, part, proposal.draft, FACTS, {claim_id}).model_copy(
            update={"mode": "rules"}
        ),
        expects=CheckReport,
        record=record,
    )


def overriding(broken: Sequence[CheckerIssue]) -> dict[str, Any]:
    """The fields of a decision that record the rules which it overrides."""
    return {
        "rules": tuple(str(each.rule) for each in broken),
        "overrode": tuple(each.problem for each in broken),
    }


def reopening(issues: Sequence[CheckerIssue]) -> tuple[CheckerIssue, ...]:
    """The conflicts that outrank an earlier acceptance, and that a new one answers."""
    return tuple(each for each in issues if each.conflict and each.conflict.reopens)
