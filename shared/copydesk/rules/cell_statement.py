"""Reads a sentence that has one of a few plain forms, such as "Revenue was $55 million in 2024"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from copydesk.contracts.tables import Period
from copydesk.quantities.figures import Figure
from copydesk.quantities.periods import period_phrases
from copydesk.quantities.reading import read_figure
from copydesk.quantities.spelling import tidy

_LONGEST = 300
_NOW, _BEFORE = "\x01", "\x02"
_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<what>.+?)(?: (?:was|were|is|are|totall?ed|stood at|came to|amounted to)|:) (?P<amount>.+)",
        r"(?P<who>.+?) (?:reported|recorded|posted|had|has) (?P<what>.+) of (?P<amount>.+)",
        r"(?P<who>.+?) (?:had|has) (?P<amount>\S+(?: \w+(?:illion|sand))?) (?:in |of )?(?P<what>.+)",
        r"(?P<what>.+?) (?:(?P<up>rose|grew|increased)|fell|declined|decreased)(?: (?:by )?(?P<change>.+?))??"
        rf"(?: to (?P<amount>.+?))?(?: from(?: (?P<earlier>[^{_BEFORE}]+?))??(?: {_BEFORE})?"
        r"(?: to (?P<end>.+))?)?",
    )
]


@dataclass(frozen=True)
class CellStatement:
    """What a sentence of one of the forms says."""

    what: str
    who: str = ""
    period: Period | None = None
    earlier_period: Period | None = None
    amount: Figure | None = None
    earlier: Figure | None = None
    change: Figure | None = None
    rises: bool | None = None
    """None if it states no change."""


@lru_cache(maxsize=1024)
def read_statements(sentence: str) -> tuple[CellStatement, ...]:
    """Parse a sentence into what it says of a table's cell, once for each plain form that it fits."""
    text = tidy(sentence).strip().removesuffix(".")
    if len(text) > _LONGEST or not any(map(str.isdigit, text)) or len(phrases := period_phrases(text)) > 2:
        return ()
    earlier = next(
        (one for one in phrases if re.search(r"\bfrom(?: (?!to )\S+){0,2} $", text[: one.start])), None
    )
    now = [phrase for phrase in phrases if phrase is not earlier]
    if len(now) > 1:
        return ()
    for phrase in reversed(phrases):
        text = text[: phrase.start] + (_BEFORE if phrase is earlier else _NOW) + text[phrase.end :]
    text = re.sub(rf"^{_NOW},? |(?:(?<={_BEFORE}) to|,)? (?:{_NOW}|\({_NOW}\))", "", text).replace(
        ", from", " from"
    )
    periods = now[0].period if now else None, earlier.period if earlier else None
    found = (match for form in _FORMS if (match := form.fullmatch(text)))
    return tuple(filter(None, (_statement(match.groupdict(), *periods) for match in found)))


def _statement(said: dict[str, str], period: Period | None, before: Period | None) -> CellStatement | None:
    figures = {
        name: read_figure(said[name], "en")
        for name in ("amount", "end", "earlier", "change")
        if said.get(name)
    }
    is_change = "up" in said
    if (
        not figures
        or not all(figures.values())
        or {"amount", "end"} <= set(figures)
        or (before and not is_change)
    ):
        return None
    return CellStatement(
        said["what"],
        said.get("who") or "",
        period,
        before,
        figures.get("amount") or figures.get("end"),
        figures.get("earlier"),
        figures.get("change"),
        bool(said["up"]) if is_change else None,
    )
