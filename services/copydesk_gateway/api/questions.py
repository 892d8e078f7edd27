"""The API's routes for further questions on a run."""

import asyncio
import contextlib
from typing import Annotated

from fastapi import Query, Response

from copydesk.contracts.ask import Ask, Reply
from copydesk.contracts.commands import AddAnswer
from copydesk.contracts.events import Event, TaggedEvent
from copydesk_gateway.api.common import new_router
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.backend import Backend

router = new_router()

Wait = Annotated[float, Query(ge=0, le=600, description="How many seconds to wait for the answer.")]


@router.post("/runs/{run_id}/ask", status_code=201)
async def ask(
    backend: CallersBackend, run_id: str, question: Ask, response: Response, wait_s: Wait = 60
) -> Reply:
    """A short checked answer from the run's sources and claims. While it is `running`, read it again."""
    answer_id = await backend.ask(run_id, question)
    response.headers["Location"] = f"/api/runs/{answer_id}/answer"
    return await _reply(backend, answer_id, wait_s)


@router.get("/runs/{run_id}/answer")
async def read_answer(backend: CallersBackend, run_id: str, wait_s: Wait = 0) -> Reply:
    """The answer of a run that `ask` started."""
    return await _reply(backend, run_id, wait_s)


@router.post("/runs/{run_id}/answers", response_model=TaggedEvent)
async def add_answer(backend: CallersBackend, run_id: str, order: AddAnswer) -> Event:
    """Add a verified answer to the report, where it is checked again."""
    return await backend.send(run_id, order)


async def _reply(backend: Backend, answer_id: str, wait_s: float) -> Reply:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(wait_s):
            await backend.client.wait(answer_id)
    return await backend.client.reply(answer_id)
