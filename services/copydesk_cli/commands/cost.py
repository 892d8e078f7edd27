"""`cost`. It starts no worker."""

import json
from collections import defaultdict
from decimal import Decimal

from copydesk.contracts.budget import ZERO, CostLine, CostStatement
from copydesk.text import counted
from copydesk_cli.console.terminal import command, load_settings, say, show, table
from copydesk_cli.inputs.requests import AsJson, RunId
from copydesk_cli.launcher.stack import attach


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
        requests = counted(len(spend.unconfirmed), "request")
        most = f"${spend.unconfirmed_usd:.4f}"
        say(f"That includes {most}, the highest possible cost of {requests} with no reported usage.")
    if spend.open:
        say(f"${spend.held_usd:.4f} more is reserved for requests under way.")


def _row(line: CostLine) -> tuple[object, ...]:
    tokens = (f"{line.input_tokens:,}", f"{line.output_tokens:,}")
    return line.stage, line.part or "", line.role, line.model, line.requests, *tokens, f"${line.usd:.4f}"


def _by(spend: CostStatement, field: str) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(lambda: ZERO)
    for line in spend.lines:
        sums[getattr(line, field) or "whole report"] += line.usd
    return sums
