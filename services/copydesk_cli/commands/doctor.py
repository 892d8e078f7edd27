"""`doctor`: what is wrong, and how to mend it. It prints no secret, and only `--judge` costs money."""

import json
from decimal import Decimal
from typing import Annotated

import typer
from pydantic import TypeAdapter

from copydesk.client import BadInput
from copydesk.contracts.base import explain
from copydesk.contracts.request import Budget
from copydesk.service.logs import redact
from copydesk_cli.console.terminal import command, load_settings, say
from copydesk_cli.diagnosis import local, server
from copydesk_cli.diagnosis.local import Finding
from copydesk_cli.inputs.requests import AsJson

_STYLES = {"ok": "green", "warning": "yellow", "problem": "red"}


@command
async def doctor(
    judge: Annotated[
        bool, typer.Option("--judge", help="Instead, test the fact judge on 60 known claims. This is paid.")
    ] = False,
    budget: Annotated[str, typer.Option(metavar="USD", help="The most that --judge may cost.")] = "2",
    as_json: AsJson = False,
) -> int:
    found = await (_examine_judge(budget) if judge else _examine())
    findings = [Finding(*map(redact, each)) for each in found]
    if as_json:
        print(json.dumps([each._asdict() for each in findings], indent=2))
    else:
        for finding in findings:
            say(f"{finding.level:<8}{finding.topic:<12} {finding.found}", _STYLES[finding.level])
            if finding.fix:
                say(f"{'':<21}{finding.fix}")
    return int(any(each.level == "problem" for each in findings))


async def _examine_judge(budget: str) -> list[Finding]:
    from copydesk_cli.diagnosis import judge  # It loads all that starts a run.

    try:
        budget_usd: Decimal = TypeAdapter(Budget).validate_python(budget)
    except ValueError as error:
        raise BadInput(f"--budget: {explain(error)}") from error
    return await judge.examine(load_settings(), budget_usd)


async def _examine() -> list[Finding]:
    try:
        settings = load_settings()
    except BadInput as error:
        return [Finding("problem", "settings", str(error), "Correct it in the environment or in .env.")]
    models, pipelines = local.pipelines(settings)
    on_the_bus, conditions = await server.examine(settings, models)
    return [
        *local.misspelt_settings(),
        *on_the_bus,
        *await local.credentials(settings, conditions),
        pipelines,
        *await local.sources(settings, conditions),
    ]
