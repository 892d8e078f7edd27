"""The part of the passages that an entailment model gets to read."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence

from copydesk.text import sentences, terms

# The model is both quicker and more accurate on a few sentences than on a page.
_LEAST_CHARACTERS = 400
_MOST_CHARACTERS = 1500
_WORTH_ONCE_COVERED = 0.25


def premise(claim: str, passages: Sequence[str]) -> str:
    """The sentences that together cover most of the claim, in their own order."""
    room = min(max(_LEAST_CHARACTERS, 2 * len(claim)), _MOST_CHARACTERS)
    whole = " ".join(" ".join(passages).split())
    if len(whole) <= room:
        return whole
    pieces = _pieces(passages, room - 1)
    wanted = set(terms(claim))
    held = [sorted(wanted.intersection(terms(piece))) for piece in pieces]
    spread = Counter(term for each in held for term in each)
    worth = {term: math.log(1 + len(pieces) / count) for term, count in spread.items()}
    chosen: set[int] = set()

    def gain(at: int) -> float:
        # A neighbour often names what a chosen sentence only calls "it".
        beside = bool(chosen & {at - 1, at + 1})
        return (sum(worth[term] for term in held[at]) + beside) / math.sqrt(len(pieces[at]) + 200)

    while fitting := [at for at, piece in enumerate(pieces) if at not in chosen and len(piece) < room]:
        best = max(fitting, key=gain)
        if chosen and not gain(best):
            break
        chosen.add(best)
        room -= len(pieces[best]) + 1
        for term in held[best]:
            worth[term] *= _WORTH_ONCE_COVERED
    return " ".join(pieces[at] for at in sorted(chosen))


def _pieces(passages: Sequence[str], longest: int) -> list[str]:
    found: list[str] = []
    for passage in passages:
        for line in passage.splitlines():
            for sentence in sentences(" ".join(line.split())):
                short = len(sentence) <= longest
                found += [sentence] if short else textwrap.wrap(sentence, longest)
    return list(dict.fromkeys(found))
