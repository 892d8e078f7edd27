"""A cell's value as a spreadsheet shows it."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

from copydesk.readers.passages import one_line

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|General|[eE][-+]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, code: str = "General") -> str:
    """The value under an Excel number format. Dates in digits come as ISO dates, which read only one way."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # Excel keeps fifteen significant digits, which hides binary noise such as 0.30000000000000004.
        number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
        return one_line(_number(number, code)) if number.is_finite() else str(value)
    if isinstance(value, date | time | timedelta):
        return _moment(value, "".join(each for each in _sections(code)[0] if len(each) == 1).lower())
    return one_line(str(value))


@lru_cache(maxsize=1_000)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section(number: Decimal, code: str) -> tuple[list[str], str]:
    """The part of the format that applies, and the sign that it does not write itself."""
    sections = _sections(code)[:3]
    sign = "-" if number < 0 else ""
    if _CONDITION.search(code):
        for section in sections:
            test = _CONDITION.search("".join(section))
            if not test or _COMPARE[test[1]](number, Decimal(test[2])):
                return section, "" if "-" in section or "(" in section else sign
        return ["General"], sign
    if number < 0 and len(sections) > 1 and "@" not in sections[1]:
        # Where only a colour marks a loss, plain text needs the minus.
        marked = any(mark in _literal(token) for token in sections[1] for mark in "-−(▲△▼")
        return sections[1], "" if marked or not sections[1] else sign
    return (sections[2] if number == 0 and len(sections) > 2 else sections[0]), sign


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if len(token) > 1 and token[0] in "_*":
        return " " if token[0] == "_" else ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")


def _number(number: Decimal, code: str) -> str:
    tokens, sign = _section(number, code)
    number = abs(number).scaleb(2 * tokens.count("%"))
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        general = f"{number.normalize(_ROUNDING):f}"
        return sign * bool(tokens) + "".join(
            general if t.lower() in ("general", "@") else _literal(t) for t in tokens
        )
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    while tokens[end : end + 1] == [","]:
        number, end = number.scaleb(-3), end + 1
    body = tokens[start : places[-1] + 1]
    if "/" in tokens[start : end + 1] and "?" in body:
        denominator = re.match(r"[\d?#]*", "".join(tokens[tokens.index("/") + 1 :]))
        below = denominator[0] if denominator else "?"
        digits, end = _fraction(number, below), tokens.index("/") + 1 + len(below)
    elif power := next((at for at, token in enumerate(body) if token.upper() in ("E+", "E-")), None):
        mantissa, _, exponent = f"{number:.{''.join(body[:power]).partition('.')[2].count('0')}E}".partition(
            "E"
        )
        digits = f"{mantissa}E{int(exponent) if number else 0:+03d}"
    else:
        digits = _fixed(number, body)
    sign = sign if digits.strip("0.,") else ""
    return "".join([sign, *map(_literal, tokens[:start]), digits, *map(_literal, tokens[end:])])


def _fraction(number: Decimal, below: str) -> str:
    whole, rest = divmod(Fraction(number), 1)
    if below.isdigit() and int(below):
        top, bottom = round(rest * int(below)), int(below)
    else:
        top, bottom = rest.limit_denominator(10 ** max(1, len(below)) - 1).as_integer_ratio()
    return str(whole + top // bottom) if top in (0, bottom) else f"{whole or ''} {top}/{bottom}".strip()


def _fixed(number: Decimal, body: list[str]) -> str:
    point = body.index(".") if "." in body else len(body)
    left, right = body[:point], [token for token in body[point:] if token in _DIGITS][:30]
    whole, _, decimals = f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-len(right))):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(right.count("0"), "0")
    if "," in left:
        whole = f"{int(whole):,}"
    elif left:
        # Digits fill the pattern from the right, around any literals, as in `000-0000`.
        digits, parts = list(whole.zfill(left.count("0"))), []
        for token in reversed(left):
            parts.append(_literal(token) if token not in _DIGITS else digits.pop() if digits else "")
        whole = "".join([*digits, *reversed(parts)])
    return (
        f"{whole}.{decimals}" if decimals else whole if whole != "0" or "0" in body or "?" not in body else ""
    )


def _moment(value: date | time | timedelta, code: str) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta(0) else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02d}" + (f":{seconds:02d}" if "s" in code else "")
    clock = ""
    if isinstance(value, time) or (isinstance(value, datetime) and ("h" in code or "s" in code)):
        twelve = "am/pm" in code
        hour = (value.hour % 12 or 12) if twelve else f"{value.hour:02d}"
        clock = f"{hour}:{value.minute:02d}" + (f":{value.second:02d}" if "s" in code else "")
        clock += (" AM" if value.hour < 12 else " PM") if twelve else ""
    if isinstance(value, time) or (clock and "d" not in code and "y" not in code):
        return clock
    month = calendar.month_name[value.month][: None if "mmmm" in code else 3]
    if "y" in code and "d" not in code:
        day = f"{month} {value.year}" if "m" in code else str(value.year)
    elif "mmm" in code:
        day_first = "d" in code.replace("dddd", "").replace("ddd", "").partition("mmm")[0]
        day = f"{value.day} {month} {value.year}" if day_first else f"{month} {value.day}, {value.year}"
    else:
        day = f"{value.year:04d}-{value.month:02d}-{value.day:02d}"
    return f"{day} {clock}".strip()
