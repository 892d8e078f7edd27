"""The `report` command: write a run's report, its published version or its bundle."""

import contextlib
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
        bool, typer.Option("--bundle", help="Add what `copydesk verify` needs to check it.")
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
    stale = _leftovers(out, contents, made, publish) if publish or bundle else []
    for path in files.save(contents, out):
        if path.parent == out:
            say(path)
    for path in stale:
        path.unlink()
        tell(f"Removed {path}, which is not part of this version.")
    if bundle:
        tell(f"Manifest SHA-256: {manifest.sha256(contents[manifest.MANIFEST])}")
    if publish:
        _tell_of_private(made)
    return 0


def _ask_passphrase() -> str:
    """Ask on the terminal or, in a script, read one line of standard input."""
    return getpass("Passphrase of the key: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def _tell_of_private(made: Report) -> None:
    if private := private_sources(made):
        tell(
            f"Warning: the report cites {counted(len(private), 'private source')}. Readers get "
            "titles, locators and what the report says or quotes, but no link or passage.",
            "yellow",
        )
    for source in private:
        tell(f"  {source.uri}", "yellow")


def _leftovers(out: Path, written: Collection[str], made: Report, publish: bool) -> list[Path]:
    """List the earlier report files in a folder that must go, since a reader would get them too.

    Only what can be written again is listed. Anything else may be someone's only copy, and raises `BadInput`.
    """
    names = (*manifest.RENDERINGS, manifest.LOG, manifest.MANIFEST, manifest.SIGNATURE)
    present = [out / name for name in names] + sorted(out.glob("snapshots/*.json"))
    left = {path.relative_to(out).as_posix(): path for path in present if path.is_file()}
    own = {manifest.snapshot_name(source) for source in made.sources}
    with contextlib.suppress(OSError, ValueError):
        earlier = manifest.Manifest.model_validate_json((out / manifest.MANIFEST).read_bytes())
        if earlier.run_id == made.run_id or (earlier.published and manifest.MANIFEST in written):
            own |= {manifest.LOG, manifest.MANIFEST, manifest.SIGNATURE}

    def is_rendering(name: str, *, published: bool) -> bool:
        with contextlib.suppress(files.CannotRender):
            form = manifest.RENDERINGS.get(name, "")
            return left[name].read_bytes() == files.render(made, form, publish=published)
        return False

    stale = []
    for name in (name for name in left if name not in written):
        if publish and manifest.MANIFEST not in written and is_rendering(name, published=True):
            continue
        if not (name in own or is_rendering(name, published=False) or is_rendering(name, published=True)):
            raise BadInput(
                f"Nothing was written: {left[name]} is left from earlier, and would be handed on too. "
                "Remove it, or give --out a new folder."
            )
        stale.append(left[name])
    return stale
