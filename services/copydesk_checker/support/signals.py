"""Everything that the score knows about a claim and its passages."""

from collections.abc import Callable, Sequence

from copydesk.text import mentions
from copydesk_checker.support.overlap import overlap
from copydesk_checker.support.premise import premise

Entailment = Callable[[str, str], float]
"""From a premise and a claim to the log odds that the claim follows."""


def signals(claim: str, passages: Sequence[str], entailment: Entailment | None = None) -> dict[str, float]:
    """Named numbers for `Weights.score`. Only `copied` is given if there is nothing else to compare."""
    found = overlap(claim, passages)
    if found and entailment:
        found["entailment"] = entailment(premise(claim, passages), claim)
    return {**found, "copied": _copied(claim, passages)}


def _copied(claim: str, passages: Sequence[str]) -> bool:
    words = claim.strip().rstrip(".。")
    if not any(map(str.isalnum, words)):
        return False
    # Compiling the pattern of a whole claim is slow, so a plain search goes first.
    squeezed = "".join(words.casefold().split())
    return any(squeezed in "".join(each.casefold().split()) and mentions(each, words) for each in passages)
