"""The first step of a refresh. The rounds that it makes due do the rest."""

from collections.abc import Iterator

from copydesk.contracts.events import Event, Inheritance, RunRefreshed
from copydesk.contracts.refresh import Comparison
from copydesk.contracts.tasks import RereadWork
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.items import gaps
from copydesk.runs.log import Stamp
from copydesk.runs.part import RunPart
from copydesk.runs.refresh import effect, reread
from copydesk.runs.state import RunState
from copydesk_orchestrator.core.moves import Due
from copydesk_orchestrator.core.rounds import retry_gap, take_in


def compare(state: RunState, earlier: Inheritance) -> Due:
    def record(comparison: Comparison, stamp: Stamp) -> Event:
        drafts, affected, flags = effect(state, comparison, state.started_at.date())
        guidance = {part.id: tuple(_take_in(part, comparison)) for part in state.body}
        return RunRefreshed(
            **stamp, comparison=comparison, drafts=drafts, affected=affected, flags=flags, guidance=guidance
        )

    known_sources = bool(state.request.refresh and state.request.refresh.known_sources)
    return Due(
        step="refresh",
        stage="refresh",
        work=lambda: RereadWork(reread=reread(state, earlier.run_id, known_sources=known_sources)),
        expects=Comparison,
        record=record,
    )


def _take_in(part: RunPart, comparison: Comparison) -> Iterator[CheckerIssue]:
    unanswered = {gap.question.id for gap in gaps(part)}
    for question in part.part.questions:
        if part.draft and (passage := comparison.news.get(question.id)):
            if question.id in unanswered:
                yield from retry_gap(part.draft, question, passage)
            else:
                yield take_in(part.draft, question, passage)
