"""A table as a reader finds it: rows of text, before headers, scales and periods are worked out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from copydesk.contracts.sources import Link
from copydesk.contracts.tables import Period
from copydesk.quantities.scales import SIGNS

LABEL_CHARS = 200

_NUMBER = re.compile(
    r"(?!JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)"
    rf"[-−–+(<>~]?\s?(?:[A-Z]{{0,3}}[{SIGNS}\ufffd]?)\s?[-−(]?\s?[.,]?\d[\d.,'’ ]*"
    r"(?:[eE][-+]?\d+)?\s?[%€$£]?\)?(?: ?%)?"
    r"\*{0,3}(?: ?\(\w\))*"
)
_PERIOD = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?: ?\(\w\)|\*+)*|[A-Z]{1,3} ?\d{1,2}(?: \d{4})?|FY\d+")
_PLACEHOLDER = re.compile(
    rf"[{SIGNS}]? ?(?:[-–—−]+|[#*]+|n/?a|n[./]?m\.?|tbd|none|null|unknown|free|custom|nil|yes|no) ?%?", re.I
)
_DASH = re.compile(rf"[{SIGNS}]? ?[-–—−]+ ?%?")


class Tag(NamedTuple):
    """What inline XBRL says of a cell's figure."""

    concept: str
    magnitude: Decimal | None
    scale: int
    unit: str
    period: Period | None


class Run(NamedTuple):
    """One cell, and the columns from `start` up to `end` that it covers."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[str]
    """A cell that spans several columns or rows is repeated in each."""
    place: str = ""
    """Such as `row 7`."""
    is_header: bool = False
    """Whether the document marks it as one."""
    spans: bool = False
    links: tuple[Link, ...] = ()
    joined: frozenset[int] | None = None
    """The columns that carry on the cell to their left. By default, equal neighbours do if `spans` is set."""
    indent: float = 0
    """How far its label is set in, in points."""
    tags: Mapping[int, Tag] | None = None
    page: str = ""
    """Such as `page 4`, in a table that may cross pages."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_banner(self) -> bool:
        """One cell set across the table."""
        return self.spans and len(self.runs) == 1

    @property
    def label(self) -> str:
        return self.cells[0] if self.cells else ""

    @property
    def runs(self) -> list[Run]:
        """The filled cells, each once."""
        runs: list[Run] = []
        for at, cell in enumerate(self.cells):
            if not cell:
                continue
            repeats = self.spans and at > 0 and self.cells[at - 1] == cell
            if repeats and (self.joined is None or at in self.joined):
                runs[-1] = Run(runs[-1].start, at + 1, cell)
            else:
                runs.append(Run(at, at + 1, cell))
        return runs

    @property
    def values(self) -> list[Run]:
        """The filled cells other than the label."""
        return [run for run in self.runs if run.start]

    @property
    def has_figure(self) -> bool:
        return any(is_figure(cell) for cell in self.cells[1:] if cell)


def is_number(cell: str) -> bool:
    """Whether the cell is a quantity. A year or a quarter is not, since it may head a column."""
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell.partition(" [")[0])) and not _PERIOD.fullmatch(cell)


def is_figure(cell: str) -> bool:
    """Whether the cell is a quantity, or the dash that stands for none."""
    return is_number(cell) or _DASH.fullmatch(cell) is not None


def is_placeholder(cell: str) -> bool:
    return _PLACEHOLDER.fullmatch(cell) is not None


def figure_columns(rows: Sequence[Row]) -> set[int]:
    """The columns after the first in which most of these rows' cells are figures."""
    votes: dict[int, int] = {}
    for row in rows:
        for at, cell in enumerate(row.cells):
            if at and cell and row.label != cell:
                votes[at] = votes.get(at, 0) + (1 if is_figure(cell) else 0 if is_placeholder(cell) else -1)
    return {at for at, vote in votes.items() if vote > 0}
