"""Instructions for the editor that come from people or from new sources, worded as issues."""

from collections.abc import Iterator

from copydesk.contracts.draft import Draft
from copydesk.contracts.plan import Question
from copydesk.contracts.verdict import CheckerIssue


def instruction(
    draft: Draft,
    problem: str,
    fix: str,
    *,
    claim: str | None = None,
    question: str | None = None,
    source: str | None = None,
) -> CheckerIssue:
    """An issue for the editor to fix: on a claim, on a question, or else on the whole part."""
    placed = {placed.claim.id: placed for placed in draft.placed()}
    first = next(iter(placed.values()))
    return CheckerIssue(
        severity="major",
        section=(placed[claim] if claim else first).section,
        current_text=placed[claim].claim.text if claim else "",
        problem=problem,
        suggested_fix=fix,
        source=source,
        claim_id=claim,
        question_id=question,
        section_id=None if claim or question else first.claim.id,
    )


def retry_gap(draft: Draft, question: Question, passage: str | None = None) -> Iterator[CheckerIssue]:
    """Ask the editor to try an unanswered question again, and to delete its “not found” if that works."""
    problem = f"There are new sources, and this was open: {question.text}"
    yield instruction(
        draft, problem, "If they answer it, add the answer.", question=question.id, source=passage
    )
    for claim in draft.claims.values():
        if claim.kind == "absence" and question.id in claim.questions:
            yield instruction(
                draft, problem, "Delete this if it is answered now, and keep it if not.", claim=claim.id
            )


def take_in(draft: Draft, question: Question, passage: str) -> CheckerIssue:
    """Ask the editor to add what a new passage says on a question that already has an answer."""
    problem = f"A new passage bears on this: {question.text}"
    fix = "Add what it says that is new and matters. If nothing is, change nothing."
    return instruction(draft, problem, fix, question=question.id, source=passage)
