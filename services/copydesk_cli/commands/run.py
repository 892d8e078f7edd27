"""`run`, and `submit`, which is `run` without the wait."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from copydesk.client import NoSuchRun
from copydesk.client.local import Address
from copydesk.contracts.request import ResearchRequest
from copydesk_cli.console.terminal import command, load_settings, say, tell
from copydesk_cli.following import finish, prepare, require_credentials, run_to_rest, send_request
from copydesk_cli.inputs import details
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import Stack, attach

_WEB_BUDGET_USD = 3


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
    site: Annotated[list[str] | None, _texts("--site", "DOMAIN", "Search and read only this site.")] = None,
    exclude_site: Annotated[
        list[str] | None, _texts("--exclude-site", "DOMAIN", "Never read this site.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Leave out pages from before YYYY-MM-DD.")
    ] = None,
    official: Annotated[
        list[str] | None, _texts("--official", "SUBJECT=DOMAIN", "A subject's own site.")
    ] = None,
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
        "sites": site,
        "exclude_sites": exclude_site,
        "since": since,
        "official_sites": official,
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
    if (
        asked.web
        and not settings.searxng_url
        and (asked.budget_usd or settings.run_budget_usd) < _WEB_BUDGET_USD
    ):
        tell("Each of Anthropic's web searches reserves about $0.82, so this run may pause early.", "yellow")
    waits = context.info_name == "run"
    if waits and not (settings.nats_url or Address.read(settings.data_dir)):
        require_credentials(settings, asked.engine, "editor", "checker")
    async with attach(settings) as stack:
        if not waits:
            return await _submit(stack, asked, sources)
        with contextlib.suppress(NoSuchRun):
            earlier = await stack.client.status(asked.id or "")
            await stack.client.start(asked)
            tell(f"Run {earlier.run_id} already exists, so no new one is started.", "yellow")
            if earlier.status != "running":
                return await finish(stack.client, earlier.run_id, out)
        return await finish(stack.client, await run_to_rest(stack, asked, sources), out)


async def _submit(stack: Stack, request: ResearchRequest, sources: list[r.LocalSource]) -> int:
    await stack.need("orchestrator")
    run_id = await send_request(stack, request, sources)
    say(run_id)
    if not await stack.is_up("editor"):
        tell(f"No worker is running. The run waits for `copydesk up` or `copydesk resume {run_id}`.")
    return 0
