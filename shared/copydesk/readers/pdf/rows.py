"""The lines of a table of figures as its rows, with each wrapped label joined."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.spans import Extent, extent, overlap
from copydesk.readers.tables.grid import Row, is_figure

UNFINISHED = re.compile(
    r"(?:[,;(/&–—-]|\b(?:and|or|of|to|for|in|on|from|the|by|with|at|net|less|per|before|under))$"
)


def body_rows(lines: list[Line], columns: list[Extent]) -> list[Row]:
    placed = [_row(line, columns) for line in lines]
    steps = [
        b[0].y - a[0].y
        for (a, b), (x, y) in zip(pairwise(lines), pairwise(placed), strict=True)
        if x.label and x.has_figure and y.label and y.has_figure
    ]
    pitch = median(steps) if steps else 0
    rows = placed[:1]
    for (above, line), (upper, row) in zip(pairwise(lines), pairwise(placed), strict=True):
        if _wraps(rows[-1], upper, row, above, line, pitch, columns[0][0]):
            cells = [f"{a} {b}".strip() for a, b in zip(rows[-1].cells, row.cells, strict=True)]
            rows[-1] = replace(
                rows[-1], cells=cells, indent=rows[-1].indent if rows[-1].label else row.indent
            )
        else:
            rows.append(row)
    return rows


def _row(line: Line, columns: list[Extent]) -> Row:
    cells = [""] * (len(columns) + 1)
    for at, span in enumerate(line):
        home = max(range(len(columns)), key=lambda at: overlap(columns[at], extent(span)))
        is_left = span.right <= columns[0][0] or (
            not at and not is_figure(span.text) and span.left < columns[0][0] - 2 * span.size
        )
        place = 0 if is_left else home + 1
        cells[place] = f"{cells[place]} {span.text}".strip()
    return Row(cells, indent=line[0].left)


def _wraps(whole: Row, upper: Row, row: Row, above: Line, line: Line, pitch: float, edge: float) -> bool:
    """Whether the line goes on with the row above it. Its figures may stand by any line of its label."""
    step, size = line[0].y - above[0].y, line[0].size
    if step > 1.5 * size or (whole.has_figure and row.has_figure):
        return False
    if not row.label or not upper.label:
        return (
            step < 0.9 * size
            or not (row.has_figure or row.label)
            or (row.has_figure and not whole.values and not whole.label.endswith(":"))
        )
    if whole.label.endswith(":") and not row.label[0].islower() and not row.label[0].isdigit():
        return False
    if row.label[0].islower() and not row.label[1:2].isupper():
        return True
    if (UNFINISHED.search(whole.label) and not whole.label.endswith(" net")) or whole.label.count(
        "("
    ) > whole.label.count(")"):
        return True
    if above[0].is_bold != line[0].is_bold or row.label.endswith(":"):
        return False
    is_full = above[0].right + size * (len(row.label.split()[0]) * 0.55 + 3) > edge
    return (step < pitch * 0.88 and (is_full or not whole.has_figure)) or (is_full and not whole.values)
