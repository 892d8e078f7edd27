"""`backup`."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.text import counted
from copydesk_cli.console.terminal import command, load_settings, megabytes, say
from copydesk_cli.launcher.stack import attach
from copydesk_cli.storage import backups, store


@command
async def backup(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    if file.exists():
        raise BadInput(f"{file} already exists. Name a new file.")
    if not file.parent.is_dir():
        raise BadInput(f"There is no folder {file.parent}.")
    # Private, since it holds every source, and under its own name only once it is whole.
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".backup-", delete=False) as partial:
        try:
            async with attach(load_settings()) as stack:
                manifest = await backups.save(store.failing_fast(stack.client.bus), partial)
            partial.flush()
            os.fsync(partial.fileno())
            Path(partial.name).rename(file)
        finally:
            Path(partial.name).unlink(missing_ok=True)
    say(f"Saved {counted(manifest.runs, 'run')} to {file} ({megabytes(file.stat().st_size)}).")
