"""Finds dates, quarters and half-years in running text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names

from copydesk.quantities.spelling import ORDINALS, any_of, words_among


class Span(NamedTuple):
    """A day, or a run of months. Zero stands for a part that is not stated."""

    year: int
    first_month: int
    last_month: int
    day: int = 0

    def holds(self, other: "Span") -> bool:
        """Whether the other lies in this one, years aside."""
        inside = self.first_month <= other.first_month and other.last_month <= self.last_month
        return inside and self.day in (0, other.day)

    def overlaps(self, other: "Span") -> bool:
        same_year = self.year == other.year or not self.year or not other.year
        return same_year and (self.holds(other) or other.holds(self))


class Date(NamedTuple):
    text: str
    start: int
    end: int
    readings: tuple[Span, ...]
    """Two for `03/04/2024`."""


_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "pl", "ru")


@cache
def _months(language: str) -> dict[str, int]:
    names = {"sept": 9}
    for each in ("de", "fr", "es") if language == "en" else ():
        names |= {name.lower(): month for month, name in get_month_names("wide", locale=each).items()}
    for each in {language, "en"} & set(_LANGUAGES):
        for spelled in (
            get_month_names("wide", "format", each),
            get_month_names("wide", "stand-alone", each),
            get_month_names("abbreviated", "format", each),
        ):
            names |= {name.lower().rstrip("."): month for month, name in spelled.items()}
    return names


@cache
def _month_pattern(language: str) -> re.Pattern[str]:
    return any_of(_months(language))


_DAY_WORDS = {
    **ORDINALS,
    **{f"twenty-{word}": 20 + value for word, value in ORDINALS.items() if value < 10},
    "thirty-first": 31,
}
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_NTH = r"(?:st|nd|rd|th|er)?"
_YEAR = r"(?:1[0-9]|2[01])[0-9]{2}"
_END = r"(?![.,:]?[0-9]|\w|%)"
_TO = r" ?(?:[-–]|to|and|through|bis|au|al) ?"
_BEFORE_MONTH = re.compile(
    rf"(?:(?<![\w.,:$€£])(?:({_DAY}){_NTH}\.?{_TO})?({_DAY}){_NTH}(?:\.? ?|[-/]| of | de )"
    rf"|\b({'|'.join(_DAY_WORDS)}) of )\Z",
    re.I,
)
_AFTER_MONTH = re.compile(
    rf"(?:\.?[ -]?(?:the )?(?:({_DAY}){_NTH}(?:{_TO}({_DAY}){_NTH})?{_END}"
    rf"|({'|'.join(_DAY_WORDS)})(?=,? {_YEAR})))?"
    rf"(?:\.?(?: ?, ?| of | de |[ /-])({_YEAR}){_END})?"
)
_YEAR_AFTER = re.compile(rf"\.?(?:(?:, ?| de |[ /-])({_YEAR})|-([0-9]{{2}})){_END}")
_YEAR_BEFORE = re.compile(rf"\b({_YEAR})[ -]\Z")
_INTRODUCED = re.compile(
    r"\b(?:in|since|until|through|by|for|from|to|of|early|late|mid|last|next|this|im|en)[ -]\Z", re.I
)
_MONTH = "(?:1[0-2]|0?[1-9])"
_NUMERIC = re.compile(
    rf"(?=[0-9])(?<![0-9A-Za-z.])(?:(?P<y>{_YEAR})(?:(?P<s>[-/.])|[年년] ?)(?P<m>{_MONTH})"
    rf"(?:(?:(?P=s)|[月월] ?)(?P<d>{_DAY})(?![0-9])[日일T]?|[月월]|(?<=-[01][0-9])(?![0-9]))"
    rf"|(?P<a>{_DAY})(?P<t>[-/.])(?P<b>{_DAY})(?P=t)(?P<year>{_YEAR}|(?<=/)[0-9]{{2}})(?![.,]?[0-9])"
    rf"|(?P<month>{_MONTH})(?:/(?P<in>{_YEAR})(?![0-9])|[月월] ?(?P<day>{_DAY})[日일]))"
)
PART_OF_YEAR = re.compile(
    r"\b(?P<letter>[QH])(?P<digit>[1-4])(?=\b|[0-9]{2}\b|FY)"
    r"|\b(?P<leading>[1-4])(?P<trailing>Q|(?-i:H))(?![a-eg-z])"
    r"|\b(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th)[ -](?:fiscal )?(?P<part>quarter|half)",
    re.I,
)
_YEAR_OF_PART = re.compile(rf",? (?:of )?(?:FY ?|fiscal (?:year )?)?({_YEAR})\b")


def find_dates(text: str, language: str) -> list[Date]:
    """Every date that is finer than a year. A lone year is read as a figure."""
    return [*_numeric(text), *_named(text, language), *_parts_of_years(text)]


def _day(year: int, month: int, day: int) -> Span:
    return Span(year, month, month, day)


def _numeric(text: str) -> Iterator[Date]:
    for match in _NUMERIC.finditer(text):
        if match["y"]:
            year, month = int(match["y"]), int(match["m"])
            if not match["d"] and match["s"] and month == year % 100 + 1:
                continue  # 2010-11 is a season.
            readings = [_day(year, month, int(match["d"] or 0))]
        elif match["a"]:
            year, first, second = full_year(match["year"]), int(match["a"]), int(match["b"])
            readings = [_day(year, second, first), _day(year, first, second)]
            readings = [span for span in readings if span.first_month <= 12][: 1 if match["t"] == "." else 2]
        else:
            readings = [_day(int(match["in"] or 0), int(match["month"]), int(match["day"] or 0))]
        if readings:
            yield Date(match[0].rstrip("T"), *match.span(), tuple(readings))


def full_year(digits: str) -> int:
    """The year that two or four digits stand for. `55` is 2055, and `75` is 1975."""
    year = int(digits)
    return year if year > 99 else year + (2000 if year < 70 else 1900)


def _named(text: str, language: str) -> Iterator[Date]:
    months = _months(language)
    for match in words_among(text, _month_pattern(language)):
        start, end = match.span()
        days: list[str] = []
        year = ""
        before = _BEFORE_MONTH.search(text, max(0, start - 20), start)
        after = _AFTER_MONTH.match(text, end)
        assert after is not None  # Every part of the pattern is optional.
        trailing = _YEAR_AFTER.match(text, end)
        if before and (trailing or not after[1]):
            days, start = [day for day in before.groups() if day], before.start()
            if trailing:
                year, end = trailing[1] or trailing[2], trailing.end()
        else:
            days, year, end = [day for day in after.groups()[:3] if day], after[4], after.end()
            if days and not year and (leading := _YEAR_BEFORE.search(text, max(0, start - 5), start)):
                year, start = leading[1], leading.start()
        if language == "en" and text[match.start()].islower() and not year:
            continue  # "5 may fail"
        if not days and not year and not _INTRODUCED.search(text, max(0, start - 9), start):
            continue
        for day in days or ["0"]:
            span = _day(
                full_year(year) if year else 0,
                months[match[0]],
                _DAY_WORDS.get(day.lower()) or int(day),
            )
            yield Date(text[start:end], start, end, (span,))


def part_of_year(found: re.Match[str]) -> tuple[int, int] | None:
    """The length in months and the number of the quarter or half that `PART_OF_YEAR` found."""
    nth = found["nth"] or ""
    number = int(found["digit"] or found["leading"] or ORDINALS.get(nth.lower()) or nth[0])
    months = 3 if (found["letter"] or found["trailing"] or found["part"])[0] in "Qq" else 6
    return (months, number) if months * number <= 12 else None


def _parts_of_years(text: str) -> Iterator[Date]:
    for match in PART_OF_YEAR.finditer(text):
        if (part := part_of_year(match)) is None or text[match.end() : match.end() + 1].isalnum():
            continue
        (months, number), (start, end), year = part, match.span(), 0
        if after := _YEAR_OF_PART.match(text, end):
            year, end = int(after[1]), after.end()
        elif before := _YEAR_BEFORE.search(text, max(0, start - 5), start):
            year, start = int(before[1]), before.start()
        if year or months == 3:
            yield Date(text[start:end], start, end, (Span(year, (number - 1) * months + 1, number * months),))
