"""What the rules read, and what they answer."""

from dataclasses import dataclass, field
from typing import Self

from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import Table, TableRow


@dataclass(frozen=True)
class Evidence:
    """One passage that a claim is checked against."""

    text: str
    context: str = ""
    """The title, headings and ISO date around it. A year or version there counts as stated."""
    table: Table | None = None
    row: TableRow | None = None
    id: str = ""
    about: str = ""
    """Its source's title and address, which say whose figures it holds."""
    locator: str = ""
    source: str = ""
    """The same for all passages of one source."""

    @classmethod
    def of(cls, excerpt: Excerpt) -> Self:
        passage, source = excerpt.passage, excerpt.source
        return cls(
            passage.text,
            excerpt.context,
            passage.table,
            passage.row,
            excerpt.id,
            about=f"{source.title}\n{source.uri}",
            locator=passage.locator,
            source=source.sha256,
        )


@dataclass(frozen=True)
class Violation:
    """A broken rule."""

    rule: str
    """Such as `figure`, `date`, `version`, `cell`, `quotation`, `url`, `placeholder` or `calculation`."""
    message: str
    fix: str
    """What an editor should do."""
    passage: str = field(default="", compare=False)
    """The id of the evidence that shows it."""
    missing: str = field(default="", compare=False)
    """The figure, date or version that the evidence lacks, as the claim writes it."""
    in_words: bool = field(default=False, compare=False)
    """The missing value is spelled out, or may be no quantity, so a judge has the last word on it."""


@dataclass(frozen=True)
class RuleResult:
    """All that the rules say of a claim."""

    breaches: tuple[Violation, ...] = ()
    doubts: tuple[Violation, ...] = ()
    """Values that the evidence lacks and that may follow from it, such as `twice` or `Q3`."""
    arithmetic: tuple[str, ...] = ()
    """What code worked out for a change between two cells."""


@dataclass(frozen=True)
class Match:
    """A sentence or a cell of the evidence that says just what a claim says, or has another value."""

    passages: tuple[str, ...]
    """Their ids."""
    difference: str = ""
    """Both values, in a sentence. It is empty if they agree."""
    arithmetic: tuple[str, ...] = ()
    values: tuple[str, str] | None = None
    """The claim's value and the cell's, where one figure differs."""


def difference(claimed: str, stated: str, where: str = "") -> str:
    return f"The claim says “{claimed}”; the source gives “{stated}”{f' ({where})' if where else ''}."
