"""Whether a source still says what an earlier release read in it, where its bytes are unknown. Pure."""

import re
from collections.abc import Iterator, Sequence

from copydesk.contracts.sources import Passage
from copydesk.text import fold

_TOKEN = re.compile(r"(?:[-(] ?[$€£¥]? ?(?=\d))?\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥€£¥✓✗]")
_CLAUSE_NUMBER = re.compile(r"\A(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?) (?=[A-Z])")
_ADDED_BY_READERS = frozenset({"page", "pages", "row", "sheet", "hidden", "table", "in", "column", "s"})


def says_the_same(old: Sequence[Passage], new: Sequence[Passage]) -> bool:
    """Readers differ in headings, labels and where passages end, but not in the order of words and values.

    Where the two readings differ in more than that, the answer is no, and the claims are checked again.
    """
    labels = {each for passages in (old, new) for each in _labels(passages)}
    if [*_content(old, labels)] != [*_content(new, labels)]:
        return False
    # Labels may have moved, but none may have been replaced, as last year's heading is by this year's.
    ours, theirs = (_vocabulary(passages) - _ADDED_BY_READERS for passages in (old, new))
    return ours == theirs


def _tokens(text: str) -> tuple[str, ...]:
    found = _TOKEN.findall(fold(text).replace("−", "-"))
    return tuple(re.sub(r"[ $€£¥]", "", each) or each for each in found)


def _fields(passage: Passage) -> Iterator[tuple[str, str]]:
    """A row's labels and values, or each line of other text."""
    for line in passage.text.split("\n"):
        for field in line.split(" | ") if passage.kind == "row" else ():
            yield field.rpartition(": ")[::2]
        if passage.kind != "row":
            yield "", _CLAUSE_NUMBER.sub("", line)


def _labels(passages: Sequence[Passage]) -> Iterator[tuple[str, ...]]:
    """Every run of words in a heading or a label, since one reader's label was another's line of text."""
    names = {name for each in passages for name in (*_headings(each), *(label for label, _ in _fields(each)))}
    for words in (_tokens(name)[:40] for name in names):
        yield from (
            words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1)
        )


def _headings(passage: Passage) -> list[str]:
    return [
        re.sub(r"\b(?:pages?|row|item|slide|footnote) [\d-]+", "", each)
        for each in passage.locator.split(" > ")
    ]


def _content(passages: Sequence[Passage], labels: set[tuple[str, ...]]) -> Iterator[str]:
    for passage in passages:
        for _, value in _fields(passage):
            tokens = _tokens(value)
            is_figure = len(tokens) == 1 and not re.fullmatch(r"(?:19|20)\d\d|\D+", tokens[0])
            if is_figure or tokens not in labels:
                yield from tokens


def _vocabulary(passages: Sequence[Passage]) -> set[str]:
    texts = {text for each in passages for pair in (_headings(each), *_fields(each)) for text in pair}
    return {token for text in texts for token in _tokens(_CLAUSE_NUMBER.sub("", text))}
