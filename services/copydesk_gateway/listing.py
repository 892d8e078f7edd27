"""The list of runs, for the API and for the desk's first page."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from copydesk_gateway import api
from copydesk_gateway.access import TheBackend
from copydesk_gateway.backend import Run
from copydesk_gateway.desk.rendering import page

router = APIRouter()

_RUNS_A_PAGE = 50


@router.get("/api/runs", dependencies=api.router.dependencies, responses=api.router.responses)
async def list_runs(
    backend: TheBackend,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> list[Run]:
    """Newest first."""
    return await backend.runs(limit, offset)


@router.get("/", include_in_schema=False)
async def runs(request: Request, backend: TheBackend, offset: Annotated[int, Query(ge=0)] = 0) -> Response:
    found = await backend.runs(_RUNS_A_PAGE + 1, offset)
    older = offset + _RUNS_A_PAGE if len(found) > _RUNS_A_PAGE else None
    return page(request, "runs", runs=found[:_RUNS_A_PAGE], offset=offset, older=older)
