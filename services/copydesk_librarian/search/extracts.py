"""Filling a limited number of characters with the best units, and wording them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from copydesk.contracts.search import Extract, Line
from copydesk_librarian.search.index import Held
from copydesk_librarian.search.wording import worded
from copydesk_librarian.volumes.volume import RECORD, Volume

_PAGES = re.compile(r"pages? (\d+)(?:-(\d+))?")
_ROW = re.compile(r"\brow (\d+)")


@dataclass
class Piece:
    """Passages of one source that are shown together."""

    source: int
    positions: list[int]
    subject: str = ""
    scores: dict[int, float] = field(default_factory=dict)
    is_exact: bool = False


class Page:
    """What is to be shown, in order. No passage is on it twice."""

    def __init__(self, held: Sequence[Held], chars: int) -> None:
        self._held = held
        self.room = chars
        self.pieces: list[Piece] = []
        self._taken: set[tuple[int, int]] = set()

    def new(self, source: int, positions: Sequence[int]) -> list[int]:
        return [at for at in positions if (source, at) not in self._taken]

    def size(self, source: int, positions: Sequence[int]) -> int:
        volume = self._held[source].volume
        if volume.tables[positions[0]] >= 0 and volume.kind_at(positions[0]) != RECORD:
            return len(worded(volume, positions).text)
        chars = volume.column("chars")
        heading = worded(volume, positions[:1]).heading
        # The count of rows in a heading can grow by this many characters.
        return sum(chars[at] + 1 for at in positions) - 1 + (len(heading) + 6 if heading else 0)

    def put(self, piece: Piece, most: int | None = None, *, onto: Piece | None = None) -> bool:
        """Says whether it fitted. `onto` is a piece of the same table that it is to join."""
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

    def put_best(self, piece: Piece, most: int) -> None:
        """As many of its matching passages as fit, best first."""
        until, onto = self.room - most, None
        for at in sorted(self.new(piece.source, [*piece.scores]), key=lambda at: -piece.scores[at]):
            one = Piece(piece.source, [at], piece.subject, {at: piece.scores[at]})
            if not self.put(one, self.room - until, onto=onto):
                return
            onto = onto or one

    def extracts(self, owners: Sequence[str]) -> list[Extract]:
        return [_extract(self._held[each.source], each, owners[each.source]) for each in self.pieces]


def runs_of(volume: Volume, positions: Sequence[int]) -> list[list[int]]:
    """The positions, parted wherever a table or a locator ends."""
    runs: list[list[int]] = []
    last: object = None
    for at in positions:
        place = volume.tables[at] if volume.tables[at] >= 0 else volume[at].locator
        if place != last:
            runs.append([])
        runs[-1].append(at)
        last = place
    return runs


def pages_of(locator: str) -> range:
    found = _PAGES.match(locator)
    return range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)


def _locator(first: str, last: str) -> str:
    """From the first passage's page or row to the last one's."""
    start, end = pages_of(first), pages_of(last)
    if start and end and end[-1] > start[0]:
        first = _PAGES.sub(f"pages {start[0]}-{end[-1]}", first, count=1)
    top, bottom = _ROW.search(first), _ROW.search(last)
    if top and bottom and top[1] != bottom[1]:
        first = _ROW.sub(f"rows {top[1]}-{bottom[1]}", first, count=1)
    return first


def _extract(held: Held, piece: Piece, owner: str) -> Extract:
    source, volume = held
    first, last = volume[piece.positions[0]], volume[piece.positions[-1]]
    heading, texts, text = worded(volume, piece.positions)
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
