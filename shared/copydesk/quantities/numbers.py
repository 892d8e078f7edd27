"""Finds the numbers in a text, in digits or in words, before their units are read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk.quantities.spelling import (
    CARDINALS,
    NUMERAL,
    ORDINALS,
    SCALES,
    SPELLED,
    any_of,
    read_numeral,
    read_spelled,
    words_among,
)
from copydesk.quantities.units import CLOCK, PERCENT, RANK, TIMES, Unit


@dataclass(slots=True)
class Number:
    start: int
    end: int
    value: float
    decimals: int = 0
    unit: Unit | None = None
    """Set where the spelling itself decides it, as in `twice` or `3rd`."""
    spelled: bool = False
    implied: bool = False
    """A word such as `both` or `an`, which can back a figure but does not assert one."""
    parts: tuple[float, ...] = ()
    """The two sides of a fraction, or the terms of a sum such as `5 ft 10 in`."""


_DIGITS = re.compile(
    r"(?=[0-9.])(?:"
    r"(?P<hour>2[0-4]|[01]?[0-9])"
    r"(?:(?::(?P<minute>[0-5][0-9])(?::[0-5][0-9])?|\.(?P<dotted>[0-5][0-9])(?= ?[ap]\.?m))"
    r"(?![0-9])|(?= ?[ap]\.?m\b))(?: ?(?P<half>[ap])\.?m\b)?"
    r"|(?:(?P<whole>[0-9]{1,3}) )?(?P<top>[0-9]{1,2})/(?P<bottom>10|[2-9])(?![0-9/]|[.,][0-9])"
    r"|(?P<base>10|2)\^(?P<power>-?[0-9]{1,2})(?![0-9])"
    rf"|(?P<numeral>{NUMERAL})"
    r"(?:(?:e\+?| ?[x×*] ?10\^)(?P<exponent>-?[0-9]{1,2})\b|(?P<nth>st|nd|rd|th)\b)?)",
    re.I,
)
_MULTIPLES = {"twice": 2, "thrice": 3, "doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4, "doppelt": 2}
_IMPLIED = {"both": 2, "pair": 2, "couple": 2, "duo": 2, "trio": 3, "single": 1, "once": 1, "free": 0}
_BOTTOMS = {**{word: value for word, value in ORDINALS.items() if 2 < value <= 10}, "quarter": 4, "half": 2}
_SCALE = "|".join(SCALES)
_PERIOD = "second|minute|hour|day|week|month|year|decade"
_WORDS = re.compile(
    rf"(?P<top>an?|{'|'.join(list(CARDINALS)[1:10])})[- ](?P<bottom>{'|'.join(_BOTTOMS)})s?"
    r"(?:(?P<of_a> of an?(?= (?:[mb]illion|second|hour|mile)))"
    r"|(?= of\b| as\b| the\b| (?:less|more|lower|higher|cheaper|faster)\b|[,.;]|$)"
    r"|(?:(?<=thirds)|(?<=quarters)|(?<=fifths))(?<! quarters)\b)"
    rf"|(?P<half_a>half[- ]an?(?=[- ](?:{_SCALE}|{_PERIOD}|mile)\b))"
    r"|(?P<half>halv(?:e[ds]?|ing)\b|(?<!first )(?<!second )(?<!other )half\b"
    r"(?P<share>(?= (?:of|the|as|its|their)\b)|(?<=by half)|(?<=in half))?)"
    r"|(?P<multiple>twice|thrice|doppelt|doubl|tripl|trebl|quadrupl)(?P<ending>ed|ing|es?)?\b"
    rf"|(?:(?P<tens>{'|'.join(list(CARDINALS)[20:])})-)?(?P<nth>{'|'.join(ORDINALS)})\b"
    rf"|(?P<fold>{'|'.join(CARDINALS)})fold\b"
    rf"|(?P<cardinal>{SPELLED})(?P<and_half>[- ]and[- ]a[- ]half\b)?"
    rf"|(?P<article>an?(?= (?:{_SCALE})\b)|(?=dozen\b))"
    rf"|(?P<implied>(?:{'|'.join(_IMPLIED)})\b|an?(?= (?:{_PERIOD}|fortnight)\b))",
    re.I,
)
_OPENERS = any_of(
    [
        *CARDINALS,
        *ORDINALS,
        *_IMPLIED,
        *(f"{word}fold" for word in CARDINALS),
        *(stem + ending for stem in [*_MULTIPLES, "halv"] for ending in ("", "e", "es", "ed", "ing")),
        *("a", "an", "half", "dozen"),
    ]
)
_COUNTED = re.compile(rf"[- ](?:{_SCALE}|{_PERIOD}|fortnight|{'|'.join(_BOTTOMS)})", re.I)
_COMPARED = re.compile(r" (?:as|the|its|their|that|what|so)\b")


def find_numbers(text: str, *, decimal_comma: bool, in_words: bool = True) -> list[Number]:
    found = [*_in_digits(text, decimal_comma), *(_in_words(text) if in_words else ())]
    return sorted(found, key=lambda number: number.start)


def _in_digits(text: str, decimal_comma: bool) -> Iterator[Number]:
    for match in _DIGITS.finditer(text):
        start, end = match.span()
        if numeral := match["numeral"]:
            # Nobody prices in thousandths of a euro, and those who put the sign last group with points.
            comma = decimal_comma or (text[end : end + 2].lstrip().startswith("€") and "." in numeral)
            if read := read_numeral(numeral, decimal_comma=comma):
                value = read[0] * 10.0 ** int(match["exponent"] or 0)
                yield Number(start, end, value, read[1], RANK if match["nth"] else None)
            else:  # A list without spaces, such as 1,2,3.
                for item in re.finditer("[0-9]+", numeral):
                    yield Number(start + item.start(), start + item.end(), float(item[0]))
        elif match["hour"]:
            hour = int(match["hour"])
            if match["half"]:
                hour = hour % 12 + 12 * (match["half"].lower() == "p")
            minutes = hour * 60 + int(match["minute"] or match["dotted"] or 0)
            yield Number(start, end, minutes, unit=CLOCK)
        elif match["base"]:
            yield Number(start, end, float(match["base"]) ** int(match["power"]))
        else:
            top, bottom = int(match["top"]), int(match["bottom"])
            if match["whole"]:
                yield Number(start, end, int(match["whole"]) + top / bottom, 2)
            else:
                yield Number(start, end, top / bottom, 2, parts=(top, bottom))


def _in_words(text: str) -> Iterator[Number]:
    end = 0
    for word in words_among(text, _OPENERS):
        if word[0] in ("a", "an") and not _COUNTED.match(text, word.end()):
            continue  # Most articles open no number, and this test is much the cheaper.
        if word.start() >= end and (match := _WORDS.match(text, word.start())):
            end = match.end()
            yield _read_words(match)


def _read_words(match: re.Match[str]) -> Number:
    said = {name: words.lower() for name, words in match.groupdict().items() if words is not None}
    number = Number(*match.span(), 1, spelled=True)
    if "top" in said:
        top, bottom = CARDINALS.get(said["top"], 1), _BOTTOMS[said["bottom"]]
        number.value, number.decimals = top / bottom, 2
        if "of_a" not in said:
            number.value, number.decimals, number.unit = 100 * top / bottom, 0, PERCENT
            # "$5 a quarter." and "opened a third." are no fractions.
            number.implied = said["top"] in ("a", "an") and match.string[match.end() : match.end() + 1] != " "
            number.implied &= not match.string.endswith("by ", 0, match.start())
    elif "half_a" in said:
        number.value, number.decimals = 0.5, 1
    elif "half" in said:
        number.value, number.unit = 50, PERCENT
        number.implied = said["half"] == "half" and "share" not in said
    elif "multiple" in said:
        number.value, number.unit = _MULTIPLES[said["multiple"]], TIMES
        compared = _COMPARED.match(match.string, match.end())
        number.implied = not compared and said.get("ending") != "ed"
    elif "nth" in said:
        number.value, number.unit = CARDINALS.get(said.get("tens", ""), 0) + ORDINALS[said["nth"]], RANK
    elif "fold" in said:
        number.value, number.unit = CARDINALS[said["fold"]], TIMES
    elif "cardinal" in said:
        number.value = read_spelled(said["cardinal"]) + 0.5 * ("and_half" in said)
        number.decimals = len(f"{number.value % 1:.4f}".rstrip("0")) - 2
    elif "implied" in said:
        number.value, number.implied = _IMPLIED.get(said["implied"], 1), True
    return number
