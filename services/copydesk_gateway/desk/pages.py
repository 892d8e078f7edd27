"""The desk's pages. None of them changes anything."""

from collections import defaultdict
from decimal import Decimal
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from copydesk.client import NoSuchRun
from copydesk.contracts.budget import CostStatement
from copydesk.report.publishing import private_sources
from copydesk.runs.fold import fold
from copydesk_gateway.access import TheBackend
from copydesk_gateway.desk import progress
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.revisions import revisions_of

router = APIRouter()


async def _frame(backend: TheBackend, run_id: str) -> dict[str, Any]:
    """What every page of a run shows. The view is read first, so that live updates miss nothing."""
    return {
        "run": await backend.client.status(run_id),
        "spend": await backend.client.cost(run_id),
        "report": await backend.client.report(run_id),
    }


Frame = Annotated[dict[str, Any], Depends(_frame)]


@router.get("/new")
async def new(request: Request, backend: TheBackend) -> Response:
    return page(
        request,
        "new",
        pipelines=backend.pipelines(),
        engine=backend.engine,
        budget=backend.settings.run_budget_usd,
        collections=sorted(backend.settings.collections),
    )


@router.get("/runs/{run_id}")
async def overview(request: Request, backend: TheBackend, run_id: str, frame: Frame) -> Response:
    events = [each.event async for each in backend.client.events(run_id)]
    state = fold(events)
    if state is None:
        raise NoSuchRun(run_id)
    return page(
        request,
        "progress",
        **frame,
        state=state,
        private=private_sources(frame["report"]),
        stages=progress.stages(state),
        tracks=list(progress.tracks(state)),
        activity=progress.activity(events),
    )


@router.get("/runs/{run_id}/plan")
async def plan(request: Request, backend: TheBackend, run_id: str, frame: Frame) -> Response:
    return page(request, "plan", **frame, plan=(await backend.client.state(run_id)).plan)


@router.get("/runs/{run_id}/review")
async def review(request: Request, frame: Frame, item: str = "") -> Response:
    queue = [*frame["report"].review, *frame["report"].suggestions]
    at = next((at for at, each in enumerate(queue) if each.id == item), 0)
    return page(request, "review", **frame, queue=queue, at=at)


@router.get("/runs/{run_id}/text")
async def text(request: Request, frame: Frame, claim: str = "") -> Response:
    return page(request, "text", **frame, selected=claim)


@router.get("/runs/{run_id}/revisions")
async def revisions(request: Request, backend: TheBackend, run_id: str, frame: Frame) -> Response:
    found = revisions_of([each.event async for each in backend.client.events(run_id)])
    return page(request, "revisions", **frame, revisions=found)


@router.get("/runs/{run_id}/sources")
async def sources(request: Request, backend: TheBackend, frame: Frame) -> Response:
    citing: dict[str, set[str]] = defaultdict(set)
    for claim in frame["report"].claims:
        for citation in claim.citations:
            citing[citation.source].add(claim.id)
    return page(request, "sources", **frame, citing=citing, collections=sorted(backend.settings.collections))


@router.get("/runs/{run_id}/cost")
async def cost(request: Request, frame: Frame) -> Response:
    totals = {field: _totals(frame["spend"], field) for field in ("stage", "part", "model")}
    return page(request, "cost", **frame, totals=totals)


def _totals(spend: CostStatement, field: str) -> list[tuple[str | None, Decimal]]:
    """Largest first. Requests that were cut short count too, so that each breakdown adds up to the total."""
    sums: dict[str | None, Decimal] = defaultdict(Decimal)
    for line in spend.lines:
        sums[getattr(line, field)] += line.usd
    for hold in spend.unconfirmed:
        sums[getattr(hold.spender, field)] += hold.usd
    return sorted(sums.items(), key=lambda pair: pair[1], reverse=True)
