"""Which tables of a PDF are read as cells. Any other is kept as text, laid out as on the page."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise, permutations

from copydesk.contracts.tables import Column, TableRow, plain_row
from copydesk.quantities.scales import without_note
from copydesk.readers.passages import Block
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.tables import Table
from copydesk.readers.tables.cells import NO_HEADER
from copydesk.readers.tables.grid import Row, figure_columns, is_number
from copydesk.readers.tables.periods import CHANGE
from copydesk.readers.tables.sections import INDENT_STEP

_FIGURE = r"(?!(?:19|20)\d\d\b)[-−–]?[$€£¥]?\d[\d,]*(?:\.\d+)?%?"
_SEVERAL = re.compile(rf"{_FIGURE}(?: {_FIGURE})+")
_ENDS_IN_A_FIGURE = re.compile(rf"\s{_FIGURE}$")
_ONE_FIGURE = re.compile(r"\D{0,2}\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_MEASUREMENTS = re.compile(r"\d\.\d+\W+\d+\.\d")
_CAPTION = re.compile(r"(?:table|exhibit|figure|fig\.) [A-Z]{0,2}[-.]?\d", re.I)
_LONGEST_HEADER = 16
_LONGEST_FIGURE = 60


def is_unsure(table: Table, read: Sequence[Block]) -> bool:
    """Whether the rows `read` from a table may give a figure the wrong label, period or scale.

    A PDF has only positions, and there is no end of layouts. So only those that leave nothing to guess are
    trusted with figures: a plain grid, and accounts with a column for each period.
    """
    if table.is_ragged or _is_prose(table) or _has_mixed_cells(table) or _has_partial_note(table):
        return True
    if not _has_figures(table):
        return False
    is_plain = _is_plain_grid(table)
    for own, blocks in groupby(read, key=lambda block: block.table):
        if own:
            rows = [block.row or plain_row(own, block.text) for block in blocks]
            if not ((is_plain and _has_distinct_rows(rows)) or _is_by_period(own.columns, rows)):
                return True
            if NO_HEADER in own.doubts or _has_unclear_names(own.columns, rows):
                return True
            if _has_text_from_outside(own.title, own.columns, rows) or _has_stray_total(rows):
                return True
    return False


def _has_figures(table: Table) -> bool:
    cells = (cell for row in table.rows for cell in row.cells[1:])
    return any(len(cell) < _LONGEST_FIGURE and any(map(str.isdigit, cell)) for cell in cells)


def _is_prose(table: Table) -> bool:
    """Whether it is really text in columns, whose lines start in the middle of their sentences."""
    labels = [row.label for row in table.rows if len(row.label.split()) > 4 and len(row.filled) > 1]
    return not figure_columns(table.rows) and any(label[0].islower() for label in labels)


def _is_plain_grid(table: Table) -> bool:
    """Whether each column has one name, each row fills every column, and no cell is merged or stacked.

    A section's name may stand alone, if the indent of its rows shows how far it reaches.
    """
    header = [row for row in table.rows if row.is_header]
    body = table.rows[len(header) :]
    stacked = (span for _, line in table.printed[len(header) :] for span in line[1:] if span.drop)
    return (
        not any(row.spans for row in table.rows)
        and all(row.values for row in header)
        and (all(header[-1].cells[1:]) if header else not figure_columns(body))
        and all(
            all(row.cells) or _opens_section(row, below, body[0])
            for row, below in pairwise([*body, *body[-1:]])
        )
        and not any(_is_several(span.text) for span in stacked)
    )


def _opens_section(row: Row, below: Row, first: Row) -> bool:
    """Whether a lone label heads the rows below it. If the first row is indented too, it may be amid them."""
    return bool(row.label) and not row.values and first.indent < row.indent + INDENT_STEP < below.indent


def _is_several(text: str) -> bool:
    """Whether a cell's wrapped lines may be the figures of several rows."""
    words = text.split()
    return sum(map(is_number, words)) > max(1, sum(len(word) > 2 and word.isalpha() for word in words))


def _has_distinct_rows(rows: Sequence[TableRow]) -> bool:
    """Whether the words before its first figure name each row, so that no section can have been missed."""
    names = [
        (row.path, first.column, first.period, *(cell.text for cell in row.cells[: row.cells.index(first)]))
        for row in rows
        if (first := next((cell for cell in row.cells if cell.value is not None), None))
    ]
    return len(set(names)) == len(names)


def _is_by_period(columns: Sequence[Column], rows: Sequence[TableRow]) -> bool:
    """Whether each column is a period or a change, but for a first one that may refer to notes."""
    used = sorted({cell.column for row in rows for cell in row.cells})
    others = [at for at in used if not (columns[at].period or CHANGE.search(columns[at].name))]
    is_of_notes = len(others) == 1 and others[0] == used[0] and "note" in columns[used[0]].name.lower()
    return any(columns[at].period for at in used) and (not others or is_of_notes)


def _has_stray_total(rows: Sequence[TableRow]) -> bool:
    """Whether a total with no label stands in a section whose rows do not add up to it."""
    sums: dict[tuple[str, ...], Counter[int]] = defaultdict(Counter)
    for row in (row for row in rows if row.path[1:]):
        values = {cell.column: round(cell.value) for cell in row.cells if cell.value and cell.unit != "%"}
        if row.path[-1]:
            for depth in range(1, len(row.path)):
                sums[row.path[:depth]].update(values)
        elif any(abs(sums[row.path[:-1]][at] - value) > len(rows) for at, value in values.items()):
            return True
    return False


def _has_text_from_outside(title: str, columns: Sequence[Column], rows: Sequence[TableRow]) -> bool:
    """Whether a caption or prose was read as a header or a label, or the table is really a chart."""
    headers = [header for column in columns for header in column.path]
    labels = (label for row in rows for label in row.path)
    return (
        any(map(_CAPTION.match, (*headers, *labels)))
        or any(len(header.split()) > _LONGEST_HEADER for header in headers)
        or bool(title.lower().startswith("fig") and _CAPTION.match(title))
    )


def _has_unclear_names(columns: Sequence[Column], rows: Sequence[TableRow]) -> bool:
    """Whether the headers fail to tell the columns of figures apart, or are themselves a row of figures.

    In print they do tell them apart, so a header has been given to the wrong columns.
    """
    percentages: dict[int, Counter[bool]] = defaultdict(Counter)
    for cell in (cell for row in rows for cell in row.cells if cell.value is not None):
        percentages[cell.column][cell.unit == "%"] += 1
    # An amount and its percentage may share a name, and `Change` may follow each pair of years.
    kinds = [
        (columns[at], votes[True] > votes[False])
        for at, votes in percentages.items()
        if not CHANGE.search(columns[at].name)
    ]
    return any(_MEASUREMENTS.search(column.name) for column in columns) or any(
        (one.name == other.name and kind == other_kind) or _lacks_its_group(one, other)
        for (one, kind), (other, other_kind) in permutations(kinds, 2)
    )


def _lacks_its_group(one: Column, other: Column) -> bool:
    """Whether a column is just `Exports`, while another is `North`, `Exports`."""
    is_shorter = set(one.path) < set(other.path) and one.path[-1:] == other.path[-1:]
    return is_shorter and one.period == other.period


def _has_partial_note(table: Table) -> bool:
    """Whether a scale note above the headers stands over some columns, and may be meant for all."""
    header = [row for row in table.rows if row.is_header]
    notes = [run for run in header[0].values if not without_note(run.text)] if len(header) > 1 else []
    figures = figure_columns([row for row in table.rows if not row.is_header])
    return len(notes) == 1 and min(figures, default=notes[0].start) < notes[0].start


def _has_mixed_cells(table: Table) -> bool:
    """Whether a cell holds several figures, a label took one in, or other text stands beside the table."""
    body = [row for row in table.rows if not row.is_header]
    cells = (cell for row in body for cell in row.cells[1:])
    first = min(figure_columns(body), default=0)
    return (
        any(_SEVERAL.fullmatch(cell) and not _ONE_FIGURE.fullmatch(cell) for cell in cells)
        or any(
            _ENDS_IN_A_FIGURE.search(row.label) and row.has_figure and not row.cells[first] for row in body
        )
        or sum(_parts_its_label(line, table.columns[0][1]) for _, line in table.printed) > 1
    )


def _parts_its_label(line: Line, labels_end: float) -> bool:
    """Whether what was read as one label is two columns of words."""
    words = [
        span for span in line if span.right < labels_end and len(span.text) > 4 and span.text[0].isalpha()
    ]
    return any(right.left - left.right > 1.5 * left.size for left, right in pairwise(words))
