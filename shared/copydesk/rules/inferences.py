"""Values that the sources lack, and that may follow from them in a way which only a reader can see."""

import re
from collections.abc import Sequence
from itertools import permutations

from copydesk.quantities.dates import Date
from copydesk.quantities.figures import Figure
from copydesk.quantities.labels import renumbered
from copydesk.quantities.neighbours import last_fell
from copydesk.quantities.reading import Code, Values

_ENDED = re.compile(r"(?i)\b(?:months|weeks|quarter|period) end(?:ed|ing)\b")
_STANDARD = re.compile(r"\b([A-Z]{2,6})(?: No\.| Topic)? $")
_FOR_EVERY = re.compile(r"(?: [\w-]+){0,5} (?:for|to) (?:every|each)\b")
_BOUNDS = re.compile(r"(?i)\b(?:already|not yet|no longer|(?:could|can) ?not have|not\b.{1,60}\buntil)\b")
_THROUGH = re.compile(r"\b((?:19|20)\d\d) (?:through|to) ((?:19|20)\d\d)\b")
_YEARS_ENDED = re.compile(r" (?:in the )?(?:period )?end(?:ed|ing)\b[^.]{0,20}?\b((?:19|20)\d\d)\b")
_CHANGES = {"halve": 0.5, "doubl": 2, "tripl": 3}
_ROUGHLY = 0.1


def may_follow(claim: Values, value: Figure | Date, sources: Sequence[Values]) -> bool:
    if isinstance(value, Date):
        return _is_fiscal(value, sources) or _is_within_a_span(value.readings[0].year, sources)
    if value.years:
        # "It was already there in 1490" follows from any earlier year.
        bounds = bool(_BOUNDS.search(claim.text, 0, value.start)) and any(each.years for each in sources)
        return bounds or _is_within_a_span(value.years[0], sources)
    if _sums_up(claim, value, sources) or _is_a_tables_change(claim, value, sources):
        return True
    if not value.bare:
        return False
    if value.digits.isdigit() and (
        name := _STANDARD.search(claim.text, max(0, value.start - 14), value.start)
    ):
        numbered = not value.noun.endswith("s") or value.number.value > 99
        return numbered and not renumbered(Code("", 0, 0, name[1].lower(), value.digits), sources)
    return bool(_FOR_EVERY.match(claim.text, value.end))


def _is_within_a_span(year: int, sources: Sequence[Values]) -> bool:
    """Of "2026 through 2030", or of "the three years ended in 2025", and not one of its stated ends."""
    for source in sources:
        if any(int(first) < year < int(last) for first, last in _THROUGH.findall(source.text)):
            return True
        for count in (each for each in source.figures if each.text.endswith("years")):
            ended = _YEARS_ENDED.match(source.text, count.end)
            if ended and 0 < int(ended[1]) - year < count.number.value:
                return True
    return False


def _sums_up(claim: Values, figure: Figure, sources: Sequence[Values]) -> bool:
    """A word for what a reader works out: "halved", "six months" between two dates, "the three ratios"."""
    if not figure.number.spelled:
        return False
    stated = [each for source in sources for each in source.figures if not each.years]
    if times := _CHANGES.get(figure.text.lower()[:5]):
        amounts = [each.amount(each.readings[0]) for each in stated]
        return any(
            abs(new - old * times) < _ROUGHLY * old * times for old, new in permutations(amounts[:100], 2)
        )
    if figure.readings[0].unit.dimension == "time":
        timed = any(each.readings[0].unit.dimension == "time" for each in stated)
        return not timed and any(len(each.dates) > 1 for each in sources)
    known = figure.bare and claim.text.endswith("the ", 0, figure.start)
    return known and any(each.number.value == figure.number.value for each in stated)


def _is_a_tables_change(claim: Values, figure: Figure, sources: Sequence[Values]) -> bool:
    """A row prints points as %, and has the minus that a claim says once, for several figures."""
    kind = figure.readings[0].unit.dimension
    negative = [
        each.negative or row.text.endswith("(", 0, each.start)
        for row in sources
        for each in (row.figures if " | " in row.text else ())
        if each.number.value == figure.number.value
        and (each.readings[0].unit.dimension == "percent" or row.text.startswith(")%", each.end))
    ]
    if kind == "percent":
        return any(negative) and last_fell(claim, figure)
    return kind == "points" and bool(negative)


def _is_fiscal(date: Date, sources: Sequence[Values]) -> bool:
    """A company's first quarter may end in any month, so its last day does not tell its number."""
    ours = date.readings[0]
    spans = [span for source in sources for each in source.dates for span in each.readings]
    numbered = any(each.first_month != each.last_month for each in spans)
    near = any(each.day and (not ours.year or abs(each.year - ours.year) <= 1) for each in spans)
    quarter = ours.first_month != ours.last_month
    return quarter and near and not numbered and any(_ENDED.search(each.text) for each in sources)
