"""A checked document as a Word file, with a margin comment on each problem."""

import copy
import io
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.document import Document
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from copydesk.text import printable
from copydesk_cli.audit.documents import Manuscript
from copydesk_cli.audit.findings import Checked

_LETTER = re.compile(r"[^\W_]")
_MOST_SKIPPED = 200
"""Of the letters between two of a sentence's words, which is room for a citation."""


class _Place(NamedTuple):
    paragraph: int
    start: int
    end: int


def write_comments(manuscript: Manuscript, claims: Sequence[Checked], path: Path) -> None:
    """A Word document keeps all that it had. Any other is set out plainly."""
    is_word = manuscript.path.suffix.lower() == ".docx"
    document = docx.Document(str(manuscript.path)) if is_word else _set_out(manuscript)
    paragraphs = [Paragraph(each, document) for each in document.element.body.iter(qn("w:p"))]
    texts = ["".join(run.text for run in _runs(each)) for each in paragraphs]
    places = _places([each.wording for each in manuscript.claims], texts)
    for claim in (each for each in claims if each.is_open):
        at, start, end = places[claim.position]
        # A note's own sentence is not in the body, so the comment says which is meant.
        meant = [] if end > start else [f"Claim: {claim.text}"]
        lines = [f"{claim.label}: {claim.problem}", *meant, *(f"Evidence: {each}" for each in claim.evidence)]
        runs = _isolate(paragraphs[at], start, end) or _runs(paragraphs[at]) or [paragraphs[at].add_run()]
        document.add_comment(runs, printable("\n".join(lines)), author="Copydesk", initials="CD")
    document.save(written := io.BytesIO())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(written.getvalue())


def _set_out(manuscript: Manuscript) -> Document:
    document, table = docx.Document(), None
    document.core_properties.author = document.core_properties.comments = ""
    for each in manuscript.paragraphs:
        text = printable(each.words.text.replace("\n", " "))
        if each.kind != "row":
            style = f"Heading {min(len(each.about) + 1, 9)}" if each.kind == "heading" else None
            document.add_paragraph(f"[{each.name}] {text}" if each.name else text, style)
            table = None
            continue
        rows = [[text, *(printable(words.text) for _, words in each.cells)]]
        if table is None or len(table.columns) != len(rows[0]):
            table = document.add_table(0, len(rows[0]), "Table Grid")
            rows.insert(0, ["", *(printable(name) for name, _ in each.cells)])
        for row in rows:
            for cell, said in zip(table.add_row().cells, row, strict=True):
                cell.text = said
    return document


def _places(wordings: Sequence[str], texts: Sequence[str]) -> list[_Place]:
    """In reading order, so that a sentence that is said twice is found twice."""
    found, last = [], _Place(0, 0, 0)
    for wording in wordings:
        words = ["".join(_LETTER.findall(each)) for each in wording.split()]
        spans = (
            (at, _span(words, texts[at], last.end if at == last.paragraph else 0))
            for at in range(last.paragraph, len(texts))
        )
        place = next((_Place(at, *span) for at, span in spans if span), None)
        found.append(place or last._replace(start=last.end))
        last = place or last
    return found


def _span(words: Sequence[str], text: str, start: int) -> tuple[int, int] | None:
    """Only letters and digits are compared. The words may have a citation between them."""
    if not (words := [each for each in words if each]) or words[0][0] not in text:
        return None
    places = [each.start() for each in _LETTER.finditer(text, start)]
    letters = "".join(text[each] for each in places)
    best: tuple[int, int] | None = None
    for first in re.finditer(f"(?={re.escape(words[0])})", letters):
        end = first.start()
        for word in words:
            if (at := letters.find(word, end, end + _MOST_SKIPPED + len(word))) < 0:
                break
            end = at + len(word)
        else:
            best = best if best and best[1] - best[0] <= end - first.start() else (first.start(), end)
    return best and (places[best[0]], places[best[1] - 1] + 1)


def _runs(paragraph: Paragraph) -> list[Run]:
    """Those in links and tracked insertions too, and none of a text box within it."""
    element: Any = paragraph._p
    own = (each for each in element.iter(qn("w:r")) if next(each.iterancestors(qn("w:p"))) is element)
    return [Run(each, paragraph) for each in own]


def _isolate(paragraph: Paragraph, start: int, end: int) -> list[Run]:
    """The runs of this stretch, which are cut at its ends where they hold nothing but text."""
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
