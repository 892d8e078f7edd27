"""The documents that are to be checked, and their claims."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from copydesk.folders import files_in
from copydesk.readers import Unreadable
from copydesk.readers.original import Original
from copydesk.settings import Settings
from copydesk.statements import documents, markdown
from copydesk.statements.claims import claims_in
from copydesk.statements.manuscript import Claimed, Paragraph
from copydesk_cli.commands.sources import document_of
from copydesk_cli.console.terminal import BadInput, tell
from copydesk_cli.inputs import requests as r

_MARKDOWN = (".md", ".markdown", ".mdx", ".txt")
_WITH_LINES = (".html", ".htm", ".rst", ".adoc", ".tex")
_WRITTEN_IN = (*_MARKDOWN, *_WITH_LINES, ".docx", ".odt")
"""A folder's PDFs, sheets and data are more likely its sources."""


class Manuscript(NamedTuple):
    path: Path
    paragraphs: list[Paragraph]
    claims: list[Claimed]


def find_documents(given: Sequence[Path], sources: Sequence[r.Local], outputs: Sequence[Path]) -> list[Path]:
    """A folder's own sources are left out, and so is what an earlier check wrote into it."""
    found: dict[Path, Path] = {}
    for path in given:
        if path.is_dir():
            roots = [each.resolve() for each in (*(s.root for s in sources if s.root), *outputs)]
            apart = {each for each in roots if not path.resolve().is_relative_to(each)}
            within = [
                each
                for each in _files(path)
                if each.suffix.lower() in _WRITTEN_IN
                and apart.isdisjoint([each.resolve(), *each.resolve().parents])
            ]
            if not within:
                raise BadInput(f"The folder {path} has no document to check. Name a PDF or a deck by itself.")
        elif not path.is_file():
            raise BadInput(f"There is no file {path}.")
        for each in within if path.is_dir() else [path]:
            found.setdefault(each.resolve(), each)
    return list(found.values())


def _files(folder: Path) -> list[Path]:
    try:
        return files_in(folder)
    except ValueError as error:
        raise BadInput(f"{folder}: {error}") from error


async def read(path: Path, settings: Settings) -> Manuscript:
    suffix = path.suffix.lower()
    try:
        if suffix in ("", *_MARKDOWN):
            paragraphs = markdown.paragraphs(r.read_text(path))
        else:
            document = await document_of(r.local_file(path, path.name), settings)
            for warning in document.warnings:
                tell(f"Not all of {path} was read: {warning}", "yellow")
            if suffix == ".docx":
                # Imported here, since it takes longer than most documents take to read.
                from copydesk.readers.office import word

                document = await asyncio.to_thread(word.read, Original(path.read_bytes()), note_marks=True)
            paragraphs = documents.paragraphs(document, r.read_text(path) if suffix in _WITH_LINES else "")
        return Manuscript(path, paragraphs, list(claims_in(paragraphs)))
    except (ValueError, Unreadable) as error:
        raise BadInput(f"{path}: {error}") from error
