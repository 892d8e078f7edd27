"""BM25 over one run's volumes. The postings are shared among runs, and the statistics are this run's own."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from copydesk.contracts.sources import Source
from copydesk.text import terms
from copydesk_librarian.volumes.keys import HEADING, number_of
from copydesk_librarian.volumes.volume import Volume

Array = NDArray[Any]

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_HEADING_WEIGHT = 0.7
_PAIR_WEIGHT = 1
_MAX_QUERY_TERMS = 200


class Held(NamedTuple):
    source: Source
    volume: Volume


def _joined(volumes: Sequence[Volume], name: str) -> Array:
    columns = [np.asarray(each.column(name)) for each in volumes]
    return columns[0] if len(columns) == 1 else np.concatenate(columns or [np.zeros(0, np.uint32)])


class _Postings:
    """Those of many small volumes, joined so that a key is found in one pass, or those of one large one."""

    def __init__(self, volumes: Sequence[Volume], offsets: Sequence[int]) -> None:
        self._keys, self._counts, self._postings = (
            _joined(volumes, name) for name in ("keys", "counts", "postings")
        )
        self._ends = np.cumsum(self._counts, dtype=np.uint32)
        self._key_ends = np.cumsum([len(each.column("keys")) for each in volumes])
        self._offsets = np.array(offsets, np.int32)

    def of(self, key: str) -> Array:
        """The passage of each occurrence."""
        found = np.flatnonzero(self._keys == np.uint64(number_of(key)))
        counts = self._counts[found].astype(np.int64)
        shifts = self._ends[found] - np.cumsum(counts)
        offsets = self._offsets[np.searchsorted(self._key_ends, found, side="right")]
        passages: Array = self._postings[np.repeat(shifts, counts) + np.arange(counts.sum())]
        return passages.astype(np.int32) + np.repeat(offsets, counts)


class Index:
    """Passages and units are numbered through all the sources, in the catalogue's order."""

    def __init__(self, held: Sequence[Held]) -> None:
        self.held = held
        self._volumes = [each.volume for each in held]
        self.offsets = np.cumsum([0, *map(len, self._volumes)])
        small = [at for at, each in enumerate(self._volumes) if not each.is_large]
        groups = [small, *([at] for at, each in enumerate(self._volumes) if each.is_large)]
        self._postings = [
            _Postings([self._volumes[at] for at in group], [self.offsets[at] for at in group])
            for group in groups
        ]
        self.titles = [set(terms(each.source.title)) for each in held]

    def column(self, name: str) -> Array:
        return _joined(self._volumes, name)

    def occurrences(self, key: str) -> Array:
        return np.concatenate([each.of(key) for each in self._postings])

    @cached_property
    def passages(self) -> "Level":
        return Level(self, np.arange(self.offsets[-1], dtype=np.int32), "words")

    @cached_property
    def units(self) -> "Level":
        counts = [len(each.column("units")) for each in self._volumes]
        return Level(
            self,
            (self.column("units") + np.repeat(self.offsets[:-1], counts)).astype(np.int32),
            "fresh_words",
        )


class Level:
    """The things that are ranked, each of which is the passages from one of `starts` up to the next."""

    def __init__(self, index: Index, starts: Array, length: str) -> None:
        self._index = index
        self.starts = starts
        self.sources = (np.searchsorted(index.offsets, starts, side="right") - 1).astype(np.int32)
        self._words = np.add.reduceat(index.column(length), starts, dtype=np.float32)
        titles = np.array([len(each) for each in index.titles], np.float32)
        self._heading_words = index.column("heading_words")[starts] + titles[self.sources]
        self._means = max(float(self._words.mean()), 1), max(float(self._heading_words.mean()), 1)

    def holding(self, passages: Array) -> Array:
        is_passages = len(self.starts) == self._index.offsets[-1]
        return passages if is_passages else np.searchsorted(self.starts, passages, side="right") - 1

    def place(self, number: int) -> tuple[int, range]:
        """Its source, and its passages' positions there."""
        source, offsets = int(self.sources[number]), self._index.offsets
        end = self.starts[number + 1] if number + 1 < len(self.starts) else offsets[-1]
        return source, range(self.starts[number] - offsets[source], end - offsets[source])

    def counts(self, key: str) -> Array:
        return np.bincount(self.holding(self._index.occurrences(key)), minlength=len(self.starts))

    def under(self, term: str) -> Array:
        """Whether each has the term in its headings or its source's title."""
        titled = np.array([term in each for each in self._index.titles])
        found: Array = titled[self.sources]
        found[self.holding(self._index.occurrences(HEADING + term))] = True
        return found

    def scores(self, keys: Sequence[str]) -> Array:
        total = np.zeros(len(self.starts), np.float32)
        for key in keys[:_MAX_QUERY_TERMS]:
            weight = _PAIR_WEIGHT if " " in key else 1
            self._add(total, self.counts(key), self._words, self._means[0], weight)
            self._add(total, self.under(key), self._heading_words, self._means[1], weight * _HEADING_WEIGHT)
        return total

    def _add(self, total: Array, counts: Array, lengths: Array, mean: float, weight: float) -> None:
        found = np.flatnonzero(counts)
        rarity = math.log(1 + (len(total) - len(found) + 0.5) / (len(found) + 0.5))
        count = counts[found].astype(np.float32)
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[found] / mean)
        total[found] += weight * rarity * (_SATURATION + 1) * count / (count + damping)


def best(scores: Array, among: Array, limit: int) -> list[int]:
    """Those with a score, highest first. Of equals the earlier wins, so that every replica agrees."""
    found = np.flatnonzero(among & (scores > 0))
    if len(found) > limit:
        found = found[scores[found] >= np.partition(scores[found], -limit)[-limit]]
    ranked: list[int] = found[np.argsort(-scores[found], kind="stable")[:limit]].tolist()
    return ranked
