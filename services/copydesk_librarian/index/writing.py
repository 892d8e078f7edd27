"""Writing one source's SQLite file. Passages stream through, so memory does not grow with their number."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path

from copydesk.contracts.sources import Document, Passage
from copydesk.contracts.tables import Table
from copydesk.readers.formats import read_in_parts
from copydesk.sources import snapshots
from copydesk.text import terms
from copydesk_librarian.index.full_text import Database, FullText, Terms
from copydesk_librarian.index.source_index import PROSE, RECORD, SCHEMA, TABLE, checksum, snapshot_pieces
from copydesk_librarian.index.terms import caption_of, ids_in

_PROSE_CHARS = 1_000
_WHOLE_TABLE_ROWS = 100
_LARGE_PASSAGES = 20_000
"""A source with more gets its own full-text index, which would take too long to build again for each run."""


def from_file(path: Path, name: str, data: bytes, media_type: str | None, base_url: str | None) -> None:
    _write(path, read_in_parts(name, data, media_type=media_type, base_url=base_url))


def from_snapshot(path: Path, data: bytes) -> None:
    shell = Document(**dict(snapshots.without_passages(data)))
    _write(path, [shell.model_copy(update={"passages": snapshots.passages_in(data)})])


def _write(path: Path, parts: Iterable[Document]) -> None:
    """Write the parts of one document. The last part gives the title, the date and the warnings."""
    shell = Document(title="", passages=())

    def passages() -> Iterator[Passage]:
        nonlocal shell
        for part in parts:
            shell = part.model_copy(update={"passages": ()})
            yield from part.passages

    database = Database(path.absolute().as_uri())
    with closing(database.connection) as connection:
        # A file that is left half written is never used, so it needs no journal.
        connection.executescript(
            f"PRAGMA page_size=2048; PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;{SCHEMA}"
        )
        writer = _Writer(database)
        for kind, unit in _units(passages()):
            writer.add(kind, unit)
        writer.finish(shell)
        connection.execute(f"PRAGMA user_version={checksum(path)}")


def _units(passages: Iterable[Passage]) -> Iterator[tuple[int, list[Passage]]]:
    """Group passages into short tables, single rows of long tables, and stretches of prose."""
    for place, group in groupby(
        passages, lambda passage: id(passage.table) if passage.table else passage.locator
    ):
        if isinstance(place, int):
            rows = list(islice(group, _WHOLE_TABLE_ROWS + 1))
            if len(rows) <= _WHOLE_TABLE_ROWS:
                yield TABLE, rows
            else:
                yield from ((RECORD, [row]) for row in chain(rows, group))
            continue
        stretch: list[Passage] = []
        for passage in group:
            if stretch and sum(len(held.text) for held in (*stretch, passage)) > _PROSE_CHARS:
                yield PROSE, stretch
                stretch = []
            stretch.append(passage)
        yield PROSE, stretch


class _Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._position = 0
        self._terms: list[Terms] = []
        self._links: set[str] = set()
        self._above: Passage | None = None
        self._table: Table | None = None
        self._first_row, self._caption = -1, ""

    def add(self, kind: int, unit: Sequence[Passage]) -> None:
        self._database.connection.execute("INSERT INTO units VALUES (?, ?)", (self._position, kind))
        for at, passage in enumerate(unit):
            self._store(passage)
            caption = self._caption if passage.table else ""
            headings, heading_ids = _heading_terms(passage.place.headings, caption)
            words = " ".join([*terms(passage.text), *ids_in(passage.text), *heading_ids])
            whole = "" if at or kind == RECORD else _unit_words(unit)
            self._terms.append(Terms(self._position, words, headings, whole))
            self._position += 1
        if len(self._terms) > _LARGE_PASSAGES:
            FullText(self._database).add(self._terms)
            self._terms.clear()

    def _store(self, passage: Passage) -> None:
        stored = passage
        if passage.table and passage.table is self._table:
            stored = passage.model_copy(update={"table": None, "same_table": True})
        elif passage.table:
            self._table, self._first_row = passage.table, self._position
            self._caption = caption_of(passage, self._above)
        self._above = passage
        self._links.update(link.url for link in passage.links)
        text_hash = hashlib.blake2b(passage.text.encode(errors="replace"), digest_size=7).digest()
        first_row = self._first_row if passage.table else -1
        self._database.connection.execute(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
            (
                self._position,
                first_row,
                len(passage.text),
                int.from_bytes(text_hash),
                stored.model_dump_json().encode(),
            ),
        )

    def finish(self, shell: Document) -> None:
        is_large = self._position > _LARGE_PASSAGES
        digest = hashlib.sha256()
        for piece in snapshot_pieces(self._database, shell):
            digest.update(piece)
        with self._database.connection as connection:
            if is_large:
                FullText(self._database).add(self._terms)
            else:
                connection.executemany("INSERT INTO terms VALUES (?, ?, ?, ?)", self._terms)
            connection.execute(
                "INSERT INTO document VALUES (?, ?, ?, ?)",
                (digest.hexdigest(), shell.model_dump_json(), json.dumps(sorted(self._links)), is_large),
            )


def _unit_words(unit: Sequence[Passage]) -> str:
    """A unit's terms. Figures and what every row repeats would make a table seem long, and a poor match."""
    first, *others = unit
    if first.table is None:
        return " ".join(term for passage in unit for term in terms(passage.text))
    said = [column.name for column in first.table.columns if column.name not in first.text]
    sections: tuple[str, ...] = ()
    for row in filter(None, (passage.row for passage in others)):
        said += [*(name for name in row.path if name not in sections), *(cell.text for cell in row.cells)]
        sections = row.path[:-1]
    return " ".join([*terms(first.text), *(term for term in terms(" ".join(said)) if not term.isdigit())])


@lru_cache(maxsize=64)
def _heading_terms(headings: tuple[str, ...], caption: str) -> tuple[str, list[str]]:
    """The terms of the headings and the caption, and the ids in the headings."""
    names = dict.fromkeys([*headings, caption])
    return " ".join(terms(" ".join(names))), ids_in(" ".join(headings))
