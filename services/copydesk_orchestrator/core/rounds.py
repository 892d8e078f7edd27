"""Further rounds on a complete report, set off by people's decisions, new sources or a refresh."""

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import RoundOpened
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import EventHeader
from copydesk.runs.part import Phase, RunPart
from copydesk.runs.review_items import dropped_questions, gaps, open_items
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import attempts, decisions
from copydesk_orchestrator.core.guidance import instruction, retry_gap
from copydesk_orchestrator.core.tasks import NextAction


def next_actions(state: RunState, header: EventHeader) -> list[NextAction]:
    """Carry on the rounds under way and open those that are due. The summary waits for the other parts."""
    statuses = ClaimStatuses(state)
    items = open_items(state, statuses)
    in_review = {item.part for item in items if item.blocking and item.kind != "gap"}
    found: list[NextAction] = []
    for part in state.body:
        found += _under_way(state, part, header)
        # Other items of the part wait for the person, and a new check would change them.
        reviewed = part.phase is Phase.CHANGED and part.id not in in_review
        if part.phase is Phase.DUE or (reviewed and (part.waiting.recheck or statuses.stale(part))):
            found.append(_opened(part, part.waiting.guidance + _retry_gaps(state, part), items, header))
    summary = state.summary
    if summary is None:
        return found
    parts_idle = not found
    parts_settled = parts_idle and not any(item.blocking and item.part != summary.id for item in items)
    stitch = state.steps.get(f"write.{summary.id}")
    if summary.draft or (stitch and not stitch.undone) or (parts_settled and statuses.usable()):
        found += _under_way(state, summary, header)
    if summary.draft and summary.idle:
        # New evidence reaches the summary even while the parts have items open.
        informed = parts_idle and summary.phase is Phase.DUE
        catch_up = informed or (summary.phase is Phase.CHANGED and parts_settled)
        guidance = summary.waiting.guidance + (
            _news(state, summary, summary.draft, statuses) if catch_up else ()
        )
        if guidance or informed or (catch_up and (summary.waiting.recheck or statuses.stale(summary))):
            found.append(_opened(summary, guidance, items, header, offered=tuple(sorted(statuses.usable()))))
    return found


def _opened(
    part: RunPart,
    guidance: tuple[CheckerIssue, ...],
    items: list[ReviewItem],
    header: EventHeader,
    offered: tuple[str, ...] | None = None,
) -> RoundOpened:
    """The event that opens a new round for a part."""
    left_open = tuple(gap.question.id for gap in gaps(part))
    # A person may have dropped a claim since another asked for it to be changed.
    guidance = tuple(issue for issue in guidance if issue.claim_id is None or issue.claim_id in part.claims)
    pending = tuple(
        item
        for item in items
        if item.id and item.part == part.id and not item.conflict and item.kind != "stale"
    )
    return RoundOpened(
        **header, part=part.id, guidance=guidance, left_open=left_open, offered=offered, pending=pending
    )


def _under_way(state: RunState, part: RunPart, header: EventHeader) -> list[NextAction]:
    """The next step of the part's round, or the check of a person's edit to it."""
    return (
        [decisions.check_edit(state, part, part.proposal)]
        if part.proposal
        else attempts.advance(state, part, header)
    )


def _retry_gaps(state: RunState, part: RunPart) -> tuple[CheckerIssue, ...]:
    """Guidance to try the part's gaps again on new sources. Answers that a person dropped stay out."""
    if not (part.waiting.retry_gaps and part.draft):
        return ()
    dropped = dropped_questions(state)
    asked = (gap.question for gap in gaps(part) if gap.question.id not in dropped)
    return tuple(issue for question in asked for issue in retry_gap(part.draft, question))


def _news(
    state: RunState, part: RunPart, summary: Draft, statuses: ClaimStatuses
) -> tuple[CheckerIssue, ...]:
    """Guidance to update the summary with claims that were in doubt or unwritten in its last round."""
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
            instruction(
                summary,
                "What this rests on has been settled.",
                "Make it agree with the established claims.",
                claim=each,
            )
            for each in outdated
        ),
        instruction(
            summary, f"These claims are newly established: {names}.", "Bring in any that changes the answer."
        ),
    )
