"""Quoting rows as a table, cell by cell. A series over periods is also drawn as a chart."""

from collections.abc import Sequence

from copydesk.contracts.draft import Block, Claim
from copydesk.contracts.plan import Question
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import RowField
from copydesk.quantities.periods import is_whole_period, years_in
from copydesk.rules.charts import NotOneSeries, values_of
from copydesk_editor.extractive.ranking import Ranker
from copydesk_editor.layout import prose

_MIN_PERIODS = 3
_MAX_COLUMNS = 6

Grid = list[list[Claim]]


def in_same_table(one: Excerpt, other: Excerpt) -> bool:
    return (
        one.passage.kind == other.passage.kind == "row"
        and (one.source.key, one.passage.table) == (other.source.key, other.passage.table)
        and one.passage.place.headings == other.passage.place.headings
    )


def table_of(rows: Sequence[Excerpt], question: Question) -> Block:
    """Lay out rows of one table. Of a wide table, the columns closest to the question are kept."""
    grid = _grid(rows, question)
    return _chart(grid) or _chart(_transposed(grid)) or _block(grid)


def caption_of(row: Excerpt) -> Claim | None:
    """The title of a row's table, or else the heading above it."""
    table, headings = row.passage.table, row.passage.place.headings
    title = table.title if table and table.title in row.context else ""
    text = title or "".join(headings[-1:])
    return prose(text).model_copy(update={"citations": (row.id,)}) if text else None


def series_in(rows: Sequence[Excerpt], question: Question) -> Block | None:
    """A chart of the rows, if each is labelled with a period."""
    return _chart(_grid(rows, question))


def _grid(rows: Sequence[Excerpt], question: Question) -> Grid:
    rows = sorted(rows, key=lambda row: row.position)
    fields = [row.passage.fields for row in rows]
    # A column whose scale changes from row to row is split, so that each figure stays under its own scale.
    headers = {
        (field.column, field.name): row for row, own in zip(rows, fields, strict=True) for field in own[1:]
    }
    ranker = Ranker(question, ())
    closest = sorted(headers, key=lambda header: -len(ranker.words_in(header[1])))[:_MAX_COLUMNS]
    columns = sorted(closest, key=lambda header: abs(header[0]))

    def line(row: Excerpt, own: list[RowField]) -> list[Claim]:
        values = {(field.column, field.name): field.value for field in own[1:]}
        return [_cell(text, row) for text in (own[0].value, *(values.get(column, "") for column in columns))]

    header = [prose("—"), *(_cell(name, headers[column, name]) for column, name in columns)]
    lines = [*map(line, rows, fields)]
    return [header, *(cells for cells in lines if any(cell.quoted for cell in cells[1:]))]


def _cell(text: str, row: Excerpt) -> Claim:
    return Claim(id="", kind="fact", text=text, citations=(row.id,), quoted=True) if text else prose("—")


def _transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def _block(grid: Grid) -> Block:
    return Block(kind="table", claims=tuple(cell for line in grid for cell in line), columns=len(grid[0]))


def _chart(grid: Grid) -> Block | None:
    """A line chart, if the grid is one series of figures down a list of periods."""
    header, *lines = grid
    if (
        len(header) != 2
        or len(lines) < _MIN_PERIODS
        or not all(is_whole_period(line[0].text) for line in lines)
    ):
        return None
    if years_in(lines[0][0].text) > years_in(lines[-1][0].text):
        lines.reverse()
    chart = _block([[prose("Period"), header[1]], *lines]).model_copy(
        update={"kind": "chart", "form": "line"}
    )
    # `values_of` tells cells apart by their ids, which a draft's claims do not have yet.
    numbered = tuple(cell.model_copy(update={"id": str(at)}) for at, cell in enumerate(chart.claims))
    try:
        values_of(chart.model_copy(update={"claims": numbered}))
    except NotOneSeries:
        return None
    return chart
