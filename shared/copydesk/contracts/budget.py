"""Reserving and settling money."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeInt

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.tables import sparse

ZERO = Decimal(0)
LONGEST_THROTTLE_S = 60
"""The longest `retry-after` that is waited out. A longer one pauses its run, which then says why."""


class Usage(Contract):
    """What a request used or, in a reservation, the most that it can."""

    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cache_read_tokens: NonNegativeInt = 0
    cache_write_tokens: NonNegativeInt = 0
    web_searches: NonNegativeInt = 0
    fee_usd: Annotated[Decimal, Field(ge=0)] = ZERO
    """For a service that charges by the call."""
    surcharge: Annotated[Decimal, Field(ge=0)] = sparse(ZERO)
    """The share that a regional route adds to the listed price of its tokens."""


class Spender(Contract):
    """Who spends, as the ledger breaks it down."""

    run_id: str
    step: str
    stage: str
    part: str | None = None
    role: str
    model: str


class Reserve(Message):
    """Ask the budget service to hold the most that one request could cost."""

    hold_id: str
    spender: Spender
    most: Usage
    lifetime_s: float
    """After this long the hold is charged in full."""


class Reservation(Message):
    outcome: Literal["granted", "wait", "over_cap", "unpriced", "used"]
    reason: str = ""


class Settle(Message):
    """Tell the budget service what a request really used."""

    hold_id: str
    run_id: str
    usage: Usage | None
    """None when the real cost is unknown, as after a cut stream."""
    rate_limited: bool = False
    retry_after_s: float | None = None
    step: str | None = None
    """With no `usage`: this step is over, so any hold of it that is still open is charged too."""


class Settled(Message):
    pass


class QuoteRequest(Message):
    usage: tuple[tuple[str, Usage], ...]
    """Pairs of a model and its use."""


class Quote(Message):
    usd: Decimal | None
    """None if a model has no price."""


class Hold(Contract):
    """Money that is set aside for one request."""

    id: str
    spender: Spender
    usd: Decimal
    at: datetime
    deadline: datetime
    urgent: bool = sparse(False)


class CostLine(Contract):
    stage: str
    part: str | None
    role: str
    model: str
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: Decimal = ZERO


class CostStatement(Message):
    """What one run has spent and holds."""

    model_config = ConfigDict(title="Statement")

    run_id: str
    sequence: int = 0
    """The last ledger entry that it reflects."""
    lines: tuple[CostLine, ...] = ()
    open: tuple[Hold, ...] = ()
    unconfirmed: tuple[Hold, ...] = ()
    """Charged in full, since nobody saw how the request ended."""

    @property
    def unconfirmed_usd(self) -> Decimal:
        return sum((hold.usd for hold in self.unconfirmed), ZERO)

    @property
    def held_usd(self) -> Decimal:
        return sum((hold.usd for hold in self.open), ZERO)

    @property
    def spent_usd(self) -> Decimal:
        return sum((line.usd for line in self.lines), self.unconfirmed_usd)


class LedgerEntry(Message):
    type: Literal["reserved", "settled", "unconfirmed", "corrected"]
    """`corrected` settles a hold that had been charged in full."""
    hold: Hold
    usd: Decimal = ZERO
    usage: Usage | None = None
    throttled_until: datetime | None = None
