"""What the rules read and what they answer."""

from dataclasses import dataclass, field
from typing import Self

from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import Table, TableRow

OPENING_PASSAGES = 40


@dataclass(frozen=True)
class Evidence:
    """One cited passage."""

    text: str
    context: str = ""
    """The title, headings and ISO date around it. A year or version there counts as stated."""
    table: Table | None = None
    row: TableRow | None = None
    id: str = ""
    about: str = ""
    """Its source's title and address, which name whoever its figures are about."""
    heading: str = ""
    """The nearest one above it."""
    opening: bool = False
    """It stands at the start of its source, where a document introduces its subject."""

    @classmethod
    def of(cls, excerpt: Excerpt) -> Self:
        passage, source = excerpt.passage, excerpt.source
        position = excerpt.id.rpartition(":")[2]
        return cls(
            passage.text,
            excerpt.context,
            passage.table,
            passage.row,
            excerpt.id,
            about=f"{source.title}\n{source.uri}",
            heading=passage.locator.rpartition(" > ")[2],
            opening=position.isdecimal() and int(position) < OPENING_PASSAGES and passage.kind == "prose",
        )


@dataclass(frozen=True)
class Breach:
    """A broken rule, or a doubt."""

    rule: str
    """`figure`, `date`, `version`, `quotation`, `url`, `placeholder`, `calculation` or `name`."""
    message: str
    """The claim's value, beside the source's for the same measure if it has one."""
    fix: str
    """What an editor should do."""
    contradicts: bool = field(default=False, compare=False)
    """The evidence gives another value for the same thing."""
    passage: str = field(default="", compare=False)
    """The id of the evidence that shows it."""
    value: str = field(default="", compare=False)
    """The figure, date or version as the claim writes it."""


@dataclass(frozen=True)
class Examination:
    """All that code can say of a claim."""

    breaches: tuple[Breach, ...] = ()
    """Where code is sure. These are final."""
    doubts: tuple[Breach, ...] = ()
    """Where it is not. A judge must rule on each."""
    arithmetic: tuple[str, ...] = ()
    """What code worked out for figures that no passage states."""
    bound: bool = False
    """Each figure is the source's for the measure and period named, and the claim says nothing more."""


CHECK_IT = "Check it against the source, and name the measure and period as the source does."
FIXES = {
    "figure": "Use the source's figure with its unit, or cite a passage that states yours. "
    "Say “about” if you round, and give the calculation if you computed it.",
    "date": "Use the source's date, no more precisely than it does, or cite a passage that states yours.",
    "version": "Use the source's version, or cite a passage that states yours.",
}


def mismatch(rule: str, claimed: str, nearest: str) -> Breach:
    """`nearest` is the source's value for the same thing, if it has one."""
    beside = f"the source gives “{nearest}”" if nearest else f"no {rule} for the same thing was found"
    message = f"The claim says “{claimed}”; {beside}."
    return Breach(rule, message, FIXES[rule], contradicts=bool(nearest), value=claimed)
