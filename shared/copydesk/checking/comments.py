"""A checked document as a Word file, with a margin comment on each problem."""

import copy
import io
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import docx
from docx.document import Document
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from copydesk.checking.document import CheckedDocument, locate_claims
from copydesk.checking.findings import ClaimResult
from copydesk.text import printable


def with_comments(layout: CheckedDocument, claims: Sequence[ClaimResult], word_file: bytes | None) -> bytes:
    """Return a Word file with a comment on each open finding.

    Given `word_file`, that keeps all that it had; any other document is set out plainly.
    """
    document = docx.Document(io.BytesIO(word_file)) if word_file else _set_out(layout)
    paragraphs = [Paragraph(each, document) for each in document.element.body.iter(qn("w:p"))]
    texts = ["".join(run.text for run in _runs(each)) for each in paragraphs]
    places = locate_claims([each.wording for each in layout.claims], texts)
    for claim in (each for each in claims if each.is_open):
        at, start, end = (0, 0, 0) if claim.position < 0 else places[claim.position]
        # A note's own sentence is not in the body, so the comment says which is meant.
        meant = [] if end > start else [f"Claim: {claim.text}"]
        lines = [f"{claim.label}: {claim.problem}", *meant, *claim.evidence_lines]
        runs = _isolate(paragraphs[at], start, end) or _runs(paragraphs[at]) or [paragraphs[at].add_run()]
        comment = document.add_comment(
            runs,
            printable("\n".join(" ".join(line.split()) for line in lines)),
            author="Copydesk",
            initials="CD",
        )
        if claim.differences:
            closest = comment.paragraphs[-2].clear()
            closest.add_run("Closest passage: ")
            for piece in claim.marked[1]:
                closest.add_run(printable(piece.text)).bold = piece.differs
            closest.add_run(printable(f" ({claim.evidence[0].place})"))
    document.save(written := io.BytesIO())
    return written.getvalue()


def _set_out(layout: CheckedDocument) -> Document:
    document, table = docx.Document(), None
    document.core_properties.author = document.core_properties.comments = ""
    for each in layout.paragraphs:
        text = printable(each.text)
        if each.kind != "row":
            style = f"Heading {min(len(each.about) + 1, 9)}" if each.kind == "heading" else None
            document.add_paragraph(f"[{each.name}] {text}" if each.name else text, style)
            table = None
            continue
        rows = [[text, *(printable(said) for _, said in each.cells)]]
        if table is None or len(table.columns) != len(rows[0]):
            table = document.add_table(0, len(rows[0]), "Table Grid")
            rows.insert(0, ["", *(printable(name) for name, _ in each.cells)])
        for row in rows:
            for cell, said in zip(table.add_row().cells, row, strict=True):
                cell.text = said
    return document


def _runs(paragraph: Paragraph) -> list[Run]:
    """List a paragraph's runs, including those in links and tracked insertions but not in text boxes."""
    element: Any = paragraph._p
    own = (each for each in element.iter(qn("w:r")) if next(each.iterancestors(qn("w:p"))) is element)
    return [Run(each, paragraph) for each in own]


def _isolate(paragraph: Paragraph, start: int, end: int) -> list[Run]:
    """Return the runs from `start` to `end`, splitting plain runs at those positions."""
    for cut in (start, end) if end > start else ():
        for run, stop in _with_ends(paragraph):
            text, element = run.text, run.element
            plain = {each.tag for each in element} <= {qn("w:rPr"), qn("w:t"), qn("w:lastRenderedPageBreak")}
            if plain and stop - len(text) < cut < stop:
                element.addnext(rest := copy.deepcopy(element))
                run.text, Run(rest, paragraph).text = text[: cut - stop], text[cut - stop :]
    return [run for run, stop in _with_ends(paragraph) if start < stop and stop - len(run.text) < end]


def _with_ends(paragraph: Paragraph) -> list[tuple[Run, int]]:
    runs = _runs(paragraph)
    return list(zip(runs, accumulate(len(each.text) for each in runs), strict=True))
