"""Reading a run's log into its state, and heading new events. The only place that knows of log formats.

To change what an event means or what a claim's hashes cover, raise `LOG_VERSION` and add a migration like
`migrate_v1`. Stored events are never rewritten. The data in `tests/recorded` must go on opening.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NotRequired, TypedDict

from copydesk.contracts.events import Event, RunAccepted
from copydesk.runs import fold, migrate_v1
from copydesk.runs.state import RunState

LOG_VERSION = 2


class EventHeader(TypedDict):
    """The fields that every new event starts with."""

    run_id: str
    at: datetime
    log_version: int
    task_id: NotRequired[str]
    command_id: NotRequired[str]


def event_header(run_id: str, at: datetime) -> EventHeader:
    """Build every new event from this, so that it is marked with today's format."""
    return {"run_id": run_id, "at": at, "log_version": LOG_VERSION}


def replay(events: Iterable[Event], state: RunState | None = None) -> RunState | None:
    """The state that a run's events add up to, or None if its request has not been accepted.

    Give `state` to go on from an earlier result, which is changed in place.
    """
    for event in events:
        state = _advance(state, event)
    return migrate_v1.upgrade(state) if isinstance(state, migrate_v1.StateV1) else state


def history(events: Iterable[Event]) -> Iterator[tuple[Event, RunState]]:
    """Each event since the request was accepted, with the state just after it.

    A state is only to be read, and only until the next one is taken.
    """
    state = None
    for event in events:
        if state := _advance(state, event):
            yield event, state


def _advance(state: RunState | None, event: Event) -> RunState | None:
    """Apply one event in its own format. The state is upgraded at the first event of a newer one."""
    if state is None:
        if not isinstance(event, RunAccepted):
            return None
        return migrate_v1.start(event) if event.log_version == 1 else fold.start(event)
    # A log never goes back a version, whatever a later event says: some are stored without one.
    if isinstance(state, migrate_v1.StateV1):
        if event.log_version == 1:
            migrate_v1.apply(state, event)
            return state
        state = migrate_v1.upgrade(state)
    fold.apply(state, event)
    return state
