"""The order of a query's hits: an exact id, then the subject's own documents, then what others say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from copydesk.sources.owners import named_in
from copydesk.text import terms, without_name
from copydesk_librarian.index.terms import ids_in, pairs_of, query_terms
from copydesk_librarian.search.run_index import Array, Level, RunIndex, best

_EXACT_HITS = 3
_OTHERS_SHARE = 3
"""Up to one hit in this many comes from other sources, so that what contradicts a subject is still found."""


class Scope(NamedTuple):
    """Which sources a query may use, and whose they are."""

    allowed: Array
    """For each source, whether it may be searched."""
    owners: Sequence[str]
    subject: str
    is_strict: bool
    """Whether to leave out other sources' passages that do not name the subject. If not, they come last."""


def subject_of(query: str, subjects: Sequence[str], otherwise: str = "") -> str:
    """The one subject that a query names. Nothing if it names several, and `otherwise` if none."""
    named = named_in(query, subjects)
    return named[0] if len(named) == 1 else "" if named else otherwise


class Ranking:
    """The scores of one query, for either passages or units."""

    def __init__(
        self, index: RunIndex, level: Level, query: str, scope: Scope, *, in_phrases: bool = False
    ) -> None:
        self._level = level
        self._in_phrases = in_phrases
        subject = scope.subject
        own = np.array([bool(subject) and owner == subject for owner in scope.owners]) & scope.allowed
        self.query = query
        nameless = without_name(query, subject) if own.any() else query
        self.nameless = nameless if terms(nameless) else query
        self.own: Array = own[level.sources]
        self.allowed: Array = scope.allowed[level.sources]
        self._rivals_only = np.zeros_like(self.own)
        if names := terms(subject):
            about = [
                not set(names).isdisjoint(terms(f"{source.uri} {source.title} {source.lead}"))
                for source, _ in index.held
            ]
            named = self.own | np.array(about)[level.sources]
            for name in names:
                named |= (level.in_text(name) > 0) | (level.in_headings(name) > 0)
            rivals = np.array([owner not in ("", subject) for owner in scope.owners])
            self._rivals_only = ~named & rivals[level.sources]
            self.allowed = self.allowed & named if scope.is_strict else self.allowed
        self.words = self._by_words(self.nameless)
        if self.nameless != query and (self.allowed & ~self.own).any():
            self.words = np.where(self.own, self.words, self._by_words(query))

    def _by_words(self, query: str) -> Array:
        pairs = pairs_of(terms(query)) if self._in_phrases else []
        return self._level.scores([*dict.fromkeys(ids_in(query)), *query_terms(query), *pairs])

    def exact(self) -> list[int]:
        """The best few hits for each id in the query."""
        holders = [
            self.ordered(np.where(self._level.in_text(key) > 0, self.words, 0), _EXACT_HITS)
            for key in list(dict.fromkeys(ids_in(self.nameless)))[:8]
        ]
        ranked = sorted(
            (rank, -self.words[each], each) for found in holders for rank, each in enumerate(found)
        )
        return list(dict.fromkeys(each for *_, each in ranked))

    def ordered(self, scores: Array, limit: int) -> list[int]:
        """The best hits: the subject's own, then other sources', and last a rival's about itself."""
        own = best(scores, self.allowed & self.own, limit)
        others = best(scores, self.allowed & ~self.own & ~self._rivals_only, limit)
        kept = limit - limit // _OTHERS_SHARE
        contested = set(
            sorted([*own[kept:], *others], key=lambda each: -scores[each])[: limit - len(own[:kept])]
        )
        found = [*own[:kept], *(each for each in (*own[kept:], *others) if each in contested)]
        return [*found, *best(scores, self.allowed & self._rivals_only, limit)][:limit]
