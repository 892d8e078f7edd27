"""`events`. It starts no worker."""

import json
from typing import Annotated

import typer

from copydesk.client import NoSuchRun
from copydesk.client.event_text import log_line
from copydesk_cli.console.terminal import command, load_settings, out, say
from copydesk_cli.launcher.stack import attach


@command
async def events(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new events.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    async with attach(load_settings()) as stack:
        seen = False
        async for _, event in stack.client.events(run_id, follow=follow):
            seen = True
            if as_json:
                print(json.dumps(event.model_dump(mode="json")))
            else:
                say(log_line(event, with_run=run_id is None))
            if out.quiet:
                return
        if run_id and not seen:
            raise NoSuchRun(run_id)
