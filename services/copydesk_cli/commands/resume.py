"""`resume`."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.client import Refused
from copydesk.contracts.base import explain
from copydesk.contracts.commands import Resume
from copydesk.contracts.plan import Plan
from copydesk_cli.commands.run import need_workers
from copydesk_cli.console.terminal import BadInput, command, load_settings, user
from copydesk_cli.following import conclude, prepare, watch
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import Stack, attach


@command
async def resume(
    run_id: r.RunId,
    budget: Annotated[str | None, typer.Option(metavar="USD", help="A new total for the run.")] = None,
    out: r.Out = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edited plan, as JSON, to approve.")
    ] = None,
) -> int:
    settings = load_settings()
    try:
        edited = Plan.model_validate(r.read_request(plan)) if plan else None
        order = Resume.model_validate({"by": user(), "budget_usd": budget, "plan": edited})
    except ValueError as error:
        raise BadInput(explain(error)) from error
    prepare(out)
    async with attach(settings) as stack:
        return await go_on(stack, run_id, order, out)


async def go_on(stack: Stack, run_id: str, order: Resume, out: Path | None) -> int:
    view = await stack.client.status(run_id)
    if view.status in ("running", "paused"):
        await need_workers(stack, view.engine)
        async with stack.in_charge_of(run_id):
            try:
                await stack.client.send(run_id, order)
            except Refused:
                # A run whose last result was waiting in the queue ends as soon as there is an orchestrator.
                if (await stack.client.status(run_id)).status in ("running", "paused"):
                    raise
            await watch(stack, run_id, after=view.sequence)
    return await conclude(stack.client, run_id, out)
