"""`runs`, `status`, `cost` and `events`. They start no worker."""

import json
from collections import defaultdict
from decimal import Decimal
from typing import Annotated

import typer

from copydesk.client import NoSuchRun
from copydesk.contracts.budget import ZERO, CostLine, Statement
from copydesk.text import clip
from copydesk_cli import lines
from copydesk_cli.requests import AsJson, RunId
from copydesk_cli.stack import attach
from copydesk_cli.terminal import command, load_settings, out, say, show, table, tell
from copydesk_cli.watching import progress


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


@command
async def status(run_id: RunId, as_json: AsJson = False) -> None:
    async with attach(load_settings()) as stack:
        view, spend = await stack.client.status(run_id), await stack.client.cost(run_id)
    if as_json:
        print(json.dumps(view.model_dump(mode="json") | {"cost_usd": f"{spend.spent_usd:f}"}, indent=2))
        return
    say(f"{view.question} ({view.pipeline}, {view.engine})")
    out.print(progress(view, spend))
    if view.reason:
        say(view.reason)


@command
async def cost(run_id: RunId, as_json: AsJson = False) -> None:
    async with attach(load_settings()) as stack:
        view, spend = await stack.client.status(run_id), await stack.client.cost(run_id)
    totals = {
        "budget_usd": view.budget_usd,
        "cost_usd": spend.spent_usd,
        "unconfirmed_usd": spend.unconfirmed_usd,
        "held_usd": spend.held_usd,
    }
    if as_json:
        by = {f"by_{name}": _by(spend, name) for name in ("stage", "part", "role", "model")}
        print(json.dumps(spend.model_dump(mode="json") | totals | by, indent=2, default="{:f}".format))
        return
    if spend.lines:
        show(
            table(
                ("Stage", "Part", "Role", "Model", "Requests", "Tokens in", "Tokens out", "Cost"),
                map(_row, spend.lines),
            )
        )
        say()
        say("By stage: " + ", ".join(f"{stage} ${usd:.2f}" for stage, usd in _by(spend, "stage").items()))
    say(f"Total: ${spend.spent_usd:.4f} of ${view.budget_usd:.2f}")
    if spend.unconfirmed:
        requests = lines.counted(len(spend.unconfirmed), "request")
        say(f"That includes ${spend.unconfirmed_usd:.4f}, the most that {requests} cut short could cost.")
    if spend.open:
        say(f"${spend.held_usd:.4f} more is reserved for requests under way.")


def _row(line: CostLine) -> tuple[object, ...]:
    tokens = (f"{line.input_tokens:,}", f"{line.output_tokens:,}")
    return line.stage, line.part or "", line.role, line.model, line.requests, *tokens, f"${line.usd:.4f}"


def _by(spend: Statement, field: str) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(lambda: ZERO)
    for line in spend.lines:
        sums[getattr(line, field) or "whole report"] += line.usd
    return sums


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
                say(lines.line(event, with_run=run_id is None))
        if run_id and not seen:
            raise NoSuchRun(run_id)
