"""The publication date that a page states."""

import re
from contextlib import suppress
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(r"^(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    re.compile(r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?!\d)"),
    re.compile(rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})"),
    re.compile(rf"\b{_DAY} {_MONTH},? (?P<year>\d{{4}})"),
]


def stated_date(text: str) -> date | None:
    """The date, unless it is incomplete or could be read two ways, like 01/02/2024."""
    for form in _FORMS:
        if found := form.search(text.strip()[:100].lower()):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"]) + 1
            with suppress(ValueError):
                stated = date(int(found["year"]), month, int(found["day"]))
                # Site generators write year 1 or the Unix epoch when they have no date.
                return None if stated.year == 1 or stated == date(1970, 1, 1) else stated
    return None
