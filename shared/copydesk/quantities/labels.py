"""Values that label, not measure, and so match exactly or not at all: dates, versions and numbered names."""

import datetime
import re
from collections.abc import Iterator, Sequence

from copydesk.quantities.dates import Date, Span
from copydesk.quantities.reading import Code, Values

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_RELATIVE_YEARS = {"last year": -1, "previous year": -1, "next year": 1, "following year": 1}


def has_year(years: range, sources: Sequence[Values]) -> bool:
    """Whether one of the years is stated, outright or as the "last year" of a dated source."""
    if any(year in years for source in sources for year in source.years):
        return True
    dated = {span.year for span in _spans(sources) if span.year and span.day}
    shifts = {
        shift for words, shift in _RELATIVE_YEARS.items() if any(words in each.text for each in sources)
    }
    return any(year + shift in years for year in dated for shift in shifts)


def has_date(date: Date, sources: Sequence[Values]) -> bool:
    """Whether a source has the date, or a more precise one within it."""
    for ours in date.readings:
        for theirs in _spans(sources):
            if ours.holds(theirs) and ours.year in (0, theirs.year):
                return True
            if ours.holds(theirs) and not theirs.year and has_year(range(ours.year, ours.year + 1), sources):
                return True
            if _is_named_weekday(ours, theirs, sources):
                return True
    return date.text.isalpha() and any(date.text in source.text for source in sources)


def _is_named_weekday(ours: Span, theirs: Span, sources: Sequence[Values]) -> bool:
    """Whether it is the "Wednesday" or "yesterday" of a source dated in the week after."""
    if not (ours.day and theirs.day and theirs.year):
        return False
    try:
        day = datetime.date(ours.year or theirs.year, ours.first_month, ours.day)
        since = (datetime.date(theirs.year, theirs.first_month, theirs.day) - day).days
    except ValueError:
        return False
    # A weekday that stands beside a date of its own names that date.
    words = rf"{_WEEKDAYS[day.weekday()]}(?!,? (?:\w+\.? )?[0-9])" + ("|[Yy]esterday" if since == 1 else "")
    return 0 < since < 7 and any(re.search(words, source.text) for source in sources)


def wrong_weekday(claim: Values, date: Date, sources: Sequence[Values]) -> tuple[str, str] | None:
    """The weekday and date as the claim gives them, and the weekday that the date fell on, if they differ."""
    named = re.search(rf"({'|'.join(_WEEKDAYS)}),? (?:the )?$", claim.text[: date.start])
    if not named or len(date.readings) > 1 or any(named[1] in source.text for source in sources):
        return None
    span = date.readings[0]
    try:
        actual = _WEEKDAYS[datetime.date(span.year, span.first_month, span.day).weekday()]
    except ValueError:  # It lacks a year or a day.
        return None
    return None if actual == named[1] else (named[0] + date.text, f"{actual}, {date.text}")


def _spans(sources: Sequence[Values]) -> Iterator[Span]:
    return (span for source in sources for date in source.dates for span in date.readings)


def nearest_date(date: Date, sources: Sequence[Values]) -> str:
    ours = date.readings[0]

    def distance(other: Date) -> int:
        theirs = other.readings[0]
        years = ours.year - theirs.year if ours.year and theirs.year else 0
        return abs(years * 372 + (ours.first_month - theirs.first_month) * 31 + ours.day - theirs.day)

    if nearest := min((each for source in sources for each in source.dates), key=distance, default=None):
        return nearest.text
    years = (year for source in sources for year in source.years)
    return str(min(years, key=lambda year: abs(year - ours.year), default=""))


def _versions(sources: Sequence[Values], *, certain: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    for source in sources:
        yield from ((version.text, version.parts) for version in source.versions)
        yield from ((code.text, tuple(code.digits.split("."))) for code in source.codes if "." in code.digits)
        for figure in source.figures:
            possible = figure.bare and figure.text.endswith(figure.digits) and not figure.negative
            counts = figure.noun.endswith("s") and "." not in figure.digits
            if source.names_version(figure) or (not certain and possible and not counts):
                yield figure.text, tuple(figure.digits.replace(",", ".").split("."))


def has_version(parts: tuple[str, ...], sources: Sequence[Values]) -> bool:
    """Whether a source has the version, or a release within it: 2.10.3 is in 2.10, but not in 2.1."""
    return any((*theirs, "0", "0")[: len(parts)] == parts for _, theirs in _versions(sources, certain=False))


def nearest_version(parts: tuple[str, ...], sources: Sequence[Values]) -> str:
    def shared(version: tuple[str, tuple[str, ...]]) -> list[bool]:
        return [ours == theirs for ours, theirs in zip(parts, version[1], strict=False)]

    return max(_versions(sources, certain=True), key=shared, default=("", ()))[0]


def renumbered(code: Code, sources: Sequence[Values]) -> str:
    """The source's spelling of a name that it has only with another number, as p99 for p95."""
    found = {
        each.digits: each.text for source in sources for each in source.codes if each.letters == code.letters
    }
    if len(code.letters) > 1:
        spaced = re.compile(rf"(?<![a-z]){code.letters} v?([0-9]+(?:\.[0-9]+)*)", re.I)
        for match in (match for source in sources for match in spaced.finditer(source.text)):
            if abs(len(match[1]) - len(code.digits)) < 2 or match[1].startswith(f"{code.digits}."):
                found[match[1]] = match[0]
    if any(f"{digits}.".startswith(f"{code.digits}.") for digits in found):
        return ""
    return next(iter(found.values()), "")
