"""`status`. It starts no worker."""

import json

from copydesk_cli.console.terminal import command, load_settings, out, say
from copydesk_cli.following import progress
from copydesk_cli.inputs.requests import AsJson, RunId
from copydesk_cli.launcher.stack import attach


@command
async def status(run_id: RunId, as_json: AsJson = False) -> None:
    async with attach(load_settings()) as stack:
        view, spend = await stack.client.status(run_id), await stack.client.cost(run_id)
    if as_json:
        print(json.dumps(view.model_dump(mode="json") | {"cost_usd": f"{spend.spent_usd:f}"}, indent=2))
        return
    say(f"{view.question} ({view.pipeline}, {view.engine})")
    if view.by:
        say(f"Started by {view.by}.")
    out.print(progress(view, spend))
    if view.reason:
        say(view.reason)
