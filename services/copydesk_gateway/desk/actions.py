"""What the desk's forms do. Each answers with the page to go to next."""

from urllib.parse import quote, urlencode, urlsplit

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from copydesk.client import Refused
from copydesk.contracts.commands import AcceptSuggestions, AddSources, Cancel, Decide, Pause, Resume, Undo
from copydesk.contracts.events import RunResumed
from copydesk.contracts.request import ResearchRequest
from copydesk_gateway.auth import NAME_COOKIE, CallersBackend, name_of
from copydesk_gateway.desk import sending
from copydesk_gateway.desk.forms import Form, checked, language_code
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.sending import blocked_decision_page, send

router = APIRouter()

_A_YEAR_S = 365 * 24 * 3600


@router.post("/name")
async def sign_as(request: Request, form: Form) -> RedirectResponse:
    path = "/" + quote(form.text("back").lstrip("/"))
    came_from = urlsplit(request.headers.get("referer", ""))
    response = _to(f"{path}?{came_from.query}" if came_from.path == path and came_from.query else path)
    response.set_cookie(NAME_COOKIE, quote(form.text("name")[:100]), max_age=_A_YEAR_S, httponly=True)
    return response


@router.post("/new")
async def start(backend: CallersBackend, form: Form) -> RedirectResponse:
    asked = checked(
        ResearchRequest,
        question=form.text("question"),
        language=language_code(form.text("language") or "en"),
        **form.given("id", "pipeline", "engine", "budget_usd", "words", "audience", "voice"),
        **form.given("web", "since", "approve_plan"),
        **{name: form.lines(name) for name in ("dimensions", "keywords", "official_sites")},
        **{name: form.names(name) for name in ("subjects", "mcp", "sites", "exclude_sites")},
        sources=[*await form.kept_sources(backend.client), *await form.sources(backend.client)],
    )
    return _to(f"/runs/{await sending.start(backend, asked, form.text('ticket'))}")


@router.post("/runs/{run_id}/decide")
async def decide(request: Request, backend: CallersBackend, run_id: str, form: Form) -> Response:
    fields = form.given("action", "item", "claim", "draft", "text", "reason", "whole")
    decision = checked(
        Decide, by=_by(request), override=form.all("override"), cites=form.all("cite"), **fields
    )

    if decision.action == "edit" and not (decision.claim or decision.cites):
        raise HTTPException(422, "An answer needs its evidence. Find the passage that says so, and tick it.")

    async def obstacle() -> Response | None:
        return blocked_decision_page(request, await backend.client.state(run_id), decision, form.text("next"))

    # Asked first, so that a decision which waits does not fill the log with refusals.
    if (answer := await obstacle()) and not await sending.was_applied(backend, run_id, form):
        return answer
    try:
        await send(backend, run_id, form, decision)
    except Refused as refusal:
        if refusal.rules or not (answer := await obstacle()):
            raise
        return answer
    if decision.item:
        return _to(f"/runs/{run_id}/review", start=form.text("next"))
    return _to(f"/runs/{run_id}/text", claim=str(decision.claim))


@router.post("/runs/{run_id}/undo")
async def undo(request: Request, backend: CallersBackend, run_id: str, form: Form) -> RedirectResponse:
    order = checked(Undo, by=_by(request), **form.given("decision", "reason"))
    await send(backend, run_id, form, order)
    undone = (await backend.client.state(run_id)).undone
    decision = next((e.decided.decision for e in undone if e.decided.decision.id == order.decision), None)
    if decision and not decision.item:
        return _to(f"/runs/{run_id}/text", claim=str(decision.claim))
    return _to(f"/runs/{run_id}/review", start=str(decision.item) if decision else "")


@router.post("/runs/{run_id}/suggestions")
async def accept_suggestions(
    request: Request, backend: CallersBackend, run_id: str, form: Form
) -> RedirectResponse:
    await send(backend, run_id, form, AcceptSuggestions(by=_by(request)))
    return _to(f"/runs/{run_id}/review")


@router.post("/runs/{run_id}/sources")
async def add_sources(request: Request, backend: CallersBackend, run_id: str, form: Form) -> RedirectResponse:
    sources = await form.sources(backend.client)
    if not sources:
        raise Refused("Choose a file or give a link to add.")
    await send(backend, run_id, form, checked(AddSources, by=_by(request), sources=sources))
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/plan")
async def approve(request: Request, backend: CallersBackend, run_id: str, form: Form) -> RedirectResponse:
    proposed = (await backend.client.state(run_id)).plan
    if proposed is None:
        raise Refused("There is no plan to approve yet.")
    order = checked(Resume, by=_by(request), plan=form.plan(proposed), **form.given("budget_usd"))
    try:
        await send(backend, run_id, form, order)
    except Refused as refusal:
        log = [each.event async for each in backend.client.events(run_id)]
        if first := next((each for each in log if isinstance(each, RunResumed) and each.approves), None):
            raise Refused(f"{first.by} has already approved the plan, without your changes.") from refusal
        raise
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/resume")
async def resume(request: Request, backend: CallersBackend, run_id: str, form: Form) -> RedirectResponse:
    # The page may be from before the plan was made, and resuming would approve that unread.
    if (await backend.client.status(run_id)).cause == "plan":
        return _to(f"/runs/{run_id}/plan")
    await send(backend, run_id, form, checked(Resume, by=_by(request), **form.given("budget_usd")))
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/pause")
async def pause(request: Request, backend: CallersBackend, run_id: str, form: Form) -> RedirectResponse:
    await send(backend, run_id, form, Pause(by=_by(request)))
    return _to(f"/runs/{run_id}")


@router.post("/runs/{run_id}/cancel")
async def cancel(request: Request, backend: CallersBackend, run_id: str, form: Form) -> RedirectResponse:
    await send(backend, run_id, form, Cancel(by=_by(request)))
    return _to(f"/runs/{run_id}")


def _by(request: Request) -> str:
    return name_of(request) or "anonymous"


def _to(path: str, **query: str) -> RedirectResponse:
    given = urlencode({name: value for name, value in query.items() if value})
    return RedirectResponse(f"{path}?{given}" if given else path, 303)


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    await request.app.state.people.sign_out(request)
    response = RedirectResponse("/signed-out", 303)
    response.delete_cookie(request.app.state.people.cookie)
    return response


@router.get("/signed-out")
async def signed_out(request: Request) -> Response:
    return page(request, "sign_in", detail="You are signed out.", back="/", query=())
