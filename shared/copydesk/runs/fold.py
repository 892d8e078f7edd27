"""Applying events to a run's state. It records what happened and decides nothing.

Use it through `copydesk.runs.log`, which also reads older logs.
"""

from dataclasses import replace
from typing import assert_never

from copydesk.contracts import events as e
from copydesk.contracts.draft import Draft
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import SUMMARY, Answer, Part, Plan
from copydesk.contracts.verdict import CheckReport, JudgeTest, Ruling
from copydesk.runs import added_sources, checkpoints
from copydesk.runs.carry_over import carry_over, inherit
from copydesk.runs.part import Agenda, Attempt, Need, OpenIssue, Round, RunPart
from copydesk.runs.state import ReviewState, RunState, Step, Superseded, step_of


def start(event: e.RunAccepted) -> RunState:
    """The state of a run whose request has just been accepted."""
    state = RunState(
        run_id=event.run_id,
        request=event.request,
        pipeline=event.pipeline,
        domains=event.domains,
        budget_usd=event.budget_usd,
        started_at=event.at,
        updated_at=event.at,
        source_batches=[event.request.sources],
        undo_depth=event.undo_depth,
        follow_up=event.groundwork,
    )
    if event.inheritance:
        _adopt(state, event.inheritance.plan)
        inherit(state, event.inheritance)
    return state


def apply(state: RunState, event: e.Event) -> None:
    """Apply one event, in place."""
    state.updated_at = event.at
    if event.command_id:
        state.commands.add(event.command_id)
    if event.task_id and (step := state.steps.get(step_of(event.task_id))):
        step.status = "done"
    author = _author(event) if state.has_full_draft else ""
    drafts = [part.draft for part in state.parts.values() if part.draft] if author else []
    _record(state, event)
    for draft in drafts:
        if draft.part in state.parts and state.parts[draft.part].draft is not draft:
            state.superseded.append(Superseded(draft, author))


def _author(event: e.Event) -> str:
    """Who is named as the author of any change that the event makes to the text."""
    match event:
        case e.ReviewDecided():
            return event.decision.by or "A person"
        case e.DecisionUndone() | e.RoundsCancelled():
            return event.by or "A person"
        case e.DraftRevised() | e.PolishApplied():
            return "The editor"
    return ""


def _record(state: RunState, event: e.Event) -> None:
    """Make the change that is particular to the event's type."""
    match event:
        case e.RunAccepted() | e.RequestRejected() | e.MessageDead():
            pass
        case e.RunStopped():
            state.status, state.reason, state.cause = event.status, event.reason, event.cause
            if e.is_finished(event.status):
                state.has_full_draft, state.cancel_point = True, checkpoints.checkpoint_of(state)
                added_sources.on_finished(state)
        case e.RoundsCancelled():
            state.set_running()
            if state.cancel_point:
                checkpoints.cancel(state, state.cancel_point)
            state.undo_points = []
            added_sources.on_cancelled(state)
        case e.RunResumed():
            _resume(state, event)
        case e.CommandRefused():
            _release(state, event.command_id)
        case e.TaskScheduled():
            _schedule(state, event)
        case e.TaskFailed():
            step = state.steps[event.step]
            step.status = "waiting" if event.response == "retry" else "blocked"
            step.not_before = event.retry_at
            step.failures.append(event.failure)
        case e.TaskDeferred():
            state.steps[event.step].status = "waiting"
        case e.SourcesAdded():
            added_sources.on_added(state, event)
            _wake(state)
        case e.AnswerAdded():
            _add_answer(state, event)
        case e.SourcesIngested():
            added_sources.on_ingested(state, event)
        case e.RunRefreshed():
            carry_over(state, event)
        case e.PlanMade():
            _adopt(state, event.plan)
        case e.ResearchFinished():
            part = state.parts[event.part]
            part.research_rounds += 1
            for answer in event.answers:
                part.answers[answer.question] = _merged(part.answers.get(answer.question), answer)
        case e.NotesWritten():
            state.parts[event.part].notes[event.stage] = event.text
        case e.OutlineFixed():
            state.outline = event.outline
        case e.DraftWritten():
            if event.whole:
                answers = {key: answer for part in state.body for key, answer in part.answers.items()}
                state.set_body([RunPart(event.whole, answers, research_rounds=1)])
            _new_draft(state.parts[event.part], event.draft, 1)
        case e.DraftRevised():
            _close_unknowns(state.parts[event.part], event.draft)
            _new_draft(state.parts[event.part], event.draft, event.attempt)
        case e.CheckFinished():
            _record_check(state, state.parts[event.part], event.report)
            _record_test(state, event.report.judge_test, event.voids)
        case e.CheckRepeated():
            now = state.parts[event.part].current
            now.attempt, now.verdict = event.attempt, None
            now.reports = {name: report for name, report in now.reports.items() if name not in event.domains}
        case e.VerdictReached():
            part = state.parts[event.part]
            part.current.verdict = event.verdict
            if part.draft:
                part.history.append(Attempt(part.current.number, part.draft, event.verdict))
        case e.PartClosed():
            state.parts[event.part].current.outcome = event.outcome
        case e.RoundOpened():
            _open_round(state, state.parts[event.part], event)
        case e.PolishProposed():
            state.optional_edits[event.stage] = {draft.part: draft for draft in event.drafts}
        case e.PolishApplied():
            del state.optional_edits[event.stage][event.part]
            state.parts[event.part].draft = event.draft
            _record_rulings(state, state.parts[event.part], FACTS, event.rulings)
            for issue in event.issues:
                state.part_of(str(issue.claim_id)).open_issues.append(OpenIssue(issue, issue.mark))
            _record_test(state, event.judge_test, event.voids)
        case e.ReviewOpened():
            state.item_ids[event.cause] = event.item
            state.items_opened += 1
            added_sources.on_item_opened(state, event.item)
        case e.EditProposed():
            checkpoints.keep_part_on_cancel(state, event.part)
            state.parts[event.part].proposal = event
            state.parts[event.part].edits += 1
            _wake(state)
        case e.ReviewDecided():
            _decide(state, event)
            checkpoints.keep_decision_on_cancel(state, event)
        case e.DecisionUndone():
            checkpoints.undo(state, event)
        case _:
            assert_never(event)


def _wake(state: RunState) -> None:
    """Set a finished run going again, because there is new work."""
    if e.is_finished(state.status):
        state.set_running()


def _resume(state: RunState, event: e.RunResumed) -> None:
    """Set a paused run going, with its new budget or plan, and give its failed steps fresh retries."""
    state.set_running()
    state.budget_usd = event.budget_usd
    state.approved |= event.approves
    if event.plan:
        state.user_wording = sorted(event.plan.wording - state.plan.wording) if state.plan else []
        _adopt(state, event.plan)
    for step in state.steps.values():
        if step.status == "blocked":
            step.status = "waiting"
            # The stored replies are the ones that could not be used.
            step.journal_number += step.failures[-1].kind == "logic"
        step.failures = []
        step.resumed = step.status == "open"


def _schedule(state: RunState, event: e.TaskScheduled) -> None:
    task_id = str(event.task_id)
    if step := state.steps.get(event.step):
        step.task_id, step.status, step.resumed, step.undone = task_id, "open", False, False
        step.tries += 1
    else:
        state.steps[event.step] = Step(task_id, event.stage, event.part)
    if event.offered is not None:
        state.review = replace(state.review, summary_inputs=frozenset(event.offered))


def _adopt(state: RunState, plan: Plan) -> None:
    """Make this the run's plan, with an empty part for each of its parts and for the summary."""
    state.plan = plan
    state.parts = {part.id: RunPart(part) for part in plan.parts}
    if state.pipeline.stage("stitch"):
        words = max(
            60, (state.request.words or state.pipeline.words) - sum(part.words for part in plan.parts)
        )
        goal = "Give the answer first, for a reader who reads nothing else, and close the report."
        state.parts[SUMMARY] = RunPart(Part(id=SUMMARY, title="Summary", goal=goal, words=words))


def _merged(earlier: Answer | None, later: Answer) -> Answer:
    """Add a follow-up round's findings and searches to the earlier answer."""
    if earlier is None:
        return later
    return (later if later.findings else earlier).model_copy(
        update={
            "findings": tuple(dict.fromkeys(earlier.findings + later.findings)),
            "searches": tuple(dict.fromkeys(earlier.searches + later.searches)),
            "next_actions": later.next_actions,
            "partial": later.partial,
        }
    )


def _add_answer(state: RunState, event: e.AnswerAdded) -> None:
    part = RunPart(event.planned, answers={answer.question: answer for answer in event.answers})
    _new_draft(part, event.draft, 1)
    state.set_body([*state.body, part])
    state.undo_points = []
    state.user_wording += [question.text for question in event.planned.questions]
    if state.summary:
        state.summary.needs(Need.AFTER_REVIEW)
    _wake(state)


def _close_unknowns(part: RunPart, revised: Draft) -> None:
    """Mark a partial answer complete, if this round was opened for its gap and has added a fact on it."""
    new = [claim for key, claim in revised.claims.items() if claim.answers and key not in part.claims]
    for question in part.answers.keys() & {issue.question_id for issue in part.current.agenda.guidance}:
        if any(question in claim.questions for claim in new):
            part.answers[question] = part.answers[question].model_copy(update={"unknown": ()})


def _new_draft(part: RunPart, draft: Draft, attempt: int) -> None:
    part.draft, part.current.attempt = draft, attempt
    part.current.reports, part.current.verdict = {}, None


def _record_check(state: RunState, part: RunPart, report: CheckReport) -> None:
    """Store a checker's report. It replaces its domain's issues on the claims that it looked at.

    A factual failure is kept even so: it applies again if the claim ever returns to that text.
    """
    seen = {ruling.claim_id: ruling.fingerprint for ruling in report.rulings}
    part.current.reports[report.domain] = report
    part.open_issues = [
        OpenIssue(issue, claim_hash)
        for issue, claim_hash in part.open_issues
        if issue.source_is_stale
        or (issue.mark and issue.blocking and not issue.conflict)
        or issue.domain != report.domain
        or (issue.claim_id and issue.claim_id not in seen)
    ]
    part.open_issues += [
        OpenIssue(issue, issue.mark or seen.get(issue.claim_id or "")) for issue in report.verdict.issues
    ]
    _record_rulings(state, part, report.domain, report.rulings)


def _record_test(state: RunState, test: JudgeTest | None, voids: str | None) -> None:
    """Add to a judge's score on planted claims. If it has now failed, drop its passes."""
    if test:
        state.judge_tests[test.judge] = state.judge_tests.get(test.judge, JudgeTest()) + test
    if voids:
        state.void_passes({voids})


def _record_rulings(state: RunState, part: RunPart, domain: str, rulings: tuple[Ruling, ...]) -> None:
    """Store the passes among these rulings, and drop any earlier pass that one of them now fails."""
    passed = dict(state.review.passed)
    for ruling in rulings:
        if ruling.passed:
            passed[domain, ruling.fingerprint] = ruling
        else:
            passed.pop((domain, ruling.fingerprint), None)
        if domain == FACTS:
            part.checked[ruling.claim_id] = ruling.fingerprint
    state.review = replace(state.review, passed=passed)


def _open_round(state: RunState, part: RunPart, event: e.RoundOpened) -> None:
    """Start a part's next round, with all that was waiting for it."""
    part.rounds += 1
    part.current = Round(
        number=part.rounds,
        agenda=replace(part.waiting, guidance=event.guidance),
        left_open=frozenset(event.left_open),
        attempt=0 if event.guidance else 1,
        pending=event.pending,
    )
    part.need, part.waiting = Need.NONE, Agenda()
    if event.offered is not None:
        state.review = replace(state.review, summary_inputs=frozenset(event.offered))
    if state.summary and part.id != SUMMARY:
        state.summary.needs(Need.AFTER_REVIEW)


def _release(state: RunState, command_id: str | None) -> None:
    """Free the part that was waiting for this command's edit to be checked."""
    for part in state.parts.values():
        if part.proposal and part.proposal.command_id == command_id:
            part.proposal = None


def _decide(state: RunState, event: e.ReviewDecided) -> None:
    """Apply a person's decision, and note which parts now need another round."""
    _release(state, event.command_id)
    if event.background:
        checkpoints.save_undo_point(state, event)
    for draft in event.drafts:
        state.parts[draft.part].draft = draft
        state.parts[draft.part].needs(Need.AFTER_REVIEW)
    for part_id, issues in event.guidance.items():
        if issues:
            state.parts[part_id].needs(Need.NOW, Agenda(guidance=issues))
    for claim_id in event.recheck:
        state.part_of(claim_id).needs(Need.AFTER_REVIEW, Agenda(recheck=(claim_id,)))
    if state.summary:
        state.summary.needs(Need.AFTER_REVIEW)
    state.review = _with_decision(state.review, event, state.fingerprints())
    for part in state.parts.values() if event.cleared else ():
        part.open_issues = [issue for issue in part.open_issues if issue.issue not in event.cleared]
    if event.item:
        state.item_ids.pop(event.item.cause, None)
    _wake(state)


def _with_decision(review: ReviewState, event: e.ReviewDecided, fingerprints: dict[str, str]) -> ReviewState:
    """Add a decision: the claims that it accepts or hands back to the editor, and the item it dismisses."""
    accepted = review.accepted.union(fingerprints[claim_id] for claim_id in event.accepted)
    accepted_by = {**review.accepted_by, **dict.fromkeys(event.accepted, event.decision.by)}
    return replace(
        review,
        decisions=(*review.decisions, event),
        accepted=accepted.difference(fingerprints[claim_id] for claim_id in event.released),
        accepted_by={claim_id: by for claim_id, by in accepted_by.items() if claim_id not in event.released},
        human_written=review.human_written.union(event.own_words).difference(event.released),
        dismissed=review.dismissed.union([event.item.cause] if event.item and event.dismisses else []),
    )
