"""The API's route for taking back a decision."""

from fastapi import APIRouter

from copydesk.contracts.commands import Undo
from copydesk.contracts.events import Event, TaggedEvent
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend

router = APIRouter(prefix="/api", dependencies=api.router.dependencies, responses=api.router.responses)


@router.post("/runs/{run_id}/undo", response_model=TaggedEvent)
async def undo(backend: TheBackend, run_id: str, order: Undo) -> Event:
    """Take back the last decision. It is refused if the one named is no longer the last."""
    return await backend.send(run_id, order)
