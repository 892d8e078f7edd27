"""The unit and scale that a table's header or caption gives to the figures beneath it."""

import re

from copydesk.quantities.units import PERIOD_ADVERBS, Unit, Vocabulary, is_money

_HEADER_WORD = re.compile(r"[A-Z]{0,2}[$€£¥₹]|%|°[CF]|'?000s?\b|[^\W\d_]+")
_ADVERB = re.compile(rf"(?<![a-z])(?:{'|'.join(PERIOD_ADVERBS)})(?![a-z])", re.I)
_LABELS = frozenset(["min", "year", "month", "day", "second", "times", "degree", "pc"])
"""Unit names that more often name a column."""


def read_header(header: str, words: Vocabulary) -> tuple[tuple[Unit, ...], float, str]:
    """The unit, magnitude and period that a column's name or a caption carries."""
    tokens = list(_HEADER_WORD.finditer(header))
    money = any(is_money(unit.dimension) for token in tokens for unit in words.unit(token[0]))
    units: tuple[Unit, ...] = ()
    scale, per = 1.0, ""
    for token in tokens:
        name, before = token[0], header[: token.start()].rstrip().lower()
        found, magnitude = words.unit(name), 1e3 if "000" in name else words.magnitude(name)
        if re.search(r"(?:/|\bper|\bpro|\bpar)[ _]?$", before):
            per = words.periods.get(name.lower(), per)
        elif magnitude and (len(name) > 1 or money or (before.endswith("(") and not found)):
            scale = magnitude if not before[-1:].isdigit() else scale
        elif found and not (money and units):
            bracketed = before.endswith(("(", "[", "_", " in"))
            if bracketed or not (name.lower() in _LABELS or (len(name) == 1 and name.isalpha())):
                units, per = found, found[0].per or per
    if not per and (adverb := _ADVERB.search(header)) and "billed" not in header.lower():
        per = PERIOD_ADVERBS[adverb[0].lower()]
    return units, scale, per
