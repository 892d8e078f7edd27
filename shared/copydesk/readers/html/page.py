"""Web pages."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from copydesk.contracts.sources import Document
from copydesk.contracts.versions import VERSION
from copydesk.readers.files import InputFile, as_browsers_read
from copydesk.readers.headings import with_headings
from copydesk.readers.html.markup import markup_blocks, parse
from copydesk.readers.html.styles import WITHIN, Element
from copydesk.readers.html.visitor import COMMENT, as_seen, has_switch
from copydesk.readers.html.xbrl import cover_facts
from copydesk.readers.metadata import date_of, is_filing, is_machine_name, stated_date, styled_title, title_of
from copydesk.readers.passages import assemble, first_title, one_line
from copydesk.readers.typography import is_price

_DATE_TAGS = """article:published_time og:published_time datepublished citation_publication_date citation_date
dcterms.issued dc.date.issued publish-date publish_date publication_date pubdate parsely-pub-date dc.date
date""".split()  # noqa: SIM905
_UPDATE_TAGS = (
    "article:modified_time",
    "og:updated_time",
    "datemodified",
    "dcterms.modified",
    "last-modified",
)
_VERSION_TAGS = ("docsearch:version", "readthedocs-version-slug", "docs:version")
_LAST_CHANGED = re.compile("updat|modif", re.IGNORECASE)
_ARCHIVED = re.compile(r"/web/((?:19|20)\d\d)(\d\d)(\d\d)\w*/.")
_IN_A_COMMENT = f'ancestor::*[@{WITHIN}="{COMMENT}"]'
_META_CHARSET = re.compile(rb"""<meta[^>]{1,200}charset=["']?([\w-]{1,30})""", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?:(?:[-_/?&](?:page|paged|p)[-_/=]?|[-_/])\d{1,2})?/?(?:\.\w{3,4})?$")
_PAGE_OF = re.compile(r"\bpage 1 of (?!1\b)\d+\b", re.IGNORECASE)
_UPDATED = re.compile("updat|modif|edited|expir|deadline|event", re.IGNORECASE)
_PUBLISHED = re.compile("pubdate|publish|posted|byline|entry-date|post-date", re.IGNORECASE)


def read(original: InputFile) -> Document:
    root = parse(_with_declared_charset(original).text())
    warnings = as_seen(root)
    meta = {
        (tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(): tag.get("content", "")
        for tag in reversed(root.findall(".//meta"))
    }
    base_url = original.base_url
    if (base := root.find(".//base[@href]")) is not None:
        with suppress(ValueError):
            base_url = urljoin(base_url or "", base.get("href"))
    blocks = markup_blocks(root, base_url)
    if has_switch(root):
        blocks = [
            replace(block, within=block.within or "with the page's switch as first set")
            if any(map(is_price, block.text.split("\n")))
            else block
            for block in blocks
        ]
    if following := _next_page(root, base_url or ""):
        warnings.append(f"Only one page of several was read. It goes on at {following}")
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
        updated=next(
            filter(None, map(stated_date, _update_dates(root, meta, original.base_url or ""))), None
        ),
        version=_version(root, meta),
        warnings=tuple(warnings),
    )


def _with_declared_charset(original: InputFile) -> InputFile:
    """Take a `meta` tag's character set, unless a header gave one or the bytes belie it."""
    declared = _META_CHARSET.search(original.data[:2_048])
    if original.charset or not declared or original.data.decode("utf-8", "ignore").encode() == original.data:
        return original
    charset = as_browsers_read(declared[1].decode().lower())
    try:
        original.data.decode(charset)
    except (LookupError, UnicodeError):
        return original
    return original if charset.startswith("utf") else replace(original, charset=charset)


def _next_page(root: Element, base_url: str) -> str:
    """The address of the same text's next page. A manual's next chapter has `rel="next"` too."""
    for href in root.xpath("//link[@rel='next']/@href | //a[@rel='next']/@href")[:1]:
        with suppress(ValueError):
            url = urljoin(base_url, href)
            stems = [_PAGE_NUMBER.sub("", each, count=1) for each in (base_url, url)]
            if (base_url and url != base_url and stems[0] == stems[1]) or _PAGE_OF.search(
                " ".join(root.itertext())
            ):
                return str(url)
    return ""


def _version(root: Element, meta: dict[str, str]) -> str:
    """The release that a manual's page describes, from its search tags or the label of its version menu."""
    labels = root.xpath("(//nav | //aside | //header)//*[contains(@class, 'version')][not(*)]/text()")
    for texts in ([meta[name] for name in _VERSION_TAGS if name in meta], labels):
        if len(found := {match[1] for text in texts if (match := VERSION.fullmatch(text.strip()))}) == 1:
            return str(found.pop())
    return ""


def _update_dates(root: Element, meta: dict[str, str], url: str) -> Iterator[str]:
    """Texts that may say when the page last changed. An archived copy is no newer than its capture."""
    if captured := _ARCHIVED.search(url):
        yield "-".join(captured.groups())
    yield from (meta[name] for name in _UPDATE_TAGS if name in meta)
    yield from _linked_data(root, "dateModified")
    marked = {
        time.get("datetime") or time.text or ""
        for time in root.xpath(
            f"//time[not(ancestor::li or ancestor::td or ancestor::nav or {_IN_A_COMMENT})]"
        )
        if _LAST_CHANGED.search(
            f"{time.get('class')} {time.get('itemprop')} {(time.getparent().text or '')[-30:]}"
        )
    }
    yield from marked if len(marked) == 1 else ()


def _dates(root: Element, meta: dict[str, str]) -> Iterator[str]:
    """Texts that may be the page's publication date, the most explicit first."""
    yield from (meta[name] for name in _DATE_TAGS if name in meta)
    yield from _linked_data(root, "datePublished", "datePosted")
    # A page with several dates of equal standing is an index of other pages.
    times = root.xpath(f"(//time | //*[@itemprop='datePublished'])[not({_IN_A_COMMENT})]")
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


def _linked_data(root: Element, *names: str) -> Iterator[str]:
    """The values of these JSON-LD properties, except those of reviews and comments."""
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text or "", strict=False)
            things = data.get("@graph", [data]) if isinstance(data, dict) else data
            for thing in things if isinstance(things, list) else [things]:
                if isinstance(thing, dict) and thing.get("@type") not in ("Review", "Comment"):
                    yield from (str(thing[name]) for name in names if thing.get(name))
