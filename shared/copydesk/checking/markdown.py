"""The blocks of Markdown or plain text, with their lines. The source reader decides what is text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from copydesk.checking import blocks
from copydesk.checking.blocks import Block, InlineText, Link, with_scales
from copydesk.readers.html.converted import document_from
from copydesk.readers.html.markup import parse
from copydesk.readers.html.styles import Visibility
from copydesk.readers.passages import visible
from copydesk.readers.text.markdown import commonmark_lines, parser_for
from copydesk.readers.typography import keeping_citations, subscript, superscript

_NOTE = re.compile(r"[ \t]{0,3}\[(?:(\^[\w-]{1,60})|(\d{1,3}))\]:?[ \t]+(\S.*)")
_TAG = re.compile(r"<(/?)([A-Za-z][\w.-]*)")
_BOLD_LINE_CHARS = 100


def blocks_of(text: str, suffix: str = ".md") -> list[Block]:
    text = visible(text).replace("\xa0", " ")
    parser = parser_for(text, has_indented_code=suffix not in (".mdx", ".txt", ""))
    with keeping_citations():
        numbered = commonmark_lines(text)
        numbers, lines = [number for number, _ in numbered], [line for _, line in numbered]
        notes = list(_take_notes(lines, numbers, parser))
        body = [*_blocks(parser.parse("\n".join(lines)), numbers)]
    return sorted([*with_scales(body, text), *notes], key=lambda block: int(block.where(0)))


def _take_notes(lines: list[str], numbers: Sequence[int], parser: MarkdownIt) -> Iterator[Block]:
    """Yield the footnotes and numbered references, and blank their lines.

    A mark that a wrapped line happens to start with defines nothing.
    """
    for at, line in enumerate(lines):
        before = lines[at - 1].strip() if at else ""
        if (note := _NOTE.fullmatch(line)) and (
            len(before.split()) < 3 or before.startswith("#") or "]:" in line[:70]
        ):
            lines[at], said, following = "", note[3], at + 1
            while following < len(lines) and re.match(r"(?:  |\t)\s*[^\s\[]", lines[following]):
                said, lines[following] = f"{said} {lines[following].strip()}", ""
                following += 1
            words = _plain(parser.parseInline(said)[0])
            yield Block("note", words, _lines(numbers, at, words), name=note[1] or note[2])


def _blocks(tokens: list[Token], numbers: Sequence[int]) -> Iterator[Block]:
    headings: dict[int, str] = {}
    labels: dict[int, str] = {}
    header: list[str] = []
    row: list[InlineText] = []
    number, line = "", 0
    counts: dict[int, int] = {}
    for before, token in pairwise([Token("start", "", 0), *tokens]):
        if token.type == "ordered_list_open":
            counts[token.level + 1] = 0
        elif token.type == "list_item_open" and token.info:
            # Authors may number every item 1, and leave the counting to the renderer.
            counts[token.level] = max(int(token.info), counts[token.level] + 1)
            number = str(counts[token.level])
        elif token.type == "table_open":
            header = []
        elif token.type == "tr_close" and row:
            cells = tuple(zip(header[1:], row[1:], strict=False))
            yield Block("row", row[0], _lines(numbers, line, row[0]), tuple(headings.values()), cells=cells)
            row = []
        elif token.type == "html_block":
            yield from _html_blocks(token, numbers, tuple(headings.values()))
        if token.type != "inline":
            continue
        line, words = (token.map or [line])[0], _plain(token)
        where = _lines(numbers, line, words)
        if before.type == "th_open":
            header.append(words.text)
        elif before.type == "td_open":
            row.append(words)
        elif level := _heading_level(before, token):
            headings, labels = {at: each for at, each in headings.items() if at < level}, {}
            yield Block("heading", words, where, tuple(headings.values()))
            headings[level] = words.text
        else:
            labels = {depth: each for depth, each in labels.items() if depth < token.level}
            yield Block("text", words, where, (*headings.values(), *labels.values()), number)
            if words.text.endswith(":"):
                labels[token.level] = words.text
        number = ""


def _html_blocks(token: Token, numbers: Sequence[int], headings: tuple[str, ...]) -> Iterator[Block]:
    for block in blocks.blocks_of(document_from(token.content, None), token.content):
        within = block.where(0)
        line = (token.map or [0])[0] + (int(within) - 1 if within.isdecimal() else 0)
        yield replace(block, where=_lines(numbers, line, block.words), about=(*headings, *block.about))


def _heading_level(opening: Token, inline: Token) -> int:
    """A heading's level, or 0. A short line in bold counts as a heading below all others."""
    if opening.type == "heading_open":
        return int(opening.tag[1])
    bold = re.fullmatch(r"(\*\*|__)[^*_]*[^*_.!]\1:?", inline.content[: _BOLD_LINE_CHARS + 1])
    return 7 if bold and not opening.level else 0


def _lines(numbers: Sequence[int], first: int, words: InlineText) -> Callable[[int], str]:
    return lambda position: str(numbers[min(first + words.text.count("\n", 0, position), len(numbers) - 1)])


def _plain(inline: Token) -> InlineText:
    text, opened, target = "", 0, ""
    links: list[Link] = []
    code: list[tuple[int, int]] = []
    stress_ends: list[int] = []
    elements: dict[str, list[tuple[int, str]]] = {}
    for child in inline.children or ():
        tag = _TAG.match(child.content) if child.type == "html_inline" else None
        if child.type == "link_open":
            opened, target = len(text), str(child.attrs["href"])
        elif child.type == "link_close":
            links.append(Link(opened, len(text), target))
        elif child.type in ("strong_close", "em_close"):
            stress_ends.append(len(text))
        elif child.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif child.type in ("text", "code_inline"):
            code += [(len(text), len(text) + len(child.content))] if child.type == "code_inline" else []
            text += child.content
        elif tag and tag[2] == "br":
            text += " "
        elif child.type == "s_open" or (tag and not tag[1]):
            elements.setdefault(tag[2] if tag else "s", []).append((len(text), child.content or "<s>"))
        elif (tag or child.type == "s_close") and (open_ := elements.get(tag[2] if tag else "s")):
            start, opening = open_.pop()
            shown, address = _as_shown(opening, text[:start], text[start:])
            if not shown:
                links = [link for link in links if link.start < start]
            text = text[:start] + shown
            links += [Link(start, len(text), address)] if address and shown else []
    return InlineText(text, tuple(links), tuple(code), tuple(stress_ends))


def _as_shown(opening_tag: str, before: str, content: str) -> tuple[str, str]:
    """What a reader sees of an HTML element's content, and the address that it links to."""
    root = parse(f"<p>{opening_tag}")
    element = root.find(".//p/*")
    if element is None or not content.strip():
        return content, ""
    if not Visibility(root).shows(element, in_cell=False):
        return "", ""
    if element.tag in ("sup", "sub"):
        return (superscript if element.tag == "sup" else subscript)(before, content), ""
    return content, element.get("href", "")
