"""Tables whose cells could not be told apart. They are kept as text, laid out as on the page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from copydesk.contracts.sources import MAX_PASSAGE_CHARS
from copydesk.readers.passages import Block
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.tables import Table
from copydesk.readers.tables.grid import Row, figure_columns, is_number

AS_PRINTED = "table as printed"
"""Ends the locator of such a table."""

_FIGURE = r"(?!(?:19|20)\d\d\b)[-−–]?[$€£¥]?\d[\d,]*(?:\.\d+)?%?"
_SEVERAL = re.compile(rf"{_FIGURE}(?: {_FIGURE})+")
_IN_A_LABEL = re.compile(rf"(?<!\S){_FIGURE}(?<!,)(?: {_FIGURE}(?<!,)){{2,}}(?!\S)")
_ONE_FIGURE = re.compile(r"\D{0,2}\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_BROKEN_WORD = re.compile(r"[a-z]{2}-$")
_OPENING_CHARS = 500


def is_unsure(table: Table) -> bool:
    """Whether a cell holds several figures, or two tables or columns of prose stand side by side."""
    body = [row for row in table.rows if not row.is_header]
    cells = (cell for row in body for cell in row.cells[1:])
    return (
        any(_SEVERAL.fullmatch(cell) and not _ONE_FIGURE.fullmatch(cell) for cell in cells)
        or any(_IN_A_LABEL.search(row.label) for row in body)
        or sum(bool(_BROKEN_WORD.search(cell)) for row in body for cell in row.cells) > 2
        or _has_second_labels(body)
    )


def _has_second_labels(body: Sequence[Row]) -> bool:
    """Whether a column of different words stands between figures, in some rows with no first label."""
    figures = figure_columns(body)
    for at in range(min(figures, default=0) + 1, max(figures, default=0)):
        rows = [
            row for row in body if any(row.cells[at : at + 1]) and any(map(is_number, row.cells[at + 1 :]))
        ]
        words = {row.cells[at] for row in rows if row.cells[at][0].isalpha()}
        if at not in figures and len(words) == len(rows) > 1 and any(not any(row.cells[:at]) for row in rows):
            return True
    return False


def printed_blocks(table: Table, above: Sequence[str]) -> Iterator[Block]:
    """The table as text. Each piece starts with the lines above the table and with its header."""
    for page, own in groupby(table.printed, key=lambda pair: pair[0]):
        lines = _laid_out([line for _, line in own])
        heads = next((at for at, line in enumerate(lines) if any(map(is_number, line.split()[1:]))), 0)
        heads = min(heads, 4) if sum(map(len, lines[:heads][:4])) < _OPENING_CHARS else 0
        opening = "\n".join(filter(None, ["\n".join(above)[-_OPENING_CHARS // 2 :], *lines[:heads]]))
        texts = [opening]
        for line in lines[heads:]:
            if len(texts[-1]) + len(line) >= MAX_PASSAGE_CHARS:
                texts.append(opening)
            texts[-1] += f"\n{line}"
        yield from (Block("code", text.lstrip("\n"), label=AS_PRINTED, page=page) for text in texts)


def _laid_out(lines: Sequence[Line]) -> list[str]:
    """Set each span at the character position that matches its place on the page."""
    spans = [span for line in lines for span in line]
    width = max(1, 0.85 * median((span.right - span.left) / len(span.text) for span in spans))
    margin = min(span.left for span in spans)
    texts = []
    for line in lines:
        text = ""
        for span in line:
            text = (f"{text}  " if text else "").ljust(round((span.left - margin) / width)) + span.text
        texts.append(text)
    return texts
