"""`doctor`: what is wrong, and how to mend it. It makes no paid call and prints no secret."""

import json

from copydesk.client import BadInput
from copydesk.service.logs import redact
from copydesk_cli.console.terminal import command, load_settings, say
from copydesk_cli.diagnosis import local, server
from copydesk_cli.diagnosis.local import Finding
from copydesk_cli.inputs.requests import AsJson

_STYLES = {"ok": "green", "warning": "yellow", "problem": "red"}


@command
async def doctor(as_json: AsJson = False) -> int:
    findings = [Finding(*map(redact, each)) for each in await _examine()]
    if as_json:
        print(json.dumps([each._asdict() for each in findings], indent=2))
    else:
        for each in findings:
            say(f"{each.level:<8}{each.topic:<12} {each.found}", _STYLES[each.level])
            if each.fix:
                say(f"{'':<21}{each.fix}")
    return int(any(each.level == "problem" for each in findings))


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
