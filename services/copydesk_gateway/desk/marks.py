"""Which words of a text deserve the eye: what a revision changed, and where passages differ."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from copydesk.checking.differences import FIGURE
from copydesk.text import best_sentence

# A figure is one token, so that 1,200 and 1,500 differ as wholes. Han and kana go by the character.
_TOKEN = re.compile(rf"{FIGURE}|[^\W\d\u3040-\u9fff]+|\s+|.", re.DOTALL)


class Piece(NamedTuple):
    kind: Literal["plain", "removed", "added", "relevant", "differs"]
    text: str


def changed(old: str, new: str) -> Iterator[Piece]:
    """Split two versions of a text into unchanged, removed and added pieces."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    matcher = SequenceMatcher(lambda token: token.isspace(), before, after, autojunk=False)
    removed = added = ""
    steps = matcher.get_opcodes()
    for number, (step, start, end, new_start, new_end) in enumerate(steps, 1):
        was, now = "".join(before[start:end]), "".join(after[new_start:new_end])
        # A lone space between two changes would chop a rewritten phrase into confetti.
        if step != "equal" or (was.isspace() and 1 < number < len(steps)):
            removed, added = removed + was, added + now
        else:
            yield from _pieces(Piece("removed", removed), Piece("added", added), Piece("plain", was))
            removed = added = ""
    yield from _pieces(Piece("removed", removed), Piece("added", added))


def relevant(passage: str, claim: str, rival: str = "") -> Iterator[Piece]:
    """Mark a passage's sentence closest to the claim and, within it, the figures that `rival` lacks."""
    if not claim:
        yield Piece("plain", passage)
        return
    before, sentence, after = passage.partition(best_sentence(claim, passage))
    theirs = re.findall(FIGURE, best_sentence(claim, rival)) if rival else None
    yield from _pieces(Piece("plain", before))
    for at, text in enumerate(re.split(f"({FIGURE})", sentence)):
        differs = at % 2 and theirs is not None and text not in theirs
        yield from _pieces(Piece("differs" if differs else "relevant", text))
    yield from _pieces(Piece("plain", after))


def _pieces(*pieces: Piece) -> Iterator[Piece]:
    return (piece for piece in pieces if piece.text)
