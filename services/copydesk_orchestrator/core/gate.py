"""The one way in which a draft changes, and what must be checked when it has.

A revision, a mend, the polish and a person's decision all come through `change`. A refresh and an added
source change no words themselves: they lead to revisions.
"""

from collections.abc import Collection

from copydesk.contracts.draft import Draft, Edit, Patch
from copydesk.contracts.pipeline import FACTS
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core.advice import relabels
from copydesk_orchestrator.core.dropped import without_false_absences
from copydesk_orchestrator.core.patches import Patched, Scope, apply_patch


def change(
    state: RunState,
    draft: Draft,
    patch: Patch,
    scope: Scope,
    *,
    decided: Collection[str] = (),
    sent_back: Collection[str] = (),
) -> Patched:
    """No edit touches a locked claim, unless a person has just `decided` on it.

    A disputed claim that a person has `sent_back` may be reworded, but stays on the point in dispute.
    """
    statuses = ClaimStatuses(state, state.parts[draft.part])
    locked = statuses.locked(state.parts[draft.part]) - set(decided)

    def objection(edit: Edit) -> str:
        if edit.target not in decided and relabels(state.parts[draft.part], edit):
            return "a claim that failed cannot become advice"
        if edit.op in ("insert", "insert_paragraph") or edit.target not in locked:
            return ""
        conflicts = [each.conflict for each in statuses.issues(edit.target) if each.conflict]
        sides = {side.id for each in conflicts for side in each.sides}
        stays = edit.op == "replace" and any(sides.intersection(each.citations) for each in edit.claims)
        allowed = stays and edit.target in sent_back and edit.target not in state.review.accepted_by
        return "" if allowed else "only a person may change it"

    allowed = (without_false_absences(state, draft, e) for e in patch.edits if not objection(e))
    patched = apply_patch(draft, Patch(edits=tuple(allowed)), scope)
    refused = [f"{e.op} {e.target}: {why}" for e in patch.edits if (why := objection(e))]
    return patched._replace(refused=(*refused, *patched.refused))


def to_check(statuses: ClaimStatuses, part: RunPart, domain: str) -> set[str]:
    """The claims with no ruling as they now stand. One that failed and is unchanged gets no second try."""
    unruled = {each for each in part.claims if not statuses.ruling(each, domain)}
    if domain != FACTS:
        return unruled - statuses.locked(part)
    stale = set(statuses.stale(part))
    return stale | {
        each for each in unruled if not statuses.faults(each) and statuses.own(each) != "accepted"
    }
