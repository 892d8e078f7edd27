"""What ledger entries add up to, and whether a new hold fits. Pure."""

from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from pydantic import Field

from copydesk.contracts.base import Message
from copydesk.contracts.budget import ZERO, CostLine, CostStatement, Hold, LedgerEntry, Reservation

_DAYS_KEPT = 3
_CLOSED_KEPT = 1_000
_SPARE_FROM = 4
"""Of fewer places, one would be too many to leave idle."""


class Totals(Message):
    """The sums across all runs. They are stored as the ledger's checkpoint."""

    sequence: int = 0
    open: dict[str, Hold] = Field(default_factory=dict)
    days: dict[date, Decimal] = Field(default_factory=dict)
    """What has been charged, by the UTC day of the reservation."""
    closed: tuple[str, ...] = ()
    """The ids of the last holds to close. A late copy of a reservation must not open one again."""
    throttled_until: datetime | None = None


class Limits(NamedTuple):
    run_usd: Decimal
    day_usd: Decimal
    open_holds: int


def add_to_totals(totals: Totals, entry: LedgerEntry, sequence: int) -> Totals:
    """The totals after one more ledger entry."""
    hold, day = entry.hold, entry.hold.at.date()
    holds = {key: each for key, each in totals.open.items() if key != hold.id}
    charge = {
        "reserved": ZERO,
        "settled": entry.usd,
        "unconfirmed": hold.usd,
        "corrected": entry.usd - hold.usd,
    }
    days = {**totals.days, day: totals.days.get(day, ZERO) + charge[entry.type]}
    return Totals(
        sequence=sequence,
        open={**holds, hold.id: hold} if entry.type == "reserved" else holds,
        closed=totals.closed if entry.type == "reserved" else (*totals.closed, hold.id)[-_CLOSED_KEPT:],
        days=dict(sorted(days.items())[-_DAYS_KEPT:]),
        throttled_until=entry.throttled_until or totals.throttled_until,
    )


def add_to_statement(statement: CostStatement, entry: LedgerEntry, sequence: int) -> CostStatement:
    """A run's statement after one more ledger entry."""
    hold = entry.hold
    still_open = tuple(each for each in statement.open if each.id != hold.id)
    unconfirmed = tuple(each for each in statement.unconfirmed if each.id != hold.id)
    return CostStatement(
        run_id=statement.run_id,
        sequence=sequence,
        open=(*still_open, hold) if entry.type == "reserved" else still_open,
        unconfirmed=(*unconfirmed, hold) if entry.type == "unconfirmed" else unconfirmed,
        lines=_with_line(statement.lines, entry),
    )


def admit(hold: Hold, totals: Totals, statement: CostStatement, limits: Limits) -> Reservation:
    """Grant a hold, make it wait if it could fit once others settle, or refuse it as over a cap."""
    day = hold.at.date()
    spent_today = totals.days.get(day, ZERO)
    held_today = sum((hold.usd for hold in totals.open.values() if hold.at.date() == day), ZERO)
    could_cost = f"the next request could cost ${hold.usd:.2f}"
    if statement.spent_usd + hold.usd > limits.run_usd:
        reason = (
            f"The run's budget of ${limits.run_usd:.2f} is used up: ${statement.spent_usd:.2f} is spent and "
            f"{could_cost}. Resume with a larger --budget."
        )
        return Reservation(outcome="over_cap", reason=reason)
    if spent_today + hold.usd > limits.day_usd:
        reason = (
            f"The daily cap of ${limits.day_usd:.2f} is used up: ${spent_today:.2f} is spent today and "
            f"{could_cost}. Raise COPYDESK_DAILY_BUDGET_USD, or resume after midnight UTC."
        )
        return Reservation(outcome="over_cap", reason=reason)
    if totals.throttled_until and hold.at < totals.throttled_until:
        return Reservation(outcome="wait", reason="the provider is limiting the rate")
    if (
        not _has_room(hold, [*totals.open.values()], limits.open_holds)
        or statement.spent_usd + statement.held_usd + hold.usd > limits.run_usd
        or spent_today + held_today + hold.usd > limits.day_usd
    ):
        return Reservation(outcome="wait", reason="other requests have yet to settle")
    return Reservation(outcome="granted")


def _has_room(hold: Hold, held: list[Hold], most: int) -> bool:
    """Whether one more request may be in flight.

    Other runs leave a place free for an urgent one, and half of the places while one is at work.
    """
    others = sum(not each.urgent for each in held)
    share = (most + 1) // 2 if others < len(held) else most - (most >= _SPARE_FROM)
    return len(held) < most and (hold.urgent or others < share)


def _with_line(lines: tuple[CostLine, ...], entry: LedgerEntry) -> tuple[CostLine, ...]:
    """The cost lines with an entry's usage added to the line for its stage, part, role and model."""
    usage, who = entry.usage, entry.hold.spender
    if usage is None or not any(usage.model_dump().values()):
        return lines
    by_key = {(line.stage, line.part, line.role, line.model): line for line in lines}
    key = (who.stage, who.part, who.role, who.model)
    line = by_key.get(key) or CostLine(stage=who.stage, part=who.part, role=who.role, model=who.model)
    read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
    by_key[key] = line.model_copy(
        update={
            "requests": line.requests + 1,
            "input_tokens": line.input_tokens + read,
            "output_tokens": line.output_tokens + usage.output_tokens,
            "usd": line.usd + entry.usd,
        }
    )
    return tuple(by_key.values())
