"""A run at a glance, kept in a key-value bucket for clients, workers and the budget."""

from datetime import datetime
from decimal import Decimal

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.events import PauseCause, RunStatus
from copydesk.contracts.request import Engine


class PartView(Contract):
    id: str
    title: str
    stage: str
    """The stage at work on it, or `waiting`, `passed`, `escalated` or `blocked`."""
    attempt: int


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
