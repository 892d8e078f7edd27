"""One file that holds a snapshot and its index. A passage becomes an object only when it is asked for."""

import json
import mmap
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import overload

from copydesk.contracts.base import Contract
from copydesk.contracts.sources import Document, Passage, Snapshot, Stated
from copydesk.sources.snapshots import stored_passage

COLUMNS = {
    # For each passage: where its JSON starts, its table's first row, its sizes, and its text's hash.
    "starts": "Q",
    "tables": "i",
    "words": "H",
    "fresh_words": "H",
    "heading_words": "H",
    "chars": "I",
    "prints": "Q",
    # For each unit: its first passage, and which of the three kinds below it is.
    "units": "I",
    "kinds": "B",
    # For each key of each block of passages: how many of the postings are its own.
    "keys": "Q",
    "counts": "I",
    "postings": "I",
}
PROSE, TABLE, RECORD = range(3)
"""A unit is what a search returns: a stretch of prose, a whole table, or one row of a long table."""

_IN_MEMORY_BYTES = 16 * 2**20
_PIECE_BYTES = 128 * 1024
_MOST_KEPT = 50_000


class Damaged(Exception):
    """The file is not as it was written."""


class Contents(Contract):
    """Ends the file, before its own length and the checksum."""

    digest: str
    """The SHA-256 of the snapshot, where no user has said anything of the source."""
    shell: Document
    """The document without its passages."""
    sections: dict[str, tuple[int, int]]


class Volume(Sequence[Passage]):
    def __init__(self, path: Path) -> None:
        """It stays readable if the file is then deleted."""
        self._data: bytes | mmap.mmap
        with path.open("rb") as file:
            self.is_large = file.seek(0, 2) > _IN_MEMORY_BYTES
            file.seek(0)
            self._data = (
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if self.is_large else file.read()
            )
        checksum = 0
        for piece in self._pieces(0, len(self._data) - 4):
            checksum = zlib.crc32(piece, checksum)
        if len(self._data) < 8 or checksum != int.from_bytes(self._data[-4:]):
            raise Damaged(path.name)
        contents = Contents.model_validate_json(self._data[-8 - int.from_bytes(self._data[-8:-4]) : -8])
        self.digest, self.shell, self._sections = contents.digest, contents.shell, contents.sections
        self._starts, self.tables = self.column("starts"), self.column("tables")
        self._kept: dict[int, Passage] = {}

    def column(self, name: str) -> memoryview:
        start, end = self._sections[name]
        view: memoryview = memoryview(self._data)[start:end].cast(COLUMNS[name])  # type: ignore[call-overload]
        return view

    @property
    def document(self) -> Document:
        return self.shell.model_copy(update={"passages": self})

    @cached_property
    def links(self) -> frozenset[str]:
        return frozenset(json.loads(self._data[slice(*self._sections["links"])]))

    @cached_property
    def rows(self) -> Counter[int]:
        """How many each table has, by the position of its first."""
        return Counter(self.tables)

    def snapshot(self, stated: Stated | None = None) -> Iterator[bytes]:
        """The snapshot's JSON, in pieces."""
        start, end = self._sections["snapshot"]
        if stated is None:
            yield from self._pieces(start, end)
            return
        yield from self._pieces(start, self._starts[-1] - 1)
        yield around_passages(self.shell, stated)[1]

    def unit(self, number: int) -> range:
        """The positions of a unit's passages."""
        units = self.column("units")
        return range(units[number], units[number + 1] if number + 1 < len(units) else len(self))

    def unit_at(self, position: int) -> int:
        return bisect_right(self.column("units"), position) - 1

    def kind_at(self, position: int) -> int:
        return self.column("kinds")[self.unit_at(position)]

    def __len__(self) -> int:
        return len(self.tables)

    @overload
    def __getitem__(self, at: int) -> Passage: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Passage, ...]: ...
    def __getitem__(self, at: int | slice) -> Passage | tuple[Passage, ...]:
        if isinstance(at, slice):
            return tuple(self[each] for each in range(len(self))[at])
        at = range(len(self))[at]
        if at in self._kept:
            return self._kept[at]
        first = self.tables[at]
        data = self._data[self._starts[at] : self._starts[at + 1] - 1]
        passage = stored_passage(data, self[first].table if 0 <= first < at else None)
        # A table's first row is always kept, so that its rows share the one object.
        return self._kept.setdefault(at, passage) if first == at or len(self._kept) < _MOST_KEPT else passage

    def _pieces(self, start: int, end: int) -> Iterator[bytes]:
        for at in range(start, end, _PIECE_BYTES):
            yield self._data[at : min(end, at + _PIECE_BYTES)]
            if isinstance(self._data, mmap.mmap):
                self._data.madvise(mmap.MADV_DONTNEED)


def around_passages(shell: Document, stated: Stated | None = None) -> tuple[bytes, bytes]:
    """What stands before and after the passages in a snapshot's JSON."""
    snapshot = Snapshot(**dict(shell) | {"passages": (), "stated": stated})
    before, opening, after = snapshot.model_dump_json().encode().partition(b'"passages":[')
    return before + opening, after
