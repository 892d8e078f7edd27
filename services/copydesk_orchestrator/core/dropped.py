"""What a person dropped is in the sources, so no revision may say that it was not found."""

from copydesk.contracts.draft import GRIDS, Claim, Draft, Edit
from copydesk.runs.state import RunState

BLANK = "—"


def without_false_absences(state: RunState, draft: Draft, edit: Edit) -> Edit:
    if all(each.kind != "absence" for each in edit.claims):
        return edit
    questions = {key for each in state.drops for key in each.questions}
    gone = {key for each in state.drops for key in each.sentences}
    old = draft.claims.get(edit.target) if edit.op == "replace" else None

    def is_false(claim: Claim) -> bool:
        asked = claim.questions or (old.questions if old else ())
        return claim.kind == "absence" and bool(questions & set(asked) or (old and gone & set(old.basis)))

    kept = tuple(each for each in edit.claims if not is_false(each))
    if kept or old is None:
        return edit.model_copy(update={"claims": kept})
    if any(each.claim.id == old.id and each.block in GRIDS for each in draft.placed()):
        return edit.model_copy(update={"claims": (Claim(id=old.id, kind="prose", text=BLANK),)})
    return Edit(op="delete", target=old.id)
