"""Tracking sources that are added to a finished report, to say what each changed. Part of the fold."""

from dataclasses import replace

from copydesk.contracts.events import SourcesAdded, SourcesIngested
from copydesk.runs.part import Agenda, Need
from copydesk.runs.state import AddedSources, RunState


def on_added(state: RunState, event: SourcesAdded) -> None:
    state.source_batches.append(event.sources)
    state.additions.append(AddedSources(event))
    state.undo_points = []


def on_ingested(state: RunState, event: SourcesIngested) -> None:
    """Count the sources that were read. On a finished report, make every part due for a round.

    Earlier decisions can no longer be undone, since that would also undo what the new source disputes.
    """
    if waiting := next(
        (addition for addition in state.additions if not (addition.read or addition.cancelled)), None
    ):
        waiting.read, waiting.before = event, _texts(state)
        waiting.known = state.sources_read.issuperset(event.sources)
        waiting.decisions = len(state.review.decisions)
    state.undo_points = []
    state.ingested += 1
    state.source_count += len(event.sources)
    state.sources_read |= set(event.sources)
    state.problems.extend(event.problems)
    state.withdrawn -= set(event.sources)
    if saved := state.cancel_point:
        state.cancel_point = replace(saved, sources_since=saved.sources_since + event.sources)
    for part in state.parts.values() if state.has_full_draft and event.sources else ():
        guidance = (event.guidance or {}).get(part.id, ())
        part.needs(Need.NOW, Agenda(guidance=guidance, sources=event.sources, retry_gaps=True))


def on_item_opened(state: RunState, item_id: str) -> None:
    """Credit a new review item to the additions that are being worked on."""
    for addition in _under_way(state):
        addition.items.append(item_id)


def on_finished(state: RunState) -> None:
    """Note the text that each addition led to, less the sentences that people changed meanwhile."""
    for addition in _under_way(state):
        addition.after = _texts(state)
        for decided in state.review.decisions[addition.decisions :]:
            for claim_id in decided.background.sentences if decided.background else ():
                addition.before.pop(claim_id, None)
                addition.after.pop(claim_id, None)


def on_cancelled(state: RunState) -> None:
    for addition in _under_way(state):
        addition.cancelled = True
        state.sources_read -= set(addition.read.sources if addition.read and not addition.known else ())


def _under_way(state: RunState) -> list[AddedSources]:
    return [addition for addition in state.additions if addition.after is None and not addition.cancelled]


def _texts(state: RunState) -> dict[str, str]:
    return {key: claim.text for key, claim in state.claims.items()}
