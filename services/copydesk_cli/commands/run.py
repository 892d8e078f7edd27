"""`run`, and `submit`, which is `run` without the wait."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from copydesk.bus import groups
from copydesk.client import NoSuchRun, new_run_id
from copydesk.client.local import Address
from copydesk.contracts.request import Engine, ResearchRequest
from copydesk.pipelines.engines import abilities_of
from copydesk.settings import NO_CREDENTIALS, has_credentials
from copydesk_cli.console.terminal import BadInput, command, load_settings, say, tell
from copydesk_cli.following import conclude, prepare, watch
from copydesk_cli.inputs import details, origins
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import SERVICES, Stack, attach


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
            await stack.client.start(asked)
            tell(f"Run {earlier.run_id} already exists, so no new one is started.", "yellow")
            if earlier.status != "running":
                return await conclude(stack.client, earlier.run_id, out)
        return await conclude(stack.client, await see_through(stack, asked, sources), out)


async def see_through(
    stack: Stack, request: ResearchRequest, sources: list[r.Local], *, quiet: bool = False
) -> str:
    """Start a run and follow it until it comes to rest. Gives its id."""
    await need_workers(stack, request.engine)
    run_id = request.id or new_run_id()
    async with stack.in_charge_of(run_id):
        await _send(stack, request.model_copy(update={"id": run_id}), sources)
        # A run that was waiting under this id is now this command's.
        await groups.assign(stack.client.bus, run_id)
        await watch(stack, run_id, quiet=quiet)
    return run_id


async def _send(stack: Stack, request: ResearchRequest, sources: list[r.Local]) -> str:
    run_id = await stack.client.start(await r.with_uploads(stack.client, request, sources))
    if not request.statements:
        origins.remember(stack.settings.data_dir, run_id, sources)
    return run_id


async def need_workers(stack: Stack, engine: Engine) -> None:
    """Workers that are up for everyone have their own credentials."""
    if not await stack.is_shared("editor"):
        _require_credentials(engine)
    elif abilities_of(engine).needs_credentials and has_credentials():
        tell("The services that are already up do the work, with their own key and endpoint.")
    await stack.need(*SERVICES)


async def _submit(stack: Stack, request: ResearchRequest, sources: list[r.Local]) -> int:
    await stack.need("orchestrator")
    run_id = await _send(stack, request, sources)
    say(run_id)
    if not await stack.is_up("editor"):
        tell(f"No worker is running. The run waits for `copydesk up` or `copydesk resume {run_id}`.")
    return 0


def _require_credentials(engine: Engine) -> None:
    if abilities_of(engine).needs_credentials and not has_credentials():
        raise BadInput(NO_CREDENTIALS)
