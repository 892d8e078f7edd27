"""Making a document of a format that has been converted to HTML."""

from datetime import date
from html import escape

from copydesk.contracts.sources import Document
from copydesk.readers.html.markup import markup_blocks, parse
from copydesk.readers.passages import assemble, first_title, one_line

NOT_INCLUDED = "It includes other files, which are read only if they are sources too."
"""A reader opens no file and no address, whatever a document asks for."""


def document_from(
    html: str, base_url: str | None, title: str = "", published: date | None = None
) -> Document:
    blocks = markup_blocks(parse(html), base_url)
    return Document(
        title=first_title(one_line(title), blocks), passages=tuple(assemble(blocks)), published=published
    )


def element(tag: str, inner: str, **attributes: object) -> str:
    """Write an HTML element. Empty attributes are left out, and `label` ends the locator of its content."""
    names = {"label": "data-copydesk-label"}
    given = "".join(f' {names.get(k, k)}="{escape(str(v))}"' for k, v in attributes.items() if v)
    return f"<{tag}{given}>{inner}</{tag}>"


def heading(level: int, inner: str) -> str:
    return element(f"h{min(max(level, 1), 6)}", inner)
