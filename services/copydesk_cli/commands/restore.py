"""`restore`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.text import counted
from copydesk_cli.console.terminal import command, load_settings, say
from copydesk_cli.launcher.stack import attach
from copydesk_cli.storage import backups, store


@command
async def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    with_tokens: Annotated[
        bool, typer.Option("--with-tokens", help="Let people's tokens work again, even any revoked since.")
    ] = False,
) -> None:
    settings = load_settings()
    manifest = backups.inspect(file)
    valid = [grant for grant in manifest.tokens if not grant.revoked_at]
    if not with_tokens:
        # The backup cannot know who has been revoked since it was taken.
        now = datetime.now(UTC)
        revoked = (
            grant.model_copy(update={"revoked_at": grant.revoked_at or now}) for grant in manifest.tokens
        )
        manifest = manifest.model_copy(update={"tokens": tuple(revoked)})
    async with attach(settings) as stack:
        bus = store.failing_fast(stack.client.bus)
        if not await backups.is_empty(bus):
            raise BadInput(
                "This server already holds Copydesk's data, and a restore overwrites none. "
                "Point COPYDESK_DATA_DIR at a new folder, or COPYDESK_NATS_URL at a new server."
            )
        if up := await stack.services_up():
            raise BadInput(f"Stop the services first. These are running: {', '.join(up)}.")
        running = await backups.load(bus, file, manifest, settings.nats_replicas)
    say(f"Restored {counted(manifest.runs, 'run')}, as of {manifest.taken_at:%Y-%m-%d %H:%M} UTC.")
    if valid:
        outcome = "work again" if with_tokens else "are revoked. Give new ones with `copydesk token add`"
        say(f"The tokens of {', '.join(grant.name for grant in valid)} {outcome}.")
    for run_id in running:
        say(f"{run_id} was under way, and will be paused. Go on with `copydesk resume {run_id}`.")
