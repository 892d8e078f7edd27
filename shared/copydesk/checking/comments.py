"""A checked document as a Word file, with a margin comment on each problem, and its corrections tracked."""

import copy
import io
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, count
from typing import Any

import docx
from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from copydesk.checking.document import CheckedDocument, DocumentClaim, Place, locate_claims
from copydesk.checking.findings import ClaimResult
from copydesk.text import printable

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+|\s+|.")


def with_comments(layout: CheckedDocument, claims: Sequence[ClaimResult], word_file: bytes | None) -> bytes:
    """Return a Word file with a comment on each open finding.

    Given `word_file`, that keeps all that it had; any other document is set out plainly.
    """
    document = docx.Document(io.BytesIO(word_file)) if word_file else _set_out(layout)
    paragraphs = [Paragraph(each, document) for each in document.element.body.iter(qn("w:p"))]
    texts = ["".join(run.text for run in _runs(each)) for each in paragraphs]
    places = locate_claims([claim.wording for claim in layout.claims], texts)
    for claim in (result for result in claims if result.is_open):
        at, start, end = (0, 0, 0) if claim.position < 0 else places[claim.position]
        # A note's own sentence is not in the body, so the comment says which is meant.
        meant = [] if end > start else [f"Claim: {claim.text}"]
        lines = [f"{claim.label.replace('_', ' ')}: {claim.problem}", *meant, *claim.evidence_lines]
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
    used = [int(each) for each in document.element.xpath("//@w:id") if each.isdecimal()]
    ids = count(max(used, default=0) + 1)
    # From the end, since a change moves the text after it.
    for claim in sorted(claims, key=lambda result: -result.position):
        if claim.is_open and claim.correction:
            place = places[claim.position]
            edits = _edits(layout.claims[claim.position], claim.correction, texts[place.paragraph], place)
            _track(paragraphs[place.paragraph], edits, ids)
    document.save(written := io.BytesIO())
    return written.getvalue()


def _edits(claim: DocumentClaim, correction: str, text: str, place: Place) -> list[tuple[int, int, str]]:
    """Where in a paragraph to put which words, leaving its citation marks. None if any has no sure place."""
    lead = claim.text.removesuffix(claim.wording)
    if not correction.startswith(lead) or place.end <= place.start:
        return []
    # A claim's place is from its first letter to its last, without a sign or a full stop.
    start = max(0, place.start - next(at for at, each in enumerate(claim.wording) if each.isalnum()))
    shown = _TOKEN.findall(text[start : place.end + 2].replace("\xa0", " "))
    old, new = (
        _TOKEN.findall(each.replace("\xa0", " ")) for each in (claim.wording, correction.removeprefix(lead))
    )
    offsets = [*accumulate(map(len, shown), initial=start)]
    matches = SequenceMatcher(None, old, shown, autojunk=False).get_matching_blocks()
    homes = {a + step: b + step for a, b, size in matches for step in range(size)}
    edits = []
    for change, first, last, begin, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            continue
        words = "".join(new[begin:end])
        if change == "insert":
            # Replacing a neighbour gives the new words a place and a typeface.
            first, last, words = (
                (first - 1, last, old[first - 1] + words) if first else (0, 1, words + old[0])
            )
        if (
            any(at not in homes for at in range(first, last))
            or homes[last - 1] - homes[first] >= last - first
        ):
            return []
        edits.append((offsets[homes[first]], offsets[homes[last - 1] + 1], words))
    return edits


def _track(paragraph: Paragraph, edits: Sequence[tuple[int, int, str]], ids: Iterator[int]) -> None:
    """Make all of these edits as tracked changes, or none if one would touch more than plain text."""
    replaced = [_isolate(paragraph, start, end) for start, end, _ in edits]
    for runs, (start, end, _) in zip(replaced, edits, strict=True):
        is_whole = sum(len(run.text) for run in runs) == end - start
        if not (is_whole and all(_is_plain(run) and run.element.getparent() is paragraph._p for run in runs)):
            return

    def change(tag: str) -> Any:
        return OxmlElement(tag, {qn("w:id"): str(next(ids)), qn("w:author"): "Copydesk"})

    for runs, (_, _, words) in zip(replaced, edits, strict=True):
        if words:
            runs[-1].element.addnext(inserted := change("w:ins"))
            inserted.append(element := copy.deepcopy(runs[-1].element))
            Run(element, paragraph).text = printable(words)
        for run in runs:
            run.element.addprevious(deleted := change("w:del"))
            deleted.append(run.element)
            for text in run.element.findall(qn("w:t")):
                text.tag = qn("w:delText")


def _is_plain(run: Run) -> bool:
    return {each.tag for each in run.element} <= {qn("w:rPr"), qn("w:t"), qn("w:lastRenderedPageBreak")}


def _set_out(layout: CheckedDocument) -> Document:
    document, table = docx.Document(), None
    document.core_properties.author = document.core_properties.comments = ""
    for paragraph in layout.paragraphs:
        text = printable(paragraph.text)
        if paragraph.kind != "row":
            style = f"Heading {min(len(paragraph.about) + 1, 9)}" if paragraph.kind == "heading" else None
            document.add_paragraph(f"[{paragraph.name}] {text}" if paragraph.name else text, style)
            table = None
            continue
        rows = [[text, *(printable(said) for _, said in paragraph.cells)]]
        if table is None or len(table.columns) != len(rows[0]):
            table = document.add_table(0, len(rows[0]), "Table Grid")
            rows.insert(0, ["", *(printable(name) for name, _ in paragraph.cells)])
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
            if _is_plain(run) and stop - len(text) < cut < stop:
                element.addnext(rest := copy.deepcopy(element))
                run.text, Run(rest, paragraph).text = text[: cut - stop], text[cut - stop :]
    return [run for run, stop in _with_ends(paragraph) if start < stop and stop - len(run.text) < end]


def _with_ends(paragraph: Paragraph) -> list[tuple[Run, int]]:
    runs = _runs(paragraph)
    return list(zip(runs, accumulate(len(each.text) for each in runs), strict=True))
