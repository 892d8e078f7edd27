"""`resume`."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.contracts.base import explain
from copydesk.contracts.commands import Resume
from copydesk.contracts.plan import Plan
from copydesk_cli.console.terminal import command, load_settings, user
from copydesk_cli.following import prepare, resume_run
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import attach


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
        return await resume_run(stack, run_id, order, out)
