"""A run's progress as the desk draws it: stages, attempts, and the events worth a line."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from copydesk.contracts import events as e
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.report import Report
from copydesk.report.decisions import decision_of, in_words
from copydesk.report.page import words
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_gateway.desk.wording import reworded

Standing = Literal["waiting", "active", "halted", "done", "failed"]
_SOURCES = "ingest"


class Mark(NamedTuple):
    name: str
    standing: Standing


class Track(NamedTuple):
    """One part's way through its stages and the attempts of its latest round."""

    part: RunPart
    stages: list[Mark]
    attempts: list[Mark]


class Entry(NamedTuple):
    at: datetime
    part: str
    text: str


def stages(state: RunState) -> list[Mark]:
    """A stage is done only when nothing before it is still at work."""
    names = [_SOURCES, *(stage.name for stage in state.pipeline.stages)]
    writing = next(stage.name for stage in state.pipeline.stages_of("write"))
    stitching = next((stage.name for stage in state.pipeline.stages_of("stitch")), writing)
    live = {
        step.stage if step.stage in names else stitching if step.part == SUMMARY else writing
        for step in state.steps.values()
        if step.status != "done"
    }
    begun = {step.stage for step in state.steps.values()}
    reached = max((at for at, name in enumerate(names) if name in begun), default=-1)

    def standing(at: int, name: str) -> Standing:
        if name in live:
            return _at_work(state)
        # Stitch waits for the parts' open items, so a report can be whole without it.
        skipped = state.composed and not (state.summary and state.summary.draft is None)
        return "done" if at <= reached or skipped else "waiting"

    return [Mark("sources" if at == 0 else name, standing(at, name)) for at, name in enumerate(names)]


def tracks(state: RunState) -> Iterator[Track]:
    for part in state.parts.values():
        kinds = ("stitch",) if part.id == SUMMARY else ("research", "summarize", "notes", "write")
        own = [step for step in state.steps.values() if step.part == part.id]
        marks = []
        for stage in (each for each in state.pipeline.stages if each.kind in kinds):
            statuses = {step.status for step in own if step.stage == stage.name}
            if statuses - {"done"}:
                marks.append(Mark(stage.name, "failed" if "blocked" in statuses else _at_work(state)))
            else:
                marks.append(Mark(stage.name, "done" if statuses or part.draft else "waiting"))
        yield Track(part, marks, list(_attempts(state, part)))


def parts_with_items(report: Report) -> set[str]:
    """One conflict can hold sentences of several parts."""
    items = [each for each in report.review if not each.waiting]
    return {each.part for each in items} | {key.partition(".")[0] for each in items for key in each.claims}


def _attempts(state: RunState, part: RunPart) -> Iterator[Mark]:
    verdicts = {
        each.verdict.attempt: each.verdict for each in part.history if each.round == part.current.number
    }
    current = max(verdicts, default=0) + 1 if part.draft and not part.current.outcome else None
    for number in range(1, state.pipeline.attempts + 1):
        if number in verdicts:
            yield Mark(str(number), "done" if verdicts[number].status == "pass" else "failed")
        else:
            yield Mark(str(number), _at_work(state) if number == current else "waiting")


def _at_work(state: RunState) -> Standing:
    return "active" if state.status == "running" else "halted"


def activity(events: Iterable[e.Event]) -> list[Entry]:
    """Newest first."""
    told = ((event, reworded(_tell(event))) for event in events)
    return [Entry(event.at, getattr(event, "part", None) or "", text) for event, text in told if text][::-1]


def _tell(event: e.Event) -> str:
    match event:
        case e.RunAccepted():
            return f"Accepted, with a cap of ${event.budget_usd:,.2f}."
        case e.SourcesAdded():
            return f"{event.by} added sources."
        case e.AnswerAdded():
            return f"{event.by} added the answer to: {event.planned.title}"
        case e.SourcesIngested():
            unread = sum(not each.partial for each in event.problems)
            return f"Sources read: {len(event.sources)}." + (f" Unreadable: {unread}." if unread else "")
        case e.PlanMade():
            return f"Planned: {'; '.join(part.title for part in event.plan.parts)}."
        case e.ResearchFinished(answers=answers):
            return f"Questions answered: {sum(bool(each.findings) for each in answers)} of {len(answers)}."
        case e.DraftWritten():
            return "First draft written."
        case e.DraftRevised():
            return f"Revised for attempt {event.attempt}."
        case e.VerdictReached(verdict=verdict) if verdict.status == "pass":
            return f"Attempt {verdict.attempt} passed its check."
        case e.VerdictReached(verdict=verdict):
            return f"Attempt {verdict.attempt} failed its check. {verdict.issues[0].problem}"
        case e.TaskFailed() if event.response != "pause":
            return f"{'Will try again' if event.response == 'retry' else 'Stopped'}: {event.failure.message}"
        case e.ReviewOpened():
            return f"Opened {event.item} ({event.kind})."
        case e.ReviewDecided():
            return words(in_words(decision_of(event)))
        case e.DecisionUndone():
            return f"{event.by} undid a decision by {words(in_words(decision_of(event.decided)))}"
        case e.RunResumed():
            return f"{event.by} resumed it, with a cap of ${event.budget_usd:,.2f}."
        case e.RoundsCancelled():
            return f"{event.by} cancelled the work under way. The report is as it stood."
        case e.RunStopped(by=str(by)):
            return f"{event.status.capitalize()} by {by}."
        case e.RunStopped():
            return f"{event.status.replace('_', ' ').capitalize()}. {event.reason}"
        case e.MessageDead():
            return f"A message could not be handled: {event.reason}"
        case _:
            return ""
