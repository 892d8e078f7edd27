"""An AsciiDoc table as an HTML one. Only the number of columns says where a row ends."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from copydesk.readers.text.asciidoc.inline import inline_html
from copydesk.readers.text.converted import element

_SPECIFIER = re.compile(
    r"(?:(?<=\s)|\A)(?:(\d\d?)\*|(\d{1,3})?(?:\.(\d{1,3}))?\+)?[<^>]?(?:\.[<^>])?([adehlms])?\Z"
)
_COLUMNS = re.compile(r"""cols=(?:"([^"]*)"|'([^']*)'|([^,\]]*))""")
_FORMAT = re.compile(r"""format=["']?(csv|tsv|dsv)""")
_SEPARATOR = re.compile(r"""separator=["']?(.)""")
_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}


class _Cell(NamedTuple):
    text: str
    line: int
    across: int = 1
    down: int = 1
    style: str = ""


def table_html(mark: str, lines: list[str], attributes: str, blocks: Callable[[list[str]], str]) -> str:
    if found := _FORMAT.search(attributes):
        mark = _SEPARATORS[found[1]]
    separator = found[1] if (found := _SEPARATOR.search(attributes)) else mark
    cells = list(_separated(lines, separator) if mark in ",:\t" else _prefixed("\n".join(lines), separator))
    if not cells:
        return ""
    width = _declared_width(attributes) or sum(each.across for each in cells if each.line == cells[0].line)
    implied = len(lines) > 2 and bool(lines[0]) and not lines[1]
    has_header = "noheader" not in attributes and ("header" in attributes or implied)

    def html(cell: _Cell, is_header: bool) -> str:
        text = cell.text.strip()
        inner = blocks(text.split("\n")) if cell.style == "a" or "\n" in text else inline_html(text)
        return element("th" if is_header else "td", inner, colspan=cell.across, rowspan=cell.down)

    rows = [
        element("tr", "".join(html(cell, has_header and not at) for cell in row))
        for at, row in enumerate(_rows(cells, width))
    ]
    return element("table", "".join(rows))


def _separated(lines: list[str], separator: str) -> Iterator[_Cell]:
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True)):
        yield from (_Cell(text, number) for text in row)


def _prefixed(text: str, separator: str) -> Iterator[_Cell]:
    """What ends one piece, such as `2+`, says how the next cell spans."""
    pieces = re.split(rf"(?<!\\){re.escape(separator)}", text)
    specifiers = [_SPECIFIER.search(piece, max(0, len(piece) - 16)) for piece in pieces[:-1]]
    line = 0
    for piece, own, following in zip(pieces[1:], specifiers, [*specifiers[1:], None], strict=False):
        # In `| a| b` the letter is the cell's text, since it is all that the cell has.
        is_text = following and following[4] == piece.strip() and "\n" not in piece
        content = piece[: following.start()] if following and not is_text else piece
        copies, across, down, style = own.groups("") if own else ("",) * 4
        cell = _Cell(
            content.replace(f"\\{separator}", separator), line, int(across or 1), int(down or 1), style
        )
        yield from [cell] * int(copies or 1)
        line += piece.count("\n")


def _declared_width(attributes: str) -> int:
    found = _COLUMNS.search(attributes)
    declared = "".join(found.groups("")).strip() if found else ""
    if declared.isdecimal() or not declared:
        return int(declared[:4] or 0)
    repeats = (re.match(r"\s*(\d{1,3})\*", each) for each in re.split("[,;]", declared))
    return sum(int(each[1]) if each else 1 for each in repeats)


def _rows(cells: list[_Cell], width: int) -> Iterator[list[_Cell]]:
    row: list[_Cell] = []
    hanging: list[_Cell] = []
    for cell in cells:
        row.append(cell)
        if sum(each.across for each in row + hanging) >= width:
            yield row
            hanging = [each._replace(down=each.down - 1) for each in row + hanging if each.down > 1]
            row = []
    if row:
        yield row
