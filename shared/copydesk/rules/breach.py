"""What the rules read and what they answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Evidence:
    """One cited passage."""

    text: str
    context: str = ""
    """The title, headings and ISO date around it. A year or version there counts as stated."""


@dataclass(frozen=True)
class Breach:
    """A broken rule."""

    rule: str
    """`figure`, `date`, `version`, `quotation`, `url`, `placeholder`, `calculation` or `name`."""
    message: str
    """The claim's value beside the source's nearest one."""
    fix: str
    """What an editor should do."""
