"""A figure that the source states with the opposite word: a gain for a loss, a floor for a ceiling."""

import re
from collections.abc import Iterator

from copydesk.rules.binding.clauses import Clause

_PAIRS = [
    (r"gains?|profits?|income(?! tax)|surplus", r"loss(?:es)?|deficit"),
    (r"benefits?|credits?(?! (?:card|loss|facilit))", r"expenses?|charges?|provisions?"),
    (
        r"favou?rabl[ey]|tailwinds?|positive(?:ly)?",
        r"unfavou?rabl[ey]|adverse(?:ly)?|headwinds?|negative(?:ly)?",
    ),
    (r"inflows?", r"outflows?"),
    (r"premium", r"discount"),
    (
        r"at least|not? (?:less|fewer|lower|earlier|sooner) than|minimum",
        r"at most|not? (?:more|greater|higher|later) than|maximum|not (?:to )?exceed(?:ing)?",
    ),
]
_AXES = [re.compile(rf"(?i)\b(?:({one})|({other}))\b") for one, other in _PAIRS]
_BRACKETED = re.compile(r"\(([A-Za-z ]+)\)")
_WORDS_BEFORE, _WORDS_AFTER = 6, 3


def opposed(said: Clause, stated: Clause) -> str:
    """The source's word, if it is the opposite of the claim's."""
    for axis in _AXES:
        ours, theirs = _nearest(axis, said), _nearest(axis, stated)
        if ours and theirs and ours.lastindex != theirs.lastindex:
            return theirs[0]
    return ""


def opposed_by_brackets(said: Clause, label: str, *, negative: bool) -> bool:
    """In a row of "(Gain) loss", a figure in brackets is a gain, and any other is a loss."""
    for axis, bracketed in _bracketed(label):
        if ours := _nearest(axis, said):
            return (ours.lastindex == bracketed.lastindex) != negative
    return False


def _bracketed(label: str) -> Iterator[tuple[re.Pattern[str], re.Match[str]]]:
    plain = _BRACKETED.sub(" ", label)
    for axis in _AXES:
        words = filter(None, map(axis.fullmatch, _BRACKETED.findall(label)))
        for word in words:
            if any(each.lastindex != word.lastindex for each in axis.finditer(plain)):
                yield axis, word


def _nearest(axis: re.Pattern[str], clause: Clause) -> re.Match[str] | None:
    """The word that follows the figure at once, or else the last before it."""
    if clause.figure and clause.figure.negative:
        return None
    before = " ".join(re.split("[,;:]", clause.head)[-1].split()[-_WORDS_BEFORE:])
    after = " ".join(re.split(r"\b(?:of|in|on|for|to|at)\b", clause.tail)[0].split()[:_WORDS_AFTER])
    hedge = clause.value.text if clause.figure and clause.figure.hedge else ""
    return axis.search(after) or next(reversed([*axis.finditer(f"{before} {hedge}")]), None)
