"""Citation styles whose marks look like figures: `(3)`, and a bare `3` after a full stop.

One such number could be either, so the style is decided once, from all of a document's marks together.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from copydesk.checking.blocks import Block
from copydesk.quantities.periods import years_in

_NUMBER = r"[1-9]\d{0,2}(?: ?[-–] ?\d{1,3})?"
NUMBERS = rf"(?P<numbers>{_NUMBER}(?:[,;] ?{_NUMBER}){{0,50}})"
PAGES = r"(?:,? (?:pp?\.|pages?|§|ch(?:ap)?\.|sec\.|[Tt]able|[Ff]ig\.) ?\d[\d–, .-]{0,20}|: ?\d[\d–-]{0,10})"

_SQUARE = re.compile(rf"\[\^?{NUMBERS}{PAGES}?\]")
_ROUND = re.compile(rf"(?<=[^\s:;]) ?\({NUMBERS}{PAGES}?\)")
_BARE = re.compile(
    r"(?:(?<=[.!?])|(?<=[.!?][\"”’)])|(?<=[^\W\d][,;:])|(?<=[%)][,;]))(?<!\b[pv]\.)(?<!\b(?:pp|No|Eq)\.)"
    r"(?<!\b(?:Fig|[Vv]ol)\.)(?<!\s\.)(?P<numbers>[1-9]\d{0,2}(?:[,–-]\d{1,3}){0,50})(?=\s|$)"
)
_SPACED = re.compile(
    r" (?P<numbers>[1-9]\d{0,2})"
    r"(?=[,;:](?: \D|$)|\s*$| (?:and|or) \D| (?:but|is|are|was|were|has|have|will|which)\b)"
)
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_RANGE = 50
_SHORTEST_SENTENCE = 5


def numbers_in(listed: str) -> Iterator[str]:
    """Spell out a mark's numbers: `1, 3-5` gives 1, 3, 4 and 5."""
    for each in re.split("[,;]", listed):
        first, *last = map(int, re.findall(r"\d+", each))
        yield from map(str, range(first, min(max([first, *last]), first + _LONGEST_RANGE) + 1))


@dataclass(frozen=True)
class Style:
    name: Literal["square", "round", "bare"] = "square"
    listed: Collection[str] = ()
    """The numbers of the document's references."""
    common_words: Collection[str] = ()
    """The words that it writes in lower case, or opens a sentence with."""

    def marks(self, text: str) -> list[re.Match[str]]:
        if self.name == "bare":
            return [mark for mark in _BARE.finditer(text) if not self._is_decimal(text, mark)]
        return [*(_ROUND if self.name == "round" else _SQUARE).finditer(text)]

    def spaced_marks(self, text: str, stress_ends: Collection[int]) -> Iterator[re.Match[str]]:
        """Find the bare marks within a sentence, which follow a space: `a "plateau" 4, and`.

        A figure that is taken for a mark goes unchecked. So one counts only where a phrase has visibly
        ended before it, and no noun or unit follows.
        """
        for mark in _SPACED.finditer(text) if self.name == "bare" else ():
            at = mark.start()
            is_closed = text.endswith((")", '"', "”", "et al."), 0, at)
            if mark["numbers"] in self.listed and (is_closed or (at in stress_ends and text[at - 1] != ":")):
                yield mark

    def _is_decimal(self, text: str, mark: re.Match[str]) -> bool:
        """Whether `4.1` is one figure. It is a figure and a mark only where a sentence must end."""
        before = text[max(0, mark.start() - 200) : mark.start() - 1]
        if not before[-1:].isdigit():
            return False
        if before.isdecimal() or any(number not in self.listed for number in numbers_in(mark["numbers"])):
            return True
        if not (following := text[mark.end() : mark.end() + 40].split()):
            return len(before.split()) < _SHORTEST_SENTENCE
        word = following[0].strip(',“"')
        is_year = bool(years_in(before.split()[-1]))
        return not (word.istitle() and (is_year or word.lower() in self.common_words))


def style_of(text: Sequence[Block], listed: Collection[str]) -> Style:
    """Choose the style whose marks reach most of the numbered references. Square brackets win a tie."""
    paragraphs = [block.words.text.replace("\n", " ") for block in text if block.kind == "text"]
    whole = "\n".join(paragraphs)
    common = {word for word in _WORD.findall(whole) if word.islower()}
    common.update(word.lower() for word in re.findall(r"(?:^|[^\W\d][.!?]\d* )([^\W\d_]+)", whole, re.M))

    def reach(style: Style) -> int:
        marks = [mark for paragraph in paragraphs for mark in style.marks(paragraph)]
        numbers = [number for mark in marks for number in numbers_in(mark["numbers"])]
        known = [number for number in numbers if number in listed]
        # The numbers of an enumeration stand before their words, and citations mostly after them.
        leading = sum(mark.string[mark.end() : mark.end() + 2].strip().isalnum() for mark in marks)
        is_enumeration = style.name == "round" and leading * 3 > len(marks) * 2
        return 0 if is_enumeration or len(known) * 2 < len(numbers) else len(set(known))

    styles = Style("square"), Style("round"), Style("bare", listed, common)
    return max(styles, key=reach) if listed else styles[0]
