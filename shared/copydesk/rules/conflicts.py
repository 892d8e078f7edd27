"""Conflicting figures."""

import re
from collections.abc import Sequence

from copydesk.contracts.sources import Excerpt
from copydesk.text import terms

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


def figure_conflict(
    claim: str, cited: Sequence[Excerpt], other: Excerpt, *, subjects: Sequence[str] = ()
) -> str | None:
    ours, theirs = _numbers(claim), _numbers(other.passage.text)
    words = {term for term in terms(claim) if term.isalpha()}
    if ours - theirs and theirs - ours and words <= set(terms(other.passage.text)):
        return f"The claim says {min(ours - theirs)}, but {other.source.title} says {min(theirs - ours)}."
    return None
