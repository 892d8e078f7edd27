"""The HTTP API."""

import contextlib
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer
from sse_starlette import EventSourceResponse, ServerSentEvent

from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import IdTaken, NoServer, Refused
from copydesk.contracts.base import Contract
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.commands import AcceptSuggestions, AddSources, Cancel, Decide, Pause, Resume
from copydesk.contracts.events import Event, RunStatus, TaggedEvent
from copydesk.contracts.people import Role
from copydesk.contracts.pipeline import Pipeline
from copydesk.contracts.plan import Plan
from copydesk.contracts.report import Report, ReportItem
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk_gateway.access import TheBackend, ThePerson, until_revoked
from copydesk_gateway.backend import Backend, Run
from copydesk_gateway.errors import Problem
from copydesk_gateway.revisions import Revision, revisions_of


def new_router() -> APIRouter:
    return APIRouter(
        prefix="/api",
        # The guard checks the token. This only tells readers of the OpenAPI document.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"default": {"model": Problem, "description": "What went wrong"}},
    )


router = new_router()

_MEDIA_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "json": "application/json",
    "html": "text/html; charset=utf-8",
    "changes.html": "text/html; charset=utf-8",
    "pdf": "application/pdf",
    "zip": "application/zip",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
# A report brings its own policy. The sandbox also keeps it, and all that it quotes, out of the desk's origin.
_SANDBOX = (
    "sandbox allow-scripts allow-modals allow-popups allow-popups-to-escape-sandbox; frame-ancestors 'none'"
)
_LAST_SEQUENCE = 2**63 - 1
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
A_FILE: dict[int | str, dict[str, Any]] = {200: {"content": _BYTES}}


class Review(Contract):
    run_id: str
    status: RunStatus
    review: tuple[ReportItem, ...]
    """The open items that block `verified`, most serious first."""
    suggestions: tuple[ReportItem, ...]
    drafts: dict[str, str]
    """Each part's version, which a decision on a single claim must name."""


class Caller(Contract):
    name: str
    """Empty for the gateway's own token."""
    role: Role


@router.get("/me")
async def read_caller(person: ThePerson) -> Caller:
    """Whose token this is."""
    return Caller(name=person.name, role=person.role)


@router.get("/pipelines")
async def list_pipelines(backend: TheBackend) -> list[Pipeline]:
    return backend.pipelines()


@router.post("/uploads", status_code=201, openapi_extra={"requestBody": {"content": _BYTES}})
async def upload(
    backend: TheBackend, request: Request, name: Annotated[str, Query(min_length=1, max_length=1_000)]
) -> SourceRef:
    """The body is the file itself. Put the answer among a request's `sources`."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file's own bytes as the body, not a multipart form.")
    return await backend.client.upload(name, await request.body())


@router.post("/runs", status_code=201)
async def submit(backend: TheBackend, request: ResearchRequest, response: Response) -> Run:
    """Answers once the run is accepted. A repeated `id` starts nothing, and gives the earlier run."""
    try:
        run_id = await backend.start(request)
    except IdTaken as taken:
        run_id = taken.run_id
    return await created(backend, run_id, response)


async def created(backend: Backend, run_id: str, response: Response) -> Run:
    response.headers["Location"] = f"/api/runs/{run_id}"
    return await backend.run(run_id)


@router.get("/runs/{run_id}")
async def read_run(backend: TheBackend, run_id: str) -> Run:
    return await backend.run(run_id)


@router.get(
    "/runs/{run_id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}}
)
async def stream_events(
    request: Request,
    backend: TheBackend,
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
async def read_cost(backend: TheBackend, run_id: str) -> CostStatement:
    return await backend.client.cost(run_id)


@router.get("/runs/{run_id}/plan")
async def read_plan(backend: TheBackend, run_id: str) -> Plan:
    if plan := (await backend.client.state(run_id)).plan:
        return plan
    raise Refused(f"{run_id} has no plan yet.")


@router.get("/runs/{run_id}/revisions")
async def list_revisions(backend: TheBackend, run_id: str) -> list[Revision]:
    """Every version of every part: what changed, why, and what its check found."""
    await backend.client.status(run_id)
    return revisions_of([each.event async for each in backend.client.events(run_id)])


@router.get("/runs/{run_id}/review")
async def read_review(backend: TheBackend, run_id: str) -> Review:
    return Review.model_validate(await backend.client.report(run_id), from_attributes=True)


@router.get("/runs/{run_id}/report")
async def read_report(backend: TheBackend, run_id: str) -> Report:
    """The report as it stands, finished or not."""
    return await backend.client.report(run_id)


@router.get("/runs/{run_id}/report.{format}", response_class=Response, responses=A_FILE)
async def render_report(
    backend: TheBackend,
    run_id: str,
    format: Literal["md", "json", "html", "pdf", "docx"],
    publish: bool = False,
) -> Response:
    """`publish` gives the clean version, which is refused until the run is verified."""
    return await _file(backend, run_id, format, publish=publish)


@router.get("/runs/{run_id}/changes.html", response_class=HTMLResponse)
async def render_changes(backend: TheBackend, run_id: str) -> Response:
    """What a refresh changed."""
    return await _file(backend, run_id, "changes.html")


async def _file(backend: Backend, run_id: str, format: str, *, publish: bool = False) -> Response:
    return download(await backend.render(run_id, format, publish=publish), f"{run_id}.{format}", format)


def download(data: bytes, name: str, format: str) -> Response:
    """The name may be a user's."""
    encoded = quote(name, safe="")
    named = f'filename="{name}"' if encoded == name else f"filename*=UTF-8''{encoded}"
    disposition = "inline" if format.endswith("html") else "attachment"
    headers = {
        "Content-Security-Policy": _SANDBOX,
        "Content-Disposition": f"{disposition}; {named}",
    }
    return Response(data, media_type=_MEDIA_TYPES[format], headers=headers)


@router.post("/runs/{run_id}/review", response_model=TaggedEvent)
async def decide(backend: TheBackend, run_id: str, decision: Decide) -> Event:
    """Settle an open item, or edit or drop any one claim."""
    return await backend.send(run_id, decision)


@router.post("/runs/{run_id}/suggestions", response_model=TaggedEvent)
async def accept_suggestions(
    backend: TheBackend, run_id: str, order: AcceptSuggestions | None = None
) -> Event:
    """Have the editor apply every open suggestion."""
    return await backend.send(run_id, order or AcceptSuggestions())


@router.post("/runs/{run_id}/sources", response_model=TaggedEvent)
async def add_sources(backend: TheBackend, run_id: str, order: AddSources) -> Event:
    """Add sources to a finished report, and check it against them."""
    return await backend.send(run_id, order)


@router.post("/runs/{run_id}/resume", response_model=TaggedEvent)
async def resume(backend: TheBackend, run_id: str, order: Resume | None = None) -> Event:
    """Go on, with a new budget or an edited plan if one is given. It also approves a plan that waits."""
    return await backend.send(run_id, order or Resume())


@router.post("/runs/{run_id}/pause", response_model=TaggedEvent)
async def pause(backend: TheBackend, run_id: str, order: Pause | None = None) -> Event:
    return await backend.send(run_id, order or Pause())


@router.post("/runs/{run_id}/cancel", response_model=TaggedEvent)
async def cancel(backend: TheBackend, run_id: str, order: Cancel | None = None) -> Event:
    """End a run for good."""
    return await backend.send(run_id, order or Cancel())
