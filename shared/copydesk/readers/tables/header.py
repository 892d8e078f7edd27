"""Which rows of a grid are its title, its header and its body."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from copydesk.quantities.periods import is_period, is_stem, is_whole_period
from copydesk.quantities.scales import note_in, without_note
from copydesk.readers.tables.grid import Row, figure_columns, is_figure, is_number, is_placeholder

_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}")
_UNIT = re.compile(
    r"[(\[]?(?:in )?(?:[$€£¥%]|USD|EUR|GBP|[kKMGT]i?B|ms|s|h|kg|g|t|k?m|kWh|°[CF]|units|days|'?000s?"
    r"|thousands|millions|billions)(?: ?(?:k|m|bn|'?000s?|thousands?|millions?|billions?|/ ?\w+))?[)\]]?"
)
_SAMPLE_ROWS = 30
_MOST_HEADER_ROWS = 9


@dataclass(frozen=True, slots=True)
class Layout:
    titles: list[Row]
    header: list[Row]
    body: list[Row]


def layout_of(rows: list[Row], *, expect_header: bool) -> Layout:
    rows = _with_groups(rows) if expect_header else rows
    start, end = _over_figures(rows) or _header_rows(rows, expect_header)
    while start < end and start and not rows[start - 1].label and _is_group(rows[start - 1]):
        start -= 1
    header = rows[start:end]
    if header and end < len(rows) - 1 and _is_units(rows[end]):
        header, end = [*header, rows[end]], end + 1
    # The corner may go on for a line below the columns' names.
    while (
        header
        and end < len(rows) - 1
        and not rows[end].values
        and (_is_noted(rows[end]) or (is_stem(rows[end].label) and not rows[end].label.endswith(":")))
    ):
        header, end = [*header, rows[end]], end + 1
    header = [bracketed(row) if at and _is_units(row) else row for at, row in enumerate(header)]
    return _with_first_section(Layout(rows[:start], header, rows[end:]))


def _with_first_section(layout: Layout) -> Layout:
    """Turn a period in the corner into a section, if other periods head later rows."""
    if not layout.header or not is_whole_period((last := layout.header[-1]).label):
        return layout
    if not any(not row.values and is_whole_period(row.label) for row in layout.body[:_SAMPLE_ROWS]):
        return layout
    section = Row([last.label, *[""] * (len(last.cells) - 1)], last.place, page=last.page, indent=last.indent)
    return Layout(
        layout.titles,
        [*layout.header[:-1], replace(last, cells=["", *last.cells[1:]])],
        [section, *layout.body],
    )


def is_heading_row(row: Row) -> bool:
    """Whether the row has words over the columns and no figure."""
    return bool(row.values) and not any(is_figure(run.text) or is_placeholder(run.text) for run in row.values)


def names_periods(row: Row) -> bool:
    return bool(row.values) and all(is_period(without_note(run.text)) for run in row.values)


def _over_figures(rows: list[Row]) -> tuple[int, int] | None:
    """Where a financial table's header starts and ends. Its corner is empty, a scale note or a date."""
    sample = rows[:_SAMPLE_ROWS]
    first = next(
        (at for at, row in enumerate(sample) if row.has_figure and not _is_units(row) and not _is_noted(row)),
        0,
    )
    heads = [at for at in range(first) if sample[at].values]
    if not heads or not (figures := figure_columns(sample[first:])):
        return None
    start = end = heads[0]
    top = rows[start]
    is_over_periods = start + 1 < first and not any(top.cells[1:2]) and names_periods(rows[start + 1])
    opens = _is_plainly_header(top) or _is_group(top) or is_over_periods
    if not opens or not (is_heading_row(top) or _is_noted(top)) or _is_dated(top, sample[first:]):
        return None
    for at in heads[:_MOST_HEADER_ROWS]:
        row, above = rows[at], rows[max(start, end - 1)]
        covers = any(run.start in figures for run in row.values)
        if at > start and not (is_heading_row(row) or _is_units(row) or _is_noted(row)):
            break
        if at > start and not (
            _is_plainly_header(row)
            or row.label == above.label
            or (covers and at == end and _needs_more(above, row))
        ):
            break
        # Below a section's name, only periods and notes still belong to the header.
        if at > end and row.label and not (row.is_header or names_periods(row)):
            break
        end = at + 1
    return start, end


def _is_noted(row: Row) -> bool:
    """Whether a scale note stands in place of its label, so that even figures beside it name columns."""
    return bool(row.label) and not without_note(row.label)


def _is_plainly_header(row: Row) -> bool:
    if row.is_header or not row.label or note_in(row.label) or is_period(row.label):
        return True
    return names_periods(row) and (len(row.values) > 1 or row.spans)


def _needs_more(above: Row, row: Row) -> bool:
    """Whether the row above leaves columns unnamed, or names only their groups."""
    return _is_group(above) or any(
        cell and not over for over, cell in zip(above.cells[1:], row.cells[1:], strict=False)
    )


def _is_group(row: Row) -> bool:
    return any(run.end - run.start > 1 for run in row.values)


def bracketed(row: Row) -> Row:
    units = [unit if unit in ("", "-") or unit[0] in "([" else f"({unit})" for unit in row.cells]
    return replace(row, cells=[unit.strip("-") for unit in units])


def _with_groups(rows: list[Row]) -> list[Row]:
    """Spread `,2023,,2024,` over the names below it, as it stood before an export unmerged it."""
    for at, (above, row) in enumerate(pairwise(rows[:5])):
        if not _names_columns(row):
            break
        is_repeated = len(set(row.filled)) < len(row.filled)
        starts = [column for column, cell in enumerate(above.cells) if cell]
        is_spaced = all(b - a > 1 for a, b in pairwise([*starts, len(row.cells)])) and any(
            is_number(cell) for below in rows[at + 2 : at + 4] for cell in below.cells
        )
        if (is_repeated or is_spaced) and 1 < len(starts) < len(row.filled) and not above.spans:
            spread = [""] * len(row.cells)
            for column in starts:
                spread[column:] = [above.cells[column]] * (len(row.cells) - column)
            return [*rows[:at], replace(above, cells=spread, spans=True, joined=None), *rows[at + 1 :]]
    return rows


def _is_units(row: Row) -> bool:
    units = [cell for cell in row.filled if cell != "-"]
    return not row.cells[0] and bool(units) and all(map(_UNIT.fullmatch, units))


def _header_rows(rows: list[Row], expect_header: bool) -> tuple[int, int]:
    """Where the header starts and ends. Rows before it are titles."""
    sample = rows[:_SAMPLE_ROWS]
    counts = [1 if row.is_banner else len(row.filled) for row in sample]
    widest = max(counts)
    if widest == 1:
        is_name = rows[0].is_header or (expect_header and rows[0].filled[0].count(" ") < 2)
        return 0, int(len(rows) > 1 and is_name and _names_columns(rows[0]))
    marked = next((at for at, row in enumerate(sample) if row.is_header and counts[at] > 1), None)
    if marked is not None and all(count == 1 for count in counts[:marked]):
        start = end = marked
        while end < len(sample) and rows[end].is_header and counts[end] > bool(rows[end].label):
            end += 1
        if start and rows[start - 1].is_header and rows[start - 1].is_banner and not rows[start - 1].cells[0]:
            start -= 1
        return (start, end) if end < len(rows) else (start, start + 1)
    if rows[0].is_header and not rows[0].is_banner and not rows[0].cells[0]:
        return 0, 1
    start = next(at for at, count in enumerate(counts) if count > 1 and count * 2 > widest)
    if expect_header and _follows_notes(sample, counts.index(widest)):
        start = counts.index(widest)
    row = rows[start]
    # Above a two-column table of figures, the header may name only the figures.
    if start and not _names_columns(row) and not rows[start - 1].cells[0] and not rows[start - 1].spans:
        return (start - 1, start) if _names_columns(rows[start - 1]) else (0, 0)
    below = sample[start + 1 :]
    if widest > 2:
        heads_numbers = any(is_number(cell) for row in below for cell in row.cells[1:])
    else:
        # Two columns may be names and values with no header, so nothing but figures may stand below.
        heads_numbers = len(below) > 1 and all(is_number(row.filled[-1]) for row in below)
    has_body = any(len(row.filled) > 1 for row in below) or (bool(below) and not start)
    # `Cash | -` is a row of figures that happens to have none.
    has_body = has_body and not (row.values and all(is_figure(run.text) for run in row.values))
    if not (has_body and _names_columns(row) and (expect_header or heads_numbers)) or _is_dated(row, below):
        return (start if expect_header and set(counts[:start]) == {1} else 0,) * 2
    grouped = row.spans and len(set(row.filled)) < len(row.filled)
    return start, start + (2 if grouped and len(below) > 1 and _names_columns(below[0]) else 1)


def _follows_notes(rows: list[Row], at: int) -> bool:
    """Whether this row is the header, below narrower lines such as `Exported,2025-03-04`."""
    notes, row, below = rows[:at], rows[at], rows[at + 1 : at + 2]
    width = len(row.filled)
    return (
        all(not any(note.cells[width - 1 :]) and not any(map(is_number, note.cells)) for note in notes)
        and _names_columns(row)
        and any(any(row.cells[width - 1 :]) and any(map(is_number, row.cells)) for row in below)
    )


def _is_dated(row: Row, below: list[Row]) -> bool:
    """Whether a row is data because its dates or years stand above others of their kind."""
    years = [at for at, cell in enumerate(row.cells) if _YEAR.fullmatch(cell)]
    under = [row.cells[at] for row in below for at in years if any(row.cells[at : at + 1])]
    if under and all(map(_YEAR.fullmatch, under)):
        return True
    pairs = (pair for each in below[:1] for pair in zip(row.cells, each.cells, strict=False))
    return any(_DATE.fullmatch(a) and _DATE.fullmatch(b) for a, b in pairs)


def _names_columns(row: Row) -> bool:
    if any(cell.endswith(":") for cell in row.filled[:1]) and not row.filled[-1].endswith(":"):
        return False
    return not any(map(is_number, row.filled))
