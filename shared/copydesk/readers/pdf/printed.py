"""A PDF table as text, laid out as on the page."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from statistics import median

from copydesk.contracts.sources import AS_PRINTED, MAX_PASSAGE_CHARS
from copydesk.quantities.scales import note_in
from copydesk.readers.passages import Block
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.tables import Table
from copydesk.readers.tables.grid import is_number
from copydesk.text import clip

_ABOVE_CHARS = 300
_SHORTEST_CLIP = 30
_LEFT_OUT = "…"


def printed_blocks(table: Table, above: Sequence[str]) -> Iterator[Block]:
    """The table in pieces, each with the lines above it, its header and the last section name before it."""
    for page, own in groupby(table.printed, key=lambda pair: pair[0]):
        lines = _laid_out([line for _, line in own])
        room = MAX_PASSAGE_CHARS - 2 * max(map(len, lines)) - 8
        heads = _header_length(lines, table)
        heads = heads if len("\n".join(lines[:heads])) < room else 0
        header = "\n".join(lines[:heads])
        opening = [*filter(None, [*_nearest(above, min(_ABOVE_CHARS, room - len(header))), header])]
        pieces, section = [[*opening]], list[str]()
        for are_names, run in groupby(lines[heads:], key=_is_section_name):
            section = [] if are_names else section
            for line in run:
                if not _fits([*pieces[-1], line]):
                    named = [*opening, *section, _LEFT_OUT]
                    pieces.append(named if _fits([*named, line]) else [*opening, _LEFT_OUT])
                pieces[-1].append(line)
                if are_names:
                    section.append(line)
        yield from (Block("code", "\n".join(piece), label=AS_PRINTED, page=page) for piece in pieces)


def _is_section_name(line: str) -> bool:
    """Whether the line has one piece of text, and no gap between columns."""
    return "  " not in line.strip()


def _fits(lines: Sequence[str]) -> bool:
    return len("\n".join(lines)) <= MAX_PASSAGE_CHARS


def _header_length(lines: Sequence[str], table: Table) -> int:
    """How many lines come before the first row or section."""
    label = next((row.label.split()[0] for row in table.rows if row.label and not row.is_header), "")
    rows = (at for at, line in enumerate(lines) if line.split()[0] == label)
    figures = (at for at, line in enumerate(lines) if any(map(is_number, re.split("  +", line)[1:])))
    return next(chain(rows, figures), 0)


def _nearest(above: Sequence[str], room: int) -> list[str]:
    """The lines above a table that fit. A scale note comes first, then the nearest."""
    kept = {}
    for at in sorted(range(len(above)), key=lambda at: (not note_in(above[at]), -at)):
        if room > _SHORTEST_CLIP:
            kept[at] = clip(above[at], room - 1)
            room -= len(kept[at]) + 1
    return [kept[at] for at in sorted(kept)]


def _laid_out(lines: Sequence[Line]) -> list[str]:
    """Set each span at the character position that matches its place on the page."""
    spans = [span for line in lines for span in line]
    width = max(1, 0.85 * median((span.right - span.left) / len(span.text) for span in spans))
    margin = min(span.left for span in spans)
    texts = []
    for line in lines:
        text = ""
        for span in line:
            text = (f"{text}  " if text else "").ljust(round((span.left - margin) / width)) + span.text
        texts.append(text)
    # A gap that runs down the whole table is narrowed, to leave room for the header in each piece.
    filled = {at for text in texts for at, character in enumerate(text) if character != " "}
    return [
        "".join(character for at, character in enumerate(text) if filled & {at - 2, at - 1, at})
        for text in texts
    ]
