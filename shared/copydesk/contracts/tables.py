"""Tables, rows and cells, with their scales, units and periods, whichever format they came from."""

import re
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import Field

from copydesk.contracts.base import Contract

MAX_TABLE_COLUMNS = 64
"""A wider grid is stored as several tables, since every row that is handed out carries its columns."""

_SIGN = r"(?:[A-Z]{0,3}[$€£¥₹₩]|USD|EUR|GBP|CHF|JPY)"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF3B)}
_FIGURE = re.compile(
    rf"(?P<before>(?:[-−–+(] ?|{_SIGN} ?){{0,3}})"
    r"(?P<digits>(?:\d{1,3}(?:[, '’]\d{3})+|\d{1,2}(?:,\d\d)+,\d{3}|\d+)(?:\.\d+)?(?:[eE][-+]\d\d?)?|\.\d+)"
    rf"(?P<after>(?: ?[%)]| ?{_SIGN}){{0,2}})(?P<minus>-?)(?: ?\*+| ?\[\w{{1,3}}\]| ?\(\w\))*"
)


def signed_value(text: str) -> Decimal | None:
    """The one figure that a cell holds, with its printed sign: `$(1,250)` is -1250."""
    found = _FIGURE.fullmatch(text.translate(_FULL_WIDTH))
    if not found or ("(" in found["before"]) != (")" in found["after"]):
        return None
    # Nobody prices in thousandths of a euro, and those who put the sign last group with points.
    has_grouping_point = "€" in found["after"] and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", found["digits"])
    value = Decimal(re.sub("[.]" if has_grouping_point else "[, '’]", "", found["digits"]))
    return -value if found["minus"] or re.search("[-−–(]", found["before"]) else value


def sparse(default: Any) -> Any:
    """A field that is left out of the JSON while it has its default."""
    return Field(default=default, exclude_if=lambda value: value == default)


class Period(Contract):
    """The time that a figure is for. It has only what the document states."""

    text: str
    """Such as `Nine Months Ended July 1, 2023`."""
    year: int
    """As the document names it, which for a fiscal year need not be the year of `end`."""
    end: date | None = sparse(None)
    months: int | None = sparse(None)
    """Its length, which is 0 for a balance on one day."""
    quarter: int | None = sparse(None)
    opening: bool = sparse(False)
    """Whether the figure is the balance with which the period began."""


class Column(Contract):
    path: tuple[str, ...] = sparse(())
    """Its headers as printed, from the widest group down. Empty where the layout gives it none."""
    name: str = sparse("")
    """What stands before its cells in a row's text."""
    period: Period | None = sparse(None)
    scale: int | None = sparse(1)
    unit: str = sparse("")


class Table(Contract):
    """What the rows of a table share. A cell's own scale, unit and period are the ones that count."""

    title: str = sparse("")
    scale: int = sparse(1)
    unit: str = sparse("")
    columns: tuple[Column, ...] = ()
    doubts: tuple[str, ...] = sparse(())
    """What was left unlabelled because the layout is unclear."""


class Cell(Contract):
    column: int
    """Its place in the table's `columns`."""
    text: str
    value: Decimal | None = sparse(None)
    """The figure with its printed sign, before the scale."""
    scale: int | None = sparse(1)
    """What to multiply the value by. `None` where the table has a scale that may not cover this cell."""
    unit: str = sparse("")
    """A currency as printed, `%`, `shares` or `$ per share`."""
    period: Period | None = sparse(None)
    concept: str = sparse("")
    """The name in its XBRL tag, which then gave the magnitude, scale and period."""

    @property
    def amount(self) -> Decimal | None:
        return None if self.value is None or self.scale is None else self.value * self.scale


class TableRow(Contract):
    path: tuple[str, ...] = sparse(())
    """Its sections from the outermost in, then its label, which is empty if it has none."""
    cells: tuple[Cell, ...] = ()
    """The filled ones, other than the label."""


class RowField(NamedTuple):
    """A row's label or one of its cells, in the words of the row's text."""

    column: int
    """0 for the label, and negative for a cell whose column is not stored."""
    name: str
    """The column's name, followed by the cell's own scale or period if it has one: `Sales (in millions)`."""
    value: str
    """The cell's text. For the label, with its sections and any scale that the whole row shares."""


def row_fields(text: str, table: Table | None, row: TableRow | None) -> list[RowField]:
    """Split a row's text into its label and cells. The first field is the label, which may be empty."""
    rest, cells = f" | {text}", []
    for cell in sorted(row.cells if row else (), key=lambda cell: -cell.column):
        if not rest.endswith(cell.text):
            break
        rest, _, name = rest.removesuffix(cell.text).rpartition(" | ")
        cells.append(RowField(cell.column, name.removesuffix(": "), cell.text))
    corner = table.columns[0].name if table else ""
    # What is left is the label alone, unless the row was stored without cells or a long cell was cut.
    label, *others = rest.removeprefix(" | ").split(" | ")
    unplaced = [RowField(-at, *_name_and_value(field)) for at, field in enumerate(others, 1)]
    return [RowField(0, corner, label.removeprefix(f"{corner}: ")), *unplaced, *reversed(cells)]


def _name_and_value(field: str) -> tuple[str, str]:
    name, colon, value = field.partition(": ")
    return (name, value) if colon else ("", field)


def plain_cell(table: Table, at: int, text: str) -> Cell:
    """Make a cell that takes its scale, unit and period from its column."""
    column, value = table.columns[at], signed_value(text)
    if value is None:
        return Cell(column=at, text=text, period=column.period)
    sign = re.search(f"%|{_SIGN}", text)
    unit = sign[0] if sign else column.unit
    scale = 1 if unit == "%" else column.scale
    return Cell(column=at, text=text, value=value, scale=scale, unit=unit, period=column.period)


def plain_row(table: Table, text: str) -> TableRow:
    """Rebuild a row from its text. Snapshots store a row's cells only where this would get them wrong."""
    label, cells = "", []
    columns = iter(enumerate(table.columns))
    for field in text.split(" | "):
        for at, column in columns:
            lead = f"{column.name}: " if column.name else ""
            if field.startswith(lead):
                if at:
                    cells.append(plain_cell(table, at, field.removeprefix(lead)))
                else:
                    label = field.removeprefix(lead)
                break
    return TableRow(path=(label,), cells=tuple(cells))
