"""The rule that a figure from a table is the cell that its writer names, in value, sign, scale and period.

A model says which cell it means, so none of this depends on the sentence's language.
"""

from collections.abc import Iterator, Sequence

from copydesk.contracts.draft import NamedCell
from copydesk.contracts.tables import Cell, Period, row_fields
from copydesk.quantities.cells import cell_figure
from copydesk.quantities.figures import Figure
from copydesk.quantities.periods import period_of, same_period
from copydesk.quantities.reading import Values, read_values
from copydesk.quantities.spelling import tidy
from copydesk.rules.results import Evidence, Violation, difference
from copydesk.rules.values import StatedValues, same_figure

_FIX = "Give the figure and the period of the cell that you mean, and name that cell."
_ANY_SCALE = {1e3, 1e6, 1e9}


def check_named_cells(
    claim: str, cells: Sequence[NamedCell], evidence: Sequence[Evidence], language: str = "en"
) -> Iterator[Violation]:
    """A name whose figure the claim no longer has, as after a person's edit, is passed over."""
    rows = {passage.id: passage for passage in evidence}
    for named in cells:
        figures = read_values(named.figure, language).asserted
        passage = rows.get(named.passage)
        if not (figures and tidy(named.figure) in tidy(claim) and passage and passage.table):
            continue
        if problem := _problem(named, figures[-1], passage, language):
            yield Violation("cell", problem, _FIX, passage.id)


def _problem(named: NamedCell, claimed: Figure, passage: Evidence, language: str) -> str:
    table, row = passage.table, passage.row
    assert table and row
    names = {cell.column: table.columns[cell.column].name for cell in row.cells}
    # The row's text may add a scale to a column's name, and has the label's column too.
    wanted = named.column.casefold()
    shown = [field for field in row_fields(passage.text, table, row) if field.name.casefold() == wanted]
    columns_shown = {field.column for field in shown}
    cells = [c for c in row.cells if names[c.column].casefold() == wanted or c.column in columns_shown]
    if not cells and shown:
        is_there = StatedValues([Evidence(shown[0].value)]).states(claimed)
        return "" if is_there else difference(named.figure, shown[0].value, named.column)
    if not cells:
        columns = ", ".join(f"“{name}”" for name in names.values())
        return f"The row that is named for “{named.figure}” has no column “{named.column}”. It has {columns}."
    problems = [_difference(named, claimed, passage, cell, language) for cell in cells]
    return problems[0] if all(problems) else ""


def _difference(named: NamedCell, claimed: Figure, passage: Evidence, cell: Cell, language: str) -> str:
    assert passage.table and passage.row
    where = ", ".join(filter(None, [*passage.row.path[-1:], named.column]))
    if (stated := cell_figure(passage.table, passage.row, cell)) is None:
        among = StatedValues([Evidence(cell.text)]).states(claimed)
        return "" if among else difference(named.figure, cell.text, where)
    # Where the reader found no scale, a caption that it did not understand may give one.
    unscaled = cell.scale is None or (cell.scale == 1 and (stated.bare or bool(passage.table.doubts)))
    if not same_figure(claimed, stated, _ANY_SCALE if unscaled else set()):
        return difference(named.figure, stated.text, where)
    if stated.negative and not (claimed.negative or named.negative):
        return f"The claim gives “{named.figure}” as positive; the source gives “{stated.text}” ({where})."
    if claimed.negative and not (stated.negative or stated.number.value == 0):
        return difference(named.figure, stated.text, where)
    period = _period(named.period, language)
    if period and cell.period and same_period(period, cell.period) is False:
        return f"The claim gives “{named.figure}” for {named.period}; that cell is for {cell.period.text}."
    return ""


def _period(text: str, language: str) -> Period | None:
    """In another language, only its year is compared."""
    years = read_values(text, language).years
    if language == "en" or len(years) != 1:
        return period_of(text)
    return Period(text=str(min(years)), year=min(years))


def check_unnamed_cells(
    claim: Values, named: Sequence[NamedCell], evidence: Sequence[Evidence]
) -> Iterator[Violation]:
    """Asks for the cell's name where a figure stands only under a year that the claim does not mention."""
    prose = StatedValues([passage for passage in evidence if not passage.row])
    for figure in claim.asserted if claim.years else ():
        if figure.years or figure.number.spelled or any(figure.digits in cell.figure for cell in named):
            continue
        holders = [
            (passage, cell)
            for passage in evidence
            if passage.table and passage.row
            for cell in passage.row.cells
            if (stated := cell_figure(passage.table, passage.row, cell))
            and same_figure(figure, stated, set())
        ]
        if holders and all(_for_another_year(claim, *held) for held in holders) and not prose.states(figure):
            passage, cell = holders[0]
            assert cell.period
            problem = (
                f"The source gives “{figure.text}” for {cell.period.text}, which the claim does not name."
            )
            yield Violation("cell", problem, _FIX, passage.id, missing=figure.text)


def _for_another_year(claim: Values, passage: Evidence, cell: Cell) -> bool:
    assert passage.row
    years = {other.period.year for other in passage.row.cells if other.period}
    return cell.period is not None and cell.period.year not in claim.years and bool(years & claim.years)
