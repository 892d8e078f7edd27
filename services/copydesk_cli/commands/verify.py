"""`verify`."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.report.bundle.verification import verify_bundle
from copydesk.report.references import tally
from copydesk_cli.console.lines import counted
from copydesk_cli.console.terminal import BadInput, command, say


@command
async def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `report --bundle` wrote.")],
) -> int:
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}.")
    findings = verify_bundle(folder)
    for each in findings.problems:
        say(each, "red")
    for each in findings.notes:
        say(each, "yellow")
    if findings.problems or (report := findings.report) is None:
        say(f"{folder} does not verify: {counted(len(findings.problems), 'problem')}.", "bold red")
        return 1
    say(
        f"{folder} is intact: {counted(findings.files, 'file')} agree with the log of {report.run_id}.",
        "green",
    )
    say(f"Claims: {tally(report)}. Their quotes are in the snapshots, and the supported ones pass the rules.")
    if report.status != "verified":
        say(f"The run itself is {report.status}, with {counted(len(report.review), 'open item')}.", "yellow")
    say(f"Manifest SHA-256: {findings.manifest_sha256}")
    return 0
