"""Reading a Word or OpenDocument text, whose headings are often only set in bold."""

import re
from dataclasses import replace

from copydesk.contracts.sources import Document
from copydesk.readers.headings import with_headings
from copydesk.readers.html.markup import markup_blocks
from copydesk.readers.html.styles import Element
from copydesk.readers.metadata import date_of, title_of
from copydesk.readers.passages import assemble, first_title, is_fragment

_HEADING = re.compile(r"(?:[\d.]+\s+)?[^\W\d](?:[^\d:]|\b(?:19|20)\d\d\b)*")


def styled_document(root: Element, base_url: str | None, declared_title: str) -> Document:
    """Make a document from a word processor's HTML, in which the Title style is `h1.title`."""
    _mark_headers(root)
    _mark_headings(root)
    blocks = markup_blocks(root, base_url)
    title = root.xpath("normalize-space(//h1[@class='title'])")
    if title and blocks and blocks[0].text == title:
        blocks[0] = replace(blocks[0], level=0)
    return Document(
        title=first_title(title or title_of(declared_title, blocks), blocks),
        passages=tuple(assemble(with_headings(blocks))),
        published=date_of(blocks),
    )


def _mark_headings(root: Element) -> None:
    """Turn short bold paragraphs into headings, which the tables under them need as their subject."""
    for bold in root.xpath("//body/p[strong][not(.//text()[normalize-space()][not(ancestor::strong)])]"):
        text = "".join(bold.itertext()).strip()
        if is_fragment(text) and _HEADING.fullmatch(text):
            bold.tag = "h6"


def _mark_headers(root: Element) -> None:
    """Make a first row of words the header of a table with three or more columns. Few authors mark one."""
    for first in root.xpath("//table[not(.//th)]/tr[1][count(td) > 2][following-sibling::tr]"):
        texts = ["".join(cell.itertext()).strip() for cell in first]
        if all(text[:1].isalpha() and len(text) < 60 and not text.endswith(":") for text in texts[1:]):
            for cell in first:
                cell.tag = "th"
