"""Wires the budget service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.bus.service import Service
from copydesk.contracts.budget import Quote, QuoteRequest, Reservation, Reserve, Settle, Settled
from copydesk_budget.telemetry import ObservedLedger
from copydesk_budget.treasury import Treasury


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    ledger = ObservedLedger(service)
    await ledger.open()
    treasury = Treasury(service.bus, service.settings, ledger)

    @service.responder(subjects.RESERVE)
    async def reserve(request: Reserve) -> Reservation:
        return await treasury.reserve(request)

    @service.responder(subjects.SETTLE)
    async def settle(request: Settle) -> Settled:
        return await treasury.settle(request)

    @service.responder(subjects.QUOTE)
    async def quote(request: QuoteRequest) -> Quote:
        return await treasury.quote(request)

    service.chore(treasury.expire_holds)
    yield
