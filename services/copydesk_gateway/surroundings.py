"""A passage where it stands in its source: in its whole table, or in its section."""

import asyncio
import re
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from copydesk.bus.connection import Bus
from copydesk.contracts.sources import Passage, Source
from copydesk.contracts.tables import Cell, Table
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.quantities.units import is_money
from copydesk.sources.snapshots import Picker
from copydesk.text import mentions

_MOST_ROWS = 500
_MOST_PROSE = 40
_LEAST_PROSE = 2
"""Each is counted on either side of the passage."""
_PAGES = re.compile(r"pages? (\d+)(?:-(\d+))?")
_MOST_PAGES = 3


class PassageGroup(NamedTuple):
    """Consecutive passages, each with its position: the rows of one table, or prose under one locator."""

    table: Table | None
    passages: list[tuple[int, Passage]]


class Surroundings(NamedTuple):
    passage: Passage
    runs: list[PassageGroup]
    earlier: int | None
    later: int | None
    """The positions just outside, where the source goes on."""
    is_cut: bool
    """The table or section is too long to show whole."""


async def passages_of(bus: Bus, source: Source, positions: Collection[int]) -> dict[int, Passage]:
    """Read the passages at these positions. The snapshot is streamed, since it may have a million rows."""
    picker, found = Picker(positions), dict[int, Passage]()
    if positions:
        async for piece in bus.blob_pieces(source.sha256):
            found.update(await asyncio.to_thread(picker.feed, piece))
        found.update(picker.finish())
    return found


async def surroundings_of(bus: Bus, source: Source, position: int) -> Surroundings | None:
    """Read a passage with the rest of its table or section. None if there is no such passage."""
    near = await passages_of(bus, source, range(position - _MOST_ROWS - 1, position + _MOST_ROWS + 2))
    if (passage := near.get(position)) is None:
        return None

    def belongs(at: int) -> bool:
        if passage.table:
            return near[at].table is passage.table
        return abs(at - position) <= _LEAST_PROSE or _section(near[at]) == _section(passage)

    most = _MOST_ROWS if passage.table else _MOST_PROSE
    first, last = (position + step * _reach(near, position, step, most, belongs) for step in (-1, 1))
    earlier, later = (at if at in near else None for at in (first - 1, last + 1))
    is_cut = any(at is not None and belongs(at) for at in (earlier, later))
    shown = ((at, near[at]) for at in range(first, last + 1))
    grouped = groupby(shown, lambda each: id(each[1].table) if each[1].table else each[1].locator)
    runs = [PassageGroup(passages[0][1].table, passages) for passages in ([*each] for _, each in grouped)]
    return Surroundings(passage, runs, earlier, later, is_cut)


def pages_of(passage: Passage) -> range:
    """List the pages that a passage is on. Only a PDF or a scan has any."""
    found = _PAGES.match(passage.locator)
    return range(int(found[1]), int(found[2] or found[1]) + 1)[:_MOST_PAGES] if found else range(0)


def cells_meant(passage: Passage, claim: str) -> set[int]:
    """The columns of the row's cells that the claim is about. It guides the eye; no check rests on it.

    A figure that stands only under another period is not marked, since that would look like support.
    """
    values = read_values(claim)
    figures, cells = values.asserted, passage.row.cells if passage.row else ()
    names = {field.column: field.name for field in passage.fields}
    # The column or the period that the claim names counts for more than a figure that happens to match.
    headed = [
        cell
        for cell in cells
        if cell.value is not None and (name := names.get(cell.column)) and mentions(claim, name)
    ]
    named = _of_the_period(cells, claim, values.years) or headed
    amounts = [figure for figure in figures if not figure.years]
    # Where the row has sums of money, a sum in the claim is about one of those.
    priced = [cell for cell in cells if cell.unit and any(_is_same_kind(figure, cell) for figure in amounts)]
    is_about_money = all(any(is_money(r.unit.dimension) for r in figure.readings) for figure in amounts)
    figured = priced if priced and is_about_money else cells
    named = [cell for cell in named if cell in figured]
    stated = [cell for figure in figures for cell in [*_stating(figure, named)] or _stating(figure, figured)]
    if amounts and named and not any(cell in named for cell in stated):
        stated = named
    elif amounts and not stated:
        stated = priced if len(priced) == 1 else []
    said = [cell for cell in cells if cell.value is None and cell.text.strip() and mentions(claim, cell.text)]
    return {cell.column for cell in (*stated, *said)}


def _is_same_kind(figure: Figure, cell: Cell) -> bool:
    """Whether both are sums of money or neither is. A cell with no unit could be either."""
    is_sum = any(is_money(reading.unit.dimension) for reading in figure.readings)
    return not cell.unit or is_sum == (cell.unit not in ("%", "shares"))


def _stating(figure: Figure, cells: Collection[Cell]) -> Iterator[Cell]:
    written, rounding = abs(figure.number.value), 0.5 / 10**figure.number.decimals
    scales = {reading.scale for reading in figure.readings} - {1.0}
    for cell in (cell for cell in cells if _is_same_kind(figure, cell)):
        amount = cell.amount
        if (cell.value is not None and abs(float(cell.value)) == written) or (
            amount is not None
            and any(abs(abs(float(amount)) / each - written) <= rounding for each in scales)
        ):
            yield cell


def _of_the_period(cells: Collection[Cell], claim: str, years: Collection[int]) -> list[Cell]:
    """Find the cells of the period that the claim names. A year can have several columns."""
    of_the_year = [cell for cell in cells if cell.period and cell.period.year in years]
    spelled_out = [cell for cell in of_the_year if cell.period and mentions(claim, cell.period.text)]
    exact = {cell.period.year for cell in spelled_out if cell.period}
    return [*spelled_out, *(cell for cell in of_the_year if cell.period and cell.period.year not in exact)]


def _reach(near: Collection[int], position: int, step: int, most: int, belongs: Callable[[int], bool]) -> int:
    """Count the passages in one direction that belong with this one, up to `most`."""
    outside = (n for n in range(most) if (at := position + step * (n + 1)) not in near or not belongs(at))
    return next(outside, most)


def _section(passage: Passage) -> str:
    """Name a passage's section, without its page, since a section can run over several."""
    return _PAGES.sub("", passage.locator, 1) or passage.locator
