"""A further question on a run, and its answer."""

from decimal import Decimal
from typing import Annotated

from pydantic import StringConstraints

from copydesk.contracts.base import Contract, Name, Strict
from copydesk.contracts.draft import ClaimKind, ClaimStatus
from copydesk.contracts.events import RunStatus
from copydesk.contracts.request import Budget, Engine

ASK = "ask"
"""The name of the pipeline that answers a further question."""
ASK_BUDGET_USD = Decimal(1)


class Ask(Strict):
    question: Annotated[str, StringConstraints(strip_whitespace=True, max_length=1_000)]
    id: Name | None = None
    """The id of the run that answers it. A repeated id asks nothing again."""
    budget_usd: Budget | None = None
    """Its own cap, by default $1. Nothing comes out of the report's."""
    engine: Engine | None = None
    """By default the report's."""


class ReplyCitation(Contract):
    source: str
    """Its name or address."""
    locator: str
    quote: str
    passage: str


class ReplySentence(Contract):
    text: str
    kind: ClaimKind
    status: ClaimStatus
    quoted: bool
    citations: tuple[ReplyCitation, ...]


class Reply(Contract):
    run_id: str
    """The run that answers it, by which it is followed, reviewed or added to the report."""
    question: str
    status: RunStatus
    reason: str
    sentences: tuple[ReplySentence, ...]
    gaps: tuple[str, ...]
    caveats: tuple[str, ...]
    cost_usd: Decimal
