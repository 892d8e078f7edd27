"""What the desk's forms do. Each answers with the page to go to next."""

import contextlib
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse

from copydesk.client import NoSuchRun, Refused
from copydesk.contracts.commands import AcceptSuggestions, AddSources, Cancel, Decide, Pause, Resume
from copydesk.contracts.request import ResearchRequest
from copydesk_gateway.access import TheBackend
from copydesk_gateway.desk.forms import Form, checked
from copydesk_gateway.desk.rendering import NAME_COOKIE, reviewer

router = APIRouter()

_A_YEAR_S = 365 * 24 * 3600


@router.post("/name")
async def sign_as(form: Form) -> RedirectResponse:
    response = _to("/" + quote(form.text("back").lstrip("/")))
    response.set_cookie(NAME_COOKIE, quote(form.text("name")[:100]), max_age=_A_YEAR_S, httponly=True)
    return response


@router.post("/new")
async def start(backend: TheBackend, form: Form) -> RedirectResponse:
    with contextlib.suppress(NoSuchRun):
        earlier = await backend.client.status(form.text("id"))
        raise Refused(f"There is already a run {earlier.run_id}. Choose another id, or leave it empty.")
    request = checked(
        ResearchRequest,
        question=form.text("question"),
        **form.given("id", "pipeline", "engine", "budget_usd", "words", "audience", "language", "voice"),
        **form.given("web", "approve_plan"),
        **{name: form.lines(name) for name in ("subjects", "dimensions", "keywords", "mcp")},
        sources=await form.sources(backend.client),
    )
    return _to(f"/runs/{await backend.submit(request)}")


@router.post("/runs/{run_id}/decide")
async def decide(request: Request, backend: TheBackend, run_id: str, form: Form) -> RedirectResponse:
    fields = form.given("action", "item", "claim", "draft", "text", "reason")
    decision = checked(
        Decide, by=_by(request), override=form.all("override"), cites=form.all("cite"), **fields
    )
    await backend.send(run_id, decision)
    if decision.item:
        return _to(f"/runs/{run_id}/review", item=form.text("next"))
    return _to(f"/runs/{run_id}/text", claim=str(decision.claim))


@router.post("/runs/{run_id}/suggestions")
async def accept_suggestions(request: Request, backend: TheBackend, run_id: str) -> RedirectResponse:
    await backend.send(run_id, AcceptSuggestions(by=_by(request)))
    return _to(f"/runs/{run_id}/review")


@router.post("/runs/{run_id}/sources")
async def add_sources(request: Request, backend: TheBackend, run_id: str, form: Form) -> RedirectResponse:
    sources = await form.sources(backend.client)
    if not sources:
        raise Refused("Choose a file or give a link to add.")
    await backend.send(run_id, checked(AddSources, by=_by(request), sources=sources))
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/plan")
async def approve(request: Request, backend: TheBackend, run_id: str, form: Form) -> RedirectResponse:
    proposed = (await backend.client.state(run_id)).plan
    if proposed is None:
        raise Refused("There is no plan to approve yet.")
    order = checked(Resume, by=_by(request), plan=form.plan(proposed), **form.given("budget_usd"))
    await backend.send(run_id, order)
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/resume")
async def resume(request: Request, backend: TheBackend, run_id: str, form: Form) -> RedirectResponse:
    await backend.send(run_id, checked(Resume, by=_by(request), **form.given("budget_usd")))
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/pause")
async def pause(request: Request, backend: TheBackend, run_id: str) -> RedirectResponse:
    await backend.send(run_id, Pause(by=_by(request)))
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/cancel")
async def cancel(request: Request, backend: TheBackend, run_id: str) -> RedirectResponse:
    await backend.send(run_id, Cancel(by=_by(request)))
    return _to(f"/runs/{run_id}")


def _by(request: Request) -> str:
    return reviewer(request) or "anonymous"


def _to(path: str, **query: str) -> RedirectResponse:
    given = urlencode({name: value for name, value in query.items() if value})
    return RedirectResponse(f"{path}?{given}" if given else path, 303)
