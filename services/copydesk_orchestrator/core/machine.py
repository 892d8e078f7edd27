"""The state machine's entry points: the event for an input, the events that follow, and the open tasks."""

from datetime import datetime

from copydesk.contracts import commands as c
from copydesk.contracts.events import (
    CommandRefused,
    Event,
    ReviewOpened,
    RunStopped,
    TaskDeferred,
    TaskScheduled,
    is_abandoned,
)
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import Deferred, Failure, Task, TaskResult
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import EventHeader, event_header
from copydesk.runs.review_items import open_items
from copydesk.runs.state import RunState, step_of, task_id_for
from copydesk.text import clip
from copydesk_orchestrator.core import commands, failures, flow
from copydesk_orchestrator.core.decisions import Refusal
from copydesk_orchestrator.core.tasks import PendingTask, task_for


def on_result(state: RunState, result: TaskResult, now: datetime, retry_base_s: float) -> Event | None:
    """The event that records a worker's result, or None if the result is stale or repeated."""
    name = step_of(result.task_id)
    step = state.steps.get(name)
    if is_abandoned(state.status) or step is None or step.status != "open" or step.task_id != result.task_id:
        return None
    header: EventHeader = {**event_header(state.run_id, now), "task_id": result.task_id}
    output = result.result
    if isinstance(output, Deferred):
        return TaskDeferred(**header, step=name)
    if not isinstance(output, Failure):
        task = next((task for task in _pending_tasks(state) if task.step == name), None)
        if task is None:
            return TaskDeferred(**header, step=name)
        if isinstance(output, task.expects):
            return task.record(output, header)
        output = Failure(kind="logic", message=f"The worker answered {name} with a {output.output}.")
    return failures.respond(name, step, output, retry_base_s, header)


def on_command(
    state: RunState, command: c.Command, now: datetime, asked: RunState | None = None
) -> Event | None:
    """The event that answers a command, or None for a repeat. `asked` is the run an `AddAnswer` names."""
    if command.id in state.commands:
        return None
    header: EventHeader = {**event_header(state.run_id, now), "command_id": command.id}
    try:
        return commands.carry_out(state, command, header, asked)
    except Refusal as refusal:
        return CommandRefused(**header, reason=str(refusal))


def next_events(state: RunState, now: datetime) -> list[Event]:
    """The next events to log, or none if the run is waiting for a worker or has stopped.

    New review items come all at once, since finding them reads every claim. Anything else comes singly.
    """
    if state.status != "running":
        return []
    header = event_header(state.run_id, now)
    blocked = {name: step.failures[-1] for name, step in state.steps.items() if step.status == "blocked"}
    for failure in blocked.values():
        if failure.kind == "budget" or failure.kind == "setup":
            return [RunStopped(**header, status="paused", cause=failure.kind, reason=failure.message)]
    actions = flow.next_actions(state, header)
    pending = [action for action in actions if isinstance(action, PendingTask)]
    if opened := _new_items(state, header, idle=not actions):
        return opened
    events = [action for action in actions if not isinstance(action, PendingTask)]
    if event := events[0] if events else _schedule(state, pending, header):
        return [event]
    if any(_is_out(state, task) for task in pending):
        return []
    return [_stop(state, blocked if pending else None, header)]


def _stop(state: RunState, stuck_on: dict[str, Failure] | None, header: EventHeader) -> RunStopped:
    """How a run with nothing left to start ends: paused on failed steps, in need of review, or verified."""
    if stuck_on is not None:
        reason = " ".join(
            dict.fromkeys(
                f"{failures.describe_step(state, state.steps[name])} failed: {failure.message}"
                for name, failure in stuck_on.items()
            )
        )
        return RunStopped(**header, status="paused", cause="escalation", reason=reason)
    if blocking := sum(item.blocking for item in open_items(state)):
        reason = f"{blocking} {'item needs' if blocking == 1 else 'items need'} a person."
        return RunStopped(**header, status="needs_review", reason=reason)
    if unsound := ClaimStatuses(state).unsound():
        reason = f"These claims have not been checked as they now stand: {clip(', '.join(unsound), 200)}."
        return RunStopped(**header, status="needs_review", reason=f"{reason} Edit or drop them.")
    return RunStopped(**header, status="verified")


def tasks_out(state: RunState, but: set[str]) -> list[Task]:
    """The tasks that are scheduled and unanswered, except those whose ids are in `but`."""
    if state.status != "running":
        return []
    pending = [
        task
        for task in _pending_tasks(state)
        if _is_out(state, task) and state.steps[task.step].task_id not in but
    ]
    return [task_for(state, task) for task in pending]


def _pending_tasks(state: RunState) -> list[PendingTask]:
    header = event_header(state.run_id, state.updated_at)
    return [action for action in flow.next_actions(state, header) if isinstance(action, PendingTask)]


def _is_out(state: RunState, task: PendingTask) -> bool:
    return task.step in state.steps and state.steps[task.step].status == "open"


def _schedule(state: RunState, pending: list[PendingTask], header: EventHeader) -> Event | None:
    """Schedule the first pending task that has not started, within the limit on parts at once."""
    busy = {task.part for task in pending if task.part and _is_out(state, task)}
    for task in pending:
        step = state.steps.get(task.step)
        has_room = task.part is None or task.part in busy or len(busy) < state.pipeline.parts_at_once
        if has_room and (step is None or step.status == "waiting" or step.undone):
            header = {
                **header,
                "task_id": task_id_for(state.run_id, task.step, step.tries + 1 if step else 1),
            }
            starts_summary = (step is None or step.undone) and task.step == f"write.{SUMMARY}"
            return TaskScheduled(
                **header,
                step=task.step,
                stage=task.stage,
                part=task.part,
                attempt=task.attempt,
                not_before=step.not_before if step else None,
                offered=tuple(sorted(ClaimStatuses(state).usable())) if starts_summary else None,
            )
    return None


def _new_items(state: RunState, header: EventHeader, *, idle: bool) -> list[Event]:
    """Announce new review items: a conflict at once, and the others when the text has stopped changing."""
    if not idle and not any(
        issue.issue.conflict for part in state.parts.values() for issue in part.open_issues
    ):
        return []
    new = [item for item in open_items(state) if not item.id and (idle or item.conflict)]
    return [
        ReviewOpened(
            **header,
            item=f"r{number}",
            cause=item.cause,
            kind=item.kind,
            part=item.part,
            claims=item.claims,
            problem=item.problem,
        )
        for number, item in enumerate(new, state.items_opened + 1)
    ]
