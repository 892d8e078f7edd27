"""A document under audit, in the one form that every format is brought to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from copydesk.contracts.request import Statement


class Found(NamedTuple):
    where: str
    """A line's number or, in a file that has no lines, a locator."""
    statement: Statement


class Link(NamedTuple):
    start: int
    end: int
    target: str


@dataclass(frozen=True)
class Words:
    """A stretch of text with no markup. Its citation marks are still in it."""

    text: str
    links: tuple[Link, ...] = ()
    code: tuple[tuple[int, int], ...] = ()
    """Where brackets are no citation."""


@dataclass(frozen=True)
class Paragraph:
    kind: Literal["heading", "text", "row", "note"]
    words: Words
    """For a row, its label."""
    where: Callable[[int], str]
    """From a position in the text."""
    about: tuple[str, ...] = ()
    """The headings and labels above it."""
    name: str = ""
    """What a mark calls this note or numbered item."""
    cells: tuple[tuple[str, Words], ...] = field(default=())
    """Each with its column's name."""


class Claimed(NamedTuple):
    found: Found
    wording: str
    """As it stands in the document, which for a cell is less than the claim."""
