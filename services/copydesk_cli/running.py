"""`run`, `submit`, `resume` and `cancel`."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from copydesk.client import NoSuchRun, Refused
from copydesk.contracts.base import explain
from copydesk.contracts.commands import Cancel, Resume
from copydesk.contracts.plan import Plan
from copydesk.contracts.request import ResearchRequest
from copydesk.local import Address
from copydesk.settings import NO_CREDENTIALS, has_credentials
from copydesk_cli import details, origins
from copydesk_cli import requests as r
from copydesk_cli.stack import SERVICES, Stack, attach
from copydesk_cli.terminal import BadInput, command, load_settings, say, tell, user
from copydesk_cli.watching import conclude, prepare, watch


def _texts(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{description} Repeatable.")


@command
async def run(
    context: typer.Context,
    question: Annotated[str | None, typer.Argument(metavar="QUESTION")] = None,
    request: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A request as JSON; options override it.")
    ] = None,
    source: r.Sources = None,
    source_title: details.Titles = None,
    source_date: details.Dates = None,
    source_url: details.Urls = None,
    subject: Annotated[list[str] | None, _texts("--subject", "NAME", "A product or company.")] = None,
    pipeline: Annotated[str | None, typer.Option(metavar="NAME", help="See `copydesk pipelines`.")] = None,
    budget: r.Budget = None,
    engine: r.Engine = None,
    web: Annotated[bool, typer.Option("--web", help="Allow web search.")] = False,
    mcp: Annotated[list[str] | None, _texts("--mcp", "NAME", "A configured MCP server to search.")] = None,
    run_id: Annotated[
        str | None, typer.Option("--id", metavar="RUN", help="A repeated id starts no second run.")
    ] = None,
    out: r.Out = None,
    words: Annotated[int | None, typer.Option(metavar="N", help="The report's length.")] = None,
    audience: Annotated[str | None, typer.Option(metavar="TEXT", help="Who will read it.")] = None,
    voice: Annotated[Path | None, typer.Option(metavar="FILE", help="A style guide, as text.")] = None,
    keyword: Annotated[list[str] | None, _texts("--keyword", "TEXT", "A phrase that must appear.")] = None,
    dimension: Annotated[list[str] | None, _texts("--dimension", "TEXT", "A thing to compare on.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The report's language, such as de.")
    ] = None,
    approve_plan: Annotated[bool, typer.Option("--approve-plan", help="Pause after planning.")] = False,
) -> int:
    settings = load_settings()
    options = {
        "question": question,
        "subjects": subject,
        "pipeline": pipeline,
        "budget_usd": budget,
        "engine": engine,
        "web": web or None,
        "mcp": mcp,
        "id": run_id,
        "words": words,
        "audience": audience,
        "voice": r.read_text(voice) if voice else None,
        "keywords": keyword,
        "dimensions": dimension,
        "language": language,
        "approve_plan": approve_plan or None,
    }
    fields = (r.read_request(request) if request else {}) | {
        k: v for k, v in options.items() if v is not None
    }
    sources = details.with_details(r.find_sources(source), source_title, source_date, source_url)
    asked = r.make_request(settings, fields, sources)
    prepare(out)
    waits = context.info_name == "run"
    if waits and not (settings.nats_url or Address.read(settings.data_dir)):
        _require_credentials(asked.engine)
    async with attach(settings) as stack:
        if not waits:
            return await _submit(stack, asked, sources)
        with contextlib.suppress(NoSuchRun):
            earlier = await stack.client.status(asked.id or "")
            tell(f"Run {earlier.run_id} already exists, so no new one is started.", "yellow")
            if earlier.status != "running":
                return await conclude(stack.client, earlier.run_id, out)
        started = await start(stack, asked, sources)
        await watch(stack, started)
        return await conclude(stack.client, started, out)


submit = run


async def start(stack: Stack, request: ResearchRequest, sources: list[r.Local]) -> str:
    await need_workers(stack, request.engine)
    return await _send(stack, request, sources)


async def _send(stack: Stack, request: ResearchRequest, sources: list[r.Local]) -> str:
    run_id = await stack.client.submit(await r.with_uploads(stack.client, request, sources))
    if not request.statements:
        origins.remember(stack.settings.data_dir, run_id, sources)
    return run_id


async def need_workers(stack: Stack, engine: str) -> None:
    """Workers that are already up have their own credentials."""
    if not await stack.is_up("editor"):
        _require_credentials(engine)
    await stack.need(*SERVICES)


async def _submit(stack: Stack, request: ResearchRequest, sources: list[r.Local]) -> int:
    await stack.need("orchestrator")
    run_id = await _send(stack, request, sources)
    say(run_id)
    if not await stack.is_up("editor"):
        tell(f"No worker is running. The run waits for `copydesk up` or `copydesk resume {run_id}`.")
    return 0


def _require_credentials(engine: str) -> None:
    if engine == "claude" and not has_credentials():
        raise BadInput(NO_CREDENTIALS)


@command
async def resume(
    run_id: r.RunId,
    budget: Annotated[str | None, typer.Option(metavar="USD", help="A new total for the run.")] = None,
    out: r.Out = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edited plan, as JSON, to approve.")
    ] = None,
) -> int:
    settings = load_settings()
    try:
        edited = Plan.model_validate(r.read_request(plan)) if plan else None
        order = Resume.model_validate({"by": user(), "budget_usd": budget, "plan": edited})
    except ValueError as error:
        raise BadInput(explain(error)) from error
    prepare(out)
    async with attach(settings) as stack:
        return await go_on(stack, run_id, order, out)


async def go_on(stack: Stack, run_id: str, order: Resume, out: Path | None) -> int:
    view = await stack.client.status(run_id)
    if view.status in ("running", "paused"):
        await need_workers(stack, view.engine)
        try:
            await stack.client.send(run_id, order)
        except Refused:
            # A run whose last result was waiting in the queue ends as soon as there is an orchestrator.
            if (await stack.client.status(run_id)).status in ("running", "paused"):
                raise
        await watch(stack, run_id, after=view.sequence)
    return await conclude(stack.client, run_id, out)


@command
async def cancel(run_id: r.RunId) -> None:
    async with attach(load_settings()) as stack:
        if (await stack.client.status(run_id)).status != "cancelled":
            await stack.need("orchestrator")
            await stack.client.send(run_id, Cancel(by=user()))
        say(f"{run_id}: cancelled")
