"""Finds a claim in its evidence word for word, or word for word but for one value."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from copydesk.quantities.agreement import agrees, correctly_rounded, significant_digits
from copydesk.quantities.dates import Date
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import Values, Version, read_values
from copydesk.quantities.spelling import tidy
from copydesk.rules.results import Evidence, Match, difference
from copydesk.text import sentences

Value = Figure | Date | Version
SLOT = "\0"
"""Stands for a value among a sentence's words."""

_TOKEN = re.compile(r"\w+|[^\w\s]")
_QUOTES = str.maketrans({**dict.fromkeys("“”„«»", '"'), "‘": "'", "—": "-", "–": "-"})
_PRONOUNS = frozenset(["it", "its", "they", "their", "he", "his", "she", "her"])


class Sentence(NamedTuple):
    """A sentence's words and punctuation in order, with its values taken out."""

    words: tuple[str, ...]
    values: tuple[Value, ...]


def _tokens(text: str) -> tuple[str, ...]:
    """Typography, spacing, a word's first capital and a closing full stop make no difference."""
    plain = tidy(text).translate(_QUOTES).strip().removesuffix(".").removesuffix("。")
    words = _TOKEN.findall(plain[:1].lower() + plain[1:])
    # In a short word it can be a unit's: `Mb` is not `mb`.
    return tuple(word.lower() if word.istitle() and len(word) > 2 else word for word in words)


@lru_cache(maxsize=4096)
def read_sentence(text: str) -> Sentence:
    read = read_values(text)
    values: list[Value] = []
    pieces, at = [], 0
    for value in read.in_order:
        if value.start >= at:
            values.append(value)
            pieces.append(read.text[at : value.start])
            at = _end_of_amount(read, value) if isinstance(value, Figure) else value.end
    return Sentence(_tokens(SLOT.join([*pieces, read.text[at:]])), tuple(values))


def _end_of_amount(read: Values, figure: Figure) -> int:
    """After its scale and unit. The rest of `$4 million per user per year` is wording."""
    end = figure.number.end
    for word in _TOKEN.finditer(read.text, end, figure.end):
        if not (read.words.magnitude(word[0]) or read.words.unit(word[0])):
            break
        end = word.end()
    return end


@lru_cache(maxsize=512)
def sentences_of(passage: str) -> tuple[str, ...]:
    """A list is one sentence with its lead-in, which may be a condition of every item."""
    lead_in, colon, items = passage.partition(":\n")
    *before, last = sentences(lead_in) or [""]
    return tuple(filter(None, [*before, last + colon + items]))


def is_copy(claim: str, passage: str) -> bool:
    """Whether the claim is whole sentences of the passage, in a row. A slice could cut a "not" off."""
    return any(True for _ in _copies(claim, passage))


def _copies(claim: str, passage: str) -> Iterator[int]:
    """The number of the sentence at which each copy starts."""
    wanted = _tokens(claim)
    if not wanted or max(wanted, key=len).lower() not in tidy(passage).lower():
        return
    stated, count = sentences_of(passage), len(sentences(claim))
    for start in range(len(stated)):
        if any(_tokens(" ".join(stated[start : start + n])) == wanted for n in {1, count}):
            yield start


def match_sentence(claim: str, evidence: Sequence[Evidence], before: str = "") -> Match | None:
    """The source's own sentence, or that sentence with another value. `before` precedes the claim."""
    ours = read_sentence(claim)
    copies: list[Evidence] = []
    rivals: list[tuple[Evidence, str]] = []
    for passage in (passage for passage in evidence if not passage.table):
        stated = sentences_of(passage.text)
        if any(_same_subject(claim, before, stated[:start]) for start in _copies(claim, passage.text)):
            copies.append(passage)
        for at, sentence in enumerate(stated) if ours.values else ():
            theirs = read_sentence(sentence)
            if theirs.words == ours.words and _same_subject(claim, before, stated[:at]):
                rivals += [(passage, difference(*pair)) for pair in [other_value(ours, theirs)] if pair]
    if copies:
        # A source that has the sentence with two values says it of two things, such as two plans.
        ambiguous = {passage.source for passage, _ in rivals}
        return next((Match((copy.id,)) for copy in copies if copy.source not in ambiguous), None)
    return Match((rivals[0][0].id,), rivals[0][1]) if rivals else None


def _same_subject(claim: str, before: str, earlier: Sequence[str]) -> bool:
    """A sentence that opens with a pronoun means the same only after the same sentence."""
    if not before or _PRONOUNS.isdisjoint(_tokens(claim)[:1]):
        return True
    return bool(earlier) and read_sentence(earlier[-1]).words == read_sentence(before).words


def other_value(ours: Sentence, theirs: Sentence) -> tuple[str, str] | None:
    """Our value and theirs, if two sentences with the same wording cannot both be true.

    With another date beside an amount, or with several other values, they may be about two things.
    """
    if len(ours.values) != len(theirs.values):
        return None
    pairs = [*zip(ours.values, theirs.values, strict=True)]
    if not all(_comparable(*pair) for pair in pairs):
        return None
    changed = [(one, other) for one, other in pairs if not _compatible(one, other)]
    swapped = len(changed) == 2 and [one.text for one in changed[0]] == [one.text for one in changed[1][::-1]]
    if len(changed) != 1 and not swapped:
        return None
    one, other = changed[0]
    labels = [pair for pair in pairs if _is_label(pair[0]) and pair not in changed]
    if _is_label(one) and not swapped and not all(map(_is_label, ours.values)):
        return None
    # A year's figure is not its last quarter's.
    return (one.text, other.text) if all(_exactly(a) == _exactly(b) for a, b in labels) else None


def _exactly(label: Value) -> object:
    if isinstance(label, Figure):
        return label.years
    return label.readings if isinstance(label, Date) else label.parts


def _is_label(value: Value) -> bool:
    return not isinstance(value, Figure) or bool(value.years)


def _comparable(ours: Value, theirs: Value) -> bool:
    """One amount may be given in two currencies, or for a month and for a year, but not by one number."""
    if (
        not (isinstance(ours, Figure) and isinstance(theirs, Figure))
        or ours.number.value == theirs.number.value
    ):
        return _is_label(ours) == _is_label(theirs)
    kinds = [
        {(reading.unit.dimension, one.per, bool(one.years)) for reading in one.readings}
        for one in (ours, theirs)
    ]
    return not kinds[0].isdisjoint(kinds[1])


def _compatible(ours: Value, theirs: Value) -> bool:
    """Whether ours can be true if theirs is: it is the same, a rounding or a looser bound."""
    match ours, theirs:
        case Date(), Date():
            spans = [(one, other) for one in ours.readings for other in theirs.readings]
            return any(one.overlaps(other) for one, other in spans)
        case Version(), Version():
            return all(one == other for one, other in zip(ours.parts, theirs.parts, strict=False))
        case Figure(), Figure():
            if ours.negative != theirs.negative:
                return False
            if agrees(ours, theirs) or agrees(theirs, ours):
                return True
            if ours.years or not ours.number.value or ours.readings != theirs.readings:
                return False
            below = ours.number.value < theirs.number.value
            looser = ours.hedge == ("over" if below else "under")
            return looser or _rounds(ours, theirs) or _rounds(theirs, ours)
        case Figure(years=range() as years), Date():
            return any(span.year in years for span in theirs.readings)
        case Date(), Figure():
            return _compatible(theirs, ours)
    return False


def _rounds(one: Figure, other: Figure) -> bool:
    is_coarser = (
        one.readings[0].scale > 1
        or one.number.decimals < other.number.decimals
        or significant_digits(one) > 1
    )
    return is_coarser and correctly_rounded(one, other.number.value)
