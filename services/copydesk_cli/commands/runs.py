"""`runs`. It starts no worker."""

import json
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.text import clip
from copydesk_cli.console.terminal import EXIT_CODES, command, load_settings, show, table, tell
from copydesk_cli.inputs.requests import AsJson
from copydesk_cli.launcher.stack import attach


@command
async def runs(
    as_json: AsJson = False,
    status: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only runs with this status. Repeatable.")
    ] = None,
    search: Annotated[
        str, typer.Option(metavar="WORDS", help="Only runs whose question or id has them.")
    ] = "",
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the newest N.")] = None,
) -> None:
    statuses = [each for each in EXIT_CODES if each in (status or ())]
    if unknown := [each for each in status or () if each not in statuses]:
        raise BadInput(f"There is no status {unknown[0]}. Choose from: {', '.join(EXIT_CODES)}.")
    async with attach(load_settings()) as stack:
        views = (await stack.client.runs(words=search, statuses=statuses))[:limit]
        found = [(view, (await stack.client.cost_of(view)).spent_usd) for view in views]
    if as_json:
        print(
            json.dumps(
                [view.model_dump(mode="json") | {"cost_usd": f"{usd:f}"} for view, usd in found], indent=2
            )
        )
    elif found:
        rows = [
            (
                v.run_id,
                v.status,
                f"{v.started_at.astimezone():%Y-%m-%d %H:%M}",
                f"${usd:.2f}",
                clip(v.question, 60),
            )
            for v, usd in found
        ]
        show(table(("Run", "Status", "Started", "Cost", "Question"), rows))
    elif status or search:
        tell("No run matches.")
    else:
        tell("There are no runs yet. Start one with `copydesk run`.")
