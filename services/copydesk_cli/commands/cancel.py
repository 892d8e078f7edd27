"""`cancel`."""

from copydesk.contracts.commands import Cancel
from copydesk_cli.console.terminal import command, load_settings, say, user
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import attach


@command
async def cancel(run_id: r.RunId) -> None:
    async with attach(load_settings()) as stack:
        if (await stack.client.status(run_id)).status != "cancelled":
            await stack.need("orchestrator")
            await stack.client.send(run_id, Cancel(by=user()))
        say(f"{run_id}: cancelled")
