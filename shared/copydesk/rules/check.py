"""Every rule, applied to one claim."""

import re
from collections.abc import Sequence

from copydesk.contracts.sources import Excerpt
from copydesk.rules.breach import Breach, Evidence
from copydesk.text import mentions, terms

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


def breaches(
    claim: str,
    evidence: Sequence[Evidence],
    *,
    given: str = "",
    calculations: Sequence[str] = (),
    language: str = "en",
) -> list[Breach]:
    stated = "\n".join([given, *(f"{each.text}\n{each.context}" for each in evidence)])
    known = ", ".join(sorted(_numbers(stated))[:5]) or "no figure"
    found = [
        Breach("figure", f"The claim says {number}; the source says {known}.", "Use the source's figure.")
        for number in sorted(_numbers(claim) - _numbers(stated))
    ]
    for rule, pattern in [("quotation", r'["“]([^"“”]+?)[.,]?["”]'), ("placeholder", r"\bTODO\b")]:
        found += [
            Breach(rule, f"The source lacks “{words}”.", "Use the source's words.")
            for words in re.findall(pattern, claim)
            if words not in stated
        ]
    return found


def new_names(claim: str, known: str, *, language: str = "en") -> list[Breach]:
    names = re.findall(r"(?<=[a-z,] )[A-Z]\w+", claim) if language == "en" else []
    return [
        Breach("name", f"The claim names {name}; its facts do not.", "Remove the name or add a fact.")
        for name in names
        if not mentions(known, name)
    ]


def figure_conflict(
    claim: str, cited: Sequence[Excerpt], other: Excerpt, *, subjects: Sequence[str] = ()
) -> str | None:
    ours, theirs = _numbers(claim), _numbers(other.passage.text)
    words = {term for term in terms(claim) if term.isalpha()}
    if ours - theirs and theirs - ours and words <= set(terms(other.passage.text)):
        return f"The claim says {min(ours - theirs)}, but {other.source.title} says {min(theirs - ours)}."
    return None
