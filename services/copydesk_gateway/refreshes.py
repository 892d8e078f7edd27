"""Bringing a report up to date, as a new run."""

from fastapi import Response

from copydesk.usecases.refresh import RefreshOrder, request_for
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend, ThePerson
from copydesk_gateway.backend import Run

router = api.new_router()


@router.post("/runs/{run_id}/refresh", status_code=201)
async def refresh(
    backend: TheBackend, person: ThePerson, run_id: str, response: Response, order: RefreshOrder | None = None
) -> Run:
    """Read the run's sources again, and update what has changed. The earlier report stays as it is."""
    earlier = await backend.client.state(run_id)
    request = request_for(earlier, order or RefreshOrder(), may_raise_budget=person.may_raise_budget)
    return await api.created(backend, await backend.start(request), response)
