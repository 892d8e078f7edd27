"""`doctor`: what is wrong, and how to mend it. It makes no paid call and prints no secret."""

import json

from copydesk.logs import redact
from copydesk_cli import checkup, checkup_server
from copydesk_cli.checkup import Finding
from copydesk_cli.requests import AsJson
from copydesk_cli.terminal import BadInput, command, load_settings, say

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
    models, pipelines = checkup.pipelines(settings)
    on_the_bus, conditions = await checkup_server.examine(settings, models)
    return [
        *checkup.misspelt_settings(),
        *on_the_bus,
        *await checkup.credentials(settings, conditions),
        pipelines,
        *await checkup.sources(settings, conditions),
    ]
