"""From a document's bytes to its claims."""

from pathlib import PurePosixPath
from typing import NamedTuple

from copydesk.audit.layout import Layout, layout_of
from copydesk.contracts.request import Statement
from copydesk.readers import read_document
from copydesk.readers.original import Original
from copydesk.statements import documents, markdown
from copydesk.statements.claims import claims_in

MARKDOWN = (".md", ".markdown", ".mdx", ".txt")
WITH_LINES = (".html", ".htm", ".rst", ".adoc", ".tex")


class Reading(NamedTuple):
    layout: Layout
    statements: list[Statement]
    """One for each of the layout's claims."""


def is_word(name: str) -> bool:
    return name.lower().endswith(".docx")


def read(name: str, data: bytes) -> Reading:
    """Raises `Unreadable`, or `ValueError` for a sentence that is too long."""
    path, warnings = PurePosixPath(name), tuple[str, ...]()
    if path.suffix.lower() in ("", *MARKDOWN):
        paragraphs = markdown.paragraphs(Original(data).text())
    else:
        document = read_document(path.name, data)
        warnings = document.warnings
        if is_word(name):
            # Imported here, since it takes longer than most documents take to read.
            from copydesk.readers.office import word

            document = word.read(Original(data), note_marks=True)
        lines = Original(data).text() if path.suffix.lower() in WITH_LINES else ""
        paragraphs = documents.paragraphs(document, lines)
    claims = list(claims_in(paragraphs))
    return Reading(layout_of(name, paragraphs, claims, warnings), [each.found.statement for each in claims])
