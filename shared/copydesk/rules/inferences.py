"""Values that the sources lack, and that may follow from them in a way which only a reader can see."""

import re
from collections.abc import Sequence

from copydesk.rules.values.dates import Date
from copydesk.rules.values.figures import Figure
from copydesk.rules.values.labels import renumbered
from copydesk.rules.values.reading import Code, Values

_ENDED = re.compile(r"(?i)\b(?:months|weeks|quarter|period) end(?:ed|ing)\b")
_STANDARD = re.compile(r"\b([A-Z]{2,6})(?: No\.| Topic)? $")
_FOR_EVERY = re.compile(r"(?: [\w-]+){0,5} (?:for|to) (?:every|each)\b")
_BOUNDS = re.compile(r"(?i)\b(?:already|not yet|no longer|(?:could|can) ?not have|not\b.{1,60}\buntil)\b")


def may_follow(claim: Values, value: Figure | Date, sources: Sequence[Values]) -> bool:
    if isinstance(value, Date):
        return _is_fiscal(value, sources)
    if value.years:
        # "It was already there in 1490" follows from any earlier year.
        return bool(_BOUNDS.search(claim.text, 0, value.start)) and any(each.years for each in sources)
    if not value.bare:
        return False
    if value.digits.isdigit() and (
        name := _STANDARD.search(claim.text, max(0, value.start - 14), value.start)
    ):
        numbered = not value.noun.endswith("s") or value.number.value > 99
        return numbered and not renumbered(Code("", 0, 0, name[1].lower(), value.digits), sources)
    return bool(_FOR_EVERY.match(claim.text, value.end))


def _is_fiscal(date: Date, sources: Sequence[Values]) -> bool:
    """A company's first quarter may end in any month, so its last day does not tell its number."""
    ours = date.readings[0]
    spans = [span for source in sources for each in source.dates for span in each.readings]
    numbered = any(each.first_month != each.last_month for each in spans)
    near = any(each.day and (not ours.year or abs(each.year - ours.year) <= 1) for each in spans)
    quarter = ours.first_month != ours.last_month
    return quarter and near and not numbered and any(_ENDED.search(each.text) for each in sources)
