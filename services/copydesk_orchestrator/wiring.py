"""Wires the orchestrator."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.bus.service import Service
from copydesk_orchestrator.inbox import Inbox
from copydesk_orchestrator.telemetry import observe


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    # The states of runs in flight are many small objects with no cycles, which the collector walks in vain.
    gc.set_threshold(50_000)
    service.consume(subjects.INBOX_STREAM, "orchestrator", None, Inbox(service).receive, slots=2, batch=32)
    observe(service)
    yield
