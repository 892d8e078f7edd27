"""Reads the period that a table's header or a sentence names, and compares two periods."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from copydesk.contracts.tables import Period
from copydesk.quantities.dates import PART_OF_YEAR, full_year, part_of_year

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = re.compile(
    rf"(?P<month>{MONTH}) ?(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?,?"
    rf"|\b(?P<day2>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<month2>{MONTH}),?",
    re.I,
)
_IN_DIGITS = re.compile(r"\b(?:(\d{4})-(\d\d)-(\d\d)|(\d\d?)([/.])(\d\d?)\5(\d{4}|(?<=/)\d\d))\b")
_YEAR = re.compile(
    r"(?<![\d$€£.#])(?<!\d,)(?<![A-Z]{4}-)(?P<full>(?:19|20)\d\d)(?:[/–-](?P<until>\d\d)(?![\d/-]))?(?!\d|[,.]\d|%)"
    r"|(?:\bFY|\b[QH][1-4]|\b[1-4][QH]) ?['’]?(?P<short>\d\d)(?!\d)",
    re.I,
)
_COUNTS = {"one": 1, "three": 3, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13, "sixteen": 16}
_COUNTS |= {"twenty-six": 26, "thirty-nine": 39, "fifty-two": 52, "fifty-three": 53}
_COUNT = "|".join([*sorted(_COUNTS, key=len, reverse=True), r"\d\d?"])
_LENGTH = re.compile(
    rf"\b(?:(?P<several>(?:{_COUNT})-? and )?(?P<count>{_COUNT})[ -](?P<of>month|week)s?"
    r"(?: periods?)?(?= end)"
    r"|(?P<quarter>quarters?(?= end))|(?P<half>half[ -]years?(?= end))|(?P<year>(?:fiscal )?years?(?= end))"
    r"|(?P<instant>as (?:of|at)\b|at(?= [a-z]+\.? \d| \d)))(?: end(?:ed|ing))?",
    re.I,
)
_BARE_LENGTH = re.compile(r"\b(three|six|nine|twelve) months\b", re.I)
_FILLER = re.compile(
    rf"{MONTH}|\b(?:for|the|fiscal|financial|calendar|full|years?|periods?|end(?:ed|ing)?|as|of|at|and|to|date"
    r"|months?|weeks?|quarters?|fy|ytd|unaudited|audited|restated)\b|\(\w\)|\[\w\]|[\W_]",
    re.I,
)
_NAMES_A_THING = re.compile(
    r"\b(?:notes?|bonds?|debentures?|due|plan|program(?:me)?|matur\w+|expir\w+|vintage|series|act|facility"
    r"|before|after|beyond|thereafter|through|prior to|and (?:prior|earlier|later)|since|vs|versus)\b",
    re.I,
)
_DATED_LABEL = re.compile(
    rf"(?:\b(?:at|on|as of|ended|balances?|outstanding|for)|[,–—-])[ ,–—-]*(?:{MONTH} ?\d"
    rf"|\d\d? {MONTH}|\d\d?/\d)"
    r"|\b(?:fiscal(?: year)?|FY) ?\d+$|^(?:fiscal )?\d{4} (?:activity|changes)|^Q[1-4] \d{4}"
    r"|quarter of \d{4}$",
    re.I,
)


_CONNECTING = re.compile(
    r"\b(?:in|for|during|as of|at|on|the|of|end(?:ed|ing)?|fiscal|financial|full|year|fy)\b|[ ,.-]", re.I
)
_WINTER = r"(?:January|February|Jan\.?|Feb\.?) [0-9]{1,2},? (?P<end>20[0-9]{2})"
_NAMED = r"fiscal (?:year )?(?P<name>20[0-9]{2})\b"
_YEAR_NAMES = (
    re.compile(rf"{_NAMED}[^.0-9]{{0,60}}?(?:5[23][^.0-9]{{1,20}})?end\w+ (?:on )?{_WINTER}", re.I),
    re.compile(rf"{_WINTER} \(\W?{_NAMED}", re.I),
)
_LONGEST_PHRASE = 12
"""In words."""


def years_in(text: str) -> list[int]:
    years = [_year(found) for found in _YEAR.finditer(_IN_DIGITS.sub(_only_year, text))]
    return list(dict.fromkeys(years))


def _only_year(found: re.Match[str]) -> str:
    return str(full_year(found[1] or found[7]))


def _year(found: re.Match[str]) -> int:
    if found["short"]:
        return full_year(found["short"])
    year = int(found["full"])
    return year + 1 if found["until"] and int(found["until"]) == (year + 1) % 100 else year


@lru_cache(maxsize=4096)
def is_period(text: str) -> bool:
    """Whether the text is all or part of a period and no more, as `Years ended December 31,` is."""
    if len(text) > 120:
        return False
    rest = text
    for part in (_IN_DIGITS, _LENGTH, _BARE_LENGTH, _DAY, _YEAR, PART_OF_YEAR):
        rest = part.sub(" ", rest)
    is_named = rest != text or re.search(rf"(?i)\b(?:fiscal|years?|quarters?)\b|{MONTH}", text)
    return bool(is_named) and not _FILLER.sub("", rest)


def is_whole_period(text: str) -> bool:
    return is_period(text) and bool(years_in(text))


def is_stem(text: str) -> bool:
    """Whether the text is a period that lacks its year."""
    return is_period(text) and not years_in(text) and bool(_DAY.search(text) or _LENGTH.search(text))


@lru_cache(maxsize=4096)
def period_of(text: str) -> Period | None:
    """The one period that a header names, with its parts in any order."""
    years = years_in(text)
    if len(years) != 1:
        return None
    days = {_date(years[0], found) for found in _DAY.finditer(text)} | set(_dates_in_digits(text))
    lengths = [_months(found) for found in _LENGTH.finditer(text)]
    lengths += [_COUNTS[found.lower()] for found in _BARE_LENGTH.findall(text)]
    months, number = _part(text) or (next(filter(None, lengths), 0 if 0 in lengths else None), None)
    quarter = number if months == 3 else None
    if not days and months is None and re.search(MONTH, text, re.I):
        months = 1
    end = days.pop() if len(days) == 1 else None
    return Period(text=text.strip(" ,:"), year=years[0], end=end, months=months, quarter=quarter)


def _part(text: str) -> tuple[int, int] | None:
    return next(filter(None, map(part_of_year, PART_OF_YEAR.finditer(text))), None)


def column_period(path: tuple[str, ...], stem: str) -> Period | None:
    """The period of a column. `stem` is what the table says of all its columns, such as `At December 31`."""
    parts = [part for part in path if is_period(part) or (years_in(part) and not _NAMES_A_THING.search(part))]
    text = " ".join(parts)
    period = period_of(text)
    if not period or not stem or period.months is not None:
        return period
    # The stem adds nothing to a full date unless it gives a length, and must not give it a second day.
    if period.end:
        stem = " ".join(found[0] for found in _LENGTH.finditer(stem) if not found["instant"])
    comma = "," * (stem[-1:].isdigit() and text[0].isdigit())
    return period_of(f"{stem}{comma} {text}".strip())


def row_period(label: str, stem: str = "") -> Period | None:
    """The period that a row's or a section's label is about. The year in `Notes due 2030` is none."""
    if not years_in(label):
        return None
    if is_period(label):
        return column_period((label,), stem)
    if not _DATED_LABEL.search(label) or re.search(r"(?i)\b(?:due|matur|expir)", label):
        return None
    found = periods_in(label)
    return found[0] if len(found) == 1 else None


def periods_in(sentence: str) -> list[Period]:
    """Each period of a sentence. In `years ended June 30, 2024 and 2023` the second takes after the first."""
    periods: dict[str, Period] = {}
    length = day = ""
    at = 0
    for year in _YEAR.finditer(sentence):
        before, at = sentence[at : year.start()], year.end()
        if not re.fullmatch(rf"(?i)[ ,]*(?:and|or)? ?(?:{MONTH}|[\d ,]|fiscal)*", before):
            stated = list(_LENGTH.finditer(before))
            is_near = stated and len(before) - stated[-1].end() < 25 and not stated[-1]["several"]
            length, day = stated[-1][0] if is_near else "", ""
        own = [found for found in _DAY.finditer(before) if found.end() >= len(before.rstrip())]
        month = re.search(rf"(?i){MONTH}(?=[ ,–-]*$)", before)
        day = own[0][0] if own else month[0] if month and month[0][0].isupper() else day
        named = re.match(r" (?:\w+ )?(?:Notes?|Plan|Program|Act|Facility)\b", sentence[at:])
        if named or re.search(r"(?i)\b(?:due|through|until|act of)\s(?:in )?$", before):
            continue
        part = re.search(rf"(?i)(?:{PART_OF_YEAR.pattern})(?: of)?(?: fiscal)?(?: year)? $", before)
        text = " ".join(filter(None, [length, part[0].strip() if part else day, year[0]]))
        if period := period_of(text):
            periods.setdefault(f"{period.year} {period.end} {period.months}", period)
    return list(periods.values())


def stem_in(sentence: str) -> str:
    """The `years ended December 31` of a text that leaves the years to the columns."""
    lengths, days = list(_LENGTH.finditer(sentence)), list(_DAY.finditer(sentence))
    if years_in(sentence) or len(lengths) > 1 or len(days) > 1 or any(match["several"] for match in lengths):
        return ""
    return " ".join(found[0] for found in (*lengths, *days))


def _months(found: re.Match[str]) -> int | None:
    if found["several"]:
        return None
    if found["count"]:
        count = _COUNTS.get(found["count"].lower()) or int(found["count"])
        return count if found["of"].lower() == "month" else round(count * 12 / 52)
    return 3 if found["quarter"] else 6 if found["half"] else 12 if found["year"] else 0


def _date(year: int, found: re.Match[str]) -> date | None:
    month = MONTHS.index((found["month"] or found["month2"])[:3].lower()) + 1
    with suppress(ValueError):
        return date(year, month, int(found["day"] or found["day2"]))
    return None


def _dates_in_digits(text: str) -> list[date]:
    """The dates that can be read only one way."""
    dates = []
    for found in _IN_DIGITS.finditer(text):
        month, day = (int(found[2]), int(found[3])) if found[1] else sorted((int(found[4]), int(found[6])))
        if found[1] or day > 12 or day == month:
            with suppress(ValueError):
                dates.append(date(int(_only_year(found)), month, day))
    return dates


def months_between(start: date, end: date) -> int:
    return round((end - start).days / 30.4)


def ending(end: date, months: int) -> Period:
    """The period of this length that ends on this day."""
    day = f"{end:%B} {end.day}, {end.year}"
    length = "year" if months == 12 else f"{months} months"
    return Period(text=f"{length} ended {day}" if months else day, year=end.year, end=end, months=months)


class Phrase(NamedTuple):
    """Words of a sentence that name a period and say nothing else."""

    start: int
    end: int
    period: Period


def period_phrases(sentence: str) -> list[Phrase]:
    """Each phrase such as `at the end of fiscal 2024`, with its preposition."""
    words = [word.span() for word in re.finditer(r"[^\s,:;()]+", sentence)]
    phrases: list[Phrase] = []
    for first, (start, _) in enumerate(words):
        if phrases and start < phrases[-1].end:
            continue
        for _, end in reversed(words[first : first + _LONGEST_PHRASE]):
            # A phrase does not end on a word that leads to something else, as in "in 2024 of $5".
            last = sentence[start:end].split()[-1].lower()
            if last not in ("of", "the", "in", "for", "at", "on") and (period := _only(sentence[start:end])):
                phrases.append(Phrase(start, end, period))
                break
    return phrases


def _only(text: str) -> Period | None:
    if len(re.findall(MONTH, text, re.I)) > 1 or len(_YEAR.findall(text)) > 1 or not years_in(text):
        return None
    rest = text
    for part in (_IN_DIGITS, _LENGTH, _BARE_LENGTH, _DAY, _YEAR, PART_OF_YEAR, re.compile(MONTH, re.I)):
        rest = part.sub(" ", rest)
    return None if _CONNECTING.sub("", rest) else period_of(text)


def _within_year(period: Period) -> tuple[object, ...]:
    """Which part of its year a period is, by name. It is empty for a whole year."""
    if part := _part(period.text):
        return part
    if period.months == 1 and not period.end and (month := re.search(MONTH, period.text, re.I)):
        return 1, month[0][:3].lower()
    return ()


def _spans_two_years(period: Period) -> bool:
    return any(found["until"] for found in _YEAR.finditer(_IN_DIGITS.sub(_only_year, period.text)))


def same_period(named: Period, stated: Period) -> bool | None:
    """Whether a sentence names the period that a cell is for. None where code cannot tell.

    It cannot tell whether `Q3 2023` is the `three months ended July 1, 2023`, or `2024` is `2023/24`.
    """
    if _spans_two_years(named) != _spans_two_years(stated):
        return None if abs(named.year - stated.year) <= 1 else False
    if named.end and stated.end:
        if named.end != stated.end or (named.months and stated.months and named.months != stated.months):
            return False
        return (named.months or 0) == (stated.months or 0) or None
    if named.year != stated.year:
        # A fiscal year can be named for the year before its last day, or the one after.
        return None if (named.end or stated.end) and abs(named.year - stated.year) == 1 else False
    ours, theirs = _within_year(named), _within_year(stated)
    if ours and theirs:
        return ours == theirs and (not named.end or None)
    return (not named.end and is_whole_year(named) and is_whole_year(stated)) or None


def is_whole_year(period: Period) -> bool:
    """Whether it is a year, or a balance on one day that may end one."""
    to_date = re.search(r"(?i)ytd|to[ -]date|months|weeks|quarter", period.text) and not period.months
    unread_day = not period.end and (_IN_DIGITS.search(period.text) or _DAY.search(period.text))
    return period.months in (None, 0, 12) and not (to_date or unread_day or period.opening)


def names_years_by_start(text: str) -> bool:
    """Whether the text says that fiscal 2022, say, is the year that ended early in 2023."""
    found = (match for pattern in _YEAR_NAMES for match in pattern.finditer(text))
    return any(int(match["name"]) + 1 == int(match["end"]) for match in found)
