"""Comparing a claim with a passage word by word, to guide a reader's eye. No finding rests on it."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from copydesk.text import fold, sentences, terms

FIGURE = r"[$€£¥]?\d+(?:[.,]\d+)*%?"
# A figure is one word, so that 1,200 and 1,500 differ as wholes. Han and kana go by the character.
_WORD = re.compile(
    rf"{FIGURE}|[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+(?:['’][^\W\d]+)?|[<>≤≥−]|(?<!\w)-(?=\W?\d)"
)
_FILLER = frozenset(["a", "an", "the", "of", "in", "for", "is", "are", "was", "were", "had", "has"])
_SHORT_PASSAGE_CHARS = 160
_WORDS_WORTH_A_SENTENCE = 2


class Piece(NamedTuple):
    text: str
    differs: bool


def closest_sentences(claim: str, passage: str) -> str:
    """Cut a long passage down to the sentence closest to the claim.

    A neighbouring sentence is kept too if it has several of the claim's words that this one lacks.
    """
    found = [sentence for line in passage.splitlines() for sentence in sentences(line)]
    if len(passage) <= _SHORT_PASSAGE_CHARS or not found:
        return passage
    wanted = set(terms(claim))
    shared = [wanted.intersection(terms(sentence)) for sentence in found]
    best = max(range(len(found)), key=lambda at: len(shared[at]))
    return " ".join(
        found[at]
        for at in range(max(best - 1, 0), min(best + 2, len(found)))
        if at == best or len(shared[at] - shared[best]) >= _WORDS_WORTH_A_SENTENCE
    )


def compare(claim: str, quote: str) -> tuple[list[Piece], list[Piece]]:
    """Split both texts into pieces that agree and pieces that differ. A word that has moved differs."""
    ours, theirs = _words(claim), _words(quote)
    matches = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    return (
        _pieces(claim, {match.a + step for match in matches for step in range(match.size)}),
        _pieces(quote, {match.b + step for match in matches for step in range(match.size)}),
    )


def missing_from(claim: str, row: str) -> list[Piece]:
    """Mark the words of the first text that the second lacks, in any order, less words such as "the"."""
    stated, stems = set(_words(row)), set(terms(row))

    def agrees(word: str) -> bool:
        return word in stated or word in _FILLER or (word.isalpha() and not stems.isdisjoint(terms(word)))

    return _pieces(claim, {at for at, word in enumerate(_words(claim)) if agrees(word)})


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


def _pieces(text: str, agreeing: Collection[int]) -> list[Piece]:
    pieces, done = [], 0
    for agrees, group in groupby(enumerate(_WORD.finditer(text)), lambda pair: pair[0] in agreeing):
        if not agrees:
            words = [word for _, word in group]
            start, end = words[0].start(), words[-1].end()
            pieces += [Piece(text[done:start], False), Piece(text[start:end], True)]
            done = end
    return [piece for piece in (*pieces, Piece(text[done:], False)) if piece.text]
