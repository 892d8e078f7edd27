"""Whether a source still says what an earlier release read in it, where its bytes are unknown. Pure."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.contracts.sources import Passage
from copydesk.text import fold

Words = tuple[str, ...]

_TOKEN = re.compile(r"(?:[-(] ?[$€£¥]? ?(?=\d))?\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥✓✗]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PLACE = re.compile(r"\b(?:pages?|row|item|slide|footnote) [\d-]+|(?<= )>(?= )")
_ADDED_BY_READERS = frozenset("page row sheet hidden table column in s recital clause".split())  # noqa: SIM905
_LONGEST_LABEL = 40


class _Field(NamedTuple):
    """A cell with its label, or a line of other text."""

    label: Words
    value: Words
    headings: Words


def says_the_same(old: Sequence[Passage], new: Sequence[Passage]) -> bool:
    """Readers differ in headings, labels and where passages end, but not in the order of words and values.

    Where the two readings differ in more than that, the answer is no, and the claims are checked again.
    """
    before, now = list(_fields(old)), list(_fields(new))
    ours, theirs = list(_content(before, now)), list(_content(now, before))
    if [word for word, _ in ours] != [word for word, _ in theirs]:
        return False
    for (_, was), (_, field) in zip(ours, theirs, strict=True):
        if not set(filter(_YEAR.fullmatch, was.label)) <= {*field.label, *field.headings}:
            return False
    return _vocabulary(old) == _vocabulary(new)


def _words(text: str) -> Words:
    return tuple(re.sub(r"[ $€£¥]", "", each) for each in _TOKEN.findall(fold(text).replace("−", "-")))


def _fields(passages: Sequence[Passage]) -> Iterator[_Field]:
    for passage in passages:
        headings = _words(_PLACE.sub("", passage.locator))
        is_row = passage.kind == "row"
        for part in re.split(r"\n| \| " if is_row else "\n", passage.text):
            label, _, value = part.rpartition(": ") if is_row else ("", "", part)
            # A row's first cell may have gained the table's scale.
            named, scale = re.split(
                r"(?=\((?:\S+ )?in \w+ions?\)$|\((?:\S+ )?in thousands\)$|$)", value, maxsplit=1
            )
            yield _Field(_words(f"{label} {scale}"), _words(named), headings)


def _content(fields: list[_Field], others: list[_Field]) -> Iterator[tuple[str, _Field]]:
    """Its words in order, less the lines that the other reading has only as labels or headings."""
    labels = {
        name[start:end]
        for name in {name[-_LONGEST_LABEL:] for each in others for name in (each.label, each.headings)}
        for start in range(len(name))
        for end in range(start + 1, len(name) + 1)
    } - {each.value for each in others}
    for field in fields:
        is_figure = (
            len(field.value) == 1 and not field.value[0].isalpha() and not _YEAR.fullmatch(field.value[0])
        )
        if is_figure or field.value not in labels:
            yield from ((word, field) for word in field.value)


def _vocabulary(passages: Sequence[Passage]) -> set[str]:
    """Labels may have moved, but none may have been replaced, as last year's heading is by this year's."""
    text = " ".join(f"{_PLACE.sub('', each.locator)} {each.text}" for each in passages)
    return {word.lstrip("(-") for word in _words(text)}.union(re.findall("[$€£¥%]", text)) - _ADDED_BY_READERS
