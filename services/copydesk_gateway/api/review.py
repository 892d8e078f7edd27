"""The routes that show a run's open items and settle them."""

from copydesk.contracts.base import Contract
from copydesk.contracts.commands import AcceptSuggestions, AddSources, Decide, Undo
from copydesk.contracts.events import Event, RunStatus, TaggedEvent
from copydesk.contracts.report import ReportItem
from copydesk_gateway.api.common import new_router
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.revisions import Revision, revisions_of

router = new_router()


class Review(Contract):
    run_id: str
    status: RunStatus
    review: tuple[ReportItem, ...]
    """The open items that block `verified`, most serious first."""
    suggestions: tuple[ReportItem, ...]
    drafts: dict[str, str]
    """Each part's version, which a decision on a single claim must name."""


@router.get("/runs/{run_id}/review")
async def read_review(backend: CallersBackend, run_id: str) -> Review:
    return Review.model_validate(await backend.client.report(run_id), from_attributes=True)


@router.get("/runs/{run_id}/revisions")
async def list_revisions(backend: CallersBackend, run_id: str) -> list[Revision]:
    """Every version of every part: what changed, why, and what its check found."""
    await backend.client.status(run_id)
    return revisions_of([each.event async for each in backend.client.events(run_id)])


@router.post("/runs/{run_id}/review", response_model=TaggedEvent)
async def decide(backend: CallersBackend, run_id: str, decision: Decide) -> Event:
    """Settle an open item, or edit or drop any one claim."""
    return await backend.send(run_id, decision)


@router.post("/runs/{run_id}/suggestions", response_model=TaggedEvent)
async def accept_suggestions(
    backend: CallersBackend, run_id: str, order: AcceptSuggestions | None = None
) -> Event:
    """Have the editor apply every open suggestion."""
    return await backend.send(run_id, order or AcceptSuggestions())


@router.post("/runs/{run_id}/sources", response_model=TaggedEvent)
async def add_sources(backend: CallersBackend, run_id: str, order: AddSources) -> Event:
    """Add sources to a finished report, and check it against them."""
    return await backend.send(run_id, order)


@router.post("/runs/{run_id}/undo", response_model=TaggedEvent)
async def undo(backend: CallersBackend, run_id: str, order: Undo) -> Event:
    """Take back the last decision. It is refused if the one named is no longer the last."""
    return await backend.send(run_id, order)
