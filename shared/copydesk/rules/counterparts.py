"""The source's value for the same thing, to show beside a value that it lacks."""

import math
import re
from collections.abc import Iterator, Sequence

from copydesk.quantities.dates import Date
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import Values
from copydesk.quantities.units import is_money
from copydesk.rules.agreement import same
from copydesk.text import terms

_SENTENCE_END = re.compile(r"(?<=[a-z0-9%)\"]{2})[.!?;] (?=[A-Z\"])|\n")
_COLUMN = re.compile(r"\| ([^|:\n]+): $")
_REACH = 300


def figure_for_the_same(
    claim: Values, figure: Figure, sources: Sequence[Values]
) -> tuple[Values, Figure] | None:
    ours = figure.readings[0]

    def comparable(stated: Figure) -> bool:
        theirs = stated.readings[0].unit.dimension
        if stated.years or stated.number.implied:
            return False
        if same(stated.number.value, figure.number.value) or (
            is_money(theirs) and is_money(ours.unit.dimension)
        ):
            return True
        counts_another = figure.bare and figure.noun.islower() and stated.noun.islower()
        return theirs == ours.unit.dimension and not counts_another

    def distance(each: tuple[float, Values, Figure]) -> tuple[float, bool, float]:
        share, _, stated = each
        theirs = stated.readings[0]
        gap = abs(math.log1p(stated.amount(theirs)) - math.log1p(figure.amount(ours)))
        return -share, theirs.unit.dimension != ours.unit.dimension, gap

    wanted = _words_around(claim, figure.start, figure.end)
    alike = [
        (share, source, stated)
        for source in sources
        for stated in source.figures
        if comparable(stated)
        and not source.is_name(stated)
        and not _in_another_column(wanted, source, stated)
        if (share := _shared(wanted, source, stated.start, stated.end))
    ]
    return min(alike, key=distance)[1:] if alike else None


def _in_another_column(wanted: set[str], source: Values, stated: Figure) -> bool:
    """A bare number of a row is whatever its column says."""
    cell = _COLUMN.search(source.text, max(0, stated.start - _REACH), stated.start)
    header = {each for each in terms(cell[1]) if each.isalpha()} if cell and stated.bare else set()
    return bool(header) and not header & wanted


def date_for_the_same(claim: Values, date: Date, sources: Sequence[Values]) -> str:
    ours, wanted = date.readings[0], _words_around(claim, date.start, date.end)

    def alike() -> Iterator[tuple[float, int, str]]:
        for source in sources:
            for other in source.dates:
                theirs = other.readings[0]
                years = ours.year - theirs.year if ours.year and theirs.year else 0
                days = abs(years * 372 + (ours.first_month - theirs.first_month) * 31 + ours.day - theirs.day)
                a_slip = ours.day and ours[:3] == theirs[:3]
                if (share := _shared(wanted, source, other.start, other.end)) or a_slip:
                    yield -share, days, other.text

    return min(alike(), default=(0, 0, ""))[2]


def year_for_the_same(claim: Values, figure: Figure, sources: Sequence[Values]) -> str:
    wanted = _words_around(claim, figure.start, figure.end)
    alike = (
        (-share, abs(year - figure.number.value), str(year))
        for source in sources
        for year, start, end in _years(source)
        if (share := _shared(wanted, source, start, end))
    )
    return min(alike, default=(0, 0, ""))[2]


def _years(source: Values) -> Iterator[tuple[int, int, int]]:
    yield from ((each.years[0], each.start, each.end) for each in source.figures if each.years)
    yield from (
        (each.readings[0].year, each.start, each.end) for each in source.dates if each.readings[0].year
    )


def _shared(wanted: set[str], source: Values, start: int, end: int) -> float:
    """The share of the claim's words that the source's sentence has, or zero unless that is most of them."""
    share = len(wanted & _words_around(source, start, end)) / max(1, len(wanted))
    return share if share > 0.5 else 0


def _words_around(values: Values, start: int, end: int) -> set[str]:
    before = _SENTENCE_END.split(values.text[max(0, start - _REACH) : start])[-1]
    after = _SENTENCE_END.split(values.text[end - 2 : end + _REACH])[0][2:] if end > 1 else ""
    return {each for each in terms(f"{before} {after}") if not each[0].isdigit()}
