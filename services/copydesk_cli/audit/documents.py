"""The documents that are to be checked, and their claims."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from copydesk.audit import reading
from copydesk.audit.findings import Checked
from copydesk.audit.layout import Layout
from copydesk.contracts.request import Statement
from copydesk.readers import Unreadable
from copydesk.sources.folders import files_in, obstacle
from copydesk_cli.console.terminal import BadInput, tell
from copydesk_cli.inputs import requests as r

_WRITTEN_IN = (*reading.MARKDOWN, *reading.WITH_LINES, ".docx", ".odt")
"""A folder's PDFs, sheets and data are more likely its sources."""


class Manuscript(NamedTuple):
    path: Path
    layout: Layout
    statements: list[Statement]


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


async def read(path: Path) -> Manuscript:
    try:
        if cause := obstacle(path, named=True):
            raise Unreadable(cause)
        layout, statements = await asyncio.to_thread(reading.read, str(path), path.read_bytes())
    except (Unreadable, OSError) as error:
        raise BadInput(f"{path} cannot be read: {error}") from error
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from error
    for warning in layout.warnings:
        tell(f"Not all of {path} was read: {warning}", "yellow")
    return Manuscript(path, layout, statements)


def write_comments(manuscript: Manuscript, claims: Sequence[Checked], path: Path) -> None:
    # Imported here, since it takes longer than most documents take to read.
    from copydesk.audit.comments import with_comments

    word_file = manuscript.path.read_bytes() if reading.is_word(manuscript.path.name) else None
    written = with_comments(manuscript.layout, claims, word_file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(written)
