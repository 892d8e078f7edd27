"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.report import files
from copydesk_cli.requests import RunId
from copydesk_cli.stack import attach
from copydesk_cli.terminal import EXIT_CODES, command, load_settings, say, tell
from copydesk_cli.watching import prepare


@command
async def report(
    run_id: RunId,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report goes.")],
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="md|json", help="Repeatable.")
    ] = None,
) -> int:
    prepare(out)
    async with attach(load_settings()) as stack:
        made = await stack.client.report(run_id)
    if not made.claims:
        tell(f"{run_id} has no draft to show. It is {made.status}. {made.reason}")
        return EXIT_CODES[made.status]
    for path in files.write(made, out, formats or files.DEFAULT_FORMATS):
        say(path)
    return 0
