"""Whether two values are for one time. Another quarter's, or another span's, is no conflict."""

import re
from collections.abc import Sequence

from copydesk.contracts.sources import Excerpt
from copydesk.quantities.dates import Date, Span
from copydesk.quantities.reading import read_values
from copydesk.rules.conflicts.measures import Measure
from copydesk.rules.conflicts.topics import ONCE_ONLY

_LENGTHS = {
    3: r"(?:three|3)[- ](?:and \w+-)?months?|(?:thirteen|13|14)[- ]weeks?|quarter(?:ly)?|Q[1-4]",
    6: r"(?:six|6)[- ]months?|26[- ]weeks?|(?:first|second) half|half[- ]year|H[12]",
    9: r"(?:nine|9)[- ]months?|39[- ]weeks?",
    12: r"(?:twelve|12)[- ]months?|5[23][- ]weeks?|full[- ]year|years? ended",
    0: r"year[- ]to[- ]date|YTD",
}
_LENGTH = {months: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for months, words in _LENGTHS.items()}
_WHOLE_YEAR = {12}
_IN_HISTORY = {"founded", "acquired", "born"}


def same_time(one: Measure, ours: Sequence[Excerpt], other: Measure, theirs: Sequence[Excerpt]) -> bool:
    if isinstance(one.value, Date):
        # Each issue of a periodic report has its own "last year" and its own day of signing.
        issues = [[each for each in _headed(side) if each.day] for side in (ours, theirs)]
        return not all(issues) or _any_coincide(*issues) or bool(one.words & other.words & _IN_HISTORY)
    lengths = [_lengths(one), _lengths(other)]
    if all(lengths) and lengths[0] != lengths[1]:
        return False
    spans = [list(one.periods) or _headed(ours), list(other.periods) or _headed(theirs)]
    if not all(spans):
        return (
            _holds_undated(one, theirs, ours=True) if one.periods else _holds_undated(other, ours, ours=False)
        )
    for length, opposite, its_spans in zip(lengths, lengths[::-1], spans[::-1], strict=True):
        if length - _WHOLE_YEAR and not opposite and any(_months(each) == 12 for each in its_spans):
            return False
    # With several periods, "respectively" leaves open which is whose, and the first is the one reported on.
    if "respectively" in one.sentence + other.sentence:
        return one.rank == other.rank and spans[0] == spans[1]
    return _coincide(spans[0][0], spans[1][0]) if one.periods and other.periods else _any_coincide(*spans)


def lengths_in(text: str) -> set[int]:
    """Of the periods that it names, in months."""
    return {months for months, words in _LENGTH.items() if words.search(text)}


def _lengths(measure: Measure) -> set[int]:
    return lengths_in(measure.dating)


def _headed(excerpts: Sequence[Excerpt]) -> list[Span]:
    """The period that the headings name, as a periodic report's title does."""
    named = read_values("\n".join(f"{each.source.title}\n{each.passage.locator}" for each in excerpts))
    days = [each.readings[0] for each in named.dates if each.readings[0].year]
    return days or [Span(year, 1, 12) for year in named.years]


def _any_coincide(ours: Sequence[Span], theirs: Sequence[Span]) -> bool:
    return any(_coincide(a, b) for a in ours for b in theirs)


def _coincide(one: Span, other: Span) -> bool:
    """A quarter's revenue is not its year's, and a fiscal quarter need not hold the calendar's days."""
    months = {_months(one), _months(other)}
    return one.overlaps(other) and (len(months) == 1 or months == {1, 12})


def _holds_undated(dated: Measure, undated: Sequence[Excerpt], *, ours: bool) -> bool:
    years = {each.source.published.year for each in undated if each.source.published}
    return all(
        _months(span) not in (3, 6)
        and not _lengths(dated) - _WHOLE_YEAR
        and (
            span.year in years
            or not span.year
            or dated.words & (ONCE_ONLY | {"funding"})
            or (ours and not years)
        )
        for span in dated.periods
    )


def _months(span: Span) -> int:
    return span.last_month - span.first_month + 1
