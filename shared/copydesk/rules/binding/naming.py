"""Whether a claim's words name a fact, and how directly."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from copydesk.rules.binding.assertions import Sentence
from copydesk.rules.binding.facts import Fact
from copydesk.rules.binding.lexicon import FLOWS, Words, measures
from copydesk.rules.breach import Evidence
from copydesk.text import fold, terms

_EITHER = frozenset(["dilut", "basic"])
_AVERAGE = frozenset(["weight", "averag"])


class Fit(NamedTuple):
    """The least is the best."""

    narrowed: bool
    """The fact is for a part, such as a segment, that the claim does not name."""
    prose: bool
    borrowed: int
    """Names that only the source's first page explains."""
    outside: int
    """Words that only the table's title, its heading or its XBRL tag explains."""
    standing: int


def worst(fits: Iterable[Fit]) -> Fit:
    """Of a result, which is as uncertain as its operands."""
    narrowed, prose, borrowed, outside, standing = zip(*fits, strict=True)
    return Fit(any(narrowed), any(prose), max(borrowed), max(outside), max(standing))


class Namer:
    def __init__(self, sentence: Sentence, evidence: Iterable[Evidence]) -> None:
        self._sentence = sentence
        self._introduced: dict[str, Words] = {}
        for each in evidence:
            if each.opening:
                known = self._introduced.get(each.about, frozenset())
                self._introduced[each.about] = known | named_in(each.text, sentence.subject)

    def own(self, words: Words, evidence: Evidence) -> Words:
        """The words less the name of whoever the whole source is about."""
        return words - named_in(evidence.about, words & self._sentence.names)

    def fit(self, words: Words, fact: Fact) -> Fit | None:
        about = fact.evidence.about
        wanted = self.own(words, fact.evidence)
        needed = fact.label - named_in(about, fact.label - measures(fact.label))
        if not words & _EITHER:
            needed -= _EITHER
        if "#shares" in needed:
            needed -= _AVERAGE
        by_tag = not (needed <= words and measures(wanted) <= fact.label | fact.beside | fact.around)
        if by_tag and not (fact.alias and fact.alias == wanted):
            return None
        inside = (fact.alias if by_tag else fact.label) | fact.beside
        outside = wanted - inside
        borrowed = outside - fact.around
        if not borrowed <= self._introduced.get(about, frozenset()) or not (wanted or needed) - borrowed:
            return None
        narrowing = fact.narrowing - words
        narrowed = bool(narrowing - named_in(about, narrowing))
        if not measures(fact.label) and not fact.said:
            # The row of a segment is for whichever measure its table breaks down.
            broken_down = (fact.beside | fact.around) & FLOWS
            narrowed |= bool(broken_down) and not broken_down & words
        unlabelled = not needed and not by_tag
        narrowed |= unlabelled and not fact.said and not measures(words)
        return Fit(
            narrowed,
            fact.said is not None,
            len(borrowed),
            len(outside - borrowed) + by_tag + unlabelled,
            fact.standing,
        )


@lru_cache(maxsize=20_000)
def named_in(text: str, words: Words) -> Words:
    """Those of the words that a title or a file's name has, whole, run together or as its initials."""
    stems, squashed, initials = _spellings(text)
    return frozenset(
        word
        for word in words
        if word in stems
        or (len(word) > 4 and word in squashed)
        or (len(word) > 2 and initials.startswith(word))
    )


@lru_cache(maxsize=1_000)
def _spellings(text: str) -> tuple[frozenset[str], str, str]:
    initials = "".join(each[0] for each in re.findall(r"\w+", fold(text)))
    squashed = re.sub(r"[\W_]", "", fold(text))
    return frozenset(terms(text)), squashed, initials
