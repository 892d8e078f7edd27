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


_FIXES = {
    "figure": "Use the source's figure with its unit, or cite a passage that states yours. "
    "Say “about” if you round, and give the calculation if you computed it.",
    "date": "Use the source's date, no more precisely than it does, or cite a passage that states yours.",
    "version": "Use the source's version, or cite a passage that states yours.",
}


def mismatch(rule: str, claimed: str, nearest: str) -> Breach:
    beside = f"the source's nearest is “{nearest}”" if nearest else f"the source gives no {rule}"
    return Breach(rule, f"The claim says “{claimed}”; {beside}.", _FIXES[rule])
