"""The list of runs, for the API and for the desk's first page."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response

from copydesk.contracts.events import RestStatus, RunStatus
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend
from copydesk_gateway.backend import Run
from copydesk_gateway.desk.rendering import page

router = APIRouter()

_RUNS_A_PAGE = 50
_FOR_A_PERSON = ("needs_review", "paused")
_Offset = Annotated[int, Query(ge=0)]
_Words = Annotated[str, Query(max_length=200)]


@router.get("/api/runs", dependencies=api.router.dependencies, responses=api.router.responses)
async def list_runs(
    backend: TheBackend,
    response: Response,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    offset: _Offset = 0,
    status: Annotated[list[RunStatus] | None, Query()] = None,
    q: _Words = "",
) -> list[Run]:
    """Newest first: those with any given `status` and every word of `q`. `X-Total-Count` counts them."""
    found = await backend.client.runs(words=q, statuses=status or ())
    response.headers["X-Total-Count"] = str(len(found))
    return await backend.priced(found[offset : offset + limit])


@router.get("/", include_in_schema=False)
async def runs(
    request: Request,
    backend: TheBackend,
    offset: _Offset = 0,
    status: RunStatus | Literal[""] = "",
    q: _Words = "",
) -> Response:
    found, counts = await backend.client.index.find(q, [status] if status else ())
    ordered = sorted(found, key=lambda view: view.status not in _FOR_A_PERSON)
    return page(
        request,
        "runs",
        runs=await backend.priced(ordered[offset : offset + _RUNS_A_PAGE]),
        total=len(found),
        counts=counts,
        statuses=sorted(("running", *get_args(RestStatus)), key=lambda each: each not in _FOR_A_PERSON),
        for_a_person=_FOR_A_PERSON,
        status=status,
        q=q,
        offset=offset,
        older=offset + _RUNS_A_PAGE if len(found) > offset + _RUNS_A_PAGE else None,
    )
