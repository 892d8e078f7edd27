"""Folding events into a run's state. It records what happened and decides nothing."""

from collections.abc import Iterable
from typing import assert_never

from copydesk.contracts import events as e
from copydesk.contracts.draft import Draft
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import SUMMARY, Answer, Part, Plan
from copydesk.contracts.verdict import CheckReport, Ruling
from copydesk.runs.inherit import carry_over, inherit, wording_stands
from copydesk.runs.items import gaps
from copydesk.runs.standing import Standings
from copydesk.runs.state import Attempt, PartState, Raised, RunState, Step


def fold(events: Iterable[e.Event]) -> RunState | None:
    state = None
    for event in events:
        state = evolve(state, event)
    return state


def evolve(state: RunState | None, event: e.Event) -> RunState | None:
    """Apply one event, in place. There is no state before a request is accepted."""
    if state is None:
        return start(event) if isinstance(event, e.RunAccepted) else None
    apply(state, event)
    return state


def start(event: e.RunAccepted) -> RunState:
    state = RunState(
        run_id=event.run_id,
        request=event.request,
        pipeline=event.pipeline,
        domains=event.domains,
        budget_usd=event.budget_usd,
        started_at=event.at,
        updated_at=event.at,
        intake=[event.request.sources],
    )
    if event.inheritance:
        _adopt(state, event.inheritance.plan)
        inherit(state, event.inheritance)
    return state


def apply(state: RunState, event: e.Event) -> None:
    state.updated_at = event.at
    if event.command_id:
        state.commands.add(event.command_id)
    if event.task_id and (step := state.steps.get(step_of(event.task_id))):
        step.status = "done"
    match event:
        case e.RunAccepted() | e.RequestRejected() | e.MessageDead():
            pass
        case e.RunStopped():
            state.status, state.reason, state.cause = event.status, event.reason, event.cause
            state.composed |= event.status in ("verified", "needs_review")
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
            state.intake.append(event.sources)
            _wake(state)
        case e.SourcesIngested():
            state.ingested += 1
            state.source_count += len(event.sources)
            state.problems.extend(event.problems)
            if state.composed:
                for part in state.parts.values():
                    part.new_sources += event.sources
                    part.retry_gaps |= bool(event.sources)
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
            _new_draft(state.parts[event.part], event.draft, 1)
        case e.DraftRevised():
            with wording_stands(state):
                _new_draft(state.parts[event.part], event.draft, event.attempt)
        case e.CheckFinished():
            _record_check(state, state.parts[event.part], event.report)
        case e.CheckRepeated():
            part = state.parts[event.part]
            part.attempt, part.verdict = event.attempt, None
            part.reports = {name: each for name, each in part.reports.items() if name not in event.domains}
        case e.VerdictReached():
            part = state.parts[event.part]
            part.verdict = event.verdict
            if part.draft:
                part.history.append(Attempt(part.round, part.draft, event.verdict))
        case e.PartClosed():
            state.parts[event.part].outcome = event.outcome
        case e.RoundOpened():
            _open_round(state, state.parts[event.part], event)
        case e.PolishProposed():
            state.polish[event.stage] = {draft.part: draft for draft in event.drafts}
        case e.PolishApplied():
            del state.polish[event.stage][event.part]
            state.parts[event.part].draft = event.draft
            _record_rulings(state, state.parts[event.part], FACTS, event.rulings)
        case e.ReviewOpened():
            state.item_ids[event.cause] = event.item
            state.items_opened += 1
        case e.EditProposed():
            state.parts[event.part].proposal = event
            state.parts[event.part].edits += 1
            _wake(state)
        case e.ReviewDecided():
            with wording_stands(state):
                _decide(state, event)
        case _:
            assert_never(event)


def step_of(task_id: str) -> str:
    """A task's id is `<run>.<step>.t<try>`."""
    return task_id.partition(".")[2].rpartition(".")[0]


def _wake(state: RunState) -> None:
    if state.status in ("verified", "needs_review"):
        state.status, state.reason = "running", ""


def _resume(state: RunState, event: e.RunResumed) -> None:
    state.status, state.reason, state.cause = "running", "", None
    state.budget_usd = event.budget_usd
    state.approved |= state.plan is not None
    if event.plan:
        _adopt(state, event.plan)
    for step in state.steps.values():
        if step.status == "blocked":
            step.status = "waiting"
            # The stored replies are the ones that could not be used.
            step.memo += step.failures[-1].kind == "logic"
        step.failures = []
        step.resumed = step.status == "open"


def _schedule(state: RunState, event: e.TaskScheduled) -> None:
    task_id = str(event.task_id)
    if step := state.steps.get(event.step):
        step.task_id, step.status, step.resumed = task_id, "open", False
        step.tries += 1
    else:
        state.steps[event.step] = Step(task_id, event.stage, event.part)
        if event.part == SUMMARY and state.parts[SUMMARY].draft is None:
            state.offered = Standings(state).usable()


def _adopt(state: RunState, plan: Plan) -> None:
    state.plan = plan
    state.parts = {part.id: PartState(part) for part in plan.parts}
    if state.pipeline.stage("stitch"):
        words = max(
            60, (state.request.words or state.pipeline.words) - sum(part.words for part in plan.parts)
        )
        goal = "Give the answer first, for a reader who reads nothing else, and close the report."
        state.parts[SUMMARY] = PartState(Part(id=SUMMARY, title="Summary", goal=goal, words=words))


def _merged(earlier: Answer | None, later: Answer) -> Answer:
    if earlier is None:
        return later
    return (later if later.findings else earlier).model_copy(
        update={
            "findings": tuple(dict.fromkeys(earlier.findings + later.findings)),
            "searches": tuple(dict.fromkeys(earlier.searches + later.searches)),
            "next_actions": later.next_actions,
        }
    )


def _new_draft(part: PartState, draft: Draft, attempt: int) -> None:
    part.draft, part.attempt = draft, attempt
    part.reports, part.verdict, part.guidance = {}, None, ()


def _record_check(state: RunState, part: PartState, report: CheckReport) -> None:
    """A report replaces its domain's issues, except those on claims that it did not look at again."""
    seen = {ruling.claim_id: ruling.fingerprint for ruling in report.rulings}
    part.reports[report.domain] = report
    part.raised = [
        each
        for each in part.raised
        if each.issue.aged
        or each.issue.domain != report.domain
        or (each.issue.claim_id and each.issue.claim_id not in seen)
    ]
    part.raised += [Raised(issue, seen.get(issue.claim_id or "")) for issue in report.verdict.issues]
    _record_rulings(state, part, report.domain, report.rulings)
    if report.domain == FACTS:
        part.against = ()


def _record_rulings(state: RunState, part: PartState, domain: str, rulings: tuple[Ruling, ...]) -> None:
    for ruling in rulings:
        if ruling.passed:
            state.passed[domain, ruling.fingerprint] = ruling
        else:
            state.passed.pop((domain, ruling.fingerprint), None)
        if domain == FACTS:
            part.checked[ruling.claim_id] = ruling.fingerprint


def _open_round(state: RunState, part: PartState, event: e.RoundOpened) -> None:
    part.round += 1
    part.left_open = frozenset(gap.question.id for gap in gaps(part))
    part.attempt = 0 if event.guidance else 1
    part.guidance, part.against = event.guidance, part.new_sources
    part.reports, part.verdict, part.outcome = {}, None, None
    part.touched = part.due = part.retry_gaps = False
    part.requested, part.new_sources = (), ()
    if part.id == SUMMARY:
        state.offered = Standings(state).usable()
    elif state.summary:
        state.summary.touched = True


def _release(state: RunState, command_id: str | None) -> None:
    for part in state.parts.values():
        if part.proposal and part.proposal.command_id == command_id:
            part.proposal = None


def _decide(state: RunState, event: e.ReviewDecided) -> None:
    _release(state, event.command_id)
    state.decisions.append(event)
    for draft in event.drafts:
        state.parts[draft.part].draft = draft
        state.parts[draft.part].touched = True
    for part_id, issues in event.guidance.items():
        state.parts[part_id].requested += issues
    if state.summary:
        state.summary.touched = True
    fingerprints = state.fingerprints()
    state.accepted |= {fingerprints[claim_id] for claim_id in event.accepted}
    if item := event.item:
        state.item_ids.pop(item.cause, None)
        if event.decision.action in ("accept", "drop") and not (item.blocking and item.claims):
            state.dismissed.add(item.cause)
        if event.decision.action in ("choose", "send_back"):
            for part in state.parts.values():
                part.raised = [each for each in part.raised if each.issue not in item.issues]
    _wake(state)
