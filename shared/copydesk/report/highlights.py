"""Highlighting the words of a passage that a claim uses. It guides the eye, and no check rests on it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from copydesk.report.page import Line, Span, plain
from copydesk.text import sentences, terms

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# A figure is one word, so that 4,900 lights up no part of 4,500. Unspaced scripts go by overlapping pairs.
_WORD = re.compile(
    rf"(?P<figure>[$€£¥₹]?\d+(?:[.,]\d+)*%?)|(?=(?P<pair>[{_UNSPACED}]{{2}}))."
    rf"|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
)
_BRIDGE_CHARS = 12
_NEW_WORDS = 2

Stretch = tuple[int, int]


def highlighted(passage: str, claims: Sequence[str]) -> Line:
    """The passage, with the words that these claims share with it marked."""
    text = plain(passage)
    lit = [False] * len(text)
    for claim in map(plain, claims):
        at = text.find(claim) if len(claim) > _BRIDGE_CHARS else -1
        for start, end in [(at, at + len(claim))] if at >= 0 else _shared(text, claim):
            lit[start:end] = [True] * (end - start)
    return tuple(
        Span("".join(letter for letter, _ in run), "mark" if on else "")
        for on, run in groupby(zip(text, lit, strict=True), key=lambda each: each[1])
    )


def _shared(text: str, claim: str) -> Iterator[Stretch]:
    """Where the claim's words are, in the fewest sentences of the text that have them."""
    wanted = {word for word, _ in _words(claim)}
    found, start = [], 0
    for sentence in sentences(text):
        start = text.index(sentence, start)
        found.append([(w, (start + a, start + b)) for w, (a, b) in _words(sentence) if w in wanted])
        start += len(sentence)
    missing = set(wanted)
    while found:
        best = max(found, key=lambda each: len(missing.intersection(word for word, _ in each)))
        gained = missing.intersection(word for word, _ in best)
        if missing != wanted and len(gained) < _NEW_WORDS and not any(each[0].isdigit() for each in gained):
            return
        found.remove(best)
        missing -= gained
        last = None
        for _, (start, end) in best:
            between = text[last:start]
            joined = last is not None and len(between) <= _BRIDGE_CHARS and not terms(between)
            yield (last or 0) if joined else start, end
            last = end


def _words(text: str) -> Iterator[tuple[str, Stretch]]:
    for match in _WORD.finditer(text):
        if match["figure"]:
            yield match["figure"].strip("$€£¥₹%").replace(",", ""), match.span()
        elif match["pair"]:
            yield match["pair"], match.span("pair")
        elif stems := terms(match[0]):
            yield stems[0], match.span()
