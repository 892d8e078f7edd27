"""The routes that start, list, follow and steer runs."""

import contextlib
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Header, HTTPException, Query, Request, Response
from sse_starlette import EventSourceResponse, ServerSentEvent

from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import IdTaken, NoServer, Refused
from copydesk.contracts.base import Contract
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.commands import Cancel, Pause, Resume
from copydesk.contracts.events import Event, RunStatus, TaggedEvent
from copydesk.contracts.people import Role
from copydesk.contracts.pipeline import Pipeline
from copydesk.contracts.plan import Plan
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.usecases.refresh import RefreshOrder, request_for
from copydesk_gateway.api.common import BYTES, created, new_router
from copydesk_gateway.auth import CallersBackend, CurrentPerson, until_revoked
from copydesk_gateway.backend import Run

router = new_router()

_LAST_SEQUENCE = 2**63 - 1


class Caller(Contract):
    name: str
    """Empty for the gateway's own token."""
    role: Role


@router.get("/me")
async def read_caller(person: CurrentPerson) -> Caller:
    """Whose token this is."""
    return Caller(name=person.name, role=person.role)


@router.get("/pipelines")
async def list_pipelines(backend: CallersBackend) -> list[Pipeline]:
    return backend.pipelines()


@router.post("/uploads", status_code=201, openapi_extra={"requestBody": {"content": BYTES}})
async def upload(
    backend: CallersBackend, request: Request, name: Annotated[str, Query(min_length=1, max_length=1_000)]
) -> SourceRef:
    """The body is the file itself. Put the answer among a request's `sources`."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file's own bytes as the body, not a multipart form.")
    return await backend.client.upload(name, await request.body())


@router.post("/runs", status_code=201)
async def submit(backend: CallersBackend, request: ResearchRequest, response: Response) -> Run:
    """Answers once the run is accepted. A repeated `id` starts nothing, and gives the earlier run."""
    try:
        run_id = await backend.start(request)
    except IdTaken as taken:
        run_id = taken.run_id
    return await created(backend, run_id, response)


@router.get("/runs/{run_id}")
async def read_run(backend: CallersBackend, run_id: str) -> Run:
    return await backend.run(run_id)


@router.get(
    "/runs/{run_id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}}
)
async def stream_events(
    request: Request,
    backend: CallersBackend,
    run_id: str,
    after: Annotated[int, Query(ge=0, le=_LAST_SEQUENCE)] = 0,
    follow: bool = True,
    last_event_id: Annotated[int | None, Header(ge=0, le=_LAST_SEQUENCE)] = None,
) -> Response:
    """The run's log as server-sent events, from the start or after `Last-Event-ID`."""
    await backend.client.status(run_id)
    log = backend.client.events(
        run_id, follow=follow, after=after if last_event_id is None else last_event_id
    )

    async def stream() -> AsyncIterator[ServerSentEvent]:
        # An outage ends the stream, and the reader comes back with the last id that it saw.
        with contextlib.suppress(NoServer, *BUS_ERRORS):
            async with contextlib.aclosing(until_revoked(request, log)) as allowed:
                async for sequence, event in allowed:
                    yield ServerSentEvent(event.model_dump_json(), id=str(sequence))

    return EventSourceResponse(stream())


@router.get("/runs/{run_id}/cost")
async def read_cost(backend: CallersBackend, run_id: str) -> CostStatement:
    return await backend.client.cost(run_id)


@router.get("/runs/{run_id}/plan")
async def read_plan(backend: CallersBackend, run_id: str) -> Plan:
    if plan := (await backend.client.state(run_id)).plan:
        return plan
    raise Refused(f"{run_id} has no plan yet.")


@router.post("/runs/{run_id}/resume", response_model=TaggedEvent)
async def resume(backend: CallersBackend, run_id: str, order: Resume | None = None) -> Event:
    """Go on, with a new budget or an edited plan if one is given. It also approves a plan that waits."""
    return await backend.send(run_id, order or Resume())


@router.post("/runs/{run_id}/pause", response_model=TaggedEvent)
async def pause(backend: CallersBackend, run_id: str, order: Pause | None = None) -> Event:
    return await backend.send(run_id, order or Pause())


@router.post("/runs/{run_id}/cancel", response_model=TaggedEvent)
async def cancel(backend: CallersBackend, run_id: str, order: Cancel | None = None) -> Event:
    """End a run for good. On a finished report, cancel only the work that is under way."""
    return await backend.send(run_id, order or Cancel())


@router.post("/runs/{run_id}/refresh", status_code=201)
async def refresh(
    backend: CallersBackend,
    person: CurrentPerson,
    run_id: str,
    response: Response,
    order: RefreshOrder | None = None,
) -> Run:
    """Read the run's sources again, and update what has changed. The earlier report stays as it is."""
    earlier = await backend.client.state(run_id)
    request = request_for(earlier, order or RefreshOrder(), may_raise_budget=person.may_raise_budget)
    return await created(backend, await backend.start(request), response)


@router.get("/runs")
async def list_runs(
    backend: CallersBackend,
    response: Response,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
    status: Annotated[list[RunStatus] | None, Query()] = None,
    q: Annotated[str, Query(max_length=200)] = "",
) -> list[Run]:
    """Newest first: those with any given `status` and every word of `q`. `X-Total-Count` counts them."""
    found = await backend.client.runs(words=q, statuses=status or ())
    response.headers["X-Total-Count"] = str(len(found))
    return await backend.priced(found[offset : offset + limit])
