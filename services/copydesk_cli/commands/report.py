"""The `report` command: write a run's report, its published version or its bundle."""

import sys
from collections.abc import Collection
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer

from copydesk.bus.connection import MissingBlob
from copydesk.client import BadInput
from copydesk.contracts.report import Report
from copydesk.report import files
from copydesk.report.bundle import manifest, signing
from copydesk.report.publishing import private_sources
from copydesk.text import counted
from copydesk.usecases.bundle import bundle_of
from copydesk_cli.console.terminal import EXIT_CODES, command, load_settings, say, tell
from copydesk_cli.following import prepare
from copydesk_cli.inputs.requests import RunId
from copydesk_cli.launcher.stack import attach


@command
async def report(
    run_id: RunId,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report goes.")],
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format", metavar="|".join(files.FORMATS), help="Repeatable. By default md, json, html."
        ),
    ] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Write the clean version. Refused while an item is open.")
    ] = False,
    bundle: Annotated[
        bool, typer.Option("--bundle", help="Add the cited snapshots and the log, for `copydesk verify`.")
    ] = False,
    sign: Annotated[
        Path | None, typer.Option(metavar="KEY", help="Sign the bundle with this Ed25519 private key.")
    ] = None,
) -> int:
    chosen = [each.lower() for each in formats or files.DEFAULT_FORMATS]
    if unknown := [each for each in chosen if each not in files.FORMATS]:
        raise BadInput(f"--format: there is no format {unknown[0]}. Choose from {', '.join(files.FORMATS)}.")
    if sign and not bundle:
        raise BadInput("--sign signs a bundle's manifest. Add --bundle.")
    try:
        key = signing.load_private_key(sign.read_bytes(), _ask_passphrase) if sign else None
    except (OSError, signing.BadKey) as error:
        raise BadInput(f"--sign {sign}: {getattr(error, 'strerror', error)}") from error
    prepare(out)
    async with attach(load_settings()) as stack:
        made = await stack.client.report(run_id)
        if not made.claims:
            tell(f"{run_id} has no draft to show. It is {made.status}. {made.reason}")
            return EXIT_CODES[made.status]
        try:
            if bundle:
                contents = await bundle_of(stack.client, made, chosen, publish)
            else:
                contents = files.render_all(made, chosen, publish=publish)
        except files.PublishRefused as error:
            tell(error, "red")
            return EXIT_CODES[made.status] or EXIT_CODES["needs_review"]
        except (files.CannotRender, MissingBlob) as error:
            raise BadInput(f"Nothing was written: {error}") from error
    if key:
        contents[manifest.SIGNATURE] = key.sign(contents[manifest.MANIFEST])
    for path in files.save(contents, out):
        if path.parent == out:
            say(path)
    if bundle:
        tell(f"Manifest SHA-256: {manifest.sha256(contents[manifest.MANIFEST])}")
    if publish:
        _warn_of_private(made, bundle)
    if publish or bundle:
        _warn_of_leftovers(out, contents)
    return 0


def _ask_passphrase() -> str:
    """Ask on the terminal or, in a script, read one line of standard input."""
    return getpass("Passphrase of the key: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def _warn_of_private(made: Report, bundle: bool) -> None:
    if private := private_sources(made):
        tell(
            f"Warning: the report cites {counted(len(private), 'private source')}. Readers get "
            "titles, locators and what the report says, but no link or passage. May you publish that?",
            "yellow",
        )
    for each in private:
        tell(f"  {each.uri}", "yellow")
    if bundle:
        tell(
            "Warning: the bundle has every cited source in full, private or not. Its log has the "
            "request, every draft and every decision.",
            "yellow",
        )


def _warn_of_leftovers(out: Path, written: Collection[str]) -> None:
    """Name report files that this command did not write. They may be a working version, or another run's."""
    ours = [
        out / each for each in (*manifest.RENDERINGS, manifest.LOG, manifest.MANIFEST, manifest.SIGNATURE)
    ]
    for path in (*ours, *sorted(out.glob("snapshots/*.json"))):
        if path.exists() and path.relative_to(out).as_posix() not in written:
            tell(f"Warning: {path} is left from earlier. Remove it before you hand the folder on.", "yellow")
