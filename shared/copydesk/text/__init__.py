"""Sentences, words and search terms, the same in every service."""

import re
import unicodedata
from functools import lru_cache

import sentencex
import Stemmer

from copydesk.text import german

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_TOKEN = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_ACCENT = re.compile("[\u0300-\u036f]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

STOP_WORDS = frozenset(
    """a about after all also an and any are as at be been being between both but by can could did do does
    each for from had has have he her his how i if in into is it its may me more most much must my of on
    or other our s she should so some such than that the their them then there these they this those to
    us was we were what when where whether which while who whom whose why will with would you your""".split()  # noqa: SIM905
)


def sentences(text: str, language: str = "en") -> list[str]:
    """The sentences of a text, each a verbatim slice of it."""
    spans: list[tuple[int, int]] = []
    for piece in filter(None, map(str.strip, sentencex.segment(language, text))):
        start = text.index(piece, spans[-1][1] if spans else 0)
        end = start + len(piece)
        # A full stop with no space after it, as in ".NET", ends nothing.
        if (spans and spans[-1][1] == start and text[start - 1] == ".") or (
            spans and _runs_on(text[spans[-1][0] : start], piece)
        ):
            start = spans.pop()[0]
        spans.append((start, end))
    return [text[start:end] for start, end in spans]


def _runs_on(before: str, after: str) -> bool:
    """The segmenter is seldom told a source's language, and its German rules miss `2. Quartal` and `Tsd.`."""
    ended = before.rstrip()
    return ended[-1] == "." and before.count("\n", len(ended)) < 2 and german.runs_on(ended, after)


def fold(text: str) -> str:
    """The text without case, accents or width variants."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def terms(text: str) -> list[str]:
    """Stems of the content words. Scripts that are written without spaces give pairs of characters."""
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        if _UNSPACED_CHARACTER.match(token):
            found.extend(token[at : at + 2] for at in range(max(1, len(token) - 1)))
        elif token not in STOP_WORDS:
            found.append(_stem(token))
    return found


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # A stemmer is not thread-safe, so none is shared.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def count_words(text: str) -> int:
    """Words by spaces, plus one for every two characters of a script that has none."""
    spaced, characters = _UNSPACED_CHARACTER.subn(" ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + characters // 2


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text as whole words."""
    return count_mentions(text, name) > 0


def count_mentions(text: str, name: str) -> int:
    return len(_name_pattern(name).findall(fold(text)))


def without_name(text: str, name: str) -> str:
    """The text, folded, less each mention of the name."""
    return re.sub(f"{_name_pattern(name).pattern}(?:['’]s\\b)?", " ", fold(text))


@lru_cache(maxsize=1_000)
def _name_pattern(name: str) -> re.Pattern[str]:
    edge = rf"[^\W_{_UNSPACED}]"
    spelled = r"[\s_-]*".join(map(re.escape, fold(name).split()))
    return re.compile(f"(?<!{edge}){spelled}(?!{edge})")


def clip(text: str, limit: int) -> str:
    """The text on one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def printable(text: str) -> str:
    """The text without control characters, which a terminal would obey, or overrides of its direction."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def best_sentence(claim: str, passage: str) -> str:
    """The sentence of the passage that shares the most words with the claim."""
    wanted = set(terms(claim))
    candidates = [each for line in passage.splitlines() for each in sentences(line)] or [passage]
    return max(candidates, key=lambda each: len(wanted.intersection(terms(each))))


def counted(count: int, thing: str) -> str:
    """Write a count with its noun, as in `1 claim` or `1,200 claims`."""
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
