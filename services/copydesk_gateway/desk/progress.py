"""A run's progress as the desk draws it: stages, attempts, and the events worth a line."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from copydesk.client.event_text import describe
from copydesk.contracts import events as e
from copydesk.contracts.draft import part_of
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.report import Report
from copydesk.contracts.view import RunView
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_gateway.desk.wording import for_the_desk

Progress = Literal["waiting", "active", "halted", "done", "failed"]
_SOURCES = "ingest"
_ROUTINE = (
    e.TaskScheduled,
    e.TaskDeferred,
    e.NotesWritten,
    e.OutlineFixed,
    e.CheckFinished,
    e.CheckRepeated,
    e.PartClosed,
    e.RoundOpened,
    e.PolishProposed,
    e.PolishApplied,
    e.EditProposed,
    e.CommandRefused,
    e.RequestRejected,
)


class Step(NamedTuple):
    name: str
    standing: Progress


class PartProgress(NamedTuple):
    """One part's way through its stages and the attempts of its latest round."""

    part: RunPart
    stages: list[Step]
    attempts: list[Step]


class Entry(NamedTuple):
    at: datetime
    part: str
    text: str


def stages(state: RunState) -> list[Step]:
    """List the pipeline's stages, each with how far it has got."""
    names = [_SOURCES, *(stage.name for stage in state.pipeline.stages)]
    writing = state.pipeline.stages_of("write", "author")[-1].name
    stitching = next((stage.name for stage in state.pipeline.stages_of("stitch")), writing)
    live = {
        step.stage if step.stage in names else stitching if step.part == SUMMARY else writing
        for step in state.steps.values()
        if step.status != "done"
    }
    begun = {step.stage for step in state.steps.values()}
    reached = max((at for at, name in enumerate(names) if name in begun), default=-1)

    def standing(at: int, name: str) -> Progress:
        if name in live:
            return _at_work(state)
        # Stitch waits for the parts' open items, so a report can be whole without it.
        skipped = state.has_full_draft and not (state.summary and state.summary.draft is None)
        return "done" if at <= reached or skipped else "waiting"

    return [Step("sources" if at == 0 else name, standing(at, name)) for at, name in enumerate(names)]


def tracks(state: RunState) -> Iterator[PartProgress]:
    for part in state.parts.values():
        kinds = ("stitch",) if part.id == SUMMARY else ("research", "summarize", "notes", "write")
        own = [step for step in state.steps.values() if step.part == part.id]
        marks = []
        for stage in (stage for stage in state.pipeline.stages if stage.kind in kinds):
            statuses = {step.status for step in own if step.stage == stage.name}
            if statuses - {"done"}:
                marks.append(Step(stage.name, "failed" if "blocked" in statuses else _at_work(state)))
            else:
                marks.append(Step(stage.name, "done" if statuses or part.draft else "waiting"))
        yield PartProgress(part, marks, list(_attempts(state, part)))


def parts_with_items(report: Report) -> set[str]:
    """Find the parts that have open items. One conflict can involve several."""
    items = [item for item in report.review if not item.waiting]
    return {item.part for item in items} | {part_of(key) for item in items for key in item.claims}


def _attempts(state: RunState, part: RunPart) -> Iterator[Step]:
    verdicts = {
        attempt.verdict.attempt: attempt.verdict
        for attempt in part.history
        if attempt.round == part.current.number
    }
    current = max(verdicts, default=0) + 1 if part.draft and not part.current.outcome else None
    for number in range(1, state.pipeline.attempts + 1):
        if number in verdicts:
            yield Step(str(number), "done" if verdicts[number].status == "pass" else "failed")
        else:
            yield Step(str(number), _at_work(state) if number == current else "waiting")


def _at_work(state: RunState) -> Progress:
    return "active" if state.status == "running" else "halted"


def activity(events: Iterable[e.Event]) -> list[Entry]:
    """List the events that a reader cares about, newest first."""
    shown = (event for event in events if not isinstance(event, _ROUTINE))
    return [
        Entry(event.at, getattr(event, "part", None) or "", for_the_desk(describe(event))) for event in shown
    ][::-1]


_REFUSED = re.compile(r"The run's budget .* could cost \$(\d+\.\d+)")
_MARGIN = Decimal("1.5")
_ROOM_USD = Decimal(1)


def suggested_budget(run: RunView, spent_usd: Decimal, default_usd: Decimal) -> int | None:
    """Suggest a budget in whole dollars, if the run's own cap has stopped it or would.

    A request reserves its worst case, so the cap must leave room for one beyond what is spent.
    """
    refused = _REFUSED.match(run.reason) if run.cause == "budget" else None
    if not refused and not (run.cause == "plan" and (run.estimate_usd or 0) > run.budget_usd):
        return None
    if run.estimate_usd is None:
        return math.ceil(max(default_usd, 2 * run.budget_usd))
    to_come = max(run.estimate_usd - spent_usd, run.estimate_usd / 3)
    room = max(_ROOM_USD, 2 * Decimal(refused[1]) if refused else 0)
    return math.ceil(spent_usd + to_come * _MARGIN + room)
