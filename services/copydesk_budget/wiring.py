"""Wires the budget service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.bus.service import Service
from copydesk.contracts.budget import QuoteRequest, Reserve, Settle
from copydesk_budget.telemetry import ObservedLedger
from copydesk_budget.treasury import Treasury


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    ledger = ObservedLedger(service)
    await ledger.open()
    treasury = Treasury(service.bus, service.settings, ledger)
    service.answer(subjects.RESERVE, Reserve, treasury.reserve)
    service.answer(subjects.SETTLE, Settle, treasury.settle)
    service.answer(subjects.QUOTE, QuoteRequest, treasury.quote)
    service.chore(treasury.expire_holds)
    yield
