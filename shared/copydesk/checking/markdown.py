"""The blocks of Markdown or plain text."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from copydesk.checking.blocks import Block, InlineText, Link, with_scales

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_NOTE = re.compile(r"[ \t]{0,3}\[(?:\^([\w-]{1,60})|(\d{1,3}))\]:?[ \t]+(\S.*)")
_BOLD_LINE_CHARS = 100
_PARSER = MarkdownIt("commonmark", {"html": True}).enable("table")


def blocks_of(text: str) -> list[Block]:
    lines = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
    notes = list(_take_notes(lines))
    return [*with_scales([*_blocks(_PARSER.parse("\n".join(lines)))], text), *notes]


def _take_notes(lines: list[str]) -> Iterator[Block]:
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
            words = _plain(_PARSER.parseInline(said)[0])
            yield Block("note", words, _lines(at + 1, words), name=note[1] or note[2])


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    headings: dict[int, str] = {}
    labels: dict[int, str] = {}
    header: list[str] = []
    row: list[InlineText] = []
    number, line = "", 0
    for before, token in pairwise([Token("start", "", 0), *tokens]):
        if token.type == "list_item_open":
            number = token.info
        elif token.type == "table_open":
            header = []
        elif token.type == "tr_close" and row:
            cells = tuple(zip(header[1:], row[1:], strict=False))
            yield Block("row", row[0], _lines(line, row[0]), tuple(headings.values()), cells=cells)
            row = []
        if token.type != "inline":
            continue
        line, words = (token.map or [0])[0] + 1, _plain(token)
        if before.type == "th_open":
            header.append(words.text)
        elif before.type == "td_open":
            row.append(words)
        elif level := _heading_level(before, token):
            headings, labels = {at: each for at, each in headings.items() if at < level}, {}
            yield Block("heading", words, _lines(line, words), tuple(headings.values()))
            headings[level] = words.text
        else:
            labels = {depth: each for depth, each in labels.items() if depth < token.level}
            yield Block("text", words, _lines(line, words), (*headings.values(), *labels.values()), number)
            if words.text.endswith(":"):
                labels[token.level] = words.text
        number = ""


def _heading_level(opening: Token, inline: Token) -> int:
    """A heading's level, or 0. A short line in bold counts as a heading below all others."""
    if opening.type == "heading_open":
        return int(opening.tag[1])
    bold = re.fullmatch(r"(\*\*|__)[^*_]*[^*_.!]\1:?", inline.content[: _BOLD_LINE_CHARS + 1])
    return 7 if bold and not opening.level else 0


def _lines(first: int, words: InlineText) -> Callable[[int], str]:
    return lambda position: str(first + words.text.count("\n", 0, position))


def _plain(inline: Token) -> InlineText:
    text, opened, target = "", 0, ""
    links: list[Link] = []
    code: list[tuple[int, int]] = []
    for child in inline.children or ():
        if child.type == "link_open":
            opened, target = len(text), str(child.attrs["href"])
        elif child.type == "link_close":
            links.append(Link(opened, len(text), target))
        elif child.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif child.type in ("text", "code_inline"):
            code += [(len(text), len(text) + len(child.content))] if child.type == "code_inline" else []
            text += child.content
    return InlineText(text, tuple(links), tuple(code))
