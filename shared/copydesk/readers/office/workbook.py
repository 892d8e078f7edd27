"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from typing import Any

from lxml import etree  # type: ignore[import-untyped]
from openpyxl import load_workbook  # type: ignore[import-untyped]
from openpyxl.utils import cell as references  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.figures import superscript
from copydesk.readers.office.archive import declared_title, opened
from copydesk.readers.office.number_formats import shown
from copydesk.readers.original import Original
from copydesk.readers.passages import assemble, one_line
from copydesk.readers.tables.decimals import use_decimal_points
from copydesk.readers.tables.rows import Row, table_blocks
from copydesk.readers.unreadable import Unreadable

MAX_CELLS = 20_000_000

_TRUE = ("1", "true")
_STYLED_RUN = re.compile(rb"<(?:\w+:)?(?:strike|vertAlign)\b")


@dataclass
class _Layout:
    """What openpyxl's streaming mode does not report of a sheet."""

    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: int = 0


def read(original: Original) -> Document:
    passages: list[Passage] = []
    notes: list[str] = []
    with opened(original.data, "Excel") as archive, warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(original.data), read_only=True, data_only=True, keep_links=False)
        styled = _styled_strings(archive)
        for sheet in book.worksheets:
            name = one_line(sheet.title)
            layout = _layout(archive, sheet._worksheet_path)
            if styled:
                sheet._shared_strings = [styled.get(at, s) for at, s in enumerate(sheet._shared_strings)]
            where = f"sheet {name}" if sheet.sheet_state == "visible" else f"hidden sheet {name}"
            grid, doubts = _grid(sheet)
            notes += [f"Sheet {name}: {doubt}" for doubt in doubts]
            rows = _rows(grid, layout, where)
            passages += assemble(table_blocks(rows, expect_header=True))
            if layout.hidden_columns:
                notes.append(f"Sheet {name}: hidden columns were left out.")
            if layout.uncalculated:
                notes.append(
                    f"Sheet {name}: {layout.uncalculated:,} formulas have no saved value. "
                    "Open the file in a spreadsheet and save it."
                )
        title = declared_title(book.properties.title)
    if notes and not passages:
        raise Unreadable(notes[-1])
    return Document(title=title, passages=tuple(passages), warnings=tuple(notes))


def _styled_strings(archive: zipfile.ZipFile) -> dict[int, str]:
    """Shared strings with raised or struck parts, by position. openpyxl runs those parts together."""
    name = "xl/sharedStrings.xml"
    if name not in archive.namelist() or not _STYLED_RUN.search(xml := archive.read(name)):
        return {}
    styled: dict[int, str] = {}
    for at, (_, string) in enumerate(etree.iterparse(io.BytesIO(xml), tag="{*}si", resolve_entities=False)):
        for run in string.iterfind("{*}r"):
            text, words = styled.get(at, ""), run.findtext("{*}t") or ""
            if (strike := run.find("*/{*}strike")) is not None and strike.get("val", "1") in _TRUE:
                words = " "
            elif run.find("*/{*}vertAlign[@val='superscript']") is not None and words.strip():
                words = superscript(text, words)
            styled[at] = text + words
        string.clear()
    return styled


def _layout(archive: zipfile.ZipFile, path: str) -> _Layout:
    layout = _Layout()
    tags = ("{*}row", "{*}col", "{*}mergeCell")
    with archive.open(path) as part:
        for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
            hidden = element.get("hidden") in _TRUE
            if element.tag.endswith("row"):
                cells = (formula.getparent() for formula in element.iter("{*}f"))
                layout.uncalculated += sum(not c.findtext("{*}v") and c.get("t") != "str" for c in cells)
                if hidden:
                    layout.hidden_rows.add(int(element.get("r", 0)))
            elif element.tag.endswith("mergeCell"):
                layout.merges.append(references.range_boundaries(element.get("ref")))
            elif hidden:
                first, last = int(element.get("min")), int(element.get("max"))
                # Hiding every column to the right of the data leaves nothing out.
                layout.hidden_columns.update(range(first, last + 1) if last < 16_384 else ())
            element.clear()
    return layout


def _grid(sheet: Any) -> tuple[list[list[str]], list[str]]:
    """The cells as shown, and warnings about numbers that were typed as text and read two ways."""
    # Exporters often declare a wrong size, and openpyxl would stop at it.
    sheet.reset_dimensions()
    grid: list[list[str]] = []
    typed: list[list[str]] = []
    count = 0
    for cells in sheet.iter_rows():
        texts = [
            "" if cell.value is None or cell.font.strike else shown(cell.value, cell.number_format)
            for cell in cells
        ]
        while texts and not texts[-1]:
            texts.pop()
        grid.append(texts)
        typed.append([text * isinstance(cell.value, str) for text, cell in zip(texts, cells, strict=False)])
        count = _counted(count + len(cells))
    doubts = use_decimal_points(typed)
    for texts, own in zip(grid, typed, strict=True):
        texts[:] = [new or old for new, old in zip(own, texts, strict=True)]
    return grid, doubts


def _rows(grid: list[list[str]], layout: _Layout, where: str) -> list[Row]:
    count = sum(map(len, grid))
    width = max(map(len, grid), default=0)
    spanning = set()
    for left, top, right, bottom in layout.merges:
        text = "".join(grid[top - 1][left - 1 : left]) if top <= len(grid) else ""
        right = min(right, width)
        for number in range(top, min(bottom, len(grid)) + 1) if text else ():
            count = _counted(count + right)
            row = grid[number - 1]
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text] * (right - left + 1)
            if right > left:
                spanning.add(number)
    return [
        Row(
            [text for column, text in enumerate(texts, 1) if column not in layout.hidden_columns],
            place=f"{where}, {'hidden row' if number in layout.hidden_rows else 'row'} {number}",
            spans=number in spanning,
        )
        for number, texts in enumerate(grid, 1)
        if texts or (number > 1 and grid[number - 2])
    ]


def _counted(cells: int) -> int:
    if cells > MAX_CELLS:
        raise Unreadable(f"A sheet is too large: the limit is {MAX_CELLS:,} cells. Split it.")
    return cells
