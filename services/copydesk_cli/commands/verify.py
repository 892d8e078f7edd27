"""The `verify` command: check a bundle, with no server, key or network."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.report.bundle import signing
from copydesk.report.bundle.verification import verify_bundle
from copydesk.report.references import tally
from copydesk.text import counted
from copydesk_cli.console.terminal import command, say


@command
async def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `report --bundle` wrote.")],
    signer: Annotated[
        Path | None,
        typer.Option(metavar="PUBLIC_KEY", help="Fail unless this Ed25519 key signed the bundle."),
    ] = None,
) -> int:
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}.")
    try:
        key = signing.load_public_key(signer.read_bytes()) if signer else None
    except (OSError, signing.BadKey) as error:
        raise BadInput(f"--signer {signer}: {getattr(error, 'strerror', error)}") from error
    result = verify_bundle(folder, key)
    for problem in result.problems:
        say(problem, "red")
    for note in result.notes:
        say(note, "yellow")
    if result.problems:
        say(f"{folder} does not verify: {counted(len(result.problems), 'problem')}.", "bold red")
        return 1
    report = result.report
    of_run = f" of run {report.run_id}" if report else ""
    say(f"{folder} is intact: {counted(result.files, 'file')}{of_run} match its manifest.", "green")
    if signer:
        say(f"The manifest was signed by {signer}.", "green")
    if report:
        say(f"Claims: {tally(report)}. They agree with the log, and their quotes are in the snapshots.")
    if report and report.status != "verified":
        say(f"The run itself is {report.status}, with {counted(len(report.review), 'open item')}.", "yellow")
    say(f"Manifest SHA-256: {result.manifest_sha256}")
    return 0
