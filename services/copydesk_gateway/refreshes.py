"""Bringing a report up to date, as a new run."""

import contextlib
from typing import Annotated

from fastapi import HTTPException, Response
from pydantic import Field

from copydesk.client import NoSuchRun, Refused
from copydesk.contracts.base import Name, Strict, explain
from copydesk.contracts.request import Budget, SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.runs.refresh import inheritance
from copydesk.runs.state import RunState
from copydesk.usecases.refresh import request_for, with_new_copies
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend, ThePerson
from copydesk_gateway.backend import Backend, Run
from copydesk_gateway.people import Person

router = api.new_router()


class RefreshOrder(Strict):
    id: Name | None = None
    """Of the new run. A repeated id starts nothing."""
    sources: Annotated[tuple[SourceRef, ...], Field(max_length=MAX_FILES)] = ()
    """New copies of its files, under the same names, and further sources."""
    known_sources: bool = False
    """Repeat no search, and add nothing new."""
    budget_usd: Budget | None = None
    """By default the earlier run's, or as much of that as the caller may give."""


@router.post("/runs/{run_id}/refresh", status_code=201)
async def refresh(
    backend: TheBackend, person: ThePerson, run_id: str, response: Response, order: RefreshOrder | None = None
) -> Run:
    """Read the run's sources again, and update what has changed. The earlier report stays as it is."""
    return await api.created(backend, await start(backend, person, run_id, order or RefreshOrder()), response)


async def start(backend: Backend, person: Person, run_id: str, order: RefreshOrder) -> str:
    state = await backend.client.state(run_id)
    if cause := obstacle(state):
        raise Refused(cause)
    with contextlib.suppress(NoSuchRun):
        taken = (await backend.client.state(order.id or "")).request.refresh
        if taken is None or taken.of != run_id:
            raise Refused(f"There is already a run {order.id}. Choose another id.")
    try:
        sources = with_new_copies(sources_of(state), order.sources)
        request = request_for(state, sources, order.id, order.budget_usd, known_sources=order.known_sources)
    except ValueError as error:
        raise HTTPException(422, explain(error)) from error
    capped = order.budget_usd is None and not person.may_raise_budget
    return await backend.start(request.model_copy(update={"within_default_budget": capped}))


def sources_of(state: RunState) -> list[SourceRef]:
    return [each for batch in state.intake for each in batch]


def obstacle(state: RunState) -> str:
    """Why the run cannot be refreshed, if it cannot."""
    if state.request.statements:
        return f"Run {state.run_id} checks a document. Check the document again instead."
    try:
        inheritance(state)
    except ValueError as error:
        return str(error)
    return ""
