"""Stored sources and their passages."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Literal, NamedTuple, Self

from pydantic import field_serializer, model_validator

from copydesk.contracts.base import Contract, Message, Sha256
from copydesk.contracts.tables import RowField, Table, TableRow, plain_row, row_fields, sparse

MAX_FILE_BYTES = 100 * 1024 * 1024
MAX_FILES = 10_000
MAX_PASSAGE_CHARS = 1_200
AS_PRINTED = "table as printed"
"""Ends the locator of a table that is kept as text."""

PassageKind = Literal["prose", "row", "code"]

_PAGES = re.compile(r"pages? (\d+)(?:-(\d+))?")
_ROW = re.compile(r"\brow (\d+)")
_PAGE_OR_ROW = re.compile(r"\b(?:pages?|row) \d[\d-]*")


class Place(NamedTuple):
    """A passage's locator as data."""

    headings: tuple[str, ...]
    """Outermost first, without page and row numbers."""
    pages: range
    """Empty if the document has no pages."""
    row: int | None

    @classmethod
    def of(cls, locator: str) -> "Place":
        pages, row = _PAGES.match(locator), _ROW.search(locator)
        headings = (heading.strip(" ,") for heading in _PAGE_OR_ROW.sub("", locator).split(" > "))
        return cls(
            tuple(filter(None, headings)),
            range(int(pages[1]), int(pages[2] or pages[1]) + 1) if pages else range(0),
            int(row[1]) if row else None,
        )


def locator_steps(locator: str) -> list[str]:
    """A locator as a reader follows it, outermost first. Unlike `Place`, it keeps page and row numbers."""
    return locator.split(" > ")


def split_passage_id(passage_id: str) -> tuple[str, int | None]:
    """The source's key and the passage's position, from an id such as `9f2c41d07be355a1:12`."""
    key, _, position = passage_id.partition(":")
    return key, int(position) if position.isdecimal() else None


class Link(Contract):
    text: str
    url: str


class Passage(Contract):
    """The unit that is searched and cited."""

    text: str
    """Plain text with no markup. A row reads `Section > Label ($ in millions) | Header: value`."""
    locator: str = ""
    """Where a reader finds it: `page 4`, `sheet Prices, row 7`, or headings joined by ` > `."""
    kind: PassageKind = "prose"
    links: tuple[Link, ...] = ()
    recognised: bool = False
    """Whether the text was read from a picture by OCR, and so may hold misread characters."""
    table: Table | None = sparse(None)
    """The table of which this is a row. All of its rows share the one object."""
    stored_row: TableRow | None = sparse(None)
    """Stored only where the row cannot be rebuilt from its text. Use `row`."""
    same_table: bool = sparse(False)
    """Stands for `table` in a document's JSON, on each row after the table's first."""

    @property
    def row(self) -> TableRow | None:
        """The row's path and its cells, each with its value, scale, unit and period."""
        return self.stored_row or (plain_row(self.table, self.text) if self.table else None)

    @property
    def fields(self) -> list[RowField]:
        """A row's label and cells as its text words them. Empty for anything but a row."""
        return row_fields(self.text, self.table, self.row) if self.kind == "row" else []

    @property
    def place(self) -> Place:
        return Place.of(self.locator)


class Document(Contract):
    """What a reader makes of a file or a page."""

    title: str
    passages: tuple[Passage, ...]
    published: date | None = None
    updated: date | None = sparse(None)
    """When a page says that it was last changed."""
    version: str = sparse("")
    """The release of a product that a page says it describes, such as `2.4.x`."""
    warnings: tuple[str, ...] = ()
    """What was left out and why, such as an unreadable page."""

    @property
    def text(self) -> str:
        return "\n\n".join(passage.text for passage in self.passages)

    @property
    def tables(self) -> list[tuple[Table, list[int]]]:
        """Each table, with the positions of its rows among the passages."""
        found: list[tuple[Table, list[int]]] = []
        for at, passage in enumerate(self.passages):
            if found and passage.table is found[-1][0]:
                found[-1][1].append(at)
            elif passage.table:
                found.append((passage.table, [at]))
        return found

    @field_serializer("passages", when_used="json")
    def _with_each_table_once(self, passages: tuple[Passage, ...]) -> Iterable[Passage]:
        return _with_each_table_once(passages)

    @model_validator(mode="after")
    def _with_shared_tables(self) -> Self:
        table = None
        for passage in self.passages:
            if passage.same_table:
                # In place, since a copy of a million rows would double the memory.
                vars(passage).update(table=table, same_table=False)
            table = passage.table or table
        return self


def _with_each_table_once(passages: Iterable[Passage]) -> Iterator[Passage]:
    table = None
    for passage in passages:
        if table and passage.table is table:
            yield passage.model_copy(update={"table": None, "same_table": True})
        else:
            table = passage.table or table
            yield passage


class SourceDetails(Contract):
    """The title, date and address that a user gave for a source. They override the document's own."""

    title: str = ""
    published: date | None = None
    public_url: str = ""


class Snapshot(Document, Message):
    """A document as stored: immutable, under the SHA-256 of its JSON."""

    stated: SourceDetails | None = sparse(None)

    @property
    def details(self) -> SourceDetails:
        """The title, date and address that references give."""
        stated = self.stated or SourceDetails()
        return SourceDetails(
            title=stated.title or self.title,
            published=stated.published or self.published,
            public_url=stated.public_url,
        )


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
    updated: date | None = sparse(None)
    """When it says that it was last changed."""
    retrieved_at: datetime
    version: str | None = None
    """The release of a product that it describes, where its address or its page says so."""
    superseded_by: str | None = None
    """The id of the source that is a newer version of the same page."""
    owner: str | None = None
    """In a report: the subject whose own site or document it is."""
    requested: str = sparse("")
    """The address that was asked for, if that led to another."""
    via: str = ""
    """The MCP server that gave it, if one did."""
    copy_of: Sha256 | None = None
    """The earlier source of which this is a syndicated copy."""
    public_url: str = sparse("")
    """Where readers can open it, if a user has said."""
    original: Sha256 | None = sparse(None)
    """The SHA-256 of the file that was read, where that is known."""
    edition: int = sparse(0)
    """No longer set. Stored catalogues have it."""
    from_run: str = sparse("")
    """The earlier run from which it was taken over, if it was."""
    open_web: bool | None = sparse(None)
    """Whether it was fetched from the public internet. None if it was stored before that was recorded."""

    @property
    def address(self) -> str:
        return self.public_url or self.uri

    @property
    def dated(self) -> date | None:
        """The last day on which it is known to have been written or changed."""
        return max(filter(None, [self.published, self.updated]), default=None)

    @property
    def key(self) -> str:
        return self.sha256[:16]

    def passage_id(self, position: int) -> str:
        return f"{self.key}:{position}"

    def excerpts(self, snapshot: Document) -> "list[Excerpt]":
        return [
            Excerpt(id=self.passage_id(at), passage=passage, source=self)
            for at, passage in enumerate(snapshot.passages)
        ]


class SourceProblem(Contract):
    """A source that could not be read, or not all of it."""

    uri: str
    cause: str
    partial: bool = False
    summed: bool = sparse(False)
    """Whether a report gives it one line with the others that have its cause."""
    passing: bool = sparse(False)
    """Whether the site was only busy, so that the page may be asked for again."""
    search: bool = sparse(False)
    """Whether `uri` names a search service that failed, and not a document."""
    dead_end: bool = sparse(False)
    """Whether it is only an address that an agent guessed, or at which the site has no page."""


class Excerpt(Contract):
    """A passage with its id and its source, as the librarian hands it out."""

    id: str
    passage: Passage
    source: Source
    score: float = 0.0
    """Its rank score in a search."""
    owner: str = sparse("")
    """The subject of the report whose own document this comes from, as the librarian decided."""

    @property
    def position(self) -> int:
        """The passage's index in its source."""
        return int(self.id.rpartition(":")[2])

    @property
    def context(self) -> str:
        """What a reader of the passage also sees: the title, the headings, the dates and the version."""
        dates = [day.isoformat() for day in (self.source.published, self.source.updated) if day]
        version = self.source.version and f"v{self.source.version}"
        return "\n".join(filter(None, [self.source.title, self.passage.locator, *dates, version]))
