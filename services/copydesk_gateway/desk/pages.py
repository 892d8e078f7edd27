"""The desk's pages. None of them changes anything."""

from collections import defaultdict
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, get_args

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from copydesk.client import NoSuchRun, new_run_id
from copydesk.contracts.ask import ASK
from copydesk.contracts.budget import CostStatement
from copydesk.contracts.events import Event, RestStatus, ReviewOpened, RunStatus
from copydesk.contracts.report import Decision, Report
from copydesk.report.decisions import headline
from copydesk.report.publishing import private_sources
from copydesk.runs.log import replay
from copydesk.runs.state import RunState
from copydesk.runs.view import view_of
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.desk import progress
from copydesk_gateway.desk.forms import reusable_sources
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.wording import NO_KEY, for_the_desk
from copydesk_gateway.revisions import revisions_of

router = APIRouter()

_RUNS_A_PAGE = 50
_FOR_A_PERSON = ("needs_review", "paused")


class _Log(NamedTuple):
    events: list[Event]
    state: RunState
    sequence: int


async def _log(backend: CallersBackend, run_id: str) -> _Log:
    """Read the run's log once for a page, so that the whole page shows one moment."""
    try:
        await backend.client.status(run_id)
    except NoSuchRun as error:
        raise HTTPException(404, for_the_desk(str(error))) from error
    logged = [each async for each in backend.client.events(run_id)]
    events = [each.event for each in logged]
    if (state := replay(events)) is None:
        raise NoSuchRun(run_id)
    return _Log(events, state, logged[-1].sequence)


Log = Annotated[_Log, Depends(_log)]


async def _frame(backend: CallersBackend, run_id: str, log: Log) -> dict[str, Any]:
    """Collect the values that every page of a run shows."""
    run, spend = view_of(log.state, log.sequence), await backend.client.cost(run_id)
    request = log.state.request
    return {
        "run": run.model_copy(update={"reason": for_the_desk(run.reason)}),
        "spend": spend,
        "report": await backend.client.report_of(log.state),
        "composed": log.state.has_full_draft,
        "can_start_again": not (request.is_check or request.follows),
        "follows": request.follows,
        "refreshes": request.refresh and request.refresh.of,
        "suggested_usd": progress.suggested_budget(run, spend.spent_usd, backend.settings.run_budget_usd),
        "headline": headline,
    }


Frame = Annotated[dict[str, Any], Depends(_frame)]


@router.get("/new")
async def new(request: Request, backend: CallersBackend, again: str = "") -> Response:
    earlier = (await _log(backend, again)).state if again else None
    return page(
        request,
        "new",
        ticket=new_run_id(),
        again=again,
        asked=earlier.request.model_dump(exclude={"sources"}, exclude_none=True) if earlier else {},
        kept=reusable_sources(earlier) if earlier else [],
        pipelines=[pipeline for pipeline in backend.pipelines() if pipeline.name != ASK],
        engine=backend.engine,
        no_key=NO_KEY,
        budget=backend.settings.run_budget_usd,
        collections=sorted(backend.settings.collections),
    )


@router.get("/runs/{run_id}")
async def overview(request: Request, log: Log, frame: Frame) -> Response:
    return page(
        request,
        "progress",
        **frame,
        state=log.state,
        private=private_sources(frame["report"]),
        stages=progress.stages(log.state),
        tracks=list(progress.tracks(log.state)),
        with_items=progress.parts_with_items(frame["report"]),
        activity=progress.activity(log.events),
    )


@router.get("/runs/{run_id}/plan")
async def plan(request: Request, log: Log, frame: Frame) -> Response:
    return page(request, "plan", **frame, plan=log.state.plan)


@router.get("/runs/{run_id}/review")
async def review(request: Request, log: Log, frame: Frame, item: str = "", start: str = "") -> Response:
    """Show an open item. A given `item` stays once it has closed; from `start`, go on to an open one."""
    queue = [*frame["report"].review, *frame["report"].suggestions]
    at = next((at for at, each in enumerate(queue) if each.id == (item or start)), None)
    opened = (each for each in log.events if isinstance(each, ReviewOpened) and each.item == item)
    closed = next(opened, None) if at is None else None
    closer = _closer(frame["report"], closed) if closed else None
    return page(
        request, "review", **frame, queue=queue, at=None if closed else at or 0, closed=closed, closer=closer
    )


def _closer(report: Report, item: ReviewOpened) -> Decision | None:
    """Find the decision that closed an item: on the item itself, or else the last on any of its claims."""
    since = [decision for decision in reversed(report.decisions) if decision.at >= item.at]
    named = (decision for decision in since if item.item in (decision.item or "").split())
    return next(named, None) or next(
        (decision for decision in since if {*decision.claims} & {*item.claims}), None
    )


@router.get("/runs/{run_id}/text")
async def text(request: Request, frame: Frame, claim: str = "") -> Response:
    decided = (each for each in reversed(frame["report"].decisions) if claim in each.claims)
    return page(request, "text", **frame, selected=claim, last=next(decided, None))


@router.get("/runs/{run_id}/revisions")
async def revisions(request: Request, log: Log, frame: Frame) -> Response:
    return page(request, "revisions", **frame, revisions=revisions_of(log.events))


@router.get("/runs/{run_id}/sources")
async def sources(request: Request, backend: CallersBackend, frame: Frame) -> Response:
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
    """Add up the costs by one field, largest first, including requests that were cut short."""
    sums: dict[str | None, Decimal] = defaultdict(Decimal)
    for line in spend.lines:
        sums[getattr(line, field)] += line.usd
    for hold in spend.unconfirmed:
        sums[getattr(hold.spender, field)] += hold.usd
    return sorted(sums.items(), key=lambda pair: pair[1], reverse=True)


@router.get("/")
async def runs(
    request: Request,
    backend: CallersBackend,
    offset: Annotated[int, Query(ge=0)] = 0,
    status: RunStatus | Literal[""] = "",
    q: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    found, counts = await backend.client.index.find(q, [status] if status else ())
    # A further question sits under its report, if that is listed too.
    listed, questions = {view.run_id for view in found if view.pipeline != ASK}, defaultdict(list)
    for view in [view for view in found if view.pipeline == ASK]:
        if (followed := await backend.client.index.followed_by(view)) in listed:
            questions[followed].append(view)
    nested = {view.run_id for own in questions.values() for view in own}
    found = [view for view in found if view.run_id not in nested]
    ordered = sorted(found, key=lambda view: view.status not in _FOR_A_PERSON)
    return page(
        request,
        "runs",
        runs=await backend.priced(ordered[offset : offset + _RUNS_A_PAGE]),
        questions=questions,
        total=len(found),
        counts=counts,
        statuses=sorted(("running", *get_args(RestStatus)), key=lambda each: each not in _FOR_A_PERSON),
        for_a_person=_FOR_A_PERSON,
        status=status,
        q=q,
        offset=offset,
        older=offset + _RUNS_A_PAGE if len(found) > offset + _RUNS_A_PAGE else None,
    )
