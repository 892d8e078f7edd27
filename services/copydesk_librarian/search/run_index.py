"""BM25 over all of one run's sources. How rare a term is depends on this run's sources alone."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from copydesk.contracts.sources import Source
from copydesk.text import terms
from copydesk_librarian.index.full_text import Database, Field, FullText
from copydesk_librarian.index.source_index import RECORD, SourceIndex
from copydesk_librarian.index.terms import is_id

Array = NDArray[Any]

_HEADING_WEIGHT = 0.7
_MAX_QUERY_TERMS = 200
_in_use: WeakValueDictionary[tuple[str, ...], FullText] = WeakValueDictionary()
"""Runs that have the same sources, in the same order, share one index of them."""


class IndexedSource(NamedTuple):
    source: Source
    contents: SourceIndex


class RunIndex:
    """Numbers the passages of all sources in the catalogue's order, and finds terms in them."""

    def __init__(self, held: Sequence[IndexedSource], earlier: "RunIndex | None" = None) -> None:
        """`earlier` is an index of the first of these sources, whose work is not done again."""
        self.held = held
        self.offsets = np.cumsum([0, *(len(contents) for _, contents in held)])
        self.titles = [set(terms(source.title)) for source, _ in held]
        digests = tuple(contents.digest for _, contents in held)
        self._small: FullText = _in_use.get(digests) or _in_use.setdefault(digests, self._indexed(earlier))
        self._parts = [(self._small, 0)]
        for at, (_, contents) in enumerate(held):
            if contents.full_text:
                self._parts.append((contents.full_text, int(self.offsets[at])))

    def _indexed(self, earlier: "RunIndex | None") -> FullText:
        """One full-text index of all the sources that are too small to have their own."""
        small = FullText(earlier._small.database.copy() if earlier else Database())
        small.add([])
        for at, (_, contents) in enumerate(self.held):
            if not contents.full_text and (not earlier or at >= len(earlier.held)):
                small.add(contents.terms(), int(self.offsets[at]))
        return small

    def matches(self, field: Field, phrase: str) -> Array:
        """For each passage, BM25's term-frequency factor. It is 0 where the phrase does not occur."""
        found = np.zeros(self.offsets[-1], np.float32)
        for full_text, offset in self._parts:
            positions, factors = full_text.matches(field, phrase)
            found[np.array(positions, np.int64) + offset] = factors
        return found

    @cached_property
    def passages(self) -> "Level":
        return Level(self, np.arange(self.offsets[-1], dtype=np.int32))

    @cached_property
    def units(self) -> "Level":
        starts = [
            np.asarray(contents.unit_starts) + self.offsets[at] for at, (_, contents) in enumerate(self.held)
        ]
        kinds = np.concatenate([np.asarray(contents.unit_kinds) for _, contents in self.held])
        return Level(self, np.concatenate(starts).astype(np.int32), records=kinds == RECORD)


class Level:
    """The things that are ranked: passages, or units, each of which runs from its start to the next one's."""

    def __init__(self, index: RunIndex, starts: Array, records: Array | None = None) -> None:
        """`records` says which units are single rows. It is not given for passages."""
        self._index = index
        self._records = records
        self.starts = starts
        self.sources = (np.searchsorted(index.offsets, starts, side="right") - 1).astype(np.int32)

    def place(self, number: int) -> tuple[int, range]:
        """The source of a passage or a unit, and its positions there."""
        source, offsets = int(self.sources[number]), self._index.offsets
        end = self.starts[number + 1] if number + 1 < len(self.starts) else offsets[-1]
        return source, range(self.starts[number] - offsets[source], end - offsets[source])

    def in_text(self, phrase: str) -> Array:
        """How strongly the text of each matches."""
        if self._records is None:
            return self._index.matches("words", phrase)
        # Figures, ids and the rows of long tables are indexed only as passages.
        if phrase.isdigit() or is_id(phrase):
            return np.maximum.reduceat(self._index.matches("words", phrase), self.starts)
        found: Array = self._index.matches("unit_words", phrase)[self.starts]
        if self._records.any():
            found = np.where(self._records, self._index.matches("words", phrase)[self.starts], found)
        return found

    def in_headings(self, phrase: str) -> Array:
        """How strongly the headings of each match, or else its source's title."""
        titled = np.array([phrase in title for title in self._index.titles], np.float32)
        found = self._index.matches("headings", phrase)[self.starts]
        return np.where(found > 0, found, titled[self.sources])

    def scores(self, phrases: Sequence[str]) -> Array:
        total = np.zeros(len(self.starts), np.float32)
        for phrase in phrases[:_MAX_QUERY_TERMS]:
            for factors, weight in ((self.in_text(phrase), 1), (self.in_headings(phrase), _HEADING_WEIGHT)):
                count = np.count_nonzero(factors)
                total += weight * math.log(1 + (len(total) - count + 0.5) / (count + 0.5)) * factors
        return total


def best(scores: Array, among: Array, limit: int) -> list[int]:
    """The highest scores above 0, in order. Of equals the earlier wins, so that every replica agrees."""
    found = np.flatnonzero(among & (scores > 0))
    if len(found) > limit:
        found = found[scores[found] >= np.partition(scores[found], -limit)[-limit]]
    ranked: list[int] = found[np.argsort(-scores[found], kind="stable")[:limit]].tolist()
    return ranked
