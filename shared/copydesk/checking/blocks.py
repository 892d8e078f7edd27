"""A document's headings, paragraphs, rows and notes, with the links that are needed to find citations."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from copydesk.contracts.sources import Document, Passage
from copydesk.contracts.tables import Cell
from copydesk.readers import read_document


class Link(NamedTuple):
    start: int
    end: int
    target: str


@dataclass(frozen=True)
class InlineText:
    """A stretch of text with no markup. Its citation marks are still in it."""

    text: str
    links: tuple[Link, ...] = ()
    code: tuple[tuple[int, int], ...] = ()
    """Where brackets are no citation."""
    stress_ends: tuple[int, ...] = ()
    """Where each stretch in bold or italics ends."""


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "text", "row", "note"]
    words: InlineText
    """For a row, its label."""
    where: Callable[[int], str]
    """From a position in the text."""
    about: tuple[str, ...] = ()
    """The headings and labels above it."""
    name: str = ""
    """What a mark calls this note or numbered item."""
    cells: tuple[tuple[str, InlineText], ...] = ()
    """Each with its column's name."""


_MAGNITUDES = {10**3: " thousand", 10**6: " million", 10**9: " billion"}


def scaled(cell: Cell) -> str:
    """Write a cell with the currency and scale that its table gives once, such as `in millions`."""
    return cell.text if cell.value is None else f"{_currency(cell)}{cell.text}{_magnitude(cell)}"


def with_scales(paragraphs: Sequence[Block], markdown: str) -> list[Block]:
    """Add to each cell of a Markdown document the scale that the source reader finds for it."""
    if not any(block.cells for block in paragraphs):
        return [*paragraphs]
    read: dict[str, deque[Cell]] = defaultdict(deque)
    for passage in read_document("document.md", markdown.encode()).passages:
        for cell in passage.row.cells if passage.row else ():
            read[cell.text].append(cell)

    def of(words: InlineText) -> InlineText:
        cell = read[words.text].popleft() if read[words.text] else None
        if not (cell and cell.value is not None and _magnitude(cell)):
            return words
        shift = len(_currency(cell))
        return InlineText(
            scaled(cell), tuple(Link(a + shift, b + shift, target) for a, b, target in words.links)
        )

    return [
        replace(block, cells=tuple((name, of(cell)) for name, cell in block.cells)) for block in paragraphs
    ]


def _currency(cell: Cell) -> str:
    return cell.unit if len(cell.unit) == 1 and cell.unit not in f"%{cell.text}" else ""


def _magnitude(cell: Cell) -> str:
    return _MAGNITUDES.get(cell.scale or 1, "")


_NOTE = re.compile(r"\b(footnote|endnote|(?<=linked )note) (\d+)$")
_NUMBER = re.compile(r"(?:\[(\d{1,3})\]|(\d{1,3})[.)]|\[(@[^\s\]]+(?=\]:)|\^\d{1,3})\]:?)\s+")


def blocks_of(document: Document, text: str = "") -> list[Block]:
    """List the blocks of a document in any format. `text` is the file itself, if it has line numbers."""
    return [block for passage in document.passages for block in _blocks_in_passage(passage, text)]


def _blocks_in_passage(passage: Passage, file: str) -> Iterator[Block]:
    """Turn a passage into a note, a table's row, or a block for each of its lines. Code gives none."""
    about = passage.place.headings
    if note := _NOTE.search(passage.locator):
        words = _linked(
            _NUMBER.sub("", passage.text, 1) if _NUMBER.match(passage.text) else passage.text, passage
        )
        yield Block("note", words, _place(passage, words.text, file), name=f"^{note[1]}-{note[2]}")
    elif passage.table and (row := passage.row):
        columns, label = passage.table.columns, ", ".join(filter(None, row.path))
        cells = tuple((columns[cell.column].name, _linked(scaled(cell), passage)) for cell in row.cells)
        yield Block("row", _linked(label, passage), _place(passage, label, file), about, cells=cells)
    elif passage.kind != "code":
        for line in passage.text.split("\n"):
            number = _NUMBER.match(line)
            words = _linked(line[number.end() :] if number else line.removeprefix("- "), passage)
            name = (number[1] or number[2] or number[3]) if number else ""
            kind: Literal["note", "text"] = "note" if name.startswith(("@", "^")) else "text"
            yield Block(kind, words, _place(passage, words.text, file), about, name)


def _linked(text: str, passage: Passage) -> InlineText:
    places = ((text.find(link.text), link) for link in passage.links if link.text)
    return InlineText(text, tuple(Link(at, at + len(link.text), link.url) for at, link in places if at >= 0))


def _place(passage: Passage, text: str, file: str) -> Callable[[int], str]:
    def where(position: int) -> str:
        # Markup can interrupt a sentence anywhere, so ever shorter openings are tried.
        openings = (text[position : position + size].split("[")[0].strip() for size in (60, 30, 12))
        at = next((at for each in openings if each and (at := file.find(each)) >= 0), -1)
        return str(file.count("\n", 0, at) + 1) if at >= 0 else passage.locator

    return where
