"""Reading a stored snapshot a passage at a time, since a million rows do not fit in memory as objects."""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from copydesk.contracts.sources import Passage, Snapshot
from copydesk.contracts.tables import Table

_PIECE_BYTES = 2**20
_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Picker:
    """Takes a snapshot's JSON in pieces, and gives the wanted passages, or all, with their positions."""

    def __init__(self, wanted: Collection[int] | None = None) -> None:
        self._wanted = wanted
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self._rest = ""
        self._depth = 0
        """1 inside the snapshot, and 2 inside its list of passages."""
        self._key: str | None = None
        self._position = 0
        self._table: Table | dict[str, Any] | None = None
        self.fields: dict[str, Any] = {}
        """The snapshot's other fields, as far as they have been read."""

    def feed(self, piece: bytes) -> list[tuple[int, Passage]]:
        text, at, found = self._rest + self._decode(piece), 0, []
        while (gap := _PUNCTUATION.match(text, at)) and (at := gap.end()) < len(text):
            if text[at] in "]}" or not self._depth or self._key == "passages":
                self._depth += -1 if text[at] in "]}" else 1
                self._key, at = None, at + 1
                continue
            try:
                value, end = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError:
                break  # The rest of the value is in a later piece, or else `finish` raises.
            if end == len(text):
                break  # So may be the rest of a number.
            at = end
            if self._depth == 2:
                found += self._take(value)
            elif self._key is None:
                self._key = value
            else:
                self.fields[self._key], self._key = value, None
        self._rest = text[at:]
        return found

    def finish(self) -> list[tuple[int, Passage]]:
        """Give any passages that are left. Raises `ValueError` if the JSON was damaged or cut short."""
        found = self.feed(b" ")
        if self._depth or self._rest or not self.fields:
            raise ValueError("The snapshot is not whole.")
        return found

    def _take(self, fields: dict[str, Any]) -> list[tuple[int, Passage]]:
        position, self._position = self._position, self._position + 1
        self._table = fields.get("table") or self._table
        if self._wanted is not None and position not in self._wanted:
            return []
        if fields.pop("same_table", False) or fields.get("table"):
            # All of a table's rows share the one object.
            fields["table"] = self._table = Table.model_validate(self._table)
        return [(position, Passage.model_validate(fields))]


def passages_in(data: bytes, picker: Picker | None = None) -> Iterator[Passage]:
    picker = picker or Picker()
    for start in range(0, len(data), _PIECE_BYTES):
        yield from (passage for _, passage in picker.feed(data[start : start + _PIECE_BYTES]))
    yield from (passage for _, passage in picker.finish())


def without_passages(data: bytes) -> Snapshot:
    picker = Picker(wanted=())
    passages = tuple(passages_in(data, picker))
    return Snapshot.model_validate(picker.fields | {"passages": passages})
