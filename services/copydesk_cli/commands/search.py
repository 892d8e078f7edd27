"""`search`."""

from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.contracts.base import explain
from copydesk.contracts.search import DEFAULT_CHARS, Extract, SearchQuery
from copydesk_cli.console.terminal import command, load_settings, say, tell
from copydesk_cli.inputs.requests import AsJson, Sources, find_sources, upload
from copydesk_cli.launcher.stack import attach


@command
async def search(
    queries: Annotated[list[str] | None, typer.Argument(metavar="QUERY...")] = None,
    source: Sources = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Search this run's sources.")
    ] = None,
    subject: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Its own documents come first. Any further ones are its rivals."),
    ] = None,
    read: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="`sources`, `s1 outline`, `s1 page 4` or `s1 HEADING`. Repeatable."
        ),
    ] = None,
    chars: Annotated[int, typer.Option(metavar="N", help="The most text to show.")] = DEFAULT_CHARS,
    as_json: AsJson = False,
) -> None:
    if bool(source) == (run is not None):
        raise BadInput("Give either --source or --run.")
    first, *rivals = subject or [""]
    try:
        wanted = SearchQuery(queries=tuple(queries or ()), read=tuple(read or ()), subject=first, chars=chars)
    except ValueError as error:
        raise BadInput(explain(error)) from error
    found = find_sources(source)
    async with attach(load_settings()) as stack:
        if run is not None:
            await stack.client.status(run)
        await stack.need("librarian")
        sources = await upload(stack.client, found)
        shown = await stack.client.search(
            *wanted.queries,
            run_id=run,
            sources=sources,
            subject=wanted.subject,
            rivals=rivals,
            read=wanted.read,
            chars=wanted.chars,
        )
        await stack.client.discard(sources)
    for extract in shown.extracts:
        if as_json:
            print(extract.model_dump_json())
        else:
            _show(extract)
    for note in shown.notes:
        tell(note, "yellow")
    if not shown.extracts:
        tell("Nothing was found.")


def _show(extract: Extract) -> None:
    whose = {"rival": f"a rival's words: {extract.owner}", "other": "not the subject's own document"}
    ids = " to ".join(dict.fromkeys(line.id for line in (*extract.passages[:1], *extract.passages[-1:])))
    place = ", ".join(filter(None, [f"{extract.source_id} {extract.source}".strip(), extract.locator]))
    say(" ".join([place, *(f"[{each}]" for each in (ids, whose.get(extract.whose)) if each)]), "bold")
    say(extract.text)
    say()
