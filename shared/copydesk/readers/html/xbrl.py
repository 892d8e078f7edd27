"""Inline XBRL: what a filing's tags say of its figures and of itself."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from copydesk.contracts.tables import Period
from copydesk.quantities.periods import ending, months_between
from copydesk.readers.html.styles import Element
from copydesk.readers.passages import one_line
from copydesk.readers.tables.grid import Tag

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "pure": "", "shares": "shares"}
_WORDS = re.compile(r"[^\W\d_]{4}")


class Tags:
    def __init__(self, root: Element) -> None:
        self._periods: dict[str, Period] = {}
        self._units: dict[str, str] = {}
        # The prefix of these elements is the filer's choice.
        for element in (each for header in root.iter("ix:resources") for each in header):
            if _name(element) == "unit":
                self._units[element.get("id")] = _unit(element)
            elif period := _period(element):
                self._periods[element.get("id")] = period

    def of(self, cell: Element, text: str) -> Tag | None:
        """The tag of a cell that holds one figure and no words."""
        tags = list(cell.iter("ix:nonfraction")) if self._periods else []
        if not tags or _WORDS.search(text) or len({"".join(tag.itertext()) for tag in tags}) > 1:
            return None
        tag = tags[0]
        power = tag.get("scale", "0")
        if not re.fullmatch(r"-?\d\d?", power):
            return None
        # One figure may be tagged for several periods, and then the table must say which is meant.
        periods = {self._periods.get(each.get("contextref")) for each in tags}
        magnitude, scale = _magnitude(tag), 10 ** max(0, int(power))
        unit = self._units.get(tag.get("unitref"), "")
        if power == "-2":
            unit = f"hundredths of {unit}" if unit else "%"
        return Tag(tag.get("name", ""), magnitude, scale, unit, periods.pop() if len(periods) == 1 else None)


def cover_facts(root: Element) -> dict[str, str]:
    """The cover's facts by name, such as `DocumentType`."""
    named = (tag for tag in root.iter("ix:nonnumeric") if tag.get("name", "").startswith("dei:"))
    return {tag.get("name")[4:]: one_line("".join(tag.itertext())) for tag in reversed(list(named))}


def _name(element: Element) -> str:
    return str(element.tag).rpartition(":")[2]


def _period(context: Element) -> Period | None:
    days = {_name(each): (each.text or "").strip()[:10] for each in context.iter()}
    with suppress(ValueError):
        end = date.fromisoformat(days.get("instant") or days.get("enddate", ""))
        return ending(end, months_between(date.fromisoformat(days.get("startdate", str(end))), end))
    return None


def _unit(unit: Element) -> str:
    names = [(each.text or "").strip().rpartition(":")[2] for each in unit.iter() if _name(each) == "measure"]
    return " per ".join(_SIGNS.get(name, name) for name in names).replace("per shares", "per share")


def _magnitude(tag: Element) -> Decimal | None:
    text, form = "".join(tag.itertext()), tag.get("format", "").replace("-", "")
    if "zero" in form:
        return Decimal(0)
    point = "," if "commadecimal" in form else "."
    digits = re.sub(rf"[^\d{point}]", "", text).replace(point, ".")
    return Decimal(digits) if re.fullmatch(r"\d*\.?\d+", digits) else None
