"""Reading a file that is to be checked."""

from pathlib import PurePosixPath

from copydesk.checking import blocks, markdown
from copydesk.checking.claims import claims_in
from copydesk.checking.document import CheckedDocument, Paragraph
from copydesk.readers import read_document
from copydesk.readers.files import InputFile

MARKDOWN = (".md", ".markdown", ".mdx", ".txt")
WITH_LINES = (".html", ".htm", ".rst", ".adoc", ".tex")


def is_word(name: str) -> bool:
    return name.lower().endswith(".docx")


def read(name: str, data: bytes) -> CheckedDocument:
    """Split a file into paragraphs and claims.

    Raises `Unreadable`, or `ValueError` for a sentence that is too long.
    """
    path, warnings = PurePosixPath(name), tuple[str, ...]()
    if path.suffix.lower() in ("", *MARKDOWN):
        found = markdown.blocks_of(InputFile(data).text())
    else:
        document = read_document(path.name, data)
        warnings = document.warnings
        if is_word(name):
            # Imported here, since it takes longer than most documents take to read.
            from copydesk.readers.office import word

            document = word.read(InputFile(data), note_marks=True)
        found = blocks.blocks_of(
            document, InputFile(data).text() if path.suffix.lower() in WITH_LINES else ""
        )
    return CheckedDocument(
        name=name, paragraphs=tuple(map(_paragraph, found)), claims=tuple(claims_in(found)), warnings=warnings
    )


def _paragraph(block: blocks.Block) -> Paragraph:
    return Paragraph(
        kind=block.kind,
        text=block.words.text.replace("\n", " "),
        about=block.about,
        name=block.name,
        cells=tuple((column, cell.text) for column, cell in block.cells),
    )
