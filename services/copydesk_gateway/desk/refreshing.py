"""The page that starts a refresh."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from copydesk.client import new_run_id
from copydesk.runs.added_sources import sources_given
from copydesk.usecases import refresh
from copydesk_gateway.auth import CallersBackend, CurrentPerson
from copydesk_gateway.desk.forms import Form, checked
from copydesk_gateway.desk.pages import Frame
from copydesk_gateway.desk.rendering import page

router = APIRouter()


@router.get("/runs/{run_id}/refresh")
async def refresh_form(request: Request, backend: CallersBackend, run_id: str, frame: Frame) -> Response:
    state = await backend.client.state(run_id)
    return page(
        request,
        "refresh",
        **frame,
        obstacle=refresh.obstacle(state),
        files={
            label: source for label, source in refresh.labelled(sources_given(state)).items() if source.name
        },
        leads={source.original: source.lead for source in frame["report"].sources if source.original},
        searches=state.request.web or state.request.mcp,
        default_budget=backend.settings.run_budget_usd,
        new_id=new_run_id(),
    )


@router.post("/runs/{run_id}/refresh")
async def start_refresh(backend: CallersBackend, person: CurrentPerson, run_id: str, form: Form) -> Response:
    fields = form.given("id", "budget_usd", "known_sources")
    copies = await form.new_copies(backend.client)
    order = checked(
        refresh.RefreshOrder, **fields, replace=copies, sources=await form.sources(backend.client)
    )
    earlier = await backend.client.state(run_id)
    request = refresh.request_for(earlier, order, may_raise_budget=person.may_raise_budget)
    refreshed = await backend.start(request.model_copy(update={"urgent": True}))
    return RedirectResponse(f"/runs/{refreshed}", 303)
