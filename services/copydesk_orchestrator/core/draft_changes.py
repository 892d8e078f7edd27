"""The one way in which a draft changes, and what must be checked when it has.

A revision, a minor fix, the polish and a person's decision all go through `change`.
"""

from collections.abc import Collection

from copydesk.contracts.draft import GRIDS, Claim, Draft, Edit, Patch
from copydesk.contracts.pipeline import FACTS
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk.text import terms
from copydesk_orchestrator.core.patches import Patched, Scope, apply_patch

_SAME_CLAIM_OVERLAP = 0.7
BLANK = "—"


def change(
    state: RunState,
    draft: Draft,
    patch: Patch,
    scope: Scope,
    *,
    decided: Collection[str] = (),
    sent_back: Collection[str] = (),
) -> Patched:
    """Apply a patch within its scope, and refuse edits of claims that only a person may change.

    `decided` are claims that a person has just decided on, which may change. `sent_back` are disputed claims
    that the editor may reword, as long as they still cite a side of the dispute.
    """
    statuses = ClaimStatuses(state, state.parts[draft.part])
    locked = statuses.locked(state.parts[draft.part]) - set(decided)

    def objection(edit: Edit) -> str:
        if edit.target not in decided and _relabels_as_advice(state.parts[draft.part], edit):
            return "a claim that failed cannot become advice"
        if edit.op in ("insert", "insert_paragraph") or edit.target not in locked:
            return ""
        conflicts = [issue.conflict for issue in statuses.issues(edit.target) if issue.conflict]
        sides = {side.id for conflict in conflicts for side in conflict.sides}
        stays = edit.op == "replace" and any(sides.intersection(claim.citations) for claim in edit.claims)
        allowed = stays and edit.target in sent_back and edit.target not in state.review.accepted_by
        return "" if allowed else "only a person may change it"

    allowed = (_without_false_absences(state, draft, e) for e in patch.edits if not objection(e))
    patched = apply_patch(draft, Patch(edits=tuple(allowed)), scope)
    refused = [f"{e.op} {e.target}: {why}" for e in patch.edits if (why := objection(e))]
    return patched._replace(refused=(*refused, *patched.refused))


def to_check(statuses: ClaimStatuses, part: RunPart, domain: str) -> set[str]:
    """The part's claims that need this domain's check. An unchanged failure gets no second try."""
    unruled = {each for each in part.claims if not statuses.ruling(each, domain)}
    if domain != FACTS:
        return unruled - statuses.locked(part)
    stale = set(statuses.stale(part))
    return stale | {
        each for each in unruled if not statuses.faults(each) and statuses.own(each) != "accepted"
    }


def _relabels_as_advice(part: RunPart, edit: Edit) -> bool:
    """Whether the edit turns a failed claim into advice, which would need no source."""
    advice = [set(terms(claim.text)) for claim in edit.claims if claim.kind == "judgement"]
    if not advice:
        return False
    failed = [
        claim
        for attempt in part.history
        for issue in attempt.verdict.issues
        if issue.blocking and (claim := attempt.draft.claims.get(issue.claim_id or ""))
        if claim.kind != "judgement"
    ]
    if edit.op == "replace" and any(claim.id == edit.target for claim in failed):
        return True
    said = [set(terms(claim.text)) for claim in failed]
    return any(len(old & new) >= _SAME_CLAIM_OVERLAP * len(old) > 0 for old in said for new in advice)


def _without_false_absences(state: RunState, draft: Draft, edit: Edit) -> Edit:
    """The edit without any claim that something was not found, where a person only dropped it."""
    if all(claim.kind != "absence" for claim in edit.claims):
        return edit
    questions = {key for context in state.drops for key in context.questions}
    gone = {key for context in state.drops for key in context.sentences}
    old = draft.claims.get(edit.target) if edit.op == "replace" else None

    def is_false(claim: Claim) -> bool:
        asked = claim.questions or (old.questions if old else ())
        return claim.kind == "absence" and bool(questions & set(asked) or (old and gone & set(old.basis)))

    kept = tuple(claim for claim in edit.claims if not is_false(claim))
    if kept or old is None:
        return edit.model_copy(update={"claims": kept})
    if any(placed.claim.id == old.id and placed.block in GRIDS for placed in draft.placed()):
        return edit.model_copy(update={"claims": (Claim(id=old.id, kind="prose", text=BLANK),)})
    return Edit(op="delete", target=old.id)
