"""Stored sources and their passages."""

from datetime import date, datetime
from typing import Literal

from copydesk.contracts.base import Contract, Message, Sha256

MAX_FILE_BYTES = 100 * 1024 * 1024
MAX_FILES = 10_000
MAX_PASSAGE_CHARS = 1_200

PassageKind = Literal["prose", "row", "code"]


class Link(Contract):
    text: str
    url: str


class Passage(Contract):
    """The unit that is searched and cited."""

    text: str
    """Plain text with no markup. A row reads `Header: value | Header: value`."""
    locator: str = ""
    """Where a reader finds it: `page 4`, `sheet Prices, row 7`, or headings joined by ` > `."""
    kind: PassageKind = "prose"
    links: tuple[Link, ...] = ()
    recognised: bool = False
    """Whether the text was read from a picture by OCR, and so may hold misread characters."""


class Document(Contract):
    """What a reader makes of a file or a page."""

    title: str
    passages: tuple[Passage, ...]
    published: date | None = None
    warnings: tuple[str, ...] = ()
    """What was left out and why, such as an unreadable page."""

    @property
    def text(self) -> str:
        return "\n\n".join(passage.text for passage in self.passages)


class Snapshot(Document, Message):
    """A document as stored: immutable, under the SHA-256 of its JSON."""


class Source(Message):
    """A snapshot's entry in one run's catalogue."""

    id: str = ""
    """`s1`, `s2` and so on, from its place in the catalogue."""
    sha256: Sha256
    """Names the snapshot in the object store."""
    uri: str
    title: str
    lead: str = ""
    """Its first words, which tell what it is about when the title does not."""
    kind: str = "document"
    """Such as `engineering blog`, `job post`, `filing` or `press release`."""
    published: date | None = None
    retrieved_at: datetime
    via: str = ""
    """The MCP server that gave it, if one did."""
    copy_of: Sha256 | None = None
    """The earlier source of which this is a syndicated copy."""

    @property
    def key(self) -> str:
        return self.sha256[:16]

    def passage_id(self, position: int) -> str:
        return f"{self.key}:{position}"

    def excerpts(self, snapshot: Document) -> "list[Excerpt]":
        return [
            Excerpt(id=self.passage_id(at), passage=each, source=self)
            for at, each in enumerate(snapshot.passages)
        ]


class SourceProblem(Contract):
    """A source that could not be read, or not all of it."""

    uri: str
    cause: str
    partial: bool = False


class Excerpt(Contract):
    """A passage with its id and its source, as the librarian hands it out."""

    id: str
    passage: Passage
    source: Source
    score: float = 0.0
    """Its rank score in a search."""

    @property
    def context(self) -> str:
        """What a reader of the passage also sees: the title, the headings and the date."""
        published = self.source.published.isoformat() if self.source.published else ""
        return "\n".join(filter(None, [self.source.title, self.passage.locator, published]))
