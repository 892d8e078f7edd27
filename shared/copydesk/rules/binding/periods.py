"""The periods that a sentence names, and whether a figure is for one of them."""

import re
from datetime import date
from typing import Literal, NamedTuple

from copydesk.contracts.tables import Period
from copydesk.quantities.reading import Values, read_values

YEAR = 12


class When(NamedTuple):
    year: int | None = None
    months: int | None = None
    """Its length, which is 0 for one day."""
    quarter: int | None = None
    month: int | None = None
    """The month in which it ends."""
    day: int | None = None
    back: int = 0
    """With no year: how many years it lies before the latest."""

    @property
    def dated(self) -> bool:
        return self.year is not None

    def earlier(self) -> "When":
        """The same period a year before, whose last day need not be the same."""
        if self.year is None:
            return self._replace(back=self.back + 1)
        return self._replace(year=self.year - 1, day=None)

    def joined(self, other: "When") -> "When | None":
        """One period of both wordings, unless they name two."""
        if any(None not in pair and pair[0] != pair[1] for pair in zip(self[2:5], other[2:5], strict=True)):
            return None
        if self.year != other.year and self.dated and other.dated:
            return None
        months = self.months or other.months or (other.months if self.months is None else self.months)
        if self.months and other.months and self.months != other.months:
            return None
        year, quarter = self.year or other.year, self.quarter or other.quarter
        return When(year, months, quarter, self.month or other.month, self.day or other.day)


class Mention(NamedTuple):
    start: int
    end: int
    when: When | None
    """None for a phrase such as `year over year`, which names no period of its own."""


_DATE = "\x03"
_NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_COUNTS = {"three": 3, "six": 6, "nine": 9, "twelve": 12}
_MENTION = re.compile(
    r"(?<![\w$€£.,])(?:"
    r"(?P<marker>year[- ](?:over|on)[- ]year|yoy|y/y)"
    r"|(?P<before>(?:a|one) year (?:earlier|ago|before)|the year before|(?:the )?(?:same \w+ (?:of |in )?)?"
    r"(?:the )?(?:(?:prior|previous|preceding|last)[- ](?:fiscal )?year|year[- ](?:ago|earlier))"
    r"(?: period| quarter)?)"
    r"|(?:first )?(?P<count>three|six|nine|twelve|3|6|9|12)[- ]months?(?: period)?(?= end| to | of )"
    r"|(?P<weeks>13|14|26|27|39|40|52|53)[- ]weeks?(?: period)?(?= end)"
    r"|(?:(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th)[- ](?:fiscal )?quarter|Q(?P<q>[1-4])"
    r"|(?P<n>[1-4])Q)"
    r"(?: ?'?(?P<qy>[0-9]{2}|20[0-9]{2})(?![0-9%]|[.,][0-9]))?"
    r"|(?P<half>first[- ]half|H1)|(?P<quarter>quarter(?= end))|(?P<annual>years?(?= ended| ending))"
    r"|(?:FY ?'?|fiscal (?:year )?'?)(?P<fiscal>(?:19|20)?[0-9]{2})(?![0-9%]|[.,][0-9])"
    rf"|(?P<year>{_DATE}+|\x04{{4}})"
    r")(?!\w)",
    re.I,
)
_WINTER = r"(?:January|February) [0-9]{1,2}, (?P<end>20[0-9]{2})"
_CALENDAR = (
    re.compile(
        rf"(?i)fiscal (?:year )?(?P<name>20[0-9]{{2}})\b[^.0-9]{{0,60}}?"
        rf"(?:5[23][^.0-9]{{1,20}})?end\w+ (?:on )?{_WINTER}"
    ),
    re.compile(rf"(?i){_WINTER} \(\W?fiscal (?:year )?(?P<name>20[0-9]{{2}})"),
)
_JOINS = re.compile(r"(?:[ ,(]|\b(?:of|ended|ending|on|in|the|fiscal|year|which|that)\b)*| to ", re.I)


def mentions(values: Values) -> list[Mention]:
    """In reading order. Wordings that run on, as in `the third quarter of fiscal 2023`, are one."""
    text = list(values.text)
    days = {}
    for each in values.dates:
        span = each.readings[0]
        if span.first_month == span.last_month:
            text[each.start : each.end] = _DATE * (each.end - each.start)
            days[each.start] = When(span.year or None, None, None, span.first_month, span.day or None)
        elif year := re.search(r"(?<!FY)(?<!FY )(?<!fiscal )(?<!Q[1-4] )(?<![0-9Q])[0-9]{4}", each.text):
            text[each.start + year.start() : each.start + year.end()] = "\x04" * 4
    for figure in values.figures:
        if figure.years and len(figure.years) == 1 and len(figure.digits) == 4:
            start = figure.number.start
            if not re.search(
                r"(?i)(?:FY ?|fiscal (?:year )?|Q[1-4] ?)$", values.text[max(0, start - 12) : start]
            ):
                text[start : start + 4] = "\x04" * 4
    found: list[Mention] = []
    for match in _MENTION.finditer("".join(text)):
        when = days.get(match.start()) or _read(match, values.text)
        last = found[-1] if found else None
        if last and last.when and when and not (last.when.back or when.back):
            gap = values.text[last.end : match.start()]
            runs_on = _JOINS.fullmatch(gap) and (gap != " to " or not last.when.dated)
            if runs_on and (both := last.when.joined(when)):
                found[-1] = Mention(last.start, match.end(), both)
                continue
        found.append(Mention(*match.span(), when))
    return found


def _read(match: re.Match[str], text: str) -> When | None:
    if match["marker"] or _DATE in match[0]:
        return None
    if match["before"]:
        return When(back=1)
    if count := match["count"]:
        return When(months=_COUNTS.get(count.lower()) or int(count))
    if match["weeks"]:
        return When(months=3 * round(int(match["weeks"]) / 13))
    if number := match["nth"] or match["q"] or match["n"]:
        return When(_year(match["qy"]), 3, _NTH.get(number.lower()) or int(number))
    if match["half"] or match["quarter"] or match["annual"]:
        return When(months=6 if match["half"] else 3 if match["quarter"] else YEAR)
    return When(_year(match["fiscal"] or text[match.start() : match.end()]))


def _year(digits: str | None) -> int | None:
    return None if not digits else int(digits) + (2000 if len(digits) == 2 else 0)


def of_cell(period: Period, beside: list[Period]) -> When:
    """`beside` are its table's periods, in which nine months to the same day make it a third quarter."""
    end, quarter, year = period.end, period.quarter, period.year
    if period.months == 3 and end and not quarter:
        spans = {each.months for each in beside if each.end == end}
        quarter = 3 if 9 in spans else 2 if 6 in spans else None
    months = 3 if quarter and period.months is None else period.months
    if not end:
        named = read_values(period.text, "en").dates if months == 1 else []
        return When(year, months, quarter, named[0].readings[0].first_month if named else None)
    if end.year == year and end <= date(year, 1, 7):
        year -= 1  # A year of 53 weeks runs over.
    return When(year, months, quarter, end.month + YEAR * (end.year - year), end.day)


def names_years_by_start(text: str) -> bool:
    """Whether it says that fiscal 2022, say, is the year that ended in the winter of 2023."""
    found = (match for each in _CALENDAR for match in each.finditer(text))
    return any(int(match["name"]) + 1 == int(match["end"]) for match in found)


def by_start(when: When) -> When:
    """For a company that names its years so."""
    winter = when.year and when.month in (1, 2)
    return when._replace(year=(when.year or 0) - 1, month=(when.month or 0) + YEAR) if winter else when


def covers(asked: When, given: When) -> Literal["same", "maybe", "other"]:
    """Whether a figure for the given period is one for the asked period. Both have a year."""
    if asked.month and given.month:
        gap = abs(_month_number(asked) - _month_number(given))
        exact = asked.day and given.day
        if (exact and (gap or asked.day != given.day)) or gap > (0 if given.months == 1 else 1):
            return "other"
        spans = asked.months and given.months and asked.months != given.months
        return "other" if spans else "same"
    if asked.year != given.year:
        # A year that ends in winter is named for its start by some, and for its end by others.
        winter = given.month in (1, 2) and asked.year == (given.year or 0) - 1
        return "maybe" if winter and not asked.month and not asked.quarter else "other"
    if asked.quarter and given.quarter:
        return "same" if asked.quarter == given.quarter else "other"
    if asked.quarter:
        return "maybe" if given.months in (0, 3) or (given.months is None and given.month) else "other"
    if asked.month and not given.month:
        whole = asked.months in (None, YEAR) and given.months in (None, 0, YEAR)
        return "maybe" if whole or asked.months == given.months else "other"
    if asked.months in (None, YEAR):
        return "same" if given.months in (None, 0, YEAR) else "other"
    return "same" if asked.months == given.months else "other"


def _month_number(when: When) -> int:
    return (when.year or 0) * YEAR + (when.month or 0)
