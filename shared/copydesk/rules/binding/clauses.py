"""Each figure and date of a prose text, with the words of its own clause."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from copydesk.quantities.dates import Date
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import Values, read_values
from copydesk.rules.agreement import agrees
from copydesk.rules.binding.assertions import DIRECTION, dimension_of, is_reference
from copydesk.rules.binding.lexicon import Words, words_of
from copydesk.text import sentences

_REACH = 400
_JOINED = re.compile(
    r"(?i),? ?(?:and|or|to|through|until|[-–/])? ?(?:(?:about|around|roughly|approximately|nearly) )?"
)
_BOUNDARY = re.compile(
    r"(?i)[,;()—]| - | (?:and|but|while|whereas|or|compared|versus|vs|against|from|up|down|due|after|before"
    r"|which|including|with)\b"
)
_YEAR_BEFORE = re.compile(
    r"(?i)\b(?:(?:prior|previous|preceding|last)[- ](?:fiscal )?year|year[- ](?:ago|earlier|before))\b"
)
_YEAR = r"(?:19|20)[0-9]{2}"
_NAME = r"[A-Z][\w&-]*(?: [A-Z][\w&-]*){0,3}"
_LISTS = [re.compile(rf"\b{each}(?:, {each}){{0,5}},? and {each}\b") for each in (_YEAR, _NAME)]


class Clause(NamedTuple):
    value: Figure | Date
    head: str
    tail: str
    sentence: str
    at: int
    """Where its sentence starts."""
    keys: Words = frozenset()
    """What `respectively` pairs it with."""
    rest: str = ""
    """What follows its sentence's last value, and is no other value's."""

    @property
    def words(self) -> Words:
        return clause_words(f"{self.head} {self.tail}")

    @property
    def figure(self) -> Figure | None:
        return self.value if isinstance(self.value, Figure) else None

    @property
    def kind(self) -> str:
        return "date" if isinstance(self.value, Date) else dimension_of(self.value)

    def states(self, claimed: Figure | Date) -> bool:
        stated = self.value
        if isinstance(claimed, Date) and isinstance(stated, Date):
            return any(ours.overlaps(theirs) for ours in claimed.readings for theirs in stated.readings)
        return isinstance(claimed, Figure) and isinstance(stated, Figure) and agrees(claimed, stated)


@lru_cache(maxsize=20_000)
def clause_words(text: str) -> Words:
    """Every wording of a direction, or of the year before, is one word."""
    plain = DIRECTION.sub(lambda word: " upward " if word["up"] else " downward ", text)
    return words_of(_YEAR_BEFORE.sub(" yesteryear ", plain))


@lru_cache(maxsize=1_000)
def clauses_in(text: str) -> tuple[Clause, ...]:
    return tuple(clauses_of(read_values(text)))


def clauses_of(values: Values) -> Iterator[Clause]:
    figures = (
        each
        for each in values.figures
        if not (each.years or each.number.implied or each.number.spelled)
        and not (values.is_name(each) or is_reference(values, each))
    )
    dates = (each for each in values.dates if each.readings[0].year or each.readings[0].day)
    left: list[Figure | Date] = [*figures, *dates]
    left.sort(key=lambda each: -each.start)
    end = 0
    for sentence in (each for line in values.text.split("\n") for each in sentences(line)):
        start = max(values.text.find(sentence, end), end)
        end = start + len(sentence)
        own = []
        while left and left[-1].start < end:
            own.append(left.pop())
        if own and " | " not in sentence:
            yield from _of_a_sentence(values.text, start, end, own)


def _of_a_sentence(text: str, start: int, end: int, values: Sequence[Figure | Date]) -> Iterator[Clause]:
    runs = [[values[0]]]
    for one, following in pairwise(values):
        if type(one) is type(following) and _JOINED.fullmatch(text, one.end, max(one.end, following.start)):
            runs[-1].append(following)
        else:
            runs.append([following])
    sentence, opens = text[start:end], start
    for run, next_run in zip(runs, [*runs[1:], None], strict=True):
        limit = next_run[0].start if next_run else end
        boundary = _BOUNDARY.search(text, run[-1].end, limit)
        closes = boundary.start() if boundary else limit
        head, tail = text[opens : run[0].start][-_REACH:], text[run[-1].end : closes][:_REACH]
        rest = "" if next_run else text[closes:end][:_REACH]
        for value, keys in zip(run, _paired(len(run), sentence), strict=True):
            yield Clause(value, head, tail, sentence, start, keys, rest)
        opens = closes if boundary else run[-1].end


def _paired(count: int, sentence: str) -> list[Words]:
    """For a run of values, the items of the sentence's one list of as many years, or else of names."""
    for pattern in _LISTS if count > 1 and "respectively" in sentence else ():
        lists = {tuple(re.split(",? and |, ", each)) for each in pattern.findall(sentence)}
        if len(fitting := [each for each in lists if len(each) == count]) == 1:
            return [words_of(each) for each in fitting[0]]
    return [frozenset()] * count
