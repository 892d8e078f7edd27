"""The API's routes for further questions on a run."""

import asyncio
import contextlib
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from copydesk.client import Refused
from copydesk.contracts.ask import Ask, Reply
from copydesk.contracts.base import explain
from copydesk.contracts.commands import AddAnswer
from copydesk.contracts.events import Event, TaggedEvent
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend
from copydesk_gateway.backend import Backend

router = APIRouter(
    prefix="/api/runs/{run_id}", dependencies=api.router.dependencies, responses=api.router.responses
)

Wait = Annotated[float, Query(ge=0, le=600, description="How many seconds to wait for the answer.")]


@router.post("/ask", status_code=201)
async def ask(
    backend: TheBackend, run_id: str, question: Ask, response: Response, wait_s: Wait = 60
) -> Reply:
    """A short checked answer from the run's sources and claims. While it is `running`, read it again."""
    answer_id = await start(backend, run_id, question)
    response.headers["Location"] = f"/api/runs/{answer_id}/answer"
    return await _reply(backend, answer_id, wait_s)


@router.get("/answer")
async def read_answer(backend: TheBackend, run_id: str, wait_s: Wait = 0) -> Reply:
    """Of a run that `ask` started."""
    return await _reply(backend, run_id, wait_s)


@router.post("/answers", response_model=TaggedEvent)
async def add_answer(backend: TheBackend, run_id: str, order: AddAnswer) -> Event:
    """Add a verified answer to the report, where it is checked again."""
    return await backend.send(run_id, order)


async def start(backend: Backend, run_id: str, question: Ask) -> str:
    try:
        return await backend.start(await backend.client.request_for(run_id, question))
    except Refused as refusal:
        raise HTTPException(422, str(refusal)) from refusal
    except ValueError as error:
        raise HTTPException(422, explain(error)) from error


async def _reply(backend: Backend, answer_id: str, wait_s: float) -> Reply:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(wait_s):
            await backend.client.wait(answer_id)
    return await backend.client.reply(answer_id)
