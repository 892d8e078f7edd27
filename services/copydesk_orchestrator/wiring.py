"""Wires the orchestrator."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.contracts.commands import TaggedCommand
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.tasks import DeadLetter, TaskResult
from copydesk.service.app import Service
from copydesk.service.queue import Delivered
from copydesk_orchestrator.inbox import Inbox
from copydesk_orchestrator.telemetry import observe


@asynccontextmanager
async def wire(service: Service) -> AsyncIterator[None]:
    # The states of runs in flight are many small objects with no cycles, which the collector walks in vain.
    gc.set_threshold(50_000)
    inbox = Inbox(service)
    queue = service.queue(subjects.INBOX_STREAM, "orchestrator", slots=2, batch=32, give_up=inbox.give_up)

    @queue.subscriber(subjects.results("*"), malformed=inbox.discard_result)
    async def on_result(result: TaskResult, message: Delivered) -> None:
        await inbox.result(result, message)

    @queue.subscriber(subjects.REQUESTS, malformed=inbox.reject_request, from_people=True)
    async def on_request(request: ResearchRequest, message: Delivered) -> None:
        await inbox.request(request, message)

    @queue.subscriber(subjects.commands("*"), malformed=inbox.refuse_command, from_people=True)
    async def on_command(command: TaggedCommand, message: Delivered) -> None:
        await inbox.command(command, message)

    @queue.subscriber(subjects.results(subjects.NO_RUN))
    async def on_dead_letter(letter: DeadLetter, message: Delivered) -> None:
        await inbox.log_dead_letter(letter, message)

    @queue.subscriber()
    async def on_stray(message: Delivered) -> None:
        await service.dead_letter(message, "The subject does not end in a run's id.")

    observe(service)
    yield
