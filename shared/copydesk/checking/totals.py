"""Adds up the totals that a checked document's own tables state."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby
from typing import NamedTuple

from copydesk.checking.blocks import Block
from copydesk.contracts.tables import signed_value
from copydesk.readers.tables.grid import is_placeholder

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b(?P<of>.*)", re.IGNORECASE)
_PART_OF_ANOTHER = re.compile(r"\W*(?:of which|thereof|including)\b", re.IGNORECASE)
_DEDUCTED = re.compile(r"(?:less|minus)\b", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*?\d\)?)( ?[^\W\d]{1,12})?")


class _Figure(NamedTuple):
    value: Decimal
    unit: str
    rounding: Decimal
    """Half of its last digit."""


def miscounted(blocks: Sequence[Block]) -> dict[tuple[int, int], str]:
    """Say what is wrong with each total that does not add up, by the positions of its block and its cell."""
    found: dict[tuple[int, int], str] = {}
    for names, group in groupby(range(len(blocks)), key=lambda at: [name for name, _ in blocks[at].cells]):
        places = [*group]
        if names:
            grid = [[cell.text for _, cell in blocks[at].cells] for at in places]
            down = _wrong_totals([blocks[at].words.text for at in places], grid)
            across = _wrong_totals(names, [*zip(*grid, strict=True)])
            found |= {(places[row], column): problem for column, row, problem in across}
            found |= {(places[row], column): problem for row, column, problem in down}
    return found


def _wrong_totals(labels: Sequence[str], grid: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, str]]:
    totals: list[int] = []
    parts: list[int] = []
    for at, label in enumerate(labels):
        if not (total := _TOTAL.fullmatch(label.rpartition(", ")[2].strip(" :"))):
            parts += [at] * (not _PART_OF_ANOTHER.match(label))
            continue
        problems = {
            column: _problem(
                stated,
                [(labels[row], grid[row][column]) for row in parts],
                [grid[row][column] for row in totals],
            )
            for column, stated in enumerate(grid[at])
        }
        # `Total assets` may stand among key figures. It is a sum only if it is one in some column.
        if not total["of"] or "" in problems.values():
            yield from ((at, column, problem) for column, problem in problems.items() if problem)
        totals, parts = [*totals[-10:], at], []


def _problem(stated: str, parts: Sequence[tuple[str, str]], totals: Sequence[str]) -> str | None:
    """Say how a total differs from the sum of its parts: empty if it does not, and None if it is no sum."""
    total = _figure(stated)
    read = [(label, _figure(text)) for label, text in parts if text and not is_placeholder(text)]
    figures = [(label, each) for label, each in read if each and total and each.unit == total.unit]
    if total is None or len(figures) < len(read):
        return None
    values = [-abs(figure.value) if _DEDUCTED.match(label) else figure.value for label, figure in figures]
    earlier = [each for each in map(_figure, reversed(totals)) if each]
    rounding = total.rounding + sum(figure.rounding for _, figure in figures)
    # It may also take in the totals above it.
    sums = [*accumulate((figure.value for figure in earlier), initial=sum(values, Decimal(0)))]
    if len(values) + len(earlier) < 2:
        return None
    if any(abs(each - total.value) <= rounding + count * total.rounding for count, each in enumerate(sums)):
        return ""
    # Under prices or rates, the row of totals gives their average. Percentages add up only to a whole.
    if (
        len(values) < 2
        or min(values) <= total.value <= max(values)
        or (total.unit == "%" and total.value != 100)
    ):
        return None
    return f"The table's own figures add up to {sums[0]:,}{total.unit}, not {stated}."


def _figure(text: str) -> _Figure | None:
    written = _WITH_UNIT.fullmatch(text)
    number, unit = (written[1], written[2] or "") if written else (text, "%" * ("%" in text))
    if (value := signed_value(number)) is None:
        return None
    return _Figure(value, unit, Decimal(5).scaleb(int(value.as_tuple().exponent) - 1))
