"""The librarian's tasks: reading a run's sources, and reading them again for a refresh."""

from collections.abc import Iterator

from copydesk.contracts.events import Event, RefreshBaseline, RunRefreshed, SourcesIngested
from copydesk.contracts.refresh import SourceComparison
from copydesk.contracts.sources import split_passage_id
from copydesk.contracts.tasks import Ingested, IngestWork, RereadWork
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.refresh import effect, reread
from copydesk.runs.review_items import dropped_questions, gaps
from copydesk.runs.state import RunState
from copydesk_orchestrator.core.guidance import retry_gap, take_in
from copydesk_orchestrator.core.tasks import NextAction, PendingTask


def ingest(state: RunState) -> list[NextAction]:
    """The task that reads the next batch of sources, if one is waiting."""
    if state.ingested == len(state.source_batches):
        return []

    def record(done: Ingested, header: EventHeader) -> Event:
        guidance = _news_in_added(state, done) if state.has_full_draft else None
        return SourcesIngested(**header, sources=done.sources, problems=done.problems, guidance=guidance)

    questions = tuple(question for part in state.body for question in part.part.questions)
    return [
        PendingTask(
            step=f"ingest.{state.ingested + 1}",
            stage="ingest",
            work=lambda: IngestWork(sources=state.source_batches[state.ingested], questions=questions),
            expects=Ingested,
            record=record,
        )
    ]


def _news_in_added(state: RunState, done: Ingested) -> dict[str, tuple[CheckerIssue, ...]]:
    """Guidance, by part, to use new passages that bear on its questions. Gaps are tried again anyway."""
    retried = {gap.question.id for part in state.body for gap in gaps(part)} - dropped_questions(state)
    fresh = [source for source in done.sources if source not in state.sources_read]
    news = {
        question: passage
        for question, passage in done.news.items()
        if any(each.startswith(split_passage_id(passage)[0]) for each in fresh)
    }
    return {
        part.id: tuple(
            take_in(part.draft, question, news[question.id])
            for question in asked
            if question.id not in retried
        )
        for part in state.body
        if part.draft and (asked := [question for question in part.part.questions if question.id in news])
    }


def read_again(state: RunState, earlier: RefreshBaseline) -> PendingTask:
    """A refresh's first task: read the sources again, and see what has become of each cited passage."""

    def record(comparison: SourceComparison, header: EventHeader) -> Event:
        drafts, affected, flags = effect(state, comparison, state.started_at.date())
        guidance = {part.id: tuple(_news_in_refresh(part, comparison)) for part in state.body}
        return RunRefreshed(
            **header, comparison=comparison, drafts=drafts, affected=affected, flags=flags, guidance=guidance
        )

    known_sources = bool(state.request.refresh and state.request.refresh.known_sources)
    return PendingTask(
        step="refresh",
        stage="refresh",
        work=lambda: RereadWork(reread=reread(state, earlier.run_id, known_sources=known_sources)),
        expects=SourceComparison,
        record=record,
    )


def _news_in_refresh(part: RunPart, comparison: SourceComparison) -> Iterator[CheckerIssue]:
    """Guidance to use the new passages that bear on a part's questions."""
    unanswered = {gap.question.id for gap in gaps(part)}
    for question in part.part.questions:
        if part.draft and (passage := comparison.news.get(question.id)):
            if question.id in unanswered:
                yield from retry_gap(part.draft, question, passage)
            else:
                yield take_in(part.draft, question, passage)
