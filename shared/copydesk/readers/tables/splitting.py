"""The tables that share one grid: stacked, side by side, or in blocks for different periods."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from copydesk.contracts.tables import Table
from copydesk.quantities.periods import is_period, years_in
from copydesk.quantities.scales import note_in
from copydesk.readers.tables.grid import Row, figure_columns, is_figure, is_number, is_placeholder
from copydesk.readers.tables.header import Layout, bracketed, is_heading_row, names_periods

_SAMPLE_ROWS = 200


def on_sheet(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The tables of a sheet, which empty rows and columns part."""
    for band in stacked(rows):
        sides = _beside_each_other(band)
        for side in sides:
            for table in stacked(side) if len(sides) > 1 else [side]:
                if filled := [row for row in table if any(row.cells)]:
                    yield filled


def stacked(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The tables of one sheet: a new one starts where words head a column of numbers after an empty row."""
    table: list[Row] = []
    gap: int | None = None
    for at, row in enumerate(rows):
        if not any(row.cells):
            if gap is None and table:
                gap = len(table)
                table.append(row)
            continue
        if gap is not None and len(row.filled) > 1 and not row.is_banner:
            if _starts_table(table[max(0, gap - 1)], row, rows[at + 1 : at + 3]):
                yield table[:gap]
                table = table[gap:]
            gap = None
        table.append(row)
    yield table


def _starts_table(above: Row, row: Row, below: Sequence[Row]) -> bool:
    if any(is_number(cell) or is_placeholder(cell) for cell in row.filled):
        return False
    headed = {at for at, cell in enumerate(row.cells) if cell}
    numbers = {at for row in below for at, cell in enumerate(row.cells) if is_number(cell)}
    return bool(headed & numbers) and any(map(is_number, above.cells))


def _beside_each_other(rows: list[Row]) -> list[list[Row]]:
    """Split tables that stand side by side, at an empty column that is followed by new labels."""
    sample = [row for row in rows[:_SAMPLE_ROWS] if not row.is_banner]
    used = sorted({at for row in sample for at, cell in enumerate(row.cells) if cell})
    cuts = [0]
    for left, right in pairwise(used):
        if right - left == 1 or sum(cuts[-1] <= at <= left for at in used) < 2 or right + 1 not in used:
            continue
        labels = [row.cells[right] for row in sample if any(row.cells[right : right + 1])]
        has_labels = sum(is_figure(label) or is_placeholder(label) for label in labels) * 3 < len(labels)
        if (
            has_labels
            and len(labels) > 1
            and not any(any(row.cells[left + 1 : right]) for row in rows if not row.is_banner)
        ):
            cuts.append(right)
    return _cut(rows, cuts)


def repeated_across(layout: Layout) -> list[Layout]:
    """Split a list that is folded across the page: `Town, Staff, Town, Staff`."""
    names = list(layout.header[-1].cells) if layout.header else []
    step = names.index(names[0], 1) if names and names[0] in names[1:] else 0
    if (
        step < 2
        or names != names[:step] * (len(names) // step)
        or step in figure_columns(layout.body[:_SAMPLE_ROWS])
    ):
        return [layout]
    cuts = list(range(0, len(names), step))
    halves = zip(_cut(layout.header, cuts), _cut(layout.body, cuts), strict=True)
    return [Layout(layout.titles, header, [row for row in body if row.filled]) for header, body in halves]


def _cut(rows: list[Row], cuts: list[int]) -> list[list[Row]]:
    if len(cuts) == 1:
        return [rows]
    return (
        [
            [with_columns(row, range(start, end)) for row in rows]
            for start, end in pairwise([*cuts, max(len(row.cells) for row in rows)])
        ]
        if rows
        else [[] for _ in cuts]
    )


def with_columns(row: Row, columns: Sequence[int]) -> Row:
    """The row with only these columns."""
    places = {at: place for place, at in enumerate(columns) if at < len(row.cells)}
    return replace(
        row,
        cells=[row.cells[at] for at in places],
        joined=None if row.joined is None else frozenset(places[at] for at in row.joined if at in places),
        tags={places[at]: tag for at, tag in row.tags.items() if at in places} if row.tags else None,
    )


def inherited_header(layout: Layout, previous: Table | None) -> list[Row]:
    """The header of the table before, for one that has none and goes on with the same columns of figures."""
    if (
        not previous
        or layout.header
        or layout.titles
        or not all(column.path for column in previous.columns[1:])
    ):
        return []
    width = len(previous.columns)
    if width < 3 or len(layout.body[0].cells) != width or len(figure_columns(layout.body)) != width - 1:
        return []
    return [Row([column.name for column in previous.columns], is_header=True)]


def blocks_of(layout: Layout) -> Iterator[Layout]:
    """The table, cut wherever a new header stands between its rows of figures."""
    if layout.titles and not layout.header:
        yield from _under_own_titles(layout)
        return
    figures = figure_columns([row for row in layout.body[:_SAMPLE_ROWS] if row.has_figure])
    titles, header, rows = layout.titles, layout.header, layout.body
    start = at = 0
    while figures and at < len(rows):
        if not _heads_block(rows[at], header, figures):
            at += 1
            continue
        end = at + 1
        while (
            end < len(rows)
            and is_heading_row(rows[end])
            and (rows[end - 1].spans or _heads_block(rows[end], header, figures))
        ):
            end += 1
        if any(row.has_figure for row in rows[end : end + 5]):
            top = at
            while top > start and not rows[top - 1].values:
                top -= 1
            yield Layout(titles, header, rows[start:top])
            titles, header, start = rows[top:at], _renewed(header, rows[at:end]), end
        at = end
    yield Layout(titles, header, rows[start:] if start else rows)


def _under_own_titles(layout: Layout) -> Iterator[Layout]:
    """Split a table that has no header at each lone label, which is the title of the rows under it."""
    block = Layout([*layout.titles], [], [])
    for row in layout.body:
        if not row.values and block.body:
            yield block
            block = Layout([], [], [])
        (block.body if row.values else block.titles).append(row)
    yield block


def _heads_block(row: Row, header: list[Row], figures: set[int]) -> bool:
    if row.has_figure or not is_heading_row(row):
        return False
    covered = {at for run in row.values for at in range(run.start, run.end)}
    if len(covered & figures) * 2 < len(figures) and not (names_periods(row) and not row.label):
        return False
    if not row.label:
        # One phrase across the figures names a section, unless it is their period.
        return (
            len(row.values) > 1
            or len(figures) == 1
            or bool(years_in(row.values[0].text))
            or names_periods(row)
        )
    if row.is_header or note_in(row.label) or is_period(row.label):
        return True
    # `Due | 2027 | 2029` is a row of values, unless the table's columns are periods anyway.
    return any(
        row.cells[1:] == old.cells[1:] or (names_periods(row) and names_periods(old)) for old in header
    )


def _gives_units(row: Row) -> bool:
    """Whether a row cannot name its columns, since it says the same of several: `Pence, Pence, %`."""
    texts = [row.cells[at] for run in row.values for at in range(run.start, run.end)]
    is_dated = any(years_in(text) or is_period(text) for text in texts)
    return len(set(texts)) * 2 <= len(texts) + 1 and len(texts) > 1 and not (is_dated or row.spans)


def _renewed(old: list[Row], new: list[Row]) -> list[Row]:
    """The next block's header. One that gives only another period keeps the old names of the columns."""
    if len(new) == 1 and _gives_units(new[0]) and any(map(names_periods, old)):
        return [*(row for row in old if not _gives_units(row)), bracketed(new[0])]
    if not all(map(names_periods, new)):
        return new
    dated = [row for row in old if any(years_in(run.text) for run in row.values)]
    says_length = any(
        not years_in(run.text) or not run.text[:4].isdigit() for row in new for run in row.values
    )
    names = [row for row in old if row not in dated and not (says_length and names_periods(row))]
    stems = [row for row in names if names_periods(row)]
    return [*stems, *new, *(row for row in names if row not in stems)]
