"""A minor factual issue fails no attempt. It gets one patch before its part closes, which is checked."""

from copydesk.contracts.draft import Draft, Patch
from copydesk.contracts.events import Event, PolishProposed
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.log import Stamp
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import drafting, gate, trials
from copydesk_orchestrator.core.moves import Due, Move
from copydesk_orchestrator.core.patches import Scope

STAGE = "mend"


def moves(state: RunState, part: RunPart, draft: Draft, stamp: Stamp) -> list[Move]:
    name = f"{STAGE}.{part.id}.r{part.current.number}"
    if name in state.optional_edits:
        return [
            trials.settle(state, name, STAGE, part, each, stamp)
            for each in state.optional_edits[name].values()
        ]
    if state.request.is_check or not (issues := _to_mend(state, part)):
        return []

    def record(patch: Patch, stamp: Stamp) -> Event:
        flagged = {str(each.claim_id) for each in issues}
        edits = tuple(each for each in patch.edits if each.op == "replace" and len(each.claims) == 1)
        mended = gate.change(state, draft, Patch(edits=edits), Scope(replace=flagged)).draft
        holds = mended != draft and drafting.assets(state, mended) >= drafting.assets(state, draft)
        return PolishProposed(**stamp, stage=name, drafts=(mended,) if holds else ())

    return [
        Due(
            step=name,
            stage=STAGE,
            part=part.id,
            options=drafting.reviser_options(state, part),
            work=lambda: drafting.revision(state, part, draft, issues).model_copy(update={"mend": True}),
            expects=Patch,
            record=record,
        )
    ]


def _to_mend(state: RunState, part: RunPart) -> tuple[CheckerIssue, ...]:
    """Those of this round. An older one has had its patch, and is now a suggestion for a person."""
    statuses = ClaimStatuses(state, part)
    rounds = [(each.round, issue) for each in part.history for issue in each.verdict.issues]
    new = {issue for number, issue in rounds if number == part.current.number}
    new -= {issue for number, issue in rounds if number < part.current.number}
    supported = (each for each in part.claims if statuses.own(each) == "supported")
    return tuple(issue for each in supported for issue in statuses.cautions(each) if issue in new)
