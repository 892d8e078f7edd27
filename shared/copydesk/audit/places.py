"""Where each claim stands among a document's paragraphs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_LETTER = re.compile(r"[^\W_]")
_MOST_SKIPPED = 200
"""Of the letters between two of a sentence's words, which is room for a citation."""


class Place(NamedTuple):
    paragraph: int
    start: int
    end: int


def places_of(wordings: Sequence[str], texts: Sequence[str]) -> list[Place]:
    """In reading order, so that a sentence that is said twice is found twice."""
    found, last = [], Place(0, 0, 0)
    for wording in wordings:
        words = ["".join(_LETTER.findall(each)) for each in wording.split()]
        spans = (
            (at, _span(words, texts[at], last.end if at == last.paragraph else 0))
            for at in range(last.paragraph, len(texts))
        )
        place = next((Place(at, *span) for at, span in spans if span), None)
        found.append(place or last._replace(start=last.end))
        last = place or last
    return found


def _span(words: Sequence[str], text: str, start: int) -> tuple[int, int] | None:
    """Only letters and digits are compared. The words may have a citation between them."""
    if not (words := [each for each in words if each]) or words[0][0] not in text:
        return None
    places = [each.start() for each in _LETTER.finditer(text, start)]
    letters = "".join(text[each] for each in places)
    best: tuple[int, int] | None = None
    for first in re.finditer(f"(?={re.escape(words[0])})", letters):
        end = first.start()
        for word in words:
            if (at := letters.find(word, end, end + _MOST_SKIPPED + len(word))) < 0:
                break
            end = at + len(word)
        else:
            best = best if best and best[1] - best[0] <= end - first.start() else (first.start(), end)
    return best and (places[best[0]], places[best[1] - 1] + 1)
