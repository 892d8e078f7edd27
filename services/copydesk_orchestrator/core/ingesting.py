"""Reading a run's sources and, for a finished report, finding what is new in them."""

from copydesk.contracts.events import Event, SourcesIngested
from copydesk.contracts.tasks import Ingested, IngestWork
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.items import dropped_questions, gaps
from copydesk.runs.log import Stamp
from copydesk.runs.state import RunState
from copydesk_orchestrator.core.moves import Due, Move
from copydesk_orchestrator.core.rounds import take_in


def moves(state: RunState) -> list[Move]:
    if state.ingested == len(state.intake):
        return []

    def record(done: Ingested, stamp: Stamp) -> Event:
        guidance = _guidance(state, done) if state.composed else None
        return SourcesIngested(**stamp, sources=done.sources, problems=done.problems, guidance=guidance)

    questions = tuple(each for part in state.body for each in part.part.questions)
    return [
        Due(
            step=f"ingest.{state.ingested + 1}",
            stage="ingest",
            work=lambda: IngestWork(sources=state.intake[state.ingested], questions=questions),
            expects=Ingested,
            record=record,
        )
    ]


def _guidance(state: RunState, done: Ingested) -> dict[str, tuple[CheckerIssue, ...]]:
    """A gap needs none, since the round tries it again anyway."""
    retried = {gap.question.id for part in state.body for gap in gaps(part)} - dropped_questions(state)
    fresh = [each for each in done.sources if each not in state.sources_read]
    news = {
        question: passage
        for question, passage in done.news.items()
        if any(each.startswith(passage.partition(":")[0]) for each in fresh)
    }
    return {
        part.id: tuple(take_in(part.draft, each, news[each.id]) for each in asked if each.id not in retried)
        for part in state.body
        if part.draft and (asked := [each for each in part.part.questions if each.id in news])
    }
