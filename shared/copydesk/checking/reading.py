"""Reading a file that is to be checked."""

from pathlib import Path, PurePosixPath

from copydesk.checking import bibtex, blocks, markdown
from copydesk.checking.bibliography import split_references
from copydesk.checking.claims import claims_in
from copydesk.checking.document import CheckedDocument, Paragraph
from copydesk.readers import read_document
from copydesk.readers.files import InputFile
from copydesk.readers.typography import keeping_citations

MARKDOWN = (".md", ".markdown", ".mdx", ".txt")
WITH_LINES = (".html", ".htm", ".rst", ".adoc", ".tex")

_LOSES_NO_TEXT = ("Tables have", "The text was read as", "Commands that are defined", "Margin comments")
"""How the readers' warnings start that leave all of the document's own text to be checked."""
_NO_MARKS = "It has a list of references, but no citation of them was found, so none was checked."


def is_word(name: str) -> bool:
    return name.lower().endswith(".docx")


def read(name: str, data: bytes, folder: Path | None = None) -> CheckedDocument:
    """Split a file into paragraphs and claims. Its BibTeX files are looked for in `folder`.

    Raises `Unreadable`, or `ValueError` for a sentence that is too long.
    """
    path, warnings = PurePosixPath(name), tuple[str, ...]()
    suffix = path.suffix.lower()
    text = InputFile(data).text() if suffix in ("", *MARKDOWN, *WITH_LINES) else ""
    if suffix in ("", *MARKDOWN):
        found = markdown.blocks_of(text, suffix)
    else:
        with keeping_citations():
            document = read_document(path.name, data)
        found, warnings = blocks.blocks_of(document, text), document.warnings
    has_keys = any("@" in block.words.text or block.cells for block in found)
    entries = [*bibtex.entries_for(text, folder)] if folder and has_keys else []
    claims = tuple(claims_in([*found, *entries]))
    gaps = [
        f"Not all of it was read. {warning}" for warning in warnings if not warning.startswith(_LOSES_NO_TEXT)
    ]
    if not any(claim.links or claim.broken for claim in claims):
        gaps += [_NO_MARKS] * any(references.entries for references in split_references(found)[1])
    return CheckedDocument(
        name=name,
        paragraphs=tuple(map(_paragraph, found)),
        claims=claims,
        warnings=tuple(warning for warning in warnings if warning.startswith(_LOSES_NO_TEXT)),
        gaps=tuple(gaps),
    )


def _paragraph(block: blocks.Block) -> Paragraph:
    return Paragraph(
        kind=block.kind,
        text=block.words.text.replace("\n", " "),
        about=block.about,
        name=block.name.removeprefix("^"),
        cells=tuple((column, cell.text) for column, cell in block.cells),
    )
