"""The paragraphs of any format that the readers know."""

import re
from collections.abc import Callable, Iterator

from copydesk.contracts.sources import Document, Passage
from copydesk.statements.manuscript import Link, Paragraph, Words
from copydesk.statements.scales import scaled

_NOTE = re.compile(r"\b((?:foot|end)note) (\d+)$")
_NUMBER = re.compile(r"(?:\[(\d{1,3})\]|(\d{1,3})[.)])\s+")


def paragraphs(document: Document, text: str = "") -> list[Paragraph]:
    """`text` is the file itself, if it has lines to point at."""
    return [each for passage in document.passages for each in _of_passage(passage, text)]


def _of_passage(passage: Passage, file: str) -> Iterator[Paragraph]:
    about = tuple(filter(None, re.sub(r"^pages? [\d-]+(?:, )?", "", passage.locator).split(" > ")))
    if note := _NOTE.search(passage.locator):
        words = _linked(passage.text, passage)
        yield Paragraph("note", words, _place(passage, words.text, file), name=f"{note[1]}-{note[2]}")
    elif passage.table and (row := passage.row):
        columns, label = passage.table.columns, ", ".join(filter(None, row.path))
        cells = tuple((columns[each.column].name, _linked(scaled(each), passage)) for each in row.cells)
        yield Paragraph("row", _linked(label, passage), _place(passage, label, file), about, cells=cells)
    elif passage.kind != "code":
        for line in passage.text.split("\n"):
            number = _NUMBER.match(line)
            words = _linked(line[number.end() :] if number else line.removeprefix("- "), passage)
            name = (number[1] or number[2]) if number else ""
            yield Paragraph("text", words, _place(passage, words.text, file), about, name)


def _linked(text: str, passage: Passage) -> Words:
    places = ((text.find(each.text), each) for each in passage.links if each.text)
    return Words(text, tuple(Link(at, at + len(each.text), each.url) for at, each in places if at >= 0))


def _place(passage: Passage, text: str, file: str) -> Callable[[int], str]:
    def where(position: int) -> str:
        # Markup can interrupt a sentence anywhere, so ever shorter openings are tried.
        openings = (text[position : position + size] for size in (60, 30, 12))
        at = next((at for each in openings if each and (at := file.find(each)) >= 0), -1)
        return str(file.count("\n", 0, at) + 1) if at >= 0 else passage.locator

    return where
