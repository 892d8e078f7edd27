"""Finding the tables of figures on a PDF page: their headers, their bodies and their wrapped labels."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from copydesk.quantities.periods import is_period
from copydesk.quantities.scales import note_in, without_note
from copydesk.readers.passages import ends_sentence
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.figures import (
    cells_of,
    columns_of,
    figures_in,
    has_figures,
    labels_end,
    to_their_rules,
    with_empty_columns,
)
from copydesk.readers.pdf.headers import header_rows, underline
from copydesk.readers.pdf.spans import Extent, Rules, Span, extent, overlap
from copydesk.readers.pdf.tables import Table, tables_and_lines
from copydesk.readers.tables.grid import Row, is_figure, is_placeholder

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


_MOST_LINES_BETWEEN = 14
_MOST_LINES_ACROSS = 3
_MOST_HEADER_LINES = 10
_ANNOUNCES = re.compile(r"\b(?:as follows|following tables?|table below)\b|\bfollowing\b.*:$", re.I)


def parts_of(lines: list[Line], rules: Rules) -> Iterator[Table | Line]:
    """The tables among the lines, and the lines that are in none."""
    cells = [
        cells_of(line) if len(line) > 1 or ". ." in line[0].text or ".." in line[0].text else line
        for line in lines
    ]
    cells = [own or line for own, line in zip(cells, lines, strict=True)]
    done = at = 0
    while at < len(lines):
        if not has_figures(cells[at]):
            at += 1
            continue
        end = _body_end(cells, at)
        columns = to_their_rules(columns_of(cells[at:end]), cells[at], rules)
        top, start = _header(cells, done, at, columns, rules) if columns else (at, at)
        if columns and _is_table_of_figures(cells[top:start], cells[start:end], columns):
            yield from tables_and_lines(lines[done:top], rules)
            columns = with_empty_columns(columns, cells[top:start], cells[start:end])
            header = header_rows(cells[top:start], columns, rules, labels_end(cells[start:end], columns))
            rows = [*header, *body_rows(cells[start:end], columns)]
            yield Table(rows, [(0, columns[0][0]), *columns], [("", line) for line in lines[top:end]])
            done = end
        at = end
    yield from tables_and_lines(lines[done:], rules)


def _body_end(lines: list[Line], start: int) -> int:
    """Where the rows end: at the last line of figures before a new header, a paragraph or a wide gap."""
    end = start + 1
    seen = [extent(span) for span in figures_in(lines[start][1:])]
    for at in range(start + 1, len(lines)):
        line, size = lines[at], lines[at][0].size
        edge = min(left for left, _ in seen)
        gap = (line[0].y - lines[at - 1][0].y - lines[at - 1][0].drop) / size
        over = [
            span
            for span in line
            if span.left > edge - 3 * size and any(overlap(extent(span), each) > 0 for each in seen)
        ]
        if gap > 4.5 or at - end >= _MOST_LINES_BETWEEN or size > 1.25 * lines[end - 1][0].size:
            break
        if has_figures(line) or (
            over
            and without_note(line[0].text)
            and all(is_figure(span.text) or is_placeholder(span.text) for span in over)
        ):
            # Its figures may stand in a column that is empty so far, but then it follows closely.
            if not over and (gap > 2.5 or at - end > 2):
                break
            seen += map(extent, figures_in(line[1:]))
            end = at + 1
        elif over and not (at == end and _is_worded_row(line, lines[at - 1], gap)):
            break
        elif over:
            end = at + 1
        elif line[-1].right > edge:
            across = sum(each[-1].right > edge for each in lines[end:at])
            if _is_prose(line, edge) or across >= _MOST_LINES_ACROSS:
                break
    while end < len(lines) and _ends_label(lines[end], lines[end - 1], min(left for left, _ in seen)):
        end += 1
    return end


def _is_worded_row(line: Line, above: Line, gap: float) -> bool:
    """A row whose values are words, such as `Term | 5 years | 4 years`, as against the next header."""
    if (
        gap > 1.9
        or len(line) < 2
        or abs(line[0].left - above[0].left) > 3 * line[0].size
        or note_in(line[0].text)
    ):
        return False
    return not any(span.is_bold or is_period(without_note(span.text)) for span in line[1:])


def _is_prose(line: Line, edge: float) -> bool:
    text = line[-1].text
    if re.match(r"\(\w\)|\[\w+\]", line[0].text) or _ANNOUNCES.search(text):
        return True
    return ends_sentence(text) and len(text.split()) > 6 and (line[-1].right > edge or text[-2].islower())


def _ends_label(line: Line, above: Line, edge: float) -> bool:
    """Whether the line is the rest of the last row's label, or of its other words."""
    first = line[0]
    if (
        first.y - above[0].y > 1.45 * first.size
        or line[-1].right > edge
        or abs(first.size - above[0].size) > 0.5
    ):
        return False
    has_no_label = is_figure(above[0].text)
    return (
        has_no_label
        or first.text[0].islower()
        or first.left > above[0].right
        or bool(UNFINISHED.search(above[0].text))
    )


def _header(
    lines: list[Line], floor: int, first: int, columns: list[Extent], rules: Rules
) -> tuple[int, int]:
    """Where the header starts, and where the body does, which may be with the names of sections."""
    edge = columns[0][0]

    def heads(line: Line) -> list[Span]:
        return [
            span
            for span in line
            if span.right > edge - span.size and (span.left + span.right) / 2 > edge - 4 * span.size
        ]

    def is_near(at: int, most: float) -> bool:
        return lines[at][0].y - lines[at - 1][0].y - lines[at - 1][0].drop < most * max(
            lines[at][0].size, lines[first][-1].size
        )

    start = first
    while start > max(floor, first - _MOST_HEADER_LINES) and is_near(start, 4):
        line = lines[start - 1]
        is_centred_name = (
            len(line) == 1 and line[0].left < edge - 4 * line[0].size and not note_in(line[0].text)
        )
        if (heads(line) and not is_centred_name) or (_is_prose(line, edge) and line[-1].right > edge):
            break
        start -= 1
    top = at = start
    while at > max(floor, start - _MOST_HEADER_LINES) and is_near(at, 4 if at == start else 2.7):
        line = lines[at - 1]
        if _is_prose(line, edge) and len(line) == 1:
            break
        if over := heads(line):
            if len(line) == 1 and not _is_group_name(over[0], lines[at:start], columns, rules):
                break
            top = at - 1
        elif at == start or top - at > 1 or line[0].size > 1.2 * lines[at][0].size:
            break
        at -= 1
    if top == start:
        # With no header, only the nearest lines can be told from the text above.
        start = first
        while start > max(floor, first - 2) and is_near(start, 2) and _is_label(lines[start - 1], edge):
            start -= 1
        return start, start
    # A note in the corner may stand a line below the columns' names.
    while start < first and not without_note(" ".join(span.text for span in lines[start])):
        start += 1
    return top, start


def _is_label(line: Line, edge: float) -> bool:
    text = line[0].text
    return (
        len(line) == 1
        and line[0].right < edge
        and not note_in(text)
        and not _is_prose(line, edge)
        and text.endswith(":")
        and len(text.split()) < 7
    )


def _is_group_name(span: Span, below: list[Line], columns: list[Extent], rules: Rules) -> bool:
    """Whether a line's only text heads a group of columns, and is not a title centred over them."""
    if span.left < columns[0][0] - 8 * span.size or (below and span.size > 1.3 * below[0][-1].size):
        return False
    if not below or is_period(without_note(span.text)):
        return True
    if not without_note(span.text) or span.text.startswith("("):
        return span.left > columns[0][0] - span.size and not any(
            is_period(span.text) for line in below[:1] for span in line
        )
    rule = underline(span, rules)
    if rule and rule[0] > columns[0][0] - 12 * span.size and rule[1] - rule[0] > span.right - span.left + 3:
        return True
    is_close = below[0][0].y - span.y < 1.7 * span.size and span.size < below[0][-1].size * 1.1
    return (
        is_close
        and span.left > columns[0][0] - span.size
        and (not span.text.isupper() or below[0][-1].text.isupper())
    )


def _is_table_of_figures(header: list[Line], body: list[Line], columns: list[Extent]) -> bool:
    """Whether the body has more figures than words. Other tables are found by `tables_and_lines`."""
    if any(_are_rows(upper, lower, columns) for upper, lower in pairwise(header)):
        return False
    filled = [line for line in body if has_figures(line)]
    values = [
        span
        for line in body
        for span in line
        if span.right > columns[0][0] and span.left > columns[0][0] - span.size
    ]
    figures = sum(is_figure(span.text) or is_placeholder(span.text) for span in values)
    words = sum(len(span.text) > 12 and not is_period(span.text) for span in values)
    return (len(filled) > 1 or bool(header)) and figures > words and figures * 3 > len(values)


def _are_rows(upper: Line, lower: Line, columns: list[Extent]) -> bool:
    """Whether the lower line is a row of words under a header, and not that header's second line."""
    if len(lower) < 2 or lower[0].right > columns[0][0] or lower[-1].is_bold:
        return False
    for line in (upper, lower):
        if note_in(line[0].text) or is_period(line[0].text) or is_period(line[-1].text):
            return False
    named = sum(span.right > columns[0][0] for span in upper)
    if lower[0].y - upper[0].y > 1.5 * lower[0].size:
        return named >= len(columns) or 0 < named < len(upper)
    return len(lower) == len(upper) > len(columns) and lower[0].text[0].isupper()
