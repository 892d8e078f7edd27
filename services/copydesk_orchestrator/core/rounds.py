"""The work that people's decisions set off, once the report has been whole."""

from collections.abc import Iterator

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import CommandRefused, EditProposed, Event, ReviewDecided, RoundOpened
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import Question
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.runs.items import gaps, open_items
from copydesk.runs.standing import Standings
from copydesk.runs.state import PartState, RunState
from copydesk_orchestrator.core import attempts, drafting
from copydesk_orchestrator.core.moves import Due, Move, Stamp


def moves(state: RunState, stamp: Stamp) -> list[Move]:
    standings = Standings(state)
    items = open_items(state, standings)
    in_review = {item.part for item in items if item.blocking and item.kind != "gap"}
    found: list[Move] = []
    for part in state.body:
        found += _under_way(state, part, stamp)
        if _idle(part):
            # Other items of the part wait for the person, and a new check would change them.
            recheck = part.touched and part.id not in in_review and standings.stale(part)
            if part.requested or part.new_sources or part.due or recheck:
                found.append(RoundOpened(**stamp, part=part.id, guidance=part.requested + _retry_gaps(part)))
    summary = state.summary
    if summary is None:
        return found
    parts_idle = not found
    parts_settled = parts_idle and not any(item.blocking and item.part != summary.id for item in items)
    if summary.draft or f"write.{summary.id}" in state.steps or (parts_settled and standings.usable()):
        found += _under_way(state, summary, stamp)
    if summary.draft and _idle(summary):
        # New evidence reaches the summary even while the parts have items open.
        informed = parts_idle and bool(summary.due or summary.new_sources)
        catch_up = informed or (summary.touched and parts_settled)
        guidance = summary.requested + (_news(state, summary.draft, standings) if catch_up else ())
        if guidance or informed or (catch_up and standings.stale(summary)):
            found.append(RoundOpened(**stamp, part=summary.id, guidance=guidance))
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


def _idle(part: PartState) -> bool:
    return part.outcome is not None and part.proposal is None


def _under_way(state: RunState, part: PartState, stamp: Stamp) -> list[Move]:
    return (
        [_check_edit(state, part, part.proposal)] if part.proposal else attempts.advance(state, part, stamp)
    )


def retry_gap(draft: Draft, question: Question, passage: str | None = None) -> Iterator[CheckerIssue]:
    problem = f"There are new sources, and this was open: {question.text}"
    yield request(draft, problem, "If they answer it, add the answer.", question=question.id, source=passage)
    for claim in draft.claims.values():
        if claim.kind == "absence" and question.id in claim.questions:
            yield request(
                draft, problem, "Delete this if it is answered now, and keep it if not.", claim=claim.id
            )


def _retry_gaps(part: PartState) -> tuple[CheckerIssue, ...]:
    if not (part.retry_gaps and part.draft):
        return ()
    return tuple(issue for gap in gaps(part) for issue in retry_gap(part.draft, gap.question))


def _news(state: RunState, summary: Draft, standings: Standings) -> tuple[CheckerIssue, ...]:
    """What stitch has to take in: claims that were in doubt, or not yet written, when it last worked."""
    settled = standings.usable() - state.offered
    if not settled:
        return ()
    answered = {question for each in settled for question in standings.claims[each].questions}
    outdated = [
        claim.id
        for claim in summary.claims.values()
        if standings.own(claim.id) != "accepted"
        and (settled & set(claim.basis) or (claim.kind == "absence" and answered & set(claim.questions)))
    ]
    names = ", ".join(each for each in standings.claims if each in settled)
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


def _check_edit(state: RunState, part: PartState, proposal: EditProposed) -> Due:
    decision, claim_id = proposal.decision, str(proposal.decision.claim)

    def record(report: CheckReport, stamp: Stamp) -> Event:
        stamp = {**stamp, "command_id": str(proposal.command_id)}
        broken = tuple(issue.problem for issue in report.verdict.issues if issue.serious)
        if broken and not decision.reason:
            return CommandRefused(
                **stamp, reason=f"{' '.join(broken)} Give a reason to make the edit anyway."
            )
        item = next((each for each in open_items(state) if each.id == decision.item), None)
        return ReviewDecided(
            **stamp,
            decision=decision,
            item=item,
            drafts=(proposal.draft,),
            accepted=(claim_id,),
            overrode=broken,
        )

    return Due(
        step=f"edit.{part.id}.{part.edits}",
        stage="review",
        part=part.id,
        work=lambda: drafting.check_of(state, part, proposal.draft, FACTS, {claim_id}).model_copy(
            update={"mode": "rules"}
        ),
        expects=CheckReport,
        record=record,
    )
