"""Reading one source's SQLite file. A passage becomes an object only when it is asked for."""

import json
import zlib
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import overload

from copydesk.contracts.sources import Document, Passage, Snapshot, SourceDetails
from copydesk_librarian.index.full_text import Database, FullText, Terms

SCHEMA = """
CREATE TABLE document (digest TEXT, shell TEXT, links TEXT, is_large INTEGER);
CREATE TABLE passages (
    position INTEGER PRIMARY KEY, first_row INTEGER, chars INTEGER, text_hash INTEGER, json BLOB
);
CREATE TABLE units (start INTEGER PRIMARY KEY, kind INTEGER);
CREATE TABLE terms (position INTEGER PRIMARY KEY, words TEXT, headings TEXT, unit_words TEXT);
"""
PROSE, TABLE, RECORD = range(3)
"""The kinds of unit, which is what a search returns: a stretch of prose, a table, or a long table's row."""

_IN_MEMORY_BYTES = 16 * 2**20
_PIECE_BYTES = 128 * 1024
_BATCH = 2_000
_MOST_KEPT = 50_000


class DamagedIndex(Exception):
    """The file's checksum is wrong."""


def checksum(path: Path) -> int:
    """A CRC of the file after SQLite's header, whose `user_version` holds it. SQLite keeps none itself."""
    crc = 0
    with path.open("rb") as file:
        file.seek(100)
        while piece := file.read(2**20):
            crc = zlib.crc32(piece, crc)
    return crc >> 1 or 1


class SourceIndex(Sequence[Passage]):
    """A source's passages and their terms. It stays readable if its file is deleted."""

    def __init__(self, path: Path) -> None:
        database = Database(f"{path.absolute().as_uri()}?immutable=1")
        if database.rows("PRAGMA user_version") != [(checksum(path),)]:
            raise DamagedIndex(path.name)
        # A run may have 10,000 sources, which is more than a process may have open files.
        self._database = database.copy() if path.stat().st_size <= _IN_MEMORY_BYTES else database
        [(digest, shell, is_large)] = self._database.rows("SELECT digest, shell, is_large FROM document")
        self.digest: str = digest
        """The SHA-256 of the snapshot, if no user has given the source a title, date or address."""
        self.shell = Document.model_validate_json(shell)
        """The document without its passages."""
        self.full_text = FullText(self._database) if is_large else None
        """A large source has its own. The `terms` of the others go into one for the run."""
        self.tables, self.chars = self._columns("passages", "first_row", "chars")
        """For each passage: the position of its table's first row, or -1, and the length of its text."""
        self.unit_starts, self.unit_kinds = self._columns("units", "start", "kind")
        self._kept: dict[int, Passage] = {}

    @property
    def document(self) -> Document:
        return self.shell.model_copy(update={"passages": self})

    @cached_property
    def links(self) -> frozenset[str]:
        return frozenset(json.loads(self._database.rows("SELECT links FROM document")[0][0]))

    @cached_property
    def rows(self) -> Counter[int]:
        """How many rows each table has, by the position of its first."""
        return Counter(self.tables)

    def terms(self) -> list[Terms]:
        return [Terms(*row) for row in self._database.rows("SELECT * FROM terms")]

    def text_hashes(self, one_in: int) -> list[tuple[int, int]]:
        """The hash and the length of the texts. Of two sources, `one_in` samples the same ones."""
        return self._database.rows("SELECT text_hash, chars FROM passages WHERE text_hash % ? = 0", one_in)

    def snapshot(self, stated: SourceDetails | None = None) -> Iterator[bytes]:
        """The snapshot's JSON, in pieces."""
        return snapshot_pieces(self._database, self.shell, stated)

    def unit(self, number: int) -> range:
        """The positions of a unit's passages."""
        starts = self.unit_starts
        return range(starts[number], starts[number + 1] if number + 1 < len(starts) else len(self))

    def unit_at(self, position: int) -> int:
        return bisect_right(self.unit_starts, position) - 1

    def kind_at(self, position: int) -> int:
        return self.unit_kinds[self.unit_at(position)]

    def __len__(self) -> int:
        return len(self.tables)

    @overload
    def __getitem__(self, at: int) -> Passage: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Passage, ...]: ...
    def __getitem__(self, at: int | slice) -> Passage | tuple[Passage, ...]:
        if isinstance(at, slice):
            return tuple(self[position] for position in range(len(self))[at])
        at = range(len(self))[at]
        if at in self._kept:
            return self._kept[at]
        [(data,)] = self._database.rows("SELECT json FROM passages WHERE position = ?", at)
        passage, first = Passage.model_validate_json(data), self.tables[at]
        if passage.same_table:
            passage = passage.model_copy(update={"table": self[first].table, "same_table": False})
        # A table's first row is always kept, so that its rows share the one object.
        return self._kept.setdefault(at, passage) if first == at or len(self._kept) < _MOST_KEPT else passage

    def _columns(self, table: str, *names: str) -> "list[array[int]]":
        """Whole columns of integers. Read as JSON, a million rows make no million tuples."""
        [columns] = self._database.rows(
            f"SELECT {', '.join(f'json_group_array({name})' for name in names)} FROM {table}"
        )
        return [array("i", json.loads(column)) for column in columns]


def snapshot_pieces(
    database: Database, shell: Document, stated: SourceDetails | None = None
) -> Iterator[bytes]:
    """The bytes that `Snapshot.model_dump_json` would give, without holding them all."""
    empty = Snapshot(**dict(shell) | {"passages": (), "stated": stated}).model_dump_json().encode()
    # A quotation mark inside a JSON string is escaped, so no title can imitate this.
    before, opening, after = empty.partition(b'"passages":[')
    pending, start = before + opening, 0
    while rows := database.rows("SELECT json FROM passages WHERE position >= ? LIMIT ?", start, _BATCH):
        pending += b"," * bool(start) + b",".join(data for (data,) in rows)
        start += len(rows)
        whole = len(pending) - len(pending) % _PIECE_BYTES
        yield from (pending[at : at + _PIECE_BYTES] for at in range(0, whole, _PIECE_BYTES))
        pending = pending[whole:]
    pending += after
    yield from (pending[at : at + _PIECE_BYTES] for at in range(0, len(pending), _PIECE_BYTES))
