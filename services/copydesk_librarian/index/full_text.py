"""Full-text search with SQLite's FTS5, over terms that `copydesk.text` has already stemmed."""

import json
import math
import sqlite3
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

Field = Literal["words", "headings", "unit_words"]
_FIELDS: tuple[Field, ...] = get_args(Field)
_MOST_SCORED = 20_000


class Terms(NamedTuple):
    """What is indexed of one passage. Each field is terms joined by spaces, and has its own FTS5 table."""

    position: int
    words: str
    headings: str
    unit_words: str
    """Those of the whole table or stretch of prose that starts at this passage, if one does."""


class Database:
    """An SQLite connection that several threads may use."""

    def __init__(self, uri: str = ":memory:") -> None:
        self.connection = sqlite3.connect(uri, uri=True, check_same_thread=False, cached_statements=16)
        self._lock = threading.Lock()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self.connection.execute(sql, values).fetchall()

    def copy(self) -> "Database":
        """A copy in memory."""
        copy = Database()
        with self._lock:
            self.connection.backup(copy.connection)
        return copy


class FullText:
    """The FTS5 tables of a database. Add all terms before the first search."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, passages: Sequence[Terms], offset: int = 0) -> None:
        with self.database.connection as connection:
            for field in _FIELDS:
                connection.execute(
                    f"CREATE VIRTUAL TABLE IF NOT EXISTS {field} "
                    "USING fts5(terms, content='', tokenize=\"ascii tokenchars '=-_./'\")"
                )
                texts = ((terms.position + offset, getattr(terms, field)) for terms in passages)
                connection.executemany(
                    f"INSERT INTO {field} (rowid, terms) VALUES (?, ?)", (row for row in texts if row[1])
                )

    def matches(self, field: Field, phrase: str) -> tuple[Sequence[int], Sequence[float] | float]:
        """The positions that have a term or a phrase, and BM25's term-frequency factor for each.

        FTS5's own rarity factor is divided out, because a run's sources may lie in several databases.
        """
        query = f'"{phrase}"'
        found = self.database.rows(
            f"SELECT rowid, bm25({field}) FROM {field}(?) LIMIT {_MOST_SCORED + 1}", query
        )
        if len(found) > _MOST_SCORED:
            # Such as a column's name in a million rows, which would take seconds to score.
            [(positions,)] = self.database.rows(f"SELECT json_group_array(rowid) FROM {field}(?)", query)
            return json.loads(positions), 1.0
        rarity = max(math.log((self._sizes[field] - len(found) + 0.5) / (len(found) + 0.5)), 0) or 1e-6
        return [position for position, _ in found], [-score / rarity for _, score in found]

    @cached_property
    def _sizes(self) -> dict[Field, int]:
        return {field: self.database.rows(f"SELECT count(*) FROM {field}_docsize")[0][0] for field in _FIELDS}
