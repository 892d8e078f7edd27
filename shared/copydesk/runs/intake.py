"""The part of the fold that follows sources added to a finished report, until their work is done."""

from copydesk.contracts.events import SourcesAdded, SourcesIngested
from copydesk.runs.part import Agenda, Need
from copydesk.runs.state import Intake, RunState


def added(state: RunState, event: SourcesAdded) -> None:
    state.intake.append(event.sources)
    state.additions.append(Intake(event))
    state.undoable = []


def ingested(state: RunState, event: SourcesIngested) -> None:
    """No undo goes back past a new source, since it would take back what that source disputes."""
    if waiting := next((each for each in state.additions if not (each.read or each.cancelled)), None):
        waiting.read, waiting.before = event, _texts(state)
        waiting.known = state.sources_read.issuperset(event.sources)
        waiting.decisions = len(state.decisions)
    state.undoable = []
    state.ingested += 1
    state.source_count += len(event.sources)
    state.sources_read |= set(event.sources)
    state.problems.extend(event.problems)
    state.withdrawn -= set(event.sources)
    if state.rest:
        state.rest.added += event.sources
    for part in state.parts.values() if state.composed and event.sources else ():
        guidance = (event.guidance or {}).get(part.id, ())
        part.needs(Need.NOW, Agenda(guidance=guidance, sources=event.sources, retry_gaps=True))


def opened(state: RunState, item_id: str) -> None:
    for each in _under_way(state):
        each.items.append(item_id)


def rested(state: RunState) -> None:
    """What people changed meanwhile is not the source's doing."""
    for each in _under_way(state):
        each.after = _texts(state)
        for decided in state.decisions[each.decisions :]:
            for claim_id in decided.background.sentences if decided.background else ():
                each.before.pop(claim_id, None)
                each.after.pop(claim_id, None)


def cancelled(state: RunState) -> None:
    for each in _under_way(state):
        each.cancelled = True
        state.sources_read -= set(each.read.sources if each.read and not each.known else ())


def _under_way(state: RunState) -> list[Intake]:
    return [each for each in state.additions if each.after is None and not each.cancelled]


def _texts(state: RunState) -> dict[str, str]:
    return {key: claim.text for key, claim in state.claims.items()}
