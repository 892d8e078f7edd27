"""How passages are set when shown together. A table says once what each of its rows would repeat."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from copydesk.contracts.tables import Table
from copydesk.text import clip
from copydesk_librarian.volumes.keys import caption_of, without_place
from copydesk_librarian.volumes.volume import RECORD, Volume

_TITLE_CHARS = 160
_SHORTEST_STEM = 8


class Worded(NamedTuple):
    heading: str
    lines: list[str]
    """One for each passage."""
    text: str


def worded(volume: Volume, positions: Sequence[int]) -> Worded:
    """The passages are prose, or rows of one table. Every figure stays beside its scale and its column."""
    passages = [volume[at] for at in positions]
    lines = [each.text for each in passages]
    table, top = passages[0].table, volume.tables[positions[0]]
    if table is None:
        return Worded("", lines, "\n".join(lines))
    title = caption_of(volume[top], volume[top - 1] if top else None)
    heading = clip(title or without_place(passages[0].locator).rpartition(" > ")[2], _TITLE_CHARS)
    if len(positions) < volume.rows[top]:
        heading = f"{heading or 'Table'} ({len(positions):,} of {volume.rows[top]:,} rows)"
    if len(positions) < 3 or volume.kind_at(top) == RECORD:
        return Worded(heading, lines, "\n".join(filter(None, [heading, *lines])))
    stem = _stem(table)
    shown = [heading, f"Each column's name starts with: {stem.strip()}" if stem else ""]
    above = ""
    for at, passage in enumerate(passages):
        label, bar, cells = passage.text.partition(" | ")
        is_in_section = passage.stored_row is not None and len(passage.stored_row.path) > 1
        section, _, name = label.rpartition(" > ") if is_in_section else ("", "", label)
        if section and (own := passage.stored_row) and " > " in own.path[-1]:
            section, name = "", label
        rest = (bar + cells).replace(f" | {stem}", " | ")
        lines[at] = name + rest
        shown += [f"{section}:" if section and section != above else "", " " * bool(section) + lines[at]]
        above = section
    return Worded(heading, lines, "\n".join(filter(None, shown)))


def _stem(table: Table) -> str:
    """The words with which the names of all the columns start, such as `Year ended June 30, `."""
    columns = zip(*(each.name.split(" ")[:-1] for each in table.columns[1:]), strict=False)
    stem = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
    return f"{stem} " if len(stem) >= _SHORTEST_STEM else ""
