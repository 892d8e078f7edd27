"""Wires the budget service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.contracts.budget import Quote, QuoteRequest, Reservation, Reserve, Settle, Settled
from copydesk.service.app import Service
from copydesk_budget.holds import Holds
from copydesk_budget.telemetry import ObservedLedger


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    ledger = ObservedLedger(service)
    await ledger.open()
    holds = Holds(service.bus, service.settings, ledger)

    @service.responder(subjects.RESERVE)
    async def reserve(request: Reserve) -> Reservation:
        return await holds.reserve(request)

    @service.responder(subjects.SETTLE)
    async def settle(request: Settle) -> Settled:
        return await holds.settle(request)

    @service.responder(subjects.QUOTE)
    async def quote(request: QuoteRequest) -> Quote:
        return await holds.quote(request)

    service.background(holds.expire_holds)
    yield
