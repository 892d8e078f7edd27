"""Reading an earlier run's sources again, and what came of it."""

from datetime import date
from typing import Literal

from pydantic import Field

from copydesk.contracts.base import Contract, Relayed
from copydesk.contracts.plan import Question
from copydesk.contracts.request import SourceRef


class SourceChange(Contract):
    uri: str
    change: Literal["changed", "new", "vanished"]


class Reread(Contract):
    """The librarian's task in a refresh."""

    since_run: str
    sources: tuple[Relayed[SourceRef], ...]
    passages: tuple[str, ...]
    """The earlier run's passages that are to be traced."""
    searches: tuple[str, ...] = ()
    """To repeat with the run's search services."""
    questions: tuple[Question, ...] = ()
    """Those to match against whatever is new."""


class PassageTrace(Contract):
    """What has become of a passage."""

    uri: str
    fate: Literal["same", "changed", "removed", "vanished"]
    """`vanished` means that its whole source can no longer be read. The old snapshot is kept."""
    id: str
    """The passage's id now or, if it has changed, the id of the passage that replaced it."""
    lost_words: tuple[str, ...] = ()
    """Terms of the headings that it used to stand under, and no longer does."""
    published: date | None = None


class SourceComparison(Contract):
    """How the sources differ from those of the earlier run."""

    output: Literal["comparison"] = "comparison"
    sources: tuple[SourceChange, ...]
    traces: dict[str, PassageTrace]
    fresh: tuple[str, ...]
    """What was not there before: the SHA-256 of each new source, and the id of each new passage of others."""
    news: dict[str, str] = Field(default_factory=dict)
    """By question: a fresh passage that bears on it."""
