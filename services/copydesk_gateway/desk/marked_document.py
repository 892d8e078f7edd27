"""A checked document in its own words, with each finding beside the paragraph that it is about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.checking.document import CheckedDocument, Paragraph, Place, locate_claims
from copydesk.checking.findings import ClaimResult

_OPENING = re.compile(r"[^\w\s]*$")
_CLOSING = re.compile(r"[^\w\s]*")

Marked = list[tuple[str, ClaimResult | None]]
"""A text in pieces, each with the claim that it is."""


class MarkedBlock(NamedTuple):
    """A paragraph, or a whole table."""

    first: Paragraph
    headings: list[tuple[int, str]]
    """Those that begin here and are no paragraphs themselves, each with its depth."""
    rows: list[list[Marked]]
    """A paragraph is one row of one cell."""
    findings: list[ClaimResult]


def mark_up(document: CheckedDocument, claims: Sequence[ClaimResult]) -> list[MarkedBlock]:
    texts = [text for each in document.paragraphs for text in _texts(each)]
    places = locate_claims([claim.wording for claim in document.claims], texts)
    within: dict[int, list[tuple[Place, ClaimResult]]] = defaultdict(list)
    for claim in claims:
        place = places[claim.position] if claim.position >= 0 else Place(0, 0, 0)
        within[place.paragraph].append((place, claim))
    found: list[MarkedBlock] = []
    end, above = 0, tuple[str, ...]()
    has_headings = any(each.kind == "heading" for each in document.paragraphs)
    for paragraph in document.paragraphs:
        own = range(end, end := end + len(_texts(paragraph)))
        if not (found and _continues(found[-1].first, paragraph)):
            about = above if has_headings or paragraph.kind == "note" else paragraph.about
            new = [
                (depth, name) for depth, name in enumerate(about) if about[: depth + 1] != above[: depth + 1]
            ]
            found.append(MarkedBlock(paragraph, new, [], []))
            above = about
        found[-1].rows.append([[*_pieces(texts[at], within[at])] for at in own])
        found[-1].findings.extend(claim for at in own for _, claim in within[at])
    return found


def _texts(paragraph: Paragraph) -> list[str]:
    return [paragraph.text, *(text for _, text in paragraph.cells)]


def _continues(above: Paragraph, row: Paragraph) -> bool:
    return above.kind == row.kind == "row" and [n for n, _ in above.cells] == [n for n, _ in row.cells]


def _pieces(
    text: str, claims: Sequence[tuple[Place, ClaimResult]]
) -> Iterator[tuple[str, ClaimResult | None]]:
    """Split a text at its claims, widening each to take in a currency sign and the full stop."""
    done = 0
    for (_, start, end), claim in claims:
        if end > start >= done:
            opening, closing = _OPENING.search(text, done, start), _CLOSING.match(text, end)
            start = opening.start() if opening else start
            yield text[done:start], None
            yield text[start : (done := closing.end() if closing else end)], claim
    yield text[done:], None
