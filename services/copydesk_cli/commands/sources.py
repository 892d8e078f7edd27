"""`sources`."""

import asyncio
from typing import Annotated

import typer

from copydesk.bus import subjects
from copydesk.client import BadInput
from copydesk.contracts.library import Preview, Previewed
from copydesk.contracts.sources import Document
from copydesk.readers import Unreadable, read_document
from copydesk.settings import Settings
from copydesk_cli.console.terminal import command, load_settings, say, tell
from copydesk_cli.inputs.requests import AsJson, LocalSource, find_sources
from copydesk_cli.launcher.stack import attach

sources = typer.Typer(no_args_is_help=True)


@sources.command(help="Print a file's or a page's passages, with their locators.")
@command
async def read(target: Annotated[str, typer.Argument(metavar="FILE|URL")], as_json: AsJson = False) -> None:
    found = find_sources([target])
    if len(found) != 1 or found[0].ref.collection or found[0].ref.run:
        raise BadInput(f"{target} is not one file or URL.")
    document = await document_of(found[0], load_settings())
    for warning in document.warnings:
        tell(f"Not all read: {warning}", "yellow")
    if as_json:
        print(document.model_dump_json(indent=2))
        return
    heading = [document.title, f"Published {document.published}" if document.published else ""]
    for each in filter(None, heading):
        say(each, "bold")
    locator = ""
    for passage in document.passages:
        say()
        if passage.locator not in ("", locator):
            say(f"[{(locator := passage.locator)}]", "dim")
        say(passage.text)


@sources.command(name="collections", help="List the folders that COPYDESK_COLLECTIONS exposes.")
@command
async def collections() -> None:
    for name, folder in load_settings().collections.items():
        say(f"{name}: {folder}{'' if folder.is_dir() else ' (not a folder)'}")


async def document_of(source: LocalSource, settings: Settings) -> Document:
    """Read a file in this process, or have the librarian fetch a URL."""
    ref, path = source.ref, source.path
    try:
        if path:
            return await asyncio.to_thread(lambda: read_document(path.name, path.read_bytes()))
        if ref.url is None:
            raise Unreadable(str(ref.unreadable))
        async with attach(settings) as stack:
            await stack.need("librarian")
            answer = await stack.client.bus.ask(
                subjects.PREVIEW, Preview(url=ref.url), Previewed, patience_s=10, timeout_s=180
            )
        if answer.document is None:
            raise Unreadable(answer.cause)
        return answer.document
    except Unreadable as error:
        raise BadInput(f"{ref.url or ref.name} cannot be read: {error}") from error
