"""A table's cell as a figure, with the unit and scale that its table gives it."""

from dataclasses import replace

from copydesk.contracts.tables import Cell, Table, TableRow
from copydesk.quantities.figures import Figure, Reading
from copydesk.quantities.headers import read_header
from copydesk.quantities.numbers import Number
from copydesk.quantities.reading import read_figure
from copydesk.quantities.scales import size_note
from copydesk.quantities.units import COUNT, PERCENT, vocabulary


def cell_figure(table: Table, row: TableRow, cell: Cell) -> Figure | None:
    """The one figure that the cell holds. If its scale is unclear, it is read with none."""
    figure = read_figure(cell.text) if cell.value is None else _number(cell)
    if figure is None:
        return None
    words = vocabulary("en")
    named = [
        part for part in table.columns[cell.column].path if not cell.period or part not in cell.period.text
    ]
    units, scale, per = read_header(" ".join([*named, *row.path[-1:]]), words)
    if figure.bare:
        units = words.unit(cell.unit.partition(" ")[0]) or units or (COUNT,)
    else:
        units = tuple(reading.unit for reading in figure.readings)
    # A scale in the cell's own text outranks its table's, and that one its header's.
    scale = next((each for each in (figure.readings[0].scale, cell.scale or 1) if each != 1), scale)
    readings = tuple(Reading(unit, 1 if unit == PERCENT else scale) for unit in units)
    note = size_note(cell.scale, cell.unit)
    text = f"{cell.text} ({note})" if note else cell.text
    return replace(figure, readings=readings, per=figure.per or per, text=text)


def _number(cell: Cell) -> Figure:
    assert cell.value is not None
    decimals = max(0, -int(cell.value.as_tuple().exponent))
    number = Number(0, len(cell.text), abs(float(cell.value)), decimals)
    return Figure(number, 0, len(cell.text), cell.text, (Reading(COUNT),), negative=cell.value < 0)
