"""A claim that has failed cannot come back as the author's advice."""

from copydesk.contracts.draft import Edit
from copydesk.runs.part import RunPart
from copydesk.text import terms

_THE_SAME = 0.7


def relabels(part: RunPart, edit: Edit) -> bool:
    """Whether the edit puts advice in a failed claim's place, or says a failed claim again as advice."""
    advice = [set(terms(each.text)) for each in edit.claims if each.kind == "judgement"]
    if not advice:
        return False
    failed = [
        claim
        for attempt in part.history
        for issue in attempt.verdict.issues
        if issue.blocking and (claim := attempt.draft.claims.get(issue.claim_id or ""))
        if claim.kind != "judgement"
    ]
    if edit.op == "replace" and any(each.id == edit.target for each in failed):
        return True
    said = [set(terms(each.text)) for each in failed]
    return any(len(old & new) >= _THE_SAME * len(old) > 0 for old in said for new in advice)
