"""Web pages."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile
from copydesk.readers.headings import with_headings
from copydesk.readers.html.markup import markup_blocks, parse
from copydesk.readers.html.styles import Element
from copydesk.readers.html.xbrl import cover_facts
from copydesk.readers.metadata import date_of, is_filing, is_machine_name, stated_date, styled_title, title_of
from copydesk.readers.passages import assemble, first_title, one_line

_DATE_TAGS = """article:published_time og:published_time datepublished citation_publication_date citation_date
dcterms.issued dc.date.issued publish-date publish_date publication_date pubdate parsely-pub-date dc.date
date""".split()  # noqa: SIM905
_UPDATED = re.compile("updat|modif|edited|expir|deadline|event", re.IGNORECASE)
_PUBLISHED = re.compile("pubdate|publish|posted|byline|entry-date|post-date", re.IGNORECASE)


def read(original: InputFile) -> Document:
    root = parse(original.text())
    meta = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): tag.get("content", "")
        for tag in reversed(root.findall(".//meta"))
    }
    base_url = original.base_url
    if (base := root.find(".//base[@href]")) is not None:
        with suppress(ValueError):
            base_url = urljoin(base_url or "", base.get("href"))
    blocks = markup_blocks(root, base_url)
    declared = root.xpath("string(//title[not(ancestor::svg)])").strip() or meta.get("og:title", "")
    declared = one_line(declared)
    title = first_title(title_of(declared, blocks, cover_facts(root)), blocks)
    # A date on a line of its own may be anything on a web page, so only a cover's counts.
    has_cover = not declared or is_machine_name(declared) or is_filing(blocks)
    published = next(filter(None, map(stated_date, _dates(root, meta))), None)
    return Document(
        title=title or (styled_title(blocks) if declared else "") or first_title(declared, []),
        passages=tuple(assemble(with_headings(blocks))),
        published=published or (date_of(blocks) if has_cover else None),
    )


def _dates(root: Element, meta: dict[str, str]) -> Iterator[str]:
    """Texts that may be the page's publication date, the most explicit first."""
    yield from (meta[name] for name in _DATE_TAGS if name in meta)
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            yield from _linked_data_dates(json.loads(script.text or "", strict=False))
    # A page with several dates of equal standing is an index of other pages.
    times = root.xpath("//time | //*[@itemprop='datePublished']")
    marked, placed = set(), set()
    for time in times:
        if next(time.iterancestors("nav", "aside", "li", "td"), None) is not None:
            continue
        parent, previous = time.getparent(), time.getprevious()
        lead = (parent.text if previous is None else previous.tail or previous.text) or ""
        hints = " ".join([*time.keys(), *time.values(), parent.get("class", ""), lead[-30:], time.text or ""])
        value = time.get("datetime") or time.get("content") or time.text or ""
        in_sentence = len(lead.split()) > 3 or (time.tail or "").strip().endswith(".")
        if _PUBLISHED.search(hints) and "updat" not in lead.lower():
            marked.add(value)
        elif not _UPDATED.search(hints) and not in_sentence:
            placed.add(value)
    if len(found := marked or placed) == 1:
        yield from found


def _linked_data_dates(data: object) -> Iterator[str]:
    things = data.get("@graph", [data]) if isinstance(data, dict) else data
    for thing in things if isinstance(things, list) else [things]:
        if isinstance(thing, dict) and thing.get("@type") not in ("Review", "Comment"):
            yield str(thing.get("datePublished") or thing.get("datePosted"))
