"""A document under audit as plain data: enough to set it out again, with each claim in its place."""

from collections.abc import Sequence
from typing import Literal

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.request import Statement
from copydesk.statements.manuscript import Claimed, Paragraph


class Stretch(Contract):
    kind: Literal["heading", "text", "row", "note"]
    text: str
    """For a row, its label."""
    about: tuple[str, ...] = ()
    """The headings above it. Only in Markdown are they paragraphs too."""
    name: str = ""
    """What a mark calls this note or numbered item."""
    cells: tuple[tuple[str, str], ...] = ()
    """Each with its column's name."""


class Sentence(Contract):
    where: str
    """A line's number or, in a file that has no lines, a locator."""
    text: str
    wording: str
    """As it stands in the document, which for a cell is less than the claim."""


class Layout(Message):
    name: str
    paragraphs: tuple[Stretch, ...]
    claims: tuple[Sentence, ...]
    warnings: tuple[str, ...] = ()
    """What was left out, and why."""


def layout_of(
    name: str, paragraphs: Sequence[Paragraph], claims: Sequence[Claimed], warnings: tuple[str, ...]
) -> Layout:
    return Layout(
        name=name,
        warnings=warnings,
        paragraphs=tuple(
            Stretch(
                kind=each.kind,
                text=each.words.text.replace("\n", " "),
                about=each.about,
                name=each.name,
                cells=tuple((column, words.text) for column, words in each.cells),
            )
            for each in paragraphs
        ),
        claims=tuple(
            Sentence(where=where, text=said.text, wording=wording) for (where, said), wording in claims
        ),
    )


def listing_of(name: str, statements: Sequence[Statement]) -> Layout:
    """For an audit that came without its document."""
    return Layout(
        name=name,
        paragraphs=tuple(Stretch(kind="text", text=each.text) for each in statements),
        claims=tuple(Sentence(where="", text=each.text, wording=each.text) for each in statements),
    )
