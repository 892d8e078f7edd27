"""A source's own table, quoted cell by cell, and drawn if it is a series over periods."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from copydesk.contracts.draft import Block, Claim
from copydesk.contracts.plan import Answer
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import Cell
from copydesk.rules.series import NotOneSeries, values_of
from copydesk.service.library import Library
from copydesk_editor.layout import Layout, prose

_REACH = 5
_FEWEST_PERIODS = 3
_MOST_COLUMNS = 6
_PERIOD = re.compile(r"(?:(?:FY|[QH][1-4]) ?)?((?:19|20)\d\d)(?:[ -]?[QH][1-4]|-\d\d)?")


class Exhibit(NamedTuple):
    caption: Claim | None
    block: Block

    @property
    def passages(self) -> set[str]:
        return {each for claim in self.block.claims for each in claim.citations}

    def add_to(self, layout: Layout) -> None:
        layout.add("caption", filter(None, [self.caption]))
        layout.add(self.block.kind, self.block.claims, self.block.columns, self.block.form)


async def exhibits(library: Library, answers: Sequence[Answer]) -> dict[str, Exhibit]:
    """By question: at most one, from the rows that answer it or a series in the section that does."""
    cited = {each.question: [finding.citations[0] for finding in each.findings] for each in answers}
    near = await library.read((each for ids in cited.values() for each in ids), around=_REACH)
    rows = sorted((each for each in near.values() if each.passage.row), key=_position)
    tables = [[*group] for _, group in groupby(rows, key=lambda each: (each.source.key, each.passage.table))]
    found: dict[str, Exhibit] = {}
    for question, ids in cited.items():
        own = [near[each] for each in ids if each in near]
        taken = {passage for each in found.values() for passage in each.passages}
        if best := next((each for each in _candidates(own, tables) if not each.passages & taken), None):
            found[question] = best
    return found


def _position(excerpt: Excerpt) -> tuple[str, int]:
    return excerpt.source.key, int(excerpt.id.partition(":")[2])


def _candidates(cited: Sequence[Excerpt], tables: Sequence[list[Excerpt]]) -> Iterator[Exhibit]:
    sections = {(each.source.key, each.passage.locator) for each in cited if each.passage.locator}
    for rows in tables:
        own = [each for each in rows if each in cited]
        if own or (rows[0].source.key, rows[0].passage.locator) in sections:
            yield from filter(None, [_down_the_rows(rows)])
    yield from filter(None, (_along_a_row(each) for each in cited[:1]))
    for rows in tables:
        if len(own := [each for each in rows if each in cited]) > 1:
            yield from filter(None, [_as_a_table(own)])


def _along_a_row(excerpt: Excerpt) -> Exhibit | None:
    table, row = excerpt.passage.table, excerpt.passage.row
    if not (table and row):
        return None
    dated = {(cell.period.year, str(cell.period.end)): cell for cell in row.cells if cell.period}
    if (
        len(dated) != len(row.cells)
        or len({(cell.scale, cell.period and cell.period.months) for cell in row.cells}) > 1
    ):
        return None
    name = _quoted(excerpt.passage.text.partition(" | ")[0], excerpt)
    lines = [
        (_quoted(table.columns[cell.column].name, excerpt), _quoted(cell.text, excerpt))
        for _, cell in sorted(dated.items())
    ]
    return _series(name, prose("Period"), lines)


def _down_the_rows(rows: Sequence[Excerpt]) -> Exhibit | None:
    table = rows[0].passage.table
    periods = [_PERIOD.fullmatch(_name(each)) for each in rows]
    figures = [cell for cell in _cells(rows[0]).values() if cell.value is not None]
    if not (table and all(periods) and figures and (title := table.columns[figures[0].column].name)):
        return None
    ordered = sorted(
        zip(periods, rows, strict=True), key=lambda each: (each[0][1], each[0][0]) if each[0] else ()
    )
    lines = [
        (_quoted(_name(row), row), _quoted(cell.text, row))
        for _, row in ordered
        if (cell := _cells(row).get(figures[0].column))
    ]
    return _series(_quoted(_with_scale(title, rows[0]), rows[0]), prose("Period"), lines)


def _series(name: Claim, corner: Claim, lines: Sequence[tuple[Claim, Claim]]) -> Exhibit | None:
    cells = [corner, name, *(each for line in lines for each in line)]
    numbered = tuple(each.model_copy(update={"id": str(at)}) for at, each in enumerate(cells))
    block = Block(kind="chart", claims=numbered, columns=2, form="line")
    try:
        values_of(block)
    except NotOneSeries:
        return None
    whole = len(lines) >= _FEWEST_PERIODS and all(each.text for each in cells)
    return Exhibit(name, block.model_copy(update={"claims": tuple(cells)})) if whole else None


def _as_a_table(rows: Sequence[Excerpt]) -> Exhibit | None:
    table = rows[0].passage.table
    filled = {at: row for row in rows for at in _cells(row)}
    if not table or not 0 < len(filled) <= _MOST_COLUMNS or not all(map(_name, rows)):
        return None
    columns = sorted(filled)
    cells = [
        prose(""),
        *(_quoted(_with_scale(table.columns[at].name, filled[at]), filled[at]) for at in columns),
    ]
    for row in rows:
        # With its section and its scale, where the row's text gives them.
        first = row.passage.text.partition(" | ")[0].removeprefix(f"{table.columns[0].name}: ")
        own = _cells(row)
        cells += [
            _quoted(first, row),
            *(_quoted(own[at].text, row) if at in own else prose("—") for at in columns),
        ]
    cells = [each if each.text else prose("—") for each in cells]
    return Exhibit(None, Block(kind="table", claims=tuple(cells), columns=len(columns) + 1))


def _name(excerpt: Excerpt) -> str:
    return excerpt.passage.row.path[-1] if excerpt.passage.row and excerpt.passage.row.path else ""


def _cells(excerpt: Excerpt) -> dict[int, Cell]:
    row = excerpt.passage.row
    return {each.column: each for each in (row.cells if row else ()) if each.text in excerpt.passage.text}


def _with_scale(column: str, row: Excerpt) -> str:
    found = re.search(rf"{re.escape(column)} \([^()]*\)(?=: )", row.passage.text)
    return found[0] if found else column


def _quoted(text: str, excerpt: Excerpt) -> Claim:
    return Claim(id="", kind="fact", text=text, citations=(excerpt.id,), quoted=True)
