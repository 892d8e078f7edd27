"""Reading a stored snapshot a passage at a time, since a million rows do not fit in memory as objects."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from copydesk.contracts.sources import Passage, Snapshot
from copydesk.contracts.tables import Table

# A quotation mark inside a JSON string is escaped, so no source's text can imitate these.
_PASSAGE = re.compile(rb'\{"text":"[^"\\]*+(?:\\.[^"\\]*+)*+","locator":')
_AFTER_PASSAGES = b'],"published":'
_TABLE = b'"table":{'
_PIECE_BYTES = 2**20


def without_passages(data: bytes) -> Snapshot:
    first, end = _PASSAGE.search(data), data.rfind(_AFTER_PASSAGES)
    shell = data[: first.start()] + data[end:] if first and end > 0 else data
    return Snapshot.model_validate_json(shell).model_copy(update={"passages": ()})


def passages_in(data: bytes) -> Iterator[Passage]:
    picker = Picker()
    for start in range(0, len(data), _PIECE_BYTES):
        yield from (passage for _, passage in picker.feed(data[start : start + _PIECE_BYTES]))
    yield from (passage for _, passage in picker.finish())


class Picker:
    """Is fed a snapshot's JSON in pieces, and gives the wanted passages, or all, with their positions."""

    def __init__(self, wanted: Collection[int] | None = None) -> None:
        self._wanted = wanted
        self._rest = b""
        self._position = 0
        self._table: Table | None = None

    def feed(self, piece: bytes) -> list[tuple[int, Passage]]:
        data = self._rest + piece
        starts = [each.start() for each in _PASSAGE.finditer(data)]
        self._rest = data[starts[-1] :] if starts else data
        return [each for start, end in pairwise(starts) for each in self._take(data[start : end - 1])]

    def finish(self) -> list[tuple[int, Passage]]:
        if _PASSAGE.match(self._rest):
            return self._take(self._rest[: self._rest.rindex(_AFTER_PASSAGES)])
        everything = enumerate(Snapshot.model_validate_json(self._rest).passages)
        return [each for each in everything if self._wanted is None or each[0] in self._wanted]

    def _take(self, data: bytes) -> list[tuple[int, Passage]]:
        position, self._position = self._position, self._position + 1
        is_wanted = self._wanted is None or position in self._wanted
        if not (is_wanted or _TABLE in data):
            return []
        passage = stored_passage(data, self._table)
        self._table = passage.table or self._table
        return [(position, passage)] if is_wanted else []


def stored_passage(data: bytes, table_above: Table | None) -> Passage:
    passage = Passage.model_validate_json(data)
    if passage.same_table:
        vars(passage).update(table=table_above, same_table=False)
    return passage
