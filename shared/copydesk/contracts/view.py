"""A run at a glance, kept in a key-value bucket for clients, workers and the budget."""

from datetime import datetime
from decimal import Decimal

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.events import PauseCause, RunStatus
from copydesk.contracts.request import Engine
from copydesk.contracts.sources import Source
from copydesk.contracts.tables import sparse


class PartView(Contract):
    id: str
    title: str
    stage: str
    """The stage at work on it, or `waiting`, `passed`, `escalated` or `blocked`."""
    attempt: int


class CancelledReading(Contract):
    """Sources whose adding was cancelled while they were being read, so that their hashes are unknown."""

    names: tuple[str, ...]
    runs: tuple[str, ...]
    since: datetime
    until: datetime | None

    def covers(self, source: Source) -> bool:
        is_named = any(f"{source.requested or source.uri}/".startswith(f"{name}/") for name in self.names)
        in_time = self.since <= source.retrieved_at and (
            self.until is None or source.retrieved_at < self.until
        )
        return (is_named and in_time) or source.from_run in self.runs


class Withdrawn(Contract):
    """The sources whose adding was cancelled. They stay in the catalogue, but nothing may use them."""

    hashes: tuple[str, ...] = ()
    readings: tuple[CancelledReading, ...] = ()

    def covers(self, source: Source) -> bool:
        return source.sha256 in self.hashes or any(reading.covers(source) for reading in self.readings)


class RunView(Message):
    run_id: str
    sequence: int
    """The stream sequence of the last event that it reflects."""
    question: str
    pipeline: str
    engine: Engine
    status: RunStatus
    reason: str
    cause: PauseCause | None
    stage: str
    budget_usd: Decimal
    estimate_usd: Decimal | None
    parts: tuple[PartView, ...]
    open_items: int
    started_at: datetime
    updated_at: datetime
    by: str = ""
    """Who started it."""
    title: str = ""
    subjects: tuple[str, ...] = ()
    follows: str | None = None
    """The run of which it is a further question."""
    withdrawn: Withdrawn = sparse(Withdrawn())
    urgent: bool = sparse(False)
    """A person is waiting for it: the request says so, or they are reviewing its draft."""
