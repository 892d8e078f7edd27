"""The state machine's face: what to record for an input, what is due next, and which tasks are out."""

from datetime import datetime
from typing import assert_never

from copydesk.contracts import commands as c
from copydesk.contracts.events import (
    CommandRefused,
    Event,
    ReviewOpened,
    RoundsCancelled,
    RunResumed,
    RunStopped,
    SourcesAdded,
    TaskDeferred,
    TaskScheduled,
)
from copydesk.contracts.pipeline import MAX_PARTS
from copydesk.contracts.plan import ANSWERS, SUMMARY
from copydesk.contracts.tasks import Deferred, Failure, Task, TaskResult
from copydesk.runs.items import open_items
from copydesk.runs.log import Stamp, stamp_of
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState, step_of, task_id_for
from copydesk.text import clip
from copydesk_orchestrator.core import additions, decisions, failures, flow, steps, undo
from copydesk_orchestrator.core.amendments import amended
from copydesk_orchestrator.core.decisions import Refusal
from copydesk_orchestrator.core.handoff import task_for
from copydesk_orchestrator.core.moves import Due

_OVER = ("cancelled", "failed", "no_evidence")


def on_result(state: RunState, result: TaskResult, now: datetime, retry_base_s: float) -> Event | None:
    """A stale or repeated result gives nothing."""
    name = step_of(result.task_id)
    step = state.steps.get(name)
    if state.status in _OVER or step is None or step.status != "open" or step.task_id != result.task_id:
        return None
    stamp: Stamp = {**stamp_of(state.run_id, now), "task_id": result.task_id}
    output = result.result
    if isinstance(output, Deferred):
        return TaskDeferred(**stamp, step=name)
    if not isinstance(output, Failure):
        due = next((each for each in _dues(state) if each.step == name), None)
        if due is None:
            return TaskDeferred(**stamp, step=name)
        if isinstance(output, due.expects):
            return due.record(output, stamp)
        output = Failure(kind="logic", message=f"The worker answered {name} with a {output.output}.")
    return failures.respond(name, step, output, retry_base_s, stamp)


def on_command(
    state: RunState, command: c.Command, now: datetime, asked: RunState | None = None
) -> Event | None:
    """Every new command gets one event in answer. `asked` is the run whose answer it adds, if it adds one."""
    if command.id in state.commands:
        return None
    stamp: Stamp = {**stamp_of(state.run_id, now), "command_id": command.id}
    try:
        return _obey(state, command, stamp, asked)
    except Refusal as refusal:
        return CommandRefused(**stamp, reason=str(refusal))


def next_events(state: RunState, now: datetime) -> list[Event]:
    """What follows next from the state alone. A run that has stopped starts nothing.

    New review items come all at once, since finding them reads every claim. Anything else comes singly.
    """
    if state.status != "running":
        return []
    stamp = stamp_of(state.run_id, now)
    blocked = {name: step.failures[-1] for name, step in state.steps.items() if step.status == "blocked"}
    for failure in blocked.values():
        if failure.kind == "budget" or failure.kind == "setup":
            return [RunStopped(**stamp, status="paused", cause=failure.kind, reason=failure.message)]
    moves = flow.moves(state, stamp)
    dues = [move for move in moves if isinstance(move, Due)]
    if opened := _new_items(state, stamp, at_rest=not moves):
        return opened
    if event := next((move for move in moves if not isinstance(move, Due)), None) or _schedule(
        state, dues, stamp
    ):
        return [event]
    if any(_is_out(state, due) for due in dues):
        return []
    if dues:
        reason = " ".join(
            dict.fromkeys(
                f"{steps.named(state, state.steps[name])} failed: {failure.message}"
                for name, failure in blocked.items()
            )
        )
        return [RunStopped(**stamp, status="paused", cause="escalation", reason=reason)]
    if blocking := sum(item.blocking for item in open_items(state)):
        reason = f"{blocking} {'item needs' if blocking == 1 else 'items need'} a person."
        return [RunStopped(**stamp, status="needs_review", reason=reason)]
    if unsound := ClaimStatuses(state).unsound():
        reason = f"These claims have not been checked as they now stand: {clip(', '.join(unsound), 200)}."
        return [RunStopped(**stamp, status="needs_review", reason=f"{reason} Edit or drop them.")]
    return [RunStopped(**stamp, status="verified")]


def tasks_out(state: RunState, but: set[str]) -> list[Task]:
    """The tasks that are scheduled and unanswered, less those with these ids."""
    if state.status != "running":
        return []
    dues = [due for due in _dues(state) if _is_out(state, due) and state.steps[due.step].task_id not in but]
    return [task_for(state, due) for due in dues]


def _dues(state: RunState) -> list[Due]:
    stamp = stamp_of(state.run_id, state.updated_at)
    return [move for move in flow.moves(state, stamp) if isinstance(move, Due)]


def _is_out(state: RunState, due: Due) -> bool:
    return due.step in state.steps and state.steps[due.step].status == "open"


def _schedule(state: RunState, dues: list[Due], stamp: Stamp) -> Event | None:
    busy = {due.part for due in dues if due.part and _is_out(state, due)}
    for due in dues:
        step = state.steps.get(due.step)
        has_room = due.part is None or due.part in busy or len(busy) < state.pipeline.parts_at_once
        if has_room and (step is None or step.status == "waiting" or step.undone):
            stamp = {**stamp, "task_id": task_id_for(state.run_id, due.step, step.tries + 1 if step else 1)}
            first_stitch = (step is None or step.undone) and due.step == f"write.{SUMMARY}"
            return TaskScheduled(
                **stamp,
                step=due.step,
                stage=due.stage,
                part=due.part,
                attempt=due.attempt,
                not_before=step.not_before if step else None,
                offered=tuple(sorted(ClaimStatuses(state).usable())) if first_stitch else None,
            )
    return None


def _new_items(state: RunState, stamp: Stamp, *, at_rest: bool) -> list[Event]:
    """A conflict is announced at once. Other items wait until the text has stopped changing."""
    if not at_rest and not any(
        each.issue.conflict for part in state.parts.values() for each in part.open_issues
    ):
        return []
    new = [item for item in open_items(state) if not item.id and (at_rest or item.conflict)]
    return [
        ReviewOpened(
            **stamp,
            item=f"r{number}",
            cause=item.cause,
            kind=item.kind,
            part=item.part,
            claims=item.claims,
            problem=item.problem,
        )
        for number, item in enumerate(new, state.items_opened + 1)
    ]


def _obey(state: RunState, command: c.Command, stamp: Stamp, asked: RunState | None) -> Event:
    at_rest = state.status in ("verified", "needs_review")
    if state.status in _OVER or (at_rest and isinstance(command, c.Resume | c.Pause | c.Cancel)):
        raise Refusal(f"The run has already ended as {state.status}.")
    if (
        isinstance(command, c.Decide | c.AcceptSuggestions | c.AddSources | c.AddAnswer)
        and not state.composed
    ):
        raise Refusal("The report is still being written. Review can start once it is whole.")
    match command:
        case c.Resume():
            if command.plan and state.cause != "plan":
                raise Refusal("A plan can be changed only while it waits for approval.")
            if command.plan and not (
                sum(p.id != ANSWERS for p in command.plan.parts) <= MAX_PARTS
                and all(p.questions for p in command.plan.parts)
            ):
                raise Refusal(f"A plan has at most {MAX_PARTS} parts, each with at least one question.")
            budget = command.budget_usd or state.budget_usd
            plan = amended(state.plan, command.plan) if state.plan and command.plan else None
            return RunResumed(
                **stamp, budget_usd=budget, plan=plan, by=command.by, approves=state.cause == "plan"
            )
        case c.Pause():
            if state.status == "paused":
                raise Refusal("The run is already paused.")
            return RunStopped(
                **stamp, status="paused", cause="interrupt", reason=f"Paused by {command.by}.", by=command.by
            )
        case c.Cancel() if state.cancel_point:
            return RoundsCancelled(**stamp, by=command.by)
        case c.Cancel():
            return RunStopped(
                **stamp, status="cancelled", reason=f"Cancelled by {command.by}.", by=command.by
            )
        case c.Decide():
            return decisions.decide(state, command, stamp)
        case c.Undo():
            return undo.undo(state, command, stamp)
        case c.AcceptSuggestions():
            return decisions.accept_suggestions(state, command, stamp)
        case c.AddSources():
            return SourcesAdded(**stamp, sources=command.sources, by=command.by)
        case c.AddAnswer():
            return additions.add_answer(state, command, asked, stamp)
        case _:
            assert_never(command)
