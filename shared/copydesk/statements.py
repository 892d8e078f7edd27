"""Splitting someone's document into sentences, each with its line and the sources that it cites."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from copydesk.contracts.request import Statement
from copydesk.contracts.sources import Document
from copydesk.text import sentences

_MAX_CHARS = 4_000
_NOTE = re.compile(r"^[ \t]*\[\^?([\w-]+)\]:?[ \t]+(\S.*)$", re.MULTILINE)
_NUMBERED = re.compile(r"^[ \t]*(?:[-*] )?\[?(\d+)[.)\]][ \t]+(\S.*)$", re.MULTILINE)
_BIBLIOGRAPHY = re.compile(
    r"^[#* \t]*(references|sources|notes|footnotes|bibliography)[:* \t]*$", re.I | re.M
)
_TARGET = re.compile(r"https?://[^\s<>)\]\"]+[^\s<>)\]\".,;]|(?<=\]\()[^)\s]+|[\w./-]+\.[A-Za-z]{2,4}\b")
_MARKER = re.compile(r"[ \t]*\[\^?([\w-]+(?:, ?\d+)*)\]")
_BRACKETED_URL = re.compile(r"[ \t]*\((?:[Ss]ource: |[Ss]ee )?(https?://[^\s)]+)\)")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_ONLY_A_POINTER = re.compile(r"|\[?\^?\d+\]?|sources?|link|ref", re.IGNORECASE)


class Found(NamedTuple):
    where: str
    """A line's number or, in a file that has no lines, a locator."""
    statement: Statement


class _Run(NamedTuple):
    """A stretch of text with no markup, and the link targets at their places in it."""

    text: str
    links: list[tuple[int, str]]


def in_markdown(text: str) -> Iterator[Found]:
    heading = next(reversed(list(_BIBLIOGRAPHY.finditer(text))), None)
    listed = {} if heading is None else dict(_NUMBERED.findall(text, heading.end()))
    notes = {name: _TARGET.findall(note) for name, note in {**listed, **dict(_NOTE.findall(text))}.items()}
    body = text[: heading.start()] if heading and listed else text
    body = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), _NOTE.sub("", body))
    # Definitions were blanked, to keep the line numbers, so reference links get theirs back at the end.
    body += "\n\n" + "".join(
        f"[{name}]: <{targets[0]}>\n" for name, targets in notes.items() if targets and not name.isdigit()
    )
    tokens = MarkdownIt("commonmark", {"html": True}).enable("table").parse(body)
    headings: dict[str, str] = {}
    header: list[str] = []
    row: list[_Run] = []
    line = 0
    for before, token in pairwise(tokens):
        about = " ".join(headings.values())
        if token.type == "tr_close" and row:
            yield from _row(header, row, str(line), about)
            row = []
        if token.type == "table_close":
            header = []
        if token.type != "inline":
            continue
        line = (token.map or [0])[0] + 1
        run = _plain(token, notes)
        if before.type == "th_open":
            header.append(run.text)
        elif before.type == "td_open":
            row.append(run)
        elif before.type == "heading_open":
            headings = {tag: each for tag, each in headings.items() if tag < before.tag} | {
                before.tag: run.text
            }
            # A heading with a figure of its own is a claim; its section number is not.
            unnumbered = re.sub(r"^[\d.]+\s+", "", run.text)
            if any(map(str.isdigit, unnumbered)):
                yield _found(str(line), unnumbered, about, [url for _, url in run.links])
        else:
            for start, sentence, links in _sentences(run):
                yield _found(str(line + run.text.count("\n", 0, start)), sentence, about, links)


def in_document(document: Document, text: str = "") -> Iterator[Found]:
    """`text` is the file itself, if it has lines to point at."""
    for passage in document.passages:
        links = [(max(passage.text.find(link.text), 0), link.url) for link in passage.links]
        offset = 0
        for line in passage.text.split("\n") if passage.kind != "code" else ():
            run = _Run(line, [(at - offset, url) for at, url in links if offset <= at <= offset + len(line)])
            offset += len(line) + 1
            whole = [(0, line, [url for _, url in run.links])]
            for _, sentence, cited in whole if passage.kind == "row" else _sentences(run):
                # Markup can interrupt a sentence anywhere, so ever shorter openings are tried.
                at = next((at for size in (60, 30, 12) if (at := text.find(sentence[:size])) >= 0), -1)
                where = str(text.count("\n", 0, at) + 1) if at >= 0 else passage.locator
                if any(map(str.isalnum, sentence)):
                    yield _found(where, sentence, passage.locator, cited)


def _plain(inline: Token, notes: dict[str, list[str]]) -> _Run:
    text = ""
    links: list[tuple[int, str]] = []
    opened = 0
    for child in inline.children or ():
        if child.type == "link_open":
            opened, target = len(text), str(child.attrs["href"])
        elif child.type == "link_close":
            if _ONLY_A_POINTER.fullmatch(text[opened:]):
                text = text[:opened].rstrip(" ")
            links.append((len(text) - 1, target))
        elif child.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif child.type in ("text", "code_inline"):
            rest = child.content
            for match in re.finditer(f"{_MARKER.pattern}|{_BRACKETED_URL.pattern}", child.content):
                names = re.split(", ?", match[1] or "")
                if match[2] or all(name in notes or name.isdigit() for name in names):
                    before, _, rest = rest.partition(match[0])
                    text += before
                    targets = (
                        [match[2]] if match[2] else [each for name in names for each in notes.get(name, ())]
                    )
                    links += [(len(text) - 1, each) for each in targets]
            text += rest
    return _Run(text, links)


def _sentences(run: _Run) -> Iterator[tuple[int, str, list[str]]]:
    flat, end = run.text.replace("\n", " "), 0
    for sentence in sentences(flat):
        start = flat.index(sentence, end)
        previous, end = end, start + len(sentence)
        if any(map(str.isalnum, sentence)):
            links = [url for at, url in run.links if previous <= max(at, 0) < end]
            yield start, re.sub(r" ?\(\)", "", sentence), links


def _row(header: list[str], cells: list[_Run], where: str, about: str) -> Iterator[Found]:
    """Each cell is a claim of its own, about its row and its column."""
    for name, cell in list(zip(header, cells, strict=False))[1:]:
        if any(map(str.isalnum, cell.text)):
            text = f"{', '.join(filter(None, [cells[0].text, name]))}: {cell.text}"
            yield _found(where, text, about, [url for each in (cells[0], cell) for _, url in each.links])


def _found(where: str, text: str, about: str, links: list[str]) -> Found:
    if len(text) > _MAX_CHARS:
        raise ValueError(f"the sentence at {where} is longer than the limit of {_MAX_CHARS:,} characters")
    return Found(where, Statement(text=text, about=about, links=tuple(dict.fromkeys(links))))
