"""`runs`. It starts no worker."""

import json

from copydesk.text import clip
from copydesk_cli.console.terminal import command, load_settings, show, table, tell
from copydesk_cli.inputs.requests import AsJson
from copydesk_cli.launcher.stack import attach


@command
async def runs(as_json: AsJson = False) -> None:
    async with attach(load_settings()) as stack:
        found = [
            (view, (await stack.client.cost(view.run_id)).spent_usd) for view in await stack.client.runs()
        ]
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
    else:
        tell("There are no runs yet. Start one with `copydesk run`.")
