"""How near each stretch of a run's text is to a query in meaning."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from copydesk.text import clip
from copydesk_librarian.search.index import Array, Index
from copydesk_librarian.volumes.keys import without_place
from copydesk_librarian.volumes.volume import RECORD, Volume

Embed = Callable[[str], Array]
"""Gives a text's vector, of length one."""

_WINDOW_CHARS = 1_000
_HEADING_CHARS = 160
_MOST_WINDOWS = 5_000
_MOST_RECORDS = 2_000
_UNRELATED = 0.2


class Vectors(NamedTuple):
    """Of one volume."""

    spans: Array
    """For each window, its first passage and the one after its last."""
    values: Array


def windows_of(volume: Volume) -> Iterator[tuple[range, str]]:
    """A long list of records is left to the search by words, and so is the end of a very long text."""
    count = 0
    for number, kind in enumerate(volume.column("kinds")):
        if count >= _MOST_WINDOWS:
            return
        if kind == RECORD and volume.rows[volume.tables[volume.unit(number)[0]]] > _MOST_RECORDS:
            continue
        unit = volume.unit(number)
        first = volume[unit[0]]
        names = [*without_place(first.locator).split(" > ")[-2:], first.table.title if first.table else ""]
        heading = clip(" ".join(dict.fromkeys(names)), _HEADING_CHARS)
        start, text = unit[0], ""
        for at in unit:
            passage = volume[at]
            said = _row_words(passage.text) if passage.table and at > start else passage.text
            if text and len(text) + len(said) > _WINDOW_CHARS:
                yield range(start, at), f"{heading}{text}"
                start, text, count = at, "", count + 1
                said = passage.text
            text += f"\n{said}"
        yield range(start, unit.stop), f"{heading}{text}"
        count += 1


def _row_words(text: str) -> str:
    """Its label and its cells of words. Figures mean little, and the first row has named the columns."""
    label, *cells = text.split(" | ")
    return " ".join(
        [label, *(each for cell in cells if re.search(r"[^\W\d]{3}", each := cell.partition(": ")[2]))]
    )


def vectors_of(volume: Volume, embed: Embed) -> Vectors:
    windows = [((span.start, span.stop), embed(text)) for span, text in windows_of(volume)]
    return Vectors(
        np.array([span for span, _ in windows], np.int32).reshape(-1, 2),
        np.array([vector for _, vector in windows], np.float16),
    )


class Meaning:
    def __init__(self, index: Index, vectors: Sequence[Vectors], embed: Embed) -> None:
        self._index = index
        self._embed = embed
        self._spans = np.concatenate([each.spans + index.offsets[at] for at, each in enumerate(vectors)])
        values = [each.values for each in vectors if len(each.spans)]
        self._values = np.concatenate(values, dtype=np.float32) if values else None
        self.covered = np.zeros(len(index.units.starts), bool)
        """Whether each unit has vectors."""
        self.covered[index.units.holding(self._spans[:, 0])] = True

    def of_passages(self, query: str) -> Array:
        """Each passage is as near as its window. What is unrelated gets 0."""
        near = np.zeros(self._index.offsets[-1], np.float32)
        if self._values is not None:
            similarity = np.einsum("ij,j->i", self._values, self._embed(query))
            related = np.flatnonzero(similarity > _UNRELATED)
            starts, sizes = self._spans[related, 0], np.diff(self._spans[related])[:, 0]
            positions = np.repeat(starts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
            near[positions] = np.repeat(similarity[related], sizes)
        return near

    def firsts(self, scores: Array) -> Array:
        """Whether each passage has the highest score of its window."""
        found = np.zeros(len(scores), bool)
        for start, end in self._spans.tolist():
            found[start + (scores[start:end].argmax() if end - start > 1 else 0)] = True
        return found
