"""Turning a grid into a `Table`, with each row's cells and its text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from copydesk.contracts.sources import MAX_PASSAGE_CHARS
from copydesk.contracts.tables import (
    Cell,
    Column,
    Period,
    Table,
    TableRow,
    plain_cell,
    plain_row,
    signed_value,
)
from copydesk.quantities.periods import is_period, years_in
from copydesk.quantities.scales import SIGNS, note_in, size_note, without_note
from copydesk.readers.passages import pieces
from copydesk.readers.tables.context import TableContext
from copydesk.readers.tables.grid import LABEL_CHARS, Row, Tag, figure_columns, is_figure
from copydesk.readers.tables.header import Layout
from copydesk.readers.tables.periods import cell_period, dated_columns, dated_rows
from copydesk.readers.tables.scales import Scaler
from copydesk.readers.tables.sections import under_sections
from copydesk.text import clip

_LEAD_CHARS = 500


def row_texts(fields: list[tuple[str, str]]) -> Iterator[tuple[str, range]]:
    """Join fields into a row's text, and say which it holds. A long row is split, repeating its label."""
    spelled = [f"{name}: {value}" if name else value for name, value in fields]
    if sum(map(len, spelled)) + 3 * (len(spelled) - 1) <= MAX_PASSAGE_CHARS:
        yield " | ".join(spelled), range(len(fields))
        return
    lead = spelled[0] if len(spelled[0]) <= _LEAD_CHARS and len(fields) > 1 else ""
    text, first, last = lead, 0, 0
    for at, (name, value) in list(enumerate(fields))[bool(lead) :]:
        for piece in pieces(value, MAX_PASSAGE_CHARS - len(lead) - len(name) - 5):
            field = f"{name}: {piece}" if name else piece
            if text != lead and len(text) + len(field) + 3 > MAX_PASSAGE_CHARS:
                yield text, range(first, last + 1)
                text, first = lead, at
            text, last = f"{text} | {field}" if text else field, at
    yield text, range(first, last + 1)


_T = TypeVar("_T")

LONG_TABLE_ROWS = 2_000
"""A longer table is a list of records, whose cells mean what their columns do."""

NO_HEADER = "have figures under no header, or under one that could not be told from its neighbour's"
NO_SCALE = "have figures that the table's scale may not cover, which were given none"


class ReadRow(NamedTuple):
    source: Row
    text: str
    stored: TableRow | None


def read_table(layout: Layout, context: TableContext) -> tuple[Table, Iterable[ReadRow]]:
    width = max(len(row.cells) for row in (*layout.header, *layout.body))
    printed = [() if not at else _path(layout.header, at) for at in range(width)]
    figures = figure_columns(layout.body[:200])
    scaler = Scaler(printed, layout.body, context)
    periods = dated_columns(printed, context)
    is_long = len(layout.body) > LONG_TABLE_ROWS
    columns = [
        Column(path=(context.corner,) if context.corner else (), name=clip(context.corner, LABEL_CHARS))
    ]
    for at in range(1, width):
        path = _path(layout.header, at, keep_shared_notes=False)
        scale, unit = scaler.of_column(at) if at in figures else (1, "")
        name = _name(path, periods[at], " ".join(printed[at]))
        if is_long and not note_in(name):
            name = _noted(name, [size_note(scale, unit)])
        columns.append(Column(path=path, name=name, period=periods[at], scale=scale, unit=unit))
    is_financial = bool(figures) and (not context.corner or any(periods) or context.note is not None)
    doubts = [NO_HEADER] if _is_unclear(columns, figures, layout.body[0].page) else []
    note = context.note
    table = Table(
        title=context.title,
        scale=note.scale if note else 1,
        unit=_commonest([columns[at].unit for at in figures]) or "",
        columns=tuple(columns),
        doubts=tuple(doubts),
    )
    if is_long:
        return table, _records(table, under_sections(layout.body, is_financial=False))
    placed = list(under_sections(layout.body, is_financial=is_financial))
    paths = [(*sections, row.label) for row, sections in placed]
    dates = dated_rows(paths, context, has_dated_columns=any(periods)) if figures else [None] * len(paths)
    rows = [
        TableRow(path=path, cells=tuple(_cells(row, path, date, columns, scaler)))
        for (row, _), path, date in zip(placed, paths, dates, strict=True)
    ]
    scales = [cell.scale for row in rows for cell in row.cells if cell.value is not None]
    table = table.model_copy(
        update={
            "scale": table.scale if note else _commonest(scales) or 1,
            "doubts": (*doubts, *[NO_SCALE] * (None in scales)),
        }
    )
    return table, [
        each
        for (source, _), row in zip(placed, rows, strict=True)
        for each in _worded(table, source, row, context.unread_note)
    ]


def _commonest(values: Sequence[_T]) -> _T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)


def _path(header: list[Row], at: int, *, keep_shared_notes: bool = True) -> tuple[str, ...]:
    """A column's headers. A scale note over several columns is left out unless `keep_shared_notes`."""
    parts: list[str] = []
    for row in header:
        for run in row.values:
            if run.start <= at < run.end:
                is_shared = run.end - run.start > 1 or "except" in run.text.lower()
                text = without_note(run.text) if is_shared and not keep_shared_notes else run.text
                parts.append(text.rstrip(": "))
    return tuple(filter(None, dict.fromkeys(parts)))


def _name(path: tuple[str, ...], period: Period | None, printed: str) -> str:
    """The headers, with what is said of their period elsewhere: `Year ended June 30, 2024` for `2024`."""
    name = " ".join(path)
    if period and not set(period.text.replace(",", "").split()) <= set(printed.replace(",", "").split()):
        rest = [part for part in path if not is_period(part)]
        name = " ".join([period.text, *rest]) if not years_in(" ".join(rest)) else name
    return clip(name, LABEL_CHARS)


def _is_unclear(columns: list[Column], figures: set[int], page: str) -> bool:
    """Whether columns of figures lack names. Where all do, only a PDF may have lost its header."""
    names = [columns[at].name for at in figures]
    return len(names) > 1 and (names.count("") > 0 if any(names) else bool(page))


def _cells(
    row: Row, path: tuple[str, ...], date: Period | None, columns: list[Column], scaler: Scaler
) -> Iterator[Cell]:
    for run in row.values:
        # A cell that covers several columns stands once under each of their names.
        for at in sorted({columns[at].name: at for at in reversed(range(run.start, run.end))}.values()):
            column, value = columns[at], signed_value(run.text)
            if value is None and not is_figure(run.text):
                yield Cell(column=at, text=run.text, period=column.period)
                continue
            scale, unit = scaler.of_cell(at, run.text, path)
            if value is None or (is_period(run.text) and (column.scale == 1 or not column.unit)):
                scale, unit = 1, ""
            period = cell_period(path[-1], date, column.period, column.path)
            cell = Cell(column=at, text=run.text, value=value, scale=scale, unit=unit, period=period)
            yield _tagged(cell, row.tags[at]) if row.tags and at in row.tags else cell


def _tagged(cell: Cell, tag: Tag) -> Cell:
    """Apply a cell's XBRL tag. The printed sign stays, since a payment of `(9,447)` is tagged as positive."""
    value = cell.value
    if tag.magnitude is not None:
        value = (
            -tag.magnitude
            if (value or 0) < 0 or cell.text.lstrip(f"{SIGNS} ")[:1] in "(-−"
            else tag.magnitude
        )
    period, printed = tag.period or cell.period, cell.period
    if period and printed and period.end and not printed.opening:
        agrees = (
            printed.end == period.end
            if printed.end
            else printed.year in (period.year, period.year - (period.end.month < 3))
        )
        if agrees and printed.months in (None, period.months):
            period = printed.model_copy(update={"end": period.end, "months": period.months})
    unit = tag.unit or ("%" if cell.unit == "%" else "")
    return cell.model_copy(
        update={"value": value, "scale": tag.scale, "unit": unit, "period": period, "concept": tag.concept}
    )


def _noted(text: str, notes: Sequence[str]) -> str:
    said = ", ".join(filter(None, notes))
    return f"{text} ({said})".strip() if said else text


def _worded(table: Table, source: Row, row: TableRow, unread_note: str) -> Iterator[ReadRow]:
    """Write a row's text. A scale or period that all its figures share is said once, after the label."""
    cells = sorted(row.cells, key=lambda cell: cell.column)
    label = " > ".join(filter(None, [*(without_note(each) for each in row.path[:-1]), row.path[-1]]))
    figures = [cell for cell in cells if cell.value is not None]
    sizes = {cell.column: size_note(cell.scale, cell.unit) for cell in figures if "%" not in cell.text}
    dates = {
        cell.column: cell.period.text
        if cell.period and not table.columns[cell.column].period and cell.period.year not in years_in(label)
        else ""
        for cell in figures
    }
    shared = []
    if label and len(set(dates.values())) == 1:
        shared, dates = [*set(dates.values())], {}
    is_said = all(note_in(table.columns[at].name) for at in sizes)
    if label and len(set(sizes.values())) == 1:
        shared, sizes = [*shared, *(() if is_said or note_in(row.path[-1]) else set(sizes.values()))], {}
    shared += [unread_note.strip("()")] * bool(figures)
    fields = [(table.columns[0].name, _noted(label, shared))] if label else []
    for cell in cells:
        name = table.columns[cell.column].name
        percent = "%" if cell.unit == "%" and "%" not in f"{cell.text}{name}{row.path[-1]}" else ""
        size = "" if note_in(name) else sizes.get(cell.column, "")
        fields.append((_noted(name, [dates.get(cell.column, ""), size or percent]), cell.text))
    for text, held in row_texts(fields):
        own = [cell for at, cell in enumerate(cells, bool(label)) if at in held and cell.text in text]
        part, plain = TableRow(path=row.path, cells=tuple(own)), plain_row(table, text)
        is_cut = len(own) < len(held) - bool(label and 0 in held)
        yield ReadRow(source, text, None if plain == part or (is_cut and plain.path == row.path) else part)


def _records(table: Table, placed: Iterable[tuple[Row, tuple[str, ...]]]) -> Iterator[ReadRow]:
    """The rows of a long table, whose cells are stored only where the text would be read back wrongly."""
    names = [column.name for column in table.columns]
    are_distinct = all(names[1:]) and names[0] != "" and len(set(names)) == len(names)
    for row, sections in placed:
        cells = [" > ".join(filter(None, (*sections, row.label))), *row.cells[1:]] if sections else row.cells
        places = [at for at, cell in enumerate(cells) if cell]
        for text, held in row_texts([(names[at], cells[at]) for at in places]):
            is_plain = (are_distinct or all(cells)) and not sections and text.count(" | ") < len(places)
            stored = None
            if not is_plain:
                own = [places[each] for each in held if places[each]]
                stored = TableRow(
                    path=(*sections, row.label), cells=tuple(plain_cell(table, at, cells[at]) for at in own)
                )
            yield ReadRow(row, text, stored)
