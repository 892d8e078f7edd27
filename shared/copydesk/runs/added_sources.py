"""Tracking sources that are added to a finished report, to say what each changed. Part of the fold."""

from dataclasses import replace
from itertools import zip_longest

from copydesk.contracts.events import SourcesAdded, SourcesIngested
from copydesk.contracts.request import SourceRef
from copydesk.contracts.view import CancelledReading, Withdrawn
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
    fresh = tuple(source for source in event.sources if source not in state.sources_read)
    if waiting := next(
        (addition for addition in state.additions if not (addition.read or addition.cancelled)), None
    ):
        waiting.read, waiting.before = event, _texts(state)
        waiting.fresh = fresh
        waiting.decisions = len(state.review.decisions)
    state.undo_points = []
    state.ingested += 1
    state.source_count += len(event.sources)
    state.sources_read |= set(event.sources)
    state.problems.extend(event.problems)
    state.withdrawn -= set(event.sources)
    if saved := state.cancel_point:
        state.cancel_point = replace(saved, sources_since=saved.sources_since + fresh)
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
        state.sources_read -= set(addition.fresh)


def sources_given(state: RunState) -> list[SourceRef]:
    """List every source that a run was given, at its start or later, unless adding it was cancelled."""
    added = (addition.added.sources for addition in state.additions if not addition.cancelled)
    return [source for batch in (state.request.sources, *added) for source in batch]


def withdrawn_of(state: RunState) -> Withdrawn:
    """The sources whose adding was cancelled. While others are read there are none: they may be the same."""
    if state.ingested < len(state.source_batches):
        return Withdrawn()
    runs = {source.run for source in sources_given(state)}
    readings = (
        CancelledReading(
            names=tuple(
                name for ref in addition.added.sources if (name := ref.url or ref.name or ref.collection)
            ),
            runs=tuple(ref.run for ref in addition.added.sources if ref.run and ref.run not in runs),
            since=addition.added.at,
            until=later.added.at if later else None,
        )
        for addition, later in zip_longest(state.additions, state.additions[1:])
        if addition.cancelled and not addition.read
    )
    return Withdrawn(hashes=tuple(sorted(state.withdrawn)), readings=tuple(readings))


def _under_way(state: RunState) -> list[AddedSources]:
    return [addition for addition in state.additions if addition.after is None and not addition.cancelled]


def _texts(state: RunState) -> dict[str, str]:
    return {key: claim.text for key, claim in state.claims.items()}
