"""HTML elements as blocks. Markdown and Word documents are read through this too."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree  # type: ignore[import-untyped]

from copydesk.contracts.sources import Link
from copydesk.readers.files import Unreadable
from copydesk.readers.formulas import spell_formulas
from copydesk.readers.html.cards import Box, with_cards
from copydesk.readers.html.note_marks import spell_note_marks
from copydesk.readers.html.styles import (
    WITHIN,
    Element,
    Visibility,
    breaks_page,
    icon_name,
    is_bold,
    is_large,
    is_raised,
)
from copydesk.readers.html.tables import adopt_aria_tables, is_data_table, table_rows
from copydesk.readers.html.xbrl import Tags
from copydesk.readers.passages import Block, locate, one_line, visible
from copydesk.readers.tables.blocks import table_blocks
from copydesk.readers.tables.context import TextAboveTracker
from copydesk.readers.typography import KEEPS_CITATIONS, subscript, superscript
from copydesk.text import clip

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details div dl dt fieldset figcaption
    figure footer form header hgroup hr legend li main ol p pre section summary table tbody td tfoot th thead
    tr ul""".split()  # noqa: SIM905
).union(_HEADINGS)
_BOXED_INLINE = frozenset({"span", "a", "small", "label", "time", "data"})
_WOULD_FUSE = re.compile(r"\d\d|[^\W\d][$€£¥]|\d[$€£¥]|[a-z][A-Z\d]|\d[A-Za-z]")
_SPLIT_PRICE = re.compile(r"[$€£¥₹]\n\d|[$€£¥₹]?[\d,.]+\n(?:[.,]\d\d(?!\d)|€$)")
_COPYRIGHT = re.compile(r"(?:©|\(c\)|copyright)\s*(?:©|\(c\)|\d{4})", re.IGNORECASE)
_PAGE_FOOT = re.compile(r"(?:.{0,80}\| ?|[A-Z]-|- ?)?\d{1,3}(?: ?-)?")
_BREAK = "\ue000\ue001"
_MOST_NESTED_TABLES = 20
_TERM_CHARS = 80


def parse(html: str) -> Element:
    # The parser drops what follows a closing body or html tag, which browsers show.
    html = re.sub(r"</(?:body|html)\s*>", "", html, flags=re.IGNORECASE)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(visible(html).encode(), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise Unreadable("The page is corrupt, or its elements nest too deeply. Save it as a PDF.")
    return etree.Element("html") if root is None else root


def markup_blocks(root: Element, base_url: str | None) -> list[Block]:
    adopt_aria_tables(root)
    spell_formulas(root)
    if KEEPS_CITATIONS.get():
        spell_note_marks(root)
    walk = _Walk(Visibility(root), base_url, tags=Tags(root))
    walk.read(root)
    return [block for block in with_cards(walk.blocks, walk.boxes[0]) if block.text]


@dataclass(frozen=True, slots=True)
class _Enclosing:
    """What the enclosing elements make of a text: a heading, a list item, code, a link or bold type."""

    level: int = 0
    item: bool = False
    code: bool = False
    label: str = ""
    href: str | None = None
    content: bool = False
    margin: bool = False
    bold: bool = False


class _Walk:
    """One pass over an element, without recursion, since real pages leave thousands of tags open."""

    def __init__(
        self, visibility: Visibility, base_url: str | None, tables_deep: int = 0, tags: Tags | None = None
    ) -> None:
        self._tags, self._surroundings = tags, TextAboveTracker()
        self._all_bold = True
        self.blocks: list[Block] = []
        self.boxes = [Box(0)]
        self._visibility, self._base_url, self._tables_deep = visibility, base_url, tables_deep
        self._enclosings = [_Enclosing()]
        self._runs: list[tuple[str, str | None]] = []
        self._boundary = False
        self._term = ""

    def read(self, root: Element) -> None:
        walker = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in walker:
            if event == "start":
                if not self._open(element):
                    skipped = element
                    walker.skip_subtree()
                continue
            if element is not skipped:
                self._close(element)
            if element is not root:
                self._add(element.tail)
        self._flush()
        self.boxes[0].cards = [card for box in self.boxes[0].children for card in box.cards]

    def _open(self, element: Element) -> bool:
        """Enter the element, or return False when its content is unseen or already dealt with."""
        tag = element.tag
        if not isinstance(tag, str) or not self._visibility.shows(element, in_cell=self._tables_deep > 0):
            self._boundary = True
            return False
        if (tag in ("sup", "sub") or is_raised(element)) and not self._enclosings[-1].code:
            self._add_shifted(element)
            return False
        if tag in ("img", "svg") or (tag == "i" and not element.text and not len(element)):
            # Only in a cell does an icon state a fact, such as "Included".
            if self._tables_deep and (name := icon_name(element)):
                self._add(f" {name} ")
            self._boundary = True
            return False
        if tag == "input" and element.get("type") == "checkbox" and self._tables_deep:
            self._add("No" if element.get("checked") is None else "Yes")
        if WITHIN in element.attrib and tag not in _BLOCKS:
            tag = element.tag = "div"
        if self.blocks and breaks_page(element):
            self._flush()
            if self.blocks[-1].kind == "text" and _PAGE_FOOT.fullmatch(self.blocks[-1].text):
                # Emptied and not removed, since boxes count blocks.
                self.blocks[-1] = Block("text", "")
        if tag == "br":
            self._add("\n" if self._enclosings[-1].code else _BREAK)
        if tag == "table" and self._tables_deep < _MOST_NESTED_TABLES and is_data_table(element):
            self._flush()
            self._add_table(element)
            return False
        if tag in _BLOCKS and not (self._enclosings[-1].code or self._enclosings[-1].level):
            self._flush()
            self.boxes.append(Box(len(self.blocks), frozenset(element.get("class", "").split())))
        enclosing = self._enclosing(element)
        bold = is_bold(element, inherited=enclosing.bold) or is_large(element)
        self._enclosings.append(enclosing if bold == enclosing.bold else replace(enclosing, bold=bold))
        self._add(element.text)
        return True

    def _enclosing(self, element: Element) -> _Enclosing:
        outer, tag = self._enclosings[-1], element.tag
        if label := element.get("data-copydesk-label"):
            return replace(outer, label=label)
        if tag in _HEADINGS and not outer.code:
            if outer.level:
                self._add(" ")
            return replace(outer, level=outer.level or _HEADINGS[tag])
        if outer.level and tag in ("p", "ul", "ol", "table"):
            # A heading that was never closed ends at the first paragraph.
            self._flush()
            return replace(outer, level=0, href=None)
        if tag == "dd" and self._term:
            return replace(outer, label=self._term)
        if tag == "li":
            return replace(outer, item=True)
        if tag == "pre":
            return replace(outer, code=True)
        if tag == "a":
            return replace(outer, href=element.get("href"))
        if tag in ("main", "article", "section", "blockquote"):
            return replace(outer, content=True)
        is_margin = tag in ("header", "footer") or element.get("role") in ("banner", "contentinfo")
        return replace(outer, margin=True) if is_margin and not outer.content else outer

    def _close(self, element: Element) -> None:
        outer = self._enclosings[-2]
        if element.tag in _BLOCKS and not (outer.code or outer.level):
            self._flush()
            box = self.boxes.pop()
            if element.tag in ("dt", "dl"):
                named = self.blocks[box.start :] if element.tag == "dt" else []
                self._term = clip(one_line(" ".join(block.text for block in named)), _TERM_CHARS)
            if name := element.get(WITHIN):
                inner = self.blocks[box.start :]
                self.blocks[box.start :] = [
                    replace(block, within=locate(name, block.within)) for block in inner
                ]
            box.close(self.blocks)
            self.boxes[-1].children.append(box)
        elif element.tag in _BLOCKS:
            if outer.level and not self._enclosings[-1].level:
                self._flush()
            self._add("\n")
        self._boundary = self._boundary or (element.tag in _BOXED_INLINE and not element.tail)
        self._enclosings.pop()

    def _add(self, text: str | None) -> None:
        if not text:
            return
        enclosing = self._enclosings[-1]
        # Styles set neighbouring spans apart, so `$29` and `10 users` must not become `$2910 users`.
        if (
            self._boundary
            and self._runs
            and not enclosing.code
            and _WOULD_FUSE.match(self._runs[-1][0][-1] + text[0])
        ):
            text = f" {text}"
        self._boundary = False
        self._all_bold = self._all_bold and (enclosing.bold or not any(map(str.isalnum, text)))
        self._runs.append((text, enclosing.href))

    def _add_shifted(self, element: Element) -> None:
        text = "".join(element.itertext())
        before = "".join(run[-30:] for run, _ in self._runs[-4:]).rpartition(_BREAK)[2]
        linked = self._enclosings[-1].href or element.find(".//a[@href]") is not None
        if element.tag == "sub":
            self._add(subscript(before, text))
        elif (element.tail or "").strip() in ("/", "⁄") and element.xpath(
            "following-sibling::*[1][self::sub]"
        ):
            self._add(f" {text}")
        elif text.strip() and not (linked and len(text.strip()) <= 6 and self._is_note_link(element)):
            self._add(superscript(before, text))
        elif text.strip() and KEEPS_CITATIONS.get():
            self._add(f"[{text.strip().strip('[]()')}]")
        in_formula = element.tag == "sub" and (element.tail or "")[:1].isalpha()
        self._boundary = not text.strip() or (text.strip()[-1].isdigit() and not in_formula)

    def _is_note_link(self, element: Element) -> bool:
        return element.find(".//a[@href]") is not None or (self._enclosings[-1].href or "").startswith("#")

    def _add_table(self, table: Element) -> None:
        def shows(element: Element) -> bool:
            return self._visibility.shows(element, in_cell=True)

        caption = table.find("caption")
        title = one_line(self._cell(caption)[0]) if caption is not None else ""
        rows = table_rows(table, self._cell, shows, self._tags)
        filled = [row for row in rows if row.filled]
        if len(filled) == 1 and not (title or filled[0].has_figure or table.xpath(".//th")):
            # One row among spacers sets out a heading or a footnote.
            text = " ".join(run.text for run in filled[0].runs)
            self.blocks.append(Block("text", text, links=filled[0].links, is_bold=filled[0].is_header))
            return
        above = self._surroundings.above(self.blocks)
        if title:
            self.blocks.append(Block("card", title))
        self.blocks += table_blocks(rows, title, above=above)

    def _cell(self, cell: Element) -> tuple[str, tuple[Link, ...]]:
        if not len(cell) and not (cell.attrib and cell.text):
            return one_line(cell.text or ""), ()
        walk = _Walk(self._visibility, self._base_url, self._tables_deep + 1)
        walk.read(cell)
        lines = [one_line(line) for block in walk.blocks for line in block.text.split("\n") if line.strip()]
        links = tuple(link for block in walk.blocks for link in block.links)
        return "\n".join(lines), links

    def _flush(self) -> None:
        runs, self._runs = self._runs, []
        bold, self._all_bold = self._all_bold, True
        whole = "".join(text for text, _ in runs)
        if not whole.strip():
            return
        enclosing = self._enclosings[-1]
        if enclosing.code:
            self.blocks.append(Block("code", whole.strip("\n").rstrip(), label=enclosing.label))
            return
        if not enclosing.level and not self._tables_deep and _is_boilerplate(runs, whole, enclosing):
            return
        text = _lines(whole, enclosing)
        if not text:
            return
        last = self.blocks[-1] if self.blocks else None
        if (
            last
            and last.kind != "code"
            and len(last.text) < 20
            and "\n" not in last.text
            and _SPLIT_PRICE.match(f"{last.text}\n{text}")
        ):
            self.blocks[-1] = replace(last, text=last.text + text)
            return
        links = tuple(self._links(runs))
        if enclosing.level:
            self.blocks.append(Block("heading", text, enclosing.level, links=links))
        else:
            self.blocks.append(
                Block(
                    "item" if enclosing.item else "text",
                    text,
                    label=enclosing.label,
                    links=links,
                    is_bold=bold,
                )
            )

    def _links(self, runs: list[tuple[str, str | None]]) -> Iterator[Link]:
        for href, group in groupby(runs, key=lambda run: run[1]):
            if not href or href.startswith("#"):
                continue
            text = one_line("".join(run[0] for run in group).replace(_BREAK, " "))
            # An address that does not parse is no link.
            with suppress(ValueError):
                url = urldefrag(urljoin(self._base_url or "", href.strip())).url
                parts = urlsplit(url)
                if text and parts.scheme in ("http", "https") and parts.hostname:
                    yield Link(text=text, url=url)


def _is_boilerplate(runs: list[tuple[str, str | None]], whole: str, enclosing: _Enclosing) -> bool:
    """Whether a block is a table of contents, or the links or copyright line of a header or footer."""
    worded = [href for text, href in runs if any(map(str.isalnum, text))]
    if enclosing.margin:
        return all(worded) or _COPYRIGHT.match(whole.strip()) is not None
    return bool(worded) and all(href and len(href) > 1 and href[0] == "#" for href in worded)


def _lines(whole: str, enclosing: _Enclosing) -> str:
    """The block's text. A line break stays unless a sentence runs on across it."""
    lines = [line for each in whole.split(_BREAK) if (line := one_line(each))]
    if enclosing.level:
        return " ".join(lines).strip(" ¶🔗")
    return "".join(
        line if not at else (" " if line[0].islower() and len(lines[at - 1]) > 40 else "\n") + line
        for at, line in enumerate(lines)
    )
