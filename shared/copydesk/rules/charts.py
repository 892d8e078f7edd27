"""The numbers that a chart's cells give. Cells that are not on one footing give none."""

from collections.abc import Hashable

from copydesk.contracts.draft import Block, Claim
from copydesk.contracts.tables import signed_value
from copydesk.quantities.periods import period_of, years_in
from copydesk.quantities.reading import read_values, with_minus
from copydesk.text import terms

MOST_SERIES, MOST_ROWS = 4, 24
_BOUNDS = ("limit", "over", "under")


class NotOneSeries(ValueError):
    """Its message says why the cells cannot be drawn together."""

    def __init__(self, claim: Claim, why: str) -> None:
        super().__init__(why)
        self.claim = claim


def values_of(chart: Block, language: str = "en") -> tuple[float | None, ...]:
    """Row by row, without the header and the labels. A cell that gives no figure is a gap."""
    header, *rows = chart.rows
    if not (1 < len(rows) <= MOST_ROWS and 1 < len(header) <= MOST_SERIES + 1):
        raise NotOneSeries(header[0], f"A chart has 2 to {MOST_ROWS} rows and 1 to {MOST_SERIES} series.")
    _check_periods(chart)
    cells = [cell for row in rows for cell in row[1:]]
    read = {cell.id: _read(cell, language) for cell in cells if cell.kind not in ("absence", "prose")}
    if len(read) < 2:
        raise NotOneSeries(cells[0], "A chart needs at least two figures.")
    first, *others = (cell for cell in cells if cell.id in read)
    for cell in others:
        if read[cell.id][1] != read[first.id][1]:
            raise NotOneSeries(cell, f"“{cell.text}” and “{first.text}” differ in unit or basis.")
    return tuple(read[cell.id][0] if cell.id in read else None for cell in cells)


def _check_periods(chart: Block) -> None:
    """A quarter beside a year is another basis too."""
    header, *rows = chart.rows
    labels = [row[0] for row in rows]
    for label in labels if chart.form == "line" else ():
        if not (years_in(label.text) or read_values(label.text).dates):
            raise NotOneSeries(label, f"A line runs over periods, and “{label.text}” is none.")
    for names in (labels, header[1:]):
        dated = [(name, period.months or 12) for name in names if (period := period_of(name.text))]
        for name, months in dated:
            if months != dated[0][1]:
                raise NotOneSeries(
                    name, f"“{name.text}” and “{dated[0][0].text}” are periods of two lengths."
                )


def _read(cell: Claim, language: str) -> tuple[float, Hashable]:
    """The amount, and all else that the cell says, which its neighbours must say too."""
    if cell.quoted and (printed := signed_value(cell.text)) is not None:
        # A statement prints its currency on the first line alone.
        return float(printed), "%" in cell.text
    values = read_values(with_minus(cell.text), language)
    if cell.kind == "judgement" or len(values.figures) != 1 or values.dates:
        raise NotOneSeries(cell, f"“{cell.text}” is not one figure.")
    [figure] = values.figures
    reading, text = figure.readings[0], values.text
    before = text[: figure.start] if not figure.hedge else ""
    words = set(terms(f"{before} {text[figure.end :]} {figure.noun}"))
    counted = {each for each in terms(text[figure.number.end : figure.end]) if not values.words.unit(each)}
    apiece = counted if figure.basis else set()
    bound = figure.hedge if figure.hedge in _BOUNDS else ""
    footing = (reading.unit.dimension, figure.per, figure.basis, bound, frozenset(words | apiece))
    return -abs(figure.amount(reading)) if figure.negative else figure.amount(reading), footing
