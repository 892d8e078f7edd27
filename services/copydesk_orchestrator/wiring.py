"""Wires the orchestrator."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.bus.service import Service
from copydesk_orchestrator.inbox import Inbox
from copydesk_orchestrator.telemetry import observe


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    service.consume(subjects.INBOX_STREAM, "orchestrator", None, Inbox(service).receive, slots=2, batch=32)
    observe(service)
    yield
