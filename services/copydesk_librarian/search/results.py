"""Fitting the best hits into a limited number of characters, and laying them out as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from copydesk.contracts.search import Extract, Line
from copydesk.contracts.sources import Place
from copydesk.contracts.tables import Table
from copydesk.text import clip
from copydesk_librarian.index.source_index import RECORD, SourceIndex
from copydesk_librarian.index.terms import caption_of
from copydesk_librarian.search.run_index import IndexedSource

_TITLE_CHARS = 160
_SHORTEST_STEM = 8


class ExtractText(NamedTuple):
    heading: str
    lines: list[str]
    """One for each passage."""
    text: str


def extract_text(contents: SourceIndex, positions: Sequence[int]) -> ExtractText:
    """Lay out passages that are shown together: prose, or rows of one table.

    What every row would repeat is said once, but each figure stays beside its scale and its column.
    """
    passages = [contents[at] for at in positions]
    lines = [passage.text for passage in passages]
    table, top = passages[0].table, contents.tables[positions[0]]
    if table is None:
        return ExtractText("", lines, "\n".join(lines))
    title = caption_of(contents[top], contents[top - 1] if top else None)
    heading = clip(title or "".join(passages[0].place.headings[-1:]), _TITLE_CHARS)
    if len(positions) < contents.rows[top]:
        heading = f"{heading or 'Table'} ({len(positions):,} of {contents.rows[top]:,} rows)"
    if len(positions) < 3 or contents.kind_at(top) == RECORD:
        return ExtractText(heading, lines, "\n".join(filter(None, [heading, *lines])))
    stem = _stem(table)
    shown = [heading, f"Each column's name starts with: {stem.strip()}" if stem else ""]
    above = ""
    for at, passage in enumerate(passages):
        (label, *cells), path = passage.fields, passage.stored_row.path if passage.stored_row else ()
        name = f"{label.name}: {label.value}" if label.name and label.value else label.value
        section = ""
        if len(path) > 1 and path[-1] and (start := name.rfind(f" > {path[-1]}")) > 0:
            section, name = name[:start], name[start + 3 :]
        named = (": ".join(filter(None, [cell.name.removeprefix(stem), cell.value])) for cell in cells)
        lines[at] = " | ".join(filter(None, [name, *named]))
        shown += [f"{section}:" if section and section != above else "", " " * bool(section) + lines[at]]
        above = section
    return ExtractText(heading, lines, "\n".join(filter(None, shown)))


def _stem(table: Table) -> str:
    """The words with which the names of all the columns start, such as `Year ended June 30, `."""
    columns = zip(*(column.name.split(" ")[:-1] for column in table.columns[1:]), strict=False)
    stem = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
    return f"{stem} " if len(stem) >= _SHORTEST_STEM else ""


_PAGES = re.compile(r"pages? (\d+)(?:-(\d+))?")
_ROW = re.compile(r"\brow (\d+)")


@dataclass
class PassageGroup:
    """Passages of one source that are shown together."""

    source: int
    positions: list[int]
    subject: str = ""
    scores: dict[int, float] = field(default_factory=dict)
    is_exact: bool = False


class ResultPage:
    """The passages to show, in order and within a size. None is on it twice."""

    def __init__(self, held: Sequence[IndexedSource], chars: int) -> None:
        self._held = held
        self.room = chars
        self.pieces: list[PassageGroup] = []
        self._taken: set[tuple[int, int]] = set()

    def new(self, source: int, positions: Sequence[int]) -> list[int]:
        return [at for at in positions if (source, at) not in self._taken]

    def size(self, source: int, positions: Sequence[int]) -> int:
        """How many characters these passages take when shown."""
        contents = self._held[source].contents
        if contents.tables[positions[0]] >= 0 and contents.kind_at(positions[0]) != RECORD:
            return len(extract_text(contents, positions).text)
        chars = contents.chars
        heading = extract_text(contents, positions[:1]).heading
        # The count of rows in a heading can grow by this many characters.
        return sum(chars[at] + 1 for at in positions) - 1 + (len(heading) + 6 if heading else 0)

    def put(self, piece: PassageGroup, most: int | None = None, *, onto: PassageGroup | None = None) -> bool:
        """Add passages if they fit, and say whether they did. With `onto` they join that group."""
        positions = sorted(self.new(piece.source, piece.positions))
        if not positions:
            return True
        whole = sorted([*onto.positions, *positions]) if onto else positions
        size = self.size(piece.source, whole) - (self.size(onto.source, onto.positions) if onto else 0)
        if size > min(self.room, self.room if most is None else most):
            return False
        self.room -= size
        self._taken.update((piece.source, at) for at in positions)
        (onto or piece).positions = whole
        if onto:
            onto.scores |= piece.scores
        else:
            self.pieces.append(piece)
        return True

    def put_best(self, piece: PassageGroup, most: int) -> None:
        """Add as many of a group's matching passages as fit, best first."""
        until, onto = self.room - most, None
        for at in sorted(self.new(piece.source, [*piece.scores]), key=lambda at: -piece.scores[at]):
            one = PassageGroup(piece.source, [at], piece.subject, {at: piece.scores[at]})
            if not self.put(one, self.room - until, onto=onto):
                return
            onto = onto or one

    def extracts(self, owners: Sequence[str]) -> list[Extract]:
        return [_extract(self._held[group.source], group, owners[group.source]) for group in self.pieces]


def runs_of(contents: SourceIndex, positions: Sequence[int]) -> list[list[int]]:
    """Split positions into runs that share a table or a locator."""
    runs: list[list[int]] = []
    last: object = None
    for at in positions:
        place = contents.tables[at] if contents.tables[at] >= 0 else contents[at].locator
        if place != last:
            runs.append([])
        runs[-1].append(at)
        last = place
    return runs


def _locator(first: str, last: str) -> str:
    """A locator that spans from the first passage's page or row to the last one's."""
    start, end = Place.of(first).pages, Place.of(last).pages
    if start and end and end[-1] > start[0]:
        first = _PAGES.sub(f"pages {start[0]}-{end[-1]}", first, count=1)
    top, bottom = _ROW.search(first), _ROW.search(last)
    if top and bottom and top[1] != bottom[1]:
        first = _ROW.sub(f"rows {top[1]}-{bottom[1]}", first, count=1)
    return first


def _extract(held: IndexedSource, piece: PassageGroup, owner: str) -> Extract:
    source, contents = held
    first, last = contents[piece.positions[0]], contents[piece.positions[-1]]
    heading, texts, text = extract_text(contents, piece.positions)
    lines = [
        Line(id=source.passage_id(at), text=line, score=piece.scores.get(at, 0))
        for at, line in zip(piece.positions, texts, strict=True)
    ]
    return Extract(
        source=source.uri,
        source_id=source.id,
        locator=_locator(first.locator, last.locator),
        kind="table" if first.table else "prose",
        text=text,
        heading=heading,
        passages=tuple(lines),
        whose="" if not piece.subject else "own" if owner == piece.subject else "rival" if owner else "other",
        owner=owner,
    )
