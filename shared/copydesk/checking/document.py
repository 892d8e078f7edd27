"""A checked document as plain data. It is stored with its run, so that it can be shown marked up."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, get_args

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.request import Statement
from copydesk.contracts.verdict import AuditFinding

NOT_SUPPORTED: tuple[AuditFinding, ...] = tuple(
    name for name in get_args(AuditFinding) if name != "supported"
)


class Paragraph(Contract):
    kind: Literal["heading", "text", "row", "note"]
    text: str
    """For a row, its label."""
    about: tuple[str, ...] = ()
    """The headings above it. Only in Markdown are they paragraphs too."""
    name: str = ""
    """What a mark calls this note or numbered item."""
    cells: tuple[tuple[str, str], ...] = ()
    """Each with its column's name."""


class DocumentClaim(Contract):
    """A sentence or table cell that asserts something."""

    where: str
    """A line number or, in a file that has no lines, a locator."""
    text: str
    wording: str
    """As it stands in the document. A cell's `text` also has its row and column."""
    about: str = ""
    """The headings above it."""
    links: tuple[str, ...] = ()
    """What it cites."""
    broken: tuple[str, ...] = ()
    """A sentence for each of its citations that leads to no source."""
    miscounted: str = ""
    """For a table's total that does not add up: how it differs."""

    @property
    def statement(self) -> Statement:
        return Statement(**self.model_dump(exclude={"where", "wording"}))


class CheckedDocument(Message):
    name: str
    paragraphs: tuple[Paragraph, ...]
    claims: tuple[DocumentClaim, ...]
    warnings: tuple[str, ...] = ()
    """What may have been misread, and why."""
    gaps: tuple[str, ...] = ()
    """What was left unchecked. Each is a `could_not_check` finding on the whole document."""
    fail_on: tuple[AuditFinding, ...] = NOT_SUPPORTED
    """The findings that count as problems in it. The others are notes."""

    @classmethod
    def of_statements(cls, name: str, statements: Sequence[Statement]) -> Self:
        """Stand in for the document of a check that was sent as bare sentences."""
        return cls(
            name=name,
            paragraphs=tuple(Paragraph(kind="text", text=statement.text) for statement in statements),
            claims=tuple(
                DocumentClaim(where="", wording=statement.text, **statement.model_dump(exclude={"evidence"}))
                for statement in statements
            ),
        )


_LETTER = re.compile(r"[^\W_]")
_MOST_SKIPPED = 200
"""How many letters may stand between two words of a sentence: room for a citation."""


class Place(NamedTuple):
    paragraph: int
    start: int
    end: int


def locate_claims(wordings: Sequence[str], texts: Sequence[str]) -> list[Place]:
    """Find each claim's position among the paragraphs.

    The search goes in reading order, so that a repeated sentence is found at each of its places.
    """
    found, last = [], Place(0, 0, 0)
    for wording in wordings:
        words = ["".join(_LETTER.findall(each)) for each in wording.split()]
        spans = (
            (at, _span(words, texts[at], last.end if at == last.paragraph else 0))
            for at in range(last.paragraph, len(texts))
        )
        place = next((Place(at, *span) for at, span in spans if span), None)
        found.append(place or last._replace(start=last.end))
        last = place or last
    return found


def _span(words: Sequence[str], text: str, start: int) -> tuple[int, int] | None:
    """Find the shortest stretch of `text` that has these words in order.

    Only letters and digits are compared, and a citation may stand between two words.
    """
    if not (words := [word for word in words if word]) or words[0][0] not in text:
        return None
    places = [match.start() for match in _LETTER.finditer(text, start)]
    letters = "".join(text[each] for each in places)
    best: tuple[int, int] | None = None
    for first in re.finditer(f"(?={re.escape(words[0])})", letters):
        end = first.start()
        for word in words:
            if (at := letters.find(word, end, end + _MOST_SKIPPED + len(word))) < 0:
                break
            end = at + len(word)
        else:
            best = best if best and best[1] - best[0] <= end - first.start() else (first.start(), end)
    return best and (places[best[0]], places[best[1] - 1] + 1)
