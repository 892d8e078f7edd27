"""Splitting someone's document into sentences, each with its line and the sources that it cites."""

from collections.abc import Iterator

from copydesk.contracts.sources import Document
from copydesk.statements import documents, markdown
from copydesk.statements.claims import claims_in
from copydesk.statements.manuscript import Found

__all__ = ["Found", "in_document", "in_markdown"]


def in_markdown(text: str) -> Iterator[Found]:
    return (each.found for each in claims_in(markdown.paragraphs(text)))


def in_document(document: Document, text: str = "") -> Iterator[Found]:
    """`text` is the file itself, if it has lines to point at."""
    return (each.found for each in claims_in(documents.paragraphs(document, text)))
