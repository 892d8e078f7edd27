"""A cell says by itself what its table says once, such as `in millions`."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from copydesk.contracts.tables import Cell
from copydesk.readers import read_document
from copydesk.statements.manuscript import Link, Paragraph, Words

_MAGNITUDES = {10**3: " thousand", 10**6: " million", 10**9: " billion"}


def scaled(cell: Cell) -> str:
    return cell.text if cell.value is None else f"{_currency(cell)}{cell.text}{_magnitude(cell)}"


def with_scales(paragraphs: Sequence[Paragraph], markdown: str) -> list[Paragraph]:
    """The same paragraphs, with the scale that the reader of sources finds for each cell."""
    if not any(each.cells for each in paragraphs):
        return [*paragraphs]
    read: dict[str, deque[Cell]] = defaultdict(deque)
    for passage in read_document("document.md", markdown.encode()).passages:
        for cell in passage.row.cells if passage.row else ():
            read[cell.text].append(cell)

    def of(words: Words) -> Words:
        cell = read[words.text].popleft() if read[words.text] else None
        if not (cell and cell.value is not None and _magnitude(cell)):
            return words
        shift = len(_currency(cell))
        return Words(scaled(cell), tuple(Link(a + shift, b + shift, target) for a, b, target in words.links))

    return [replace(each, cells=tuple((name, of(cell)) for name, cell in each.cells)) for each in paragraphs]


def _currency(cell: Cell) -> str:
    return cell.unit if len(cell.unit) == 1 and cell.unit not in f"%{cell.text}" else ""


def _magnitude(cell: Cell) -> str:
    return _MAGNITUDES.get(cell.scale or 1, "")
