"""What a user asks for."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from copydesk.contracts.base import Message, Name, Sha256, Strict
from copydesk.contracts.sources import MAX_FILES
from copydesk.contracts.tables import sparse
from copydesk.contracts.web import Domain, OfficialSites

Engine = Literal["claude", "extractive"]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Budget = Annotated[Decimal, Field(gt=0, le=100_000, allow_inf_nan=False)]


def _whole_date(value: object) -> object:
    # Pydantic would take a bare 2024 for seconds since 1970.
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) and value is not None:
        raise ValueError("write the date as YYYY-MM-DD")
    return value


OptionalDate = Annotated[date | None, BeforeValidator(_whole_date)]


class SourceRef(Strict):
    """One of a URL, a text with a name, an upload, a collection or a run. Never a path on a server."""

    url: Annotated[str, StringConstraints(max_length=4_000)] | None = None
    name: Annotated[str, StringConstraints(min_length=1, max_length=1_000)] | None = None
    text: str | None = None
    upload: Sha256 | None = None
    """A file's bytes in the object store."""
    collection: Name | None = None
    """A folder that the operator has exposed under this name."""
    run: Name | None = sparse(None)
    """An earlier run, whose sources are taken as it stored them."""
    unreadable: str | None = None
    """Why the sender could not upload the named file, so that the report can say so."""
    kind: Phrase | None = None
    """What sort of source this is, where Copydesk should not work it out."""
    title: Phrase | None = sparse(None)
    """In place of its own. In a collection or an archive it stands before each file's own."""
    published: OptionalDate = sparse(None)
    """As YYYY-MM-DD, in place of the date that it states."""
    public_url: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4_000)] | None = sparse(
        None
    )
    """Where readers can open it. References link there, and it is never fetched."""

    @property
    def details(self) -> dict[str, object]:
        """What the user has said of it, which holds for a later copy too."""
        return self.model_dump(include={"kind", "title", "published", "public_url"}, exclude_none=True)

    @field_validator("public_url")
    @classmethod
    def _is_on_the_web(cls, url: str | None) -> str | None:
        if url is not None and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            raise ValueError("must start with http:// or https://")
        return url

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        forms = (self.url, self.text, self.upload, self.collection, self.run, self.unreadable)
        if sum(each is not None for each in forms) != 1:
            raise ValueError("give exactly one of url, text, upload, collection and run")
        if self.run is not None and self.details:
            raise ValueError("a run's sources keep the kinds, titles, dates and addresses that they have")
        if self.url is not None and urlsplit(self.url).scheme not in ("http", "https"):
            raise ValueError("url must start with http:// or https://")
        if self.upload is not None and self.name is None:
            raise ValueError("an upload needs a name")
        return self


class Statement(Strict):
    """A sentence that someone else wrote, to be audited."""

    text: Annotated[str, StringConstraints(min_length=1, max_length=4_000)]
    about: str = ""
    """The headings above it, which help to find its evidence."""
    links: tuple[str, ...] = ()
    """The sources that the document itself cites for it."""
    broken: tuple[str, ...] = sparse(())
    """Why each of its citations that leads to no source does not, as a whole sentence."""
    miscounted: str = sparse("")
    """For a table's total that does not add up: how it differs, as a whole sentence."""
    evidence: str | None = None
    """The cited text itself, in place of a search."""


class Refresh(Strict):
    of: Name
    """The run whose report is to be brought up to date."""
    known_sources: bool = False
    """Repeat no search, and add nothing new."""


class AuditedFile(Strict):
    """The document that a request's statements come from, as hashes in the object store."""

    layout: Sha256
    """Its paragraphs and sentences as they were read, which a later reader might split otherwise."""
    word_file: Sha256 | None = None
    """Its own bytes, if it is a Word file, which then takes the comments."""


class ResearchRequest(Strict, Message):
    """Published as plain JSON to `copydesk.requests`."""

    id: Name | None = None
    """A repeated id starts no second run."""
    question: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4_000)]
    pipeline: Name = "general"
    subjects: Annotated[tuple[Phrase, ...], Field(max_length=8)] = ()
    sources: Annotated[tuple[SourceRef, ...], Field(max_length=MAX_FILES)] = ()
    web: bool = False
    sites: Annotated[tuple[Domain, ...], Field(max_length=20)] = sparse(())
    """Search and read only these domains and their subdomains. Sources that you name are always read."""
    exclude_sites: Annotated[tuple[Domain, ...], Field(max_length=100)] = sparse(())
    """Never read these domains or their subdomains."""
    since: OptionalDate = sparse(None)
    """As YYYY-MM-DD. Leave out pages that are known to be older."""
    official_sites: Annotated[OfficialSites, Field(max_length=20)] = sparse({})
    """By subject, the domains that speak for it."""
    mcp: Annotated[tuple[Name, ...], Field(max_length=10)] = ()
    """Names of MCP servers that the operator has configured."""
    language: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$")] = "en"
    words: Annotated[int, Field(ge=50, le=20_000)] | None = None
    audience: Annotated[str, StringConstraints(max_length=1_000)] = ""
    dimensions: Annotated[tuple[Phrase, ...], Field(max_length=10)] = ()
    keywords: Annotated[tuple[Phrase, ...], Field(max_length=20)] = ()
    voice: Annotated[str, StringConstraints(max_length=30_000)] = ""
    """The text of a style guide."""
    budget_usd: Budget | None = None
    within_default_budget: bool = False
    """`budget_usd` can only lower the orchestrator's own default."""
    engine: Engine = "claude"
    approve_plan: bool = False
    """Pause after planning, until a person approves or edits the plan."""
    nli: bool = False
    """Add the local entailment model to the support score."""
    statements: Annotated[tuple[Statement, ...], Field(max_length=20_000)] = ()
    """Audit these instead of writing a report."""
    audited: AuditedFile | None = sparse(None)
    """Set when a check starts, so that the document can be shown marked up."""
    refresh: Refresh | None = None
    """Start from an earlier run's report, with its pipeline and plan."""
    follows: Name | None = sparse(None)
    """The run on whose report this is a further question. Its research starts from that report's claims."""
    by: Annotated[str, StringConstraints(max_length=200)] = sparse("")
    """Who started it. The gateway records the name of the caller's token instead."""
    urgent: bool = sparse(False)
    """A person is waiting for it, so it does not queue behind the runs that are not urgent."""

    def repeats(self, earlier: "ResearchRequest") -> bool:
        """Whether this asks for the same work as an earlier request, and so may share its id."""
        mine, theirs = (
            (request.question, request.statements, request.follows, request.refresh and request.refresh.of)
            for request in (self, earlier)
        )
        return mine == theirs

    @property
    def is_check(self) -> bool:
        """Whether it checks someone else's document instead of asking for a report."""
        return bool(self.statements)

    @field_validator("question")
    @classmethod
    def _asks_something(cls, question: str) -> str:
        if not any(map(str.isalnum, question)):
            raise ValueError("is empty; say what the report should answer")
        return question

    @field_validator("official_sites", mode="before")
    @classmethod
    def _as_lists_by_subject(cls, given: object) -> object:
        """Also take a subject's one domain by itself, and a list of `SUBJECT=DOMAIN`."""
        if isinstance(given, dict):
            return {name: [each] if isinstance(each, str) else each for name, each in given.items()}
        if not isinstance(given, list | tuple):
            return given
        sites: dict[str, list[str]] = {}
        for subject, _, domain in (str(pair).rpartition("=") for pair in given):
            if not subject.strip():
                raise ValueError("write each as SUBJECT=DOMAIN, such as Acme=acme.com")
            sites.setdefault(subject.strip(), []).append(domain)
        return sites

    @field_validator("subjects", "dimensions", "keywords", "mcp")
    @classmethod
    def _each_once(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        first: dict[str, str] = {}
        for value in values:
            first.setdefault(value.casefold(), value)
        return tuple(first.values())

    @model_validator(mode="after")
    def _has_something_to_read(self) -> Self:
        if not (self.sources or self.web or self.mcp or any(s.evidence is not None for s in self.statements)):
            raise ValueError("there is nothing to read; give a source, or allow web search")
        return self
