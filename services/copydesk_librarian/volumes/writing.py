"""Writing a volume. Passages pass through one at a time, so memory does not grow with their text."""

import hashlib
import json
import shutil
import tempfile
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import IO

from copydesk.contracts.sources import Document, Passage
from copydesk.contracts.tables import Table
from copydesk.readers.formats import read_in_parts
from copydesk.sources import snapshots
from copydesk.text import terms
from copydesk_librarian.volumes.keys import HEADING, caption_of, ids_in, number_of, pairs_of, without_place
from copydesk_librarian.volumes.volume import COLUMNS, PROSE, RECORD, TABLE, Contents, around_passages

_PROSE_CHARS = 1_000
_WHOLE_TABLE_ROWS = 100
_BLOCK_PASSAGES = 20_000
_MOST_WORDS = 2**16 - 1


def from_file(path: Path, name: str, data: bytes, media_type: str | None, base_url: str | None) -> None:
    _write(path, read_in_parts(name, data, media_type=media_type, base_url=base_url))


def from_snapshot(path: Path, data: bytes) -> None:
    shell = Document(**dict(snapshots.without_passages(data)))
    passages = snapshots.passages_in(data)
    _write(path, [shell.model_copy(update={"passages": passages})])


def _write(path: Path, parts: Iterable[Document]) -> None:
    """The first part gives the title, and the last the warnings."""
    with path.open("w+b") as file, tempfile.TemporaryFile(dir=path.parent) as postings:
        writer = _Writer(file, postings)
        for part in parts:
            if not file.tell():
                file.write(around_passages(part)[0])
            for passage in part.passages:
                writer.add(passage)
        writer.finish(part.model_copy(update={"passages": ()}))


class _Writer:
    def __init__(self, file: IO[bytes], postings: IO[bytes]) -> None:
        self._file = file
        self._postings = postings
        self._columns: dict[str, array[int]] = {name: array(code) for name, code in COLUMNS.items()}
        self._block: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._links: set[str] = set()
        self._table: Table | None = None
        self._first_row = -1
        self._caption = ""
        self._above: Passage | None = None
        self._prose_at: str | None = None
        self._prose_chars = 0

    def add(self, passage: Passage) -> None:
        columns = self._columns
        position = len(columns["tables"])
        goes_on = passage.table is not None and passage.table is self._table
        if passage.table and not goes_on:
            self._table, self._first_row = passage.table, position
            self._caption = caption_of(passage, self._above)
        self._above = passage
        stored = passage.model_copy(update={"table": None, "same_table": True}) if goes_on else passage
        self._file.write(b"," * bool(position))
        columns["starts"].append(self._file.tell())
        self._file.write(stored.model_dump_json().encode())
        columns["tables"].append(self._first_row if passage.table else -1)
        columns["chars"].append(len(passage.text))
        columns["prints"].append(number_of(passage.text))
        self._links.update(link.url for link in passage.links)
        self._place_in_unit(passage, position)
        self._index(passage, position)

    def _place_in_unit(self, passage: Passage, position: int) -> None:
        units, kinds, tables = (self._columns[name] for name in ("units", "kinds", "tables"))
        if passage.table is None:
            self._prose_chars += len(passage.text)
            if passage.locator != self._prose_at or self._prose_chars > _PROSE_CHARS:
                units.append(position)
                kinds.append(PROSE)
                self._prose_at, self._prose_chars = passage.locator, len(passage.text)
            return
        self._prose_at = None
        if not position or tables[position - 1] != tables[position]:
            units.append(position)
            kinds.append(TABLE)
        elif kinds[-1] == RECORD or position - units[-1] >= _WHOLE_TABLE_ROWS:
            kinds[-1] = RECORD
            rows = range(units[-1] + 1, position + 1)
            units.extend(rows)
            kinds.extend([RECORD] * len(rows))

    def _index(self, passage: Passage, position: int) -> None:
        words = terms(passage.text)
        headings, exact = _heading_keys(
            without_place(passage.locator), self._caption if passage.table else ""
        )
        fresh, phrased = len(words), words
        if self._columns["kinds"][-1] == RECORD:
            phrased = []
        elif passage.table and position > self._first_row:
            # What every row repeats, and its figures, would make a table seem long and so a poor match.
            label, *cells = passage.text.split(" | ")
            phrased = terms(
                " ".join([label.rpartition(" > ")[2], *(each.partition(": ")[2] for each in cells)])
            )
            fresh = sum(not each.isdigit() for each in phrased)
        sizes = {
            "words": len(words),
            "fresh_words": fresh,
            "heading_words": sum(" " not in each for each in headings),
        }
        for name, size in sizes.items():
            self._columns[name].append(min(size, _MOST_WORDS))
        block = self._block
        for key in (*words, *headings, *exact, *pairs_of(phrased), *ids_in(passage.text)):
            block[key].append(position)
        if (position + 1) % _BLOCK_PASSAGES == 0:
            self._end_block()

    def _end_block(self) -> None:
        self._columns["keys"].extend(map(number_of, self._block))
        self._columns["counts"].extend(map(len, self._block.values()))
        self._postings.writelines(self._block.values())
        self._block.clear()

    def finish(self, shell: Document) -> None:
        file = self._file
        self._end_block()
        self._columns["starts"].append(file.tell() + 1)
        file.write(around_passages(shell)[1])
        sections = {"snapshot": (0, file.tell())}
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        for name in (*COLUMNS, "links"):
            file.write(bytes(-file.tell() % 8))
            start = file.tell()
            if name == "postings":
                self._postings.seek(0)
                shutil.copyfileobj(self._postings, file)
            else:
                file.write(
                    json.dumps(sorted(self._links)).encode() if name == "links" else self._columns[name]
                )
            sections[name] = start, file.tell()
        contents = Contents(digest=digest, shell=shell, sections=sections).model_dump_json().encode()
        file.write(contents + len(contents).to_bytes(4))
        file.seek(0)
        checksum = 0
        while piece := file.read(2**20):
            checksum = zlib.crc32(piece, checksum)
        file.write(checksum.to_bytes(4))


@lru_cache(maxsize=64)
def _heading_keys(headings: str, title: str) -> tuple[list[str], list[str]]:
    words = terms(f"{headings} {title}")
    return [HEADING + each for each in (*dict.fromkeys(words), *pairs_of(words))], ids_in(headings)
