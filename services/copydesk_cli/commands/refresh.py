"""`refresh`."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated

import typer

from copydesk.bus import subjects
from copydesk.client import BadInput
from copydesk.contracts.base import explain
from copydesk.contracts.budget import ZERO, CostStatement
from copydesk.contracts.draft import part_of
from copydesk.contracts.library import Preview, Previewed
from copydesk.contracts.request import ResearchRequest
from copydesk.runs.added_sources import sources_given
from copydesk.runs.refresh import effect, reread
from copydesk.runs.state import RunState
from copydesk.text import counted
from copydesk.usecases.refresh import RefreshOrder, request_for
from copydesk_cli.console.terminal import command, load_settings, say, tell
from copydesk_cli.following import finish, prepare, run_to_rest
from copydesk_cli.inputs import details, origins
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import Stack, attach

# A check, a revision and the check of that revision.
_REQUESTS_A_PART = 3


@command
async def refresh(
    run_id: r.RunId,
    source: r.Sources = None,
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=PATH", help="A new copy of the report's file NAME. Repeatable."),
    ] = None,
    source_title: details.Titles = None,
    source_date: details.Dates = None,
    source_url: details.Urls = None,
    out: r.Out = None,
    known_sources: Annotated[
        bool, typer.Option("--known-sources", help="Repeat no search, and add nothing new.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the affected claims and the likely cost.")
    ] = False,
    budget: r.Budget = None,
    new_id: Annotated[str | None, typer.Option("--id", metavar="RUN", help="The new run's id.")] = None,
) -> int:
    settings = load_settings()
    prepare(out)
    async with attach(settings) as stack:
        state = await stack.client.state(run_id)
        known = origins.recall(settings.data_dir, state)
        try:
            order = RefreshOrder.model_validate(
                {"id": new_id, "budget_usd": budget, "known_sources": known_sources}
            )
            sources = origins.sources_now(sources_given(state), known, source or (), replace or ())
        except ValueError as error:
            raise BadInput(explain(error)) from error
        sources = details.with_details(sources, source_title, source_date, source_url)
        request = request_for(state, order, sources=[source.ref for source in sources])
        if unseen := [source for source in sources if source.ref.upload and not source.path]:
            tell(
                f"{counted(len(unseen), 'file')} cannot be found. Give --source to read them again.",
                "yellow",
            )
        if dry_run:
            return await _dry_run(
                stack, state, await r.with_uploads(stack.client, request, sources), known_sources
            )
        return await finish(stack.client, await run_to_rest(stack, request, sources), out)


async def _dry_run(stack: Stack, state: RunState, request: ResearchRequest, known_sources: bool) -> int:
    """Print which sources have changed, which claims that affects, and the likely cost."""
    await stack.need("librarian")
    again = reread(state, state.run_id, known_sources=True).model_copy(update={"sources": request.sources})
    answer = await stack.client.bus.ask(
        subjects.PREVIEW, Preview(again=again), Previewed, patience_s=10, timeout_s=3_600
    )
    await stack.client.discard(request.sources)
    if answer.comparison is None:
        raise BadInput(answer.cause)
    _, affected, flags = effect(state, answer.comparison, datetime.now(UTC).date())
    for change in answer.comparison.sources:
        say(f"{change.change}: {change.uri}", "bold")
    causes = {str(flag.claim_id): flag.problem for flag in flags} | affected
    for claim in (claim for claim in state.claims.values() if claim.id in causes):
        say(f"{claim.id}: {claim.text}")
        say(f"  {causes[claim.id]}", "dim")
    searches = not known_sources and bool(request.web or request.mcp)
    parts = len({part_of(each) for each in affected})
    parts += any(change.change == "new" for change in answer.comparison.sources)
    usd = _likely_cost(await stack.client.cost(state.run_id), parts, searches)
    more = ", and more if the searches find something new" if searches else ""
    say(
        f"{len(affected)} of {counted(len(state.claims), 'claim')} to check again, {len(flags)} to flag.",
        "bold",
    )
    say(f"Likely cost: about ${usd:.2f}{more}.")
    return 0


def _likely_cost(earlier: CostStatement, parts: int, searches: bool) -> Decimal:
    """Estimate a refresh's cost from the earlier run's mean cost of a request."""
    models = [line for line in earlier.lines if line.role != "librarian"]
    mean = sum((line.usd for line in models), ZERO) / max(sum(line.requests for line in models), 1)
    searching = sum((line.usd for line in earlier.lines if line.role == "librarian"), ZERO)
    return mean * parts * _REQUESTS_A_PART + (searching if searches else ZERO)
