"""Granting, settling and expiring holds. A hold sets money aside for one request until its cost is known."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import TypeVar

import structlog

from copydesk.bus import subjects
from copydesk.bus.connection import Bus, WriteConflict
from copydesk.contracts.budget import (
    LONGEST_THROTTLE_S,
    ZERO,
    Hold,
    LedgerEntry,
    Quote,
    QuoteRequest,
    Reservation,
    Reserve,
    Settle,
    Settled,
)
from copydesk.contracts.view import RunView
from copydesk.llm.prices import Prices, Unpriced
from copydesk.settings import Settings
from copydesk_budget.accounts import Limits, admit
from copydesk_budget.ledger import Ledger

log = structlog.get_logger()
T = TypeVar("T")


class Holds:
    def __init__(self, bus: Bus, settings: Settings, ledger: Ledger) -> None:
        self._bus = bus
        self._settings = settings
        self._ledger = ledger
        self._prices = Prices(settings.prices)
        self._turn = asyncio.Lock()

    async def reserve(self, request: Reserve) -> Reservation:
        """Hold the most that a request could cost, if the run's cap and the daily cap allow it."""
        try:
            usd = self._prices.worst_case(request.spender.model, request.most)
        except Unpriced as error:
            return Reservation(outcome="unpriced", reason=str(error))

        async def attempt() -> Reservation:
            who, now = request.spender, datetime.now(UTC)
            if request.hold_id in self._ledger.totals.open:
                return Reservation(outcome="granted")
            if request.hold_id in self._ledger.totals.closed:
                return Reservation(outcome="used")
            # A step makes one request at a time, so an earlier hold of it belongs to a delivery that died.
            await self._charge_in_full(lambda hold: _is_of_step(hold, who.run_id, who.step))
            _, view = await self._bus.get(subjects.RUNS_BUCKET, who.run_id, RunView)
            if view and view.status != "running":
                return Reservation(outcome="wait", reason="the run has stopped")
            settings = self._settings
            limits = Limits(
                view.budget_usd if view else ZERO, settings.daily_budget_usd, settings.max_open_holds
            )
            deadline = now + timedelta(seconds=request.lifetime_s)
            urgent = bool(view and view.urgent)
            hold = Hold(id=request.hold_id, spender=who, usd=usd, at=now, deadline=deadline, urgent=urgent)
            answer = admit(hold, self._ledger.totals, await self._ledger.statement(who.run_id), limits)
            if answer.outcome == "granted":
                await self._record(LedgerEntry(type="reserved", hold=hold))
            return answer

        return await self._in_turn(attempt)

    async def settle(self, request: Settle) -> Settled:
        """Replace a hold with its real cost, or charge it in full if that is unknown."""

        async def attempt() -> Settled:
            hold = self._ledger.totals.open.get(request.hold_id)
            if request.usage is None:
                await self._charge_in_full(
                    lambda hold: hold.id == request.hold_id or _is_of_step(hold, request.run_id, request.step)
                )
                return Settled()
            charged = (await self._ledger.statement(request.run_id)).unconfirmed
            if known := hold or next((hold for hold in charged if hold.id == request.hold_id), None):
                asked_s = request.retry_after_s or 0
                pause_s = max(
                    self._settings.rate_limit_pause_s, asked_s if asked_s <= LONGEST_THROTTLE_S else 0
                )
                entry = LedgerEntry(
                    type="settled" if hold else "corrected",
                    hold=known,
                    usd=self._prices.cost(known.spender.model, request.usage),
                    usage=request.usage,
                    throttled_until=datetime.now(UTC) + timedelta(seconds=pause_s)
                    if request.rate_limited
                    else None,
                )
                await self._record(entry)
            return Settled()

        return await self._in_turn(attempt)

    async def quote(self, request: QuoteRequest) -> Quote:
        """Price some usage without holding anything."""
        try:
            return Quote(usd=sum((self._prices.cost(model, usage) for model, usage in request.usage), ZERO))
        except Unpriced:
            return Quote(usd=None)

    async def expire_holds(self) -> None:
        """Keep charging holds in full as their deadlines pass."""
        while True:
            await self._in_turn(lambda: self._charge_in_full(lambda hold: hold.deadline < datetime.now(UTC)))
            await asyncio.sleep(1)

    async def _charge_in_full(self, lost: Callable[[Hold], bool]) -> None:
        for hold in filter(lost, self._ledger.totals.open.values()):
            await self._record(LedgerEntry(type="unconfirmed", hold=hold))

    async def _record(self, entry: LedgerEntry) -> None:
        await self._ledger.append(entry)
        who = entry.hold.spender
        usd = entry.usd if entry.usage else entry.hold.usd
        log.info(f"hold.{entry.type}", run_id=who.run_id, part=who.part, step=who.step, usd=str(usd))

    async def _in_turn(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Run one change against the up-to-date ledger, and again if another replica wrote first."""
        async with self._turn:
            while True:
                await self._ledger.catch_up()
                with contextlib.suppress(WriteConflict):
                    return await attempt()


def _is_of_step(hold: Hold, run_id: str, step: str | None) -> bool:
    return (hold.spender.run_id, hold.spender.step) == (run_id, step)
