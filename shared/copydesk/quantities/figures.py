"""Figures: numbers with their sign, magnitude, unit, period and hedge."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from copydesk.quantities.numbers import Number
from copydesk.quantities.units import (
    CLOCK,
    COUNT,
    CURRENCY_SIGN,
    PERCENT,
    PERIOD_ADVERBS,
    Unit,
    Vocabulary,
    is_money,
)
from copydesk.text import STOP_WORDS

APIECE = ("", 1.0)
"""The basis of `per event` or `per user`."""


class Reading(NamedTuple):
    unit: Unit
    scale: float = 1.0


@dataclass(slots=True)
class Figure:
    number: Number
    start: int
    end: int
    text: str
    readings: tuple[Reading, ...]
    """More than one where the spelling is ambiguous: `5m` is millions, metres or minutes."""
    negative: bool = False
    hedge: str = ""
    """`about`, `nearly`, `over` or `under`; `limit` for `up to`, which is no rounding."""
    per: str = ""
    """The period of a rate."""
    basis: tuple[str, float] | None = None
    """What else it is relative to, as a dimension and an amount: `per GB`, `per 1M tokens`, a time zone."""
    noun: str = ""
    """The word that follows the number and its unit, unless it is a function word."""
    digits: str = ""
    """The number as written."""
    years: range | None = None
    """The years that it may stand for: one for `2024`, ten for `1990s`."""
    range_from: "Figure | None" = None
    """The lower end of the range that it closes."""

    @property
    def bare(self) -> bool:
        return all(reading.unit == COUNT for reading in self.readings)

    @property
    def is_price(self) -> bool:
        return is_money(self.readings[0].unit.dimension)

    def amount(self, reading: Reading) -> float:
        return self.number.value * reading.scale * reading.unit.factor


_HEDGES = {
    "limit": "up to,at most,no more than,not more than,a maximum of,bis zu,jusqu'à,hasta",
    "over": "over,above,more than,greater than,higher than,longer than,larger than,at least,no less than,"
    "no fewer than,exceed,exceeds,exceeded,exceeding,in excess of,upwards of,topped,surpassed,über,mehr als,"
    "mindestens,plus de,más de,mais de,oltre,più di,meer dan,ruim,более",
    "under": "under,below,less than,fewer than,lower than,shy of,short of,sub,unter,weniger als,moins de,"
    "menos de,meno di,minder dan,менее",
    "nearly": "nearly,almost,approaching,fast,knapp,presque,casi,quase,quasi,bijna,почти",
    "about": "about,around,roughly,approximately,approx,approx.,some,circa,c.,ca.,close to,near,estimated,"
    "estimated at,on the order of,in the region of,rounded to,"
    "etwa,rund,ungefähr,environ,d'environ,près de,unos,unas,aproximadamente,cerca de,"
    "alrededor de,ongeveer,около",
}
_HEDGE = {phrase: hedge for hedge, phrases in _HEDGES.items() for phrase in phrases.split(",")}
_HEDGE_ENDS = {phrase.split()[-1] for phrase in _HEDGE}
_HEDGE_SIGN = re.compile(
    r"(?:(?P<about>[~≈約约약])|(?P<over>>=?|≥|超过)|(?P<under><=?|≤)|(?P<nearly>近)) ?\Z"
)
_HEDGE_AFTER = re.compile(
    r"(?P<over>\+(?![0-9])|-plus| or more|以上)|(?P<under> or less)"
    r"|(?P<about> or so| or thereabouts|-odd|-ish|,? \(?(?:when )?rounded|前後|左右)"
)
_PREFIX = re.compile(
    r"(?P<minus>(?<![^\s(\[:=|~≈])[-–]|\b(?i:minus|negative) )?"
    rf"(?:(?<![A-Za-z])(?P<currency>{CURRENCY_SIGN}) ?(?P<inner>-)?)?\Z"
)
# Most numbers follow a plain word or a line's start, and so need no search for a prefix.
_NO_PREFIX = re.compile(r"(?<=[\n(])|(?<=[a-z0-9]{2}[a-z0-9,] )(?<!(?i:minus) )(?<!(?i:negative) )")
_TOKEN = r"(?:[%°¢×$€£¥₹₩₽]|[^\W\d_])(?:[^\W\d_]|\.(?=[A-Za-z])|\$)*(?:\^?2\b)?"
_NEXT = re.compile(rf"[ -]?({_TOKEN})(\.?[ -]{_TOKEN})?( {_TOKEN})?")
_MAY_HAVE_UNIT = re.compile(rf"\+ |[ -]?{_TOKEN}")
_LINK = re.compile(r"\.?(?: (?:de|di|d'|of)(?= ?(?:euro|dollar|dólar|€)))")
_PER = re.compile(
    r"(?P<words>(?: [^\W\d_]+){0,3}?)"
    r"(?:,? ?(?:/ ?|(?<= )(?:per|an?|each|every|pro|im|par|al|por|ao|в) )"
    r"(?P<what>[^\W\d_]+)(?P<later> (?:after|ago|later|earlier|before)\b)?"
    rf"| (?P<adverb>{'|'.join(PERIOD_ADVERBS)})\b)",
    re.I,
)
_RATE_BEFORE = re.compile(
    rf"\b({'|'.join(PERIOD_ADVERBS)}) (?:price|cost|fee|rate|revenue|salary|rent|charge)s?:? "
    r"(?:(?:is|of|was|are) )?\Z",
    re.I,
)
_RANGE = re.compile(r" ?[-–—~] ?|-? (?:to|or|bis|à|a) |-to-")
_NOUN = re.compile(r"[ -]?([^\W\d_]{2,})")
_NOT_NOUNS = STOP_WORDS | {"per", "out", "over", "under", "up", "since", "until", "versus", "vs", "among"}
_BASIS = re.compile(r"(?: [a-z]+){0,2}?(?: per | ?/ ?)(?P<count>[0-9]{1,3}(?:,?000)*)? ?(?P<what>[^\W\d_]+)")
_ZONE = re.compile(r" \(?(?:UTC|GMT|BST|IST|JST|(?P<european>[CE]E)S?T|(?P<american>[ECMP])[SD]?T)\b")
_NAMED_YEAR = re.compile(r"(?:19|20)[0-9]{2}(?:[年년](?![間间前])| год)")
_MULTIPLIED = re.compile(r" [×x] [\d($€£¥]")
_HALF_MORE = " and a half"
_OUT_OF = re.compile(r" (?:in|out of|of|in every|of every) |-in-")


def read_figures(text: str, numbers: list[Number], words: Vocabulary) -> list[Figure]:
    figures: list[Figure] = []
    ratios: list[Figure] = []
    for number in numbers:
        if figures and number.start < figures[-1].end and number.spelled:
            continue  # The "second" of "30 second", or the "a" of "$5 a month".
        figure = _read(text, number, words)
        if figures:
            _join_range(text, figures[-1], figure)
            ratios += _ratio(text, figures[-1], figure) or _sum(text, figures[-1], figure)
        figures.append(figure)
    return sorted(figures + ratios, key=lambda figure: figure.start) if ratios else figures


def _read(text: str, number: Number, words: Vocabulary) -> Figure:
    plain = _NO_PREFIX.match(text, number.start)
    prefix = _PREFIX.search(text, number.start if plain else max(0, number.start - 13), number.start)
    assert prefix is not None  # Every part of the pattern is optional.
    start, end = prefix.start(), number.end
    currency = words.unit(prefix["currency"]) if prefix["currency"] else ()
    readings: tuple[Reading, ...] = (Reading(number.unit or COUNT),)
    years = None
    digits = text[number.start : number.end]
    if (
        not currency
        and (decade := re.match(r"'?s\b", text[end : end + 3]))
        and re.fullmatch("[12]...(?<=0)", digits)
    ):
        first = int(number.value)
        years, end = range(first, first + (10 if first % 100 else 100)), end + decade.end()
    elif number.unit is None:
        readings, end = _read_units(text, end, currency, words)
        if text.startswith(_HALF_MORE, end) and readings[0].unit.dimension == "time":
            number = replace(number, value=number.value + 0.5, decimals=1, implied=False)
            end += len(_HALF_MORE)
    figure = Figure(number, start, end, "", readings, bool(prefix["minus"] or prefix["inner"]), digits=digits)
    if number.parts and figure.bare:
        figure.number = replace(number, value=number.value * 100, decimals=0)
        figure.readings = (Reading(PERCENT),)
    if readings == (Reading(COUNT),) and len(digits) == 4 and digits.isdigit() and 1000 < number.value < 2200:
        years = years or range(int(digits), int(digits) + 1)
        figure.negative = False
    if len(digits) == 2 and digits.isdigit() and text.endswith(("FY", "FY ", "FY'"), 0, number.start):
        years = range(2000 + int(digits), 2001 + int(digits))
    if _NAMED_YEAR.match(text, number.start):
        figure.readings, years = (Reading(COUNT),), range(int(number.value), int(number.value) + 1)
    if number.unit and number.unit.dimension == "rank" and text[end + 1 : end + 7].lower() == "centur":
        years = range(int(number.value - 1) * 100, int(number.value) * 100)
    figure.years = years
    figure.hedge = _hedge(text, start, end)
    if (noun := _NOUN.match(text, end)) and noun[1].lower() not in _NOT_NOUNS:
        figure.noun = noun[1]
    figure.per = readings[0].unit.per
    if figure.per and readings[0].unit.dimension == "":
        figure.readings = tuple(Reading(COUNT, reading.scale) for reading in readings)
    if not years and not figure.per:
        _read_period(text, figure, words)
        _read_basis(text, end, figure, words)
    figure.text = text[start : figure.end]
    return figure


def _hedge(text: str, start: int, end: int) -> str:
    before = text[max(0, start - 20) : start].lower().rstrip("-").replace("(", " ").replace('"', " ").split()
    for length in (4, 3, 2, 1) if before and before[-1] in _HEDGE_ENDS else ():
        if hedge := _HEDGE.get(" ".join(before[-length:])):
            return hedge
    match = _HEDGE_SIGN.search(text, max(0, start - 3), start) or _HEDGE_AFTER.match(text, end)
    return (match.lastgroup or "") if match else ""


def _read_units(
    text: str, end: int, currency: tuple[Unit, ...], words: Vocabulary
) -> tuple[tuple[Reading, ...], int]:
    if not _MAY_HAVE_UNIT.match(text, end):
        return tuple(Reading(unit) for unit in currency or (COUNT,)), end
    scale = 1.0
    literal: tuple[Reading, ...] = ()
    end += text.startswith("+ ", end) and bool(
        _unit_at(text, end + 1, words)[0] or text.startswith("illion", end + 3)
    )
    names = _names_at(text, end)
    for _ in range(2):
        name, after = next(((name, after) for name, after in names if words.magnitude(name)), ("", end))
        if not name or (scale > 1 and len(name) < 3) or (name == "b" and not currency):
            break
        if len(name) == 1 and not currency:
            literal = tuple(Reading(unit) for unit in words.unit(name))
            if literal and text[end] == " ":
                return (*literal, Reading(COUNT, words.magnitude(name) or 1)), after
        scale, end = scale * (words.magnitude(name) or 1), after
        names = _names_at(text, end)
    link = _LINK.match(text, end) if scale > 1 else None
    units, after = _unit_at(
        text, link.end() if link else end + (scale > 1 and text.startswith(".", end)), words
    )
    if currency:
        named = tuple(unit for unit in units if is_money(unit.dimension) and unit.factor == 1)
        overrides = named and text[end:after].isupper()
        units, after = (named if overrides else currency), (after if named else end)
    elif not units and names and len(phrase := names[-min(2, len(names))][0].split()) == 2:
        # "1,200 build minutes", "five business days"
        spans = tuple(unit for unit in words.unit(phrase[1]) if unit.dimension == "time")
        if spans and len(phrase[1]) > 3 and phrase[1].endswith("s") and phrase[0].lower() not in _NOT_NOUNS:
            units, after = spans, names[-2][1]
    readings = tuple(Reading(unit, scale) for unit in units or (COUNT,))
    return readings + literal, after if units else end


def _names_at(text: str, at: int) -> list[tuple[str, int]]:
    """The next three words, two words and one word, each with where it ends."""
    match = _NEXT.match(text, at)
    if not match:
        return []
    names = [(text[match.start(1) : match.end(n)], match.end(n)) for n in (3, 2, 1) if match[n]]
    if match[1][0] > "\u2e80" or match[1][0] == "%":  # No space marks the end of the unit.
        names += [(match[1][:n], match.start(1) + n) for n in (3, 2, 1) if n < len(match[1])]
    return names


def _unit_at(text: str, at: int, words: Vocabulary) -> tuple[tuple[Unit, ...], int]:
    for name, end in () if _MULTIPLIED.match(text, at) else _names_at(text, at):
        # A currency sign before a digit belongs to the next number.
        if (units := words.unit(name)) and not (
            text[end : end + 1].isdigit() and is_money(units[0].dimension)
        ):
            return units, end
    return (), at


def _read_period(text: str, figure: Figure, words: Vocabulary) -> None:
    at = figure.end
    for _ in range(3):
        match = _PER.match(text, at)
        if not match or match["later"]:
            break
        between = match["words"].lower().split()
        if _NOT_NOUNS.intersection(between) or {"billed", "paid", "charged"}.intersection(between):
            break
        if period := PERIOD_ADVERBS.get((match["adverb"] or "").lower()) or words.periods.get(
            (match["what"] or "").lower()
        ):
            figure.per, figure.end = period, match.end()
            return
        at = match.end()
    if before := _RATE_BEFORE.search(text, max(0, figure.start - 26), figure.start):
        figure.per = PERIOD_ADVERBS[before[1].lower()]


def _read_basis(text: str, at: int, figure: Figure, words: Vocabulary) -> None:
    if figure.number.unit == CLOCK:
        match = _ZONE.match(text, at + text.startswith(". ", at))
        if match:
            figure.basis = (match["european"] or match["american"] or match[0][-3:].replace("GMT", "UTC"), 1)
    elif match := _BASIS.match(text, at):
        count = float((match["count"] or "1").replace(",", ""))
        scale = words.magnitude(match["what"]) if match["count"] or len(match["what"]) > 1 else None
        units = words.unit(match["what"].replace("L", "l"))
        if scale or (count > 1 and not units):
            figure.basis = ("", count * (scale or 1))
        elif len(units) == 1 and units[0].dimension != "time":
            figure.basis = (units[0].dimension, count * units[0].factor)
        elif not units and match["what"].islower() and not figure.per:
            figure.basis = APIECE
    if match and figure.basis and figure.basis != APIECE and not match.groupdict().get("count"):
        figure.end = max(figure.end, match.end())


def _join_range(text: str, low: Figure, high: Figure) -> None:
    """Shares what is written once in `$4–5 million`, `10 to 20 ms` or `2018–19`."""
    if high.number.start - low.end > 12:
        return
    gap = text[low.end : high.start]
    if high.negative and not gap.strip() and low.bare:
        high.negative, gap = False, "-"
    if low.years and gap in ("-", "–", "/") and high.bare and re.fullmatch("[0-9]{2}", high.digits):
        year = low.years[0] + (int(high.digits) - low.years[0]) % 100
        high.number, high.years = replace(high.number, value=year), range(year, year + 1)
        high.text = str(year)
        return
    between = gap == " and " and text[max(0, low.start - 8) : low.start].lower() == "between "
    if (not between and not _RANGE.fullmatch(gap)) or low.number.unit or high.number.unit:
        return
    if low.years and (high.years or text[max(0, low.start - 3) : low.start].lower() == "in "):
        return
    high.range_from = low
    if high.bare and low.is_price and not high.years:
        high.readings = tuple(Reading(reading.unit, high.readings[0].scale) for reading in low.readings)
    if low.end == low.number.end or low.bare:
        shares_scale = (
            low.readings[0].scale == 1 and low.number.value < high.number.value < low.number.value * 100
        )
        low.readings = tuple(
            Reading(
                reading.unit if low.bare else low.readings[0].unit,
                reading.scale if shares_scale else low.readings[0].scale,
            )
            for reading in high.readings
        )
        low.per, low.noun = low.per or high.per, low.noun or high.noun
    high.hedge = high.hedge or ("about" if low.hedge == "about" else "")


def _sum(text: str, large: Figure, small: Figure) -> list[Figure]:
    """`1 hour 30 minutes` also states 90 minutes."""
    if text[large.end : small.start] not in ("", " ", " and ") or large.bare or large.years:
        return []
    first = large.readings[0]
    for reading in small.readings:
        alike = reading.unit.dimension == first.unit.dimension in ("time", "length", "mass")
        if alike and small.amount(reading) < first.unit.factor:
            value = round((large.amount(first) + small.amount(reading)) / reading.unit.factor, 6)
            parts = (large.number.value, small.number.value)
            number = Number(large.start, small.end, value, implied=True, parts=parts)
            return [Figure(number, large.start, small.end, text[large.start : small.end], (reading,))]
    return []


def _ratio(text: str, part: Figure, whole: Figure) -> list[Figure]:
    """`one in five` also states 20%."""
    plain = part.readings == whole.readings == (Reading(COUNT),) and not whole.years
    if not (
        plain and part.number.value < whole.number.value and _OUT_OF.fullmatch(text, part.end, whole.start)
    ):
        return []
    sides = (part.number.value, whole.number.value)
    number = Number(part.start, whole.end, 100 * sides[0] / sides[1], implied=True, parts=sides)
    return [
        Figure(
            number, part.start, whole.end, text[part.start : whole.end], (Reading(PERCENT),), hedge=part.hedge
        )
    ]
