"""The order of a query's hits: an exact id, then the subject's own documents, then what others say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from copydesk.text import terms, without_name
from copydesk_librarian.search.index import Array, Index, Level, best
from copydesk_librarian.search.owners import named_in
from copydesk_librarian.volumes.keys import ids_in, pairs_of, query_terms

_EXACT_HITS = 3
_OTHERS_SHARE = 3
"""One hit in this many can go to others, or a subject with many pages would never be contradicted."""


class Scope(NamedTuple):
    allowed: Array
    """For each source, as `owners` is."""
    owners: Sequence[str]
    subject: str
    is_strict: bool
    """Whether what neither names the subject nor is its own is left out, rather than put last."""


def subject_of(query: str, subjects: Sequence[str], otherwise: str = "") -> str:
    """A query that names several is about none of them in particular."""
    named = named_in(query, subjects)
    return named[0] if len(named) == 1 else "" if named else otherwise


class Ranking:
    """One query, at one level."""

    def __init__(
        self, index: Index, level: Level, query: str, scope: Scope, *, in_phrases: bool = False
    ) -> None:
        self._level = level
        self._in_phrases = in_phrases
        subject = scope.subject
        own = np.array([bool(subject) and each == subject for each in scope.owners]) & scope.allowed
        self.query = query
        nameless = without_name(query, subject) if own.any() else query
        self.nameless = nameless if terms(nameless) else query
        self.own: Array = own[level.sources]
        self.allowed: Array = scope.allowed[level.sources]
        self._aside = np.zeros_like(self.own)
        if names := terms(subject):
            about = [
                not set(names).isdisjoint(terms(f"{source.uri} {source.title} {source.lead}"))
                for source, _ in index.held
            ]
            named = self.own | np.array(about)[level.sources]
            for name in names:
                named |= (level.counts(name) > 0) | level.under(name)
            rivals = np.array([each not in ("", subject) for each in scope.owners])
            self._aside = ~named & rivals[level.sources]
            self.allowed = self.allowed & named if scope.is_strict else self.allowed
        self.words = self._by_words(self.nameless)
        if self.nameless != query and (self.allowed & ~self.own).any():
            self.words = np.where(self.own, self.words, self._by_words(query))

    def _by_words(self, query: str) -> Array:
        pairs = pairs_of(terms(query)) if self._in_phrases else []
        return self._level.scores([*dict.fromkeys(ids_in(query)), *query_terms(query), *pairs])

    def exact(self) -> list[int]:
        """The best few that hold each id of the query."""
        holders = [
            self.ordered(np.where(self._level.counts(key) > 0, self.words, 0), _EXACT_HITS)
            for key in list(dict.fromkeys(ids_in(self.nameless)))[:8]
        ]
        ranked = sorted(
            (rank, -self.words[each], each) for found in holders for rank, each in enumerate(found)
        )
        return list(dict.fromkeys(each for *_, each in ranked))

    def ordered(self, scores: Array, limit: int) -> list[int]:
        own = best(scores, self.allowed & self.own, limit)
        others = best(scores, self.allowed & ~self.own & ~self._aside, limit)
        kept = limit - limit // _OTHERS_SHARE
        contested = set(
            sorted([*own[kept:], *others], key=lambda each: -scores[each])[: limit - len(own[:kept])]
        )
        found = [*own[:kept], *(each for each in (*own[kept:], *others) if each in contested)]
        return [*found, *best(scores, self.allowed & self._aside, limit)][:limit]
