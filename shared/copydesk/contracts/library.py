"""Asking the librarian."""

from typing import Annotated

from pydantic import Field

from copydesk.contracts.base import Message
from copydesk.contracts.budget import Spender
from copydesk.contracts.refresh import Reread, SourceComparison
from copydesk.contracts.sources import Document, Excerpt, Source, SourceProblem
from copydesk.contracts.tables import sparse
from copydesk.contracts.tasks import Failure
from copydesk.contracts.web import OfficialSites, WebFilters, WebResult, WebSearch


class Search(Message):
    run_id: str
    query: str
    limit: Annotated[int, Field(ge=1, le=200)] = 6
    subject: str = ""
    """Only passages that name this, or come from a source about it."""
    only: tuple[str, ...] = ()
    """Only these sources, by SHA-256, key or URI."""
    without: tuple[str, ...] = ()
    """Not these sources."""
    kinds: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    """All those of the report. The documents of one that the query names come first."""
    official_sites: OfficialSites = sparse({})


class Locate(Message):
    """Find the table rows that a sentence's figures are about."""

    run_id: str
    text: str
    only: tuple[str, ...] = ()
    """Only these sources, by SHA-256."""
    without: tuple[str, ...] = ()


class Read(Message):
    run_id: str
    ids: tuple[str, ...]
    around: Annotated[int, Field(ge=0, le=10)] = 0
    """How many neighbours to add on each side."""
    subjects: tuple[str, ...] = ()
    """All those of the report, from which each passage's `owner` is chosen."""
    official_sites: OfficialSites = sparse({})


class Discover(Message):
    """Ask a search service, or add one page to a run's sources."""

    spender: Spender
    service: str
    """`web`, `mcp:<name>`, `url` to fetch the query itself, or `link` to do so if a source links to it."""
    query: str
    """A run pays for the same search once."""
    subject: str = ""
    """What the query is about, for an MCP server that looks a product up first."""
    fetch: int = 0
    """How many of a search's first results to store, for a caller that has no model to choose among them."""
    filters: WebFilters = WebFilters()
    users_words: str = ""
    """What the user wrote. Its names and figures may be sent out, even if a private source has them."""


class Preview(Message):
    """Read a page, or an earlier run's sources, without storing anything."""

    url: str = ""
    again: Reread | None = None


class Previewed(Message):
    document: Document | None = None
    comparison: SourceComparison | None = None
    cause: str = ""


class Excerpts(Message):
    excerpts: tuple[Excerpt, ...] = ()
    pending: bool = False
    """The librarian is still reading: ask again."""


class Discovered(Message):
    results: tuple[WebResult, ...] = ()
    sources: tuple[str, ...] = ()
    withheld: str = ""
    """Why the query or the address was not sent."""
    problems: tuple[SourceProblem, ...] = ()
    failure: Failure | None = None
    deferred: bool = False
    has_sources: bool = False
    """After a search that could not be made: whether the run has evidence without it."""


class SourcesStored(Message):
    """An entry of a run's catalogue, on `copydesk.sources.<run>`."""

    sources: tuple[Source, ...] = ()
    problems: tuple[SourceProblem, ...] = ()
    searches: tuple[WebSearch, ...] = sparse(())


class Deleted(Message):
    """Runs have been deleted. Every librarian clears its cache, and answers with the same."""

    id: str
