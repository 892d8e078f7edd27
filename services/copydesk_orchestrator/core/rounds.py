"""The work that people's decisions set off, once the report has been whole."""

from collections.abc import Iterator

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import RoundOpened
from copydesk.contracts.plan import Question
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.items import dropped_questions, gaps, open_items
from copydesk.runs.log import Stamp
from copydesk.runs.part import Phase, RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import attempts, edits
from copydesk_orchestrator.core.moves import Move


def moves(state: RunState, stamp: Stamp) -> list[Move]:
    statuses = ClaimStatuses(state)
    items = open_items(state, statuses)
    in_review = {item.part for item in items if item.blocking and item.kind != "gap"}
    found: list[Move] = []
    for part in state.body:
        found += _under_way(state, part, stamp)
        # Other items of the part wait for the person, and a new check would change them.
        reviewed = part.phase is Phase.CHANGED and part.id not in in_review
        if part.phase is Phase.DUE or (reviewed and (part.waiting.recheck or statuses.stale(part))):
            found.append(_opened(part, part.waiting.guidance + _retry_gaps(state, part), items, stamp))
    summary = state.summary
    if summary is None:
        return found
    parts_idle = not found
    parts_settled = parts_idle and not any(item.blocking and item.part != summary.id for item in items)
    stitch = state.steps.get(f"write.{summary.id}")
    if summary.draft or (stitch and not stitch.undone) or (parts_settled and statuses.usable()):
        found += _under_way(state, summary, stamp)
    if summary.draft and summary.idle:
        # New evidence reaches the summary even while the parts have items open.
        informed = parts_idle and summary.phase is Phase.DUE
        catch_up = informed or (summary.phase is Phase.CHANGED and parts_settled)
        guidance = summary.waiting.guidance + (
            _news(state, summary, summary.draft, statuses) if catch_up else ()
        )
        if guidance or informed or (catch_up and (summary.waiting.recheck or statuses.stale(summary))):
            found.append(_opened(summary, guidance, items, stamp, offered=tuple(sorted(statuses.usable()))))
    return found


def request(
    draft: Draft,
    problem: str,
    fix: str,
    *,
    claim: str | None = None,
    question: str | None = None,
    source: str | None = None,
) -> CheckerIssue:
    """An issue that comes from a person's command: on a claim, a question, or else the whole part."""
    placed = {each.claim.id: each for each in draft.placed()}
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


def _opened(
    part: RunPart,
    guidance: tuple[CheckerIssue, ...],
    items: list[ReviewItem],
    stamp: Stamp,
    offered: tuple[str, ...] | None = None,
) -> RoundOpened:
    left_open = tuple(gap.question.id for gap in gaps(part))
    # A person may have dropped a claim since another asked for it to be changed.
    guidance = tuple(each for each in guidance if each.claim_id is None or each.claim_id in part.claims)
    pending = tuple(
        each
        for each in items
        if each.id and each.part == part.id and not each.conflict and each.kind != "stale"
    )
    return RoundOpened(
        **stamp, part=part.id, guidance=guidance, left_open=left_open, offered=offered, pending=pending
    )


def _under_way(state: RunState, part: RunPart, stamp: Stamp) -> list[Move]:
    return (
        [edits.check(state, part, part.proposal)] if part.proposal else attempts.advance(state, part, stamp)
    )


def retry_gap(draft: Draft, question: Question, passage: str | None = None) -> Iterator[CheckerIssue]:
    problem = f"There are new sources, and this was open: {question.text}"
    yield request(draft, problem, "If they answer it, add the answer.", question=question.id, source=passage)
    for claim in draft.claims.values():
        if claim.kind == "absence" and question.id in claim.questions:
            yield request(
                draft, problem, "Delete this if it is answered now, and keep it if not.", claim=claim.id
            )


def take_in(draft: Draft, question: Question, passage: str) -> CheckerIssue:
    problem = f"A new passage bears on this: {question.text}"
    fix = "Add what it says that is new and matters. If nothing is, change nothing."
    return request(draft, problem, fix, question=question.id, source=passage)


def _retry_gaps(state: RunState, part: RunPart) -> tuple[CheckerIssue, ...]:
    """An answer that a person dropped would only be found again."""
    if not (part.waiting.retry_gaps and part.draft):
        return ()
    dropped = dropped_questions(state)
    asked = (gap.question for gap in gaps(part) if gap.question.id not in dropped)
    return tuple(issue for question in asked for issue in retry_gap(part.draft, question))


def _news(
    state: RunState, part: RunPart, summary: Draft, statuses: ClaimStatuses
) -> tuple[CheckerIssue, ...]:
    """What stitch has to take in: claims that were in doubt, or not yet written, when it last worked."""
    settled = statuses.usable() - state.review.summary_inputs
    if not settled:
        return ()
    answered = {question for each in settled for question in statuses.claims[each].questions}
    locked = statuses.locked(part)
    outdated = [
        claim.id
        for claim in summary.claims.values()
        if claim.id not in locked
        and (settled & set(claim.basis) or (claim.kind == "absence" and answered & set(claim.questions)))
    ]
    names = ", ".join(each for each in statuses.claims if each in settled)
    return (
        *(
            request(
                summary,
                "What this rests on has been settled.",
                "Make it agree with the established claims.",
                claim=each,
            )
            for each in outdated
        ),
        request(
            summary, f"These claims are newly established: {names}.", "Bring in any that changes the answer."
        ),
    )
