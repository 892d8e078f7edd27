"""What an agent is shown of a run's sources: whole tables and stretches of prose, within a size."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from copydesk.contracts.base import Contract, Message, Name, Relayed, Strict
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.contracts.tables import sparse
from copydesk.contracts.web import OfficialSites

DEFAULT_CHARS = 12_000
MAX_CHARS = 200_000

Query = Annotated[str, StringConstraints(pattern=r"\S", max_length=4_000)]
Subject = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class SearchQuery(Strict):
    """What to search for, or to read."""

    queries: Annotated[tuple[Query, ...], Field(max_length=32)] = ()
    """One for each table or section, in the source's own words."""
    read: Annotated[tuple[Query, ...], Field(max_length=32)] = ()
    """`sources`, a source's id or name, or one and `outline`, `page 4`, `find WORD`, or a heading."""
    subject: Subject = ""
    """Its own documents come first, and others count only where they name it."""
    chars: Annotated[int, Field(ge=1, le=MAX_CHARS)] = DEFAULT_CHARS
    """The most text to return, which all the queries and reads share."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.queries or self.read):
            raise ValueError("give a query, or something to read")
        return self


class SearchRequest(Message):
    """Search or read a run's sources, or sources that belong to no run."""

    wanted: Relayed[SearchQuery]
    run_id: Name | None = None
    sources: Annotated[tuple[Relayed[SourceRef], ...], Field(max_length=MAX_FILES)] = ()
    subjects: tuple[str, ...] = ()
    """All those of the report. The documents of one that a query names come first."""
    official_sites: OfficialSites = sparse({})
    about: str = ""
    """The subject to take for a query that names none."""
    only: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()


class Line(Contract):
    """One passage of an extract, which is what a claim cites."""

    id: str
    text: str
    score: float = 0.0
    """How well it matches by itself. 0 if it is only there as context."""


class Extract(Contract):
    """A table, some rows of one, a stretch of prose, or an outline."""

    source: str
    """Its name or address."""
    source_id: str = ""
    locator: str = ""
    kind: Literal["prose", "table", "outline"] = "prose"
    text: str
    """The heading, then each passage on a line."""
    heading: str = ""
    """A table's title, and how many of its rows these are if they are not all."""
    passages: tuple[Line, ...] = ()
    whose: Literal["", "own", "rival", "other"] = ""
    """Where there is a subject: whether the source is its own, another subject's, or neither."""
    owner: str = ""
    """The subject whose own document this is."""


class SearchResult(Message):
    extracts: tuple[Extract, ...] = ()
    """Best first."""
    notes: tuple[str, ...] = ()
    """What could not be read or found, and how to read on."""
    refused: str = ""
    """Why there was nothing to search."""
    pending: bool = False
    """The librarian is still reading: ask again."""
