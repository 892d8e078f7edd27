"""Excel workbooks. Other spreadsheets are copied into one, so that one reader serves them all."""

import io
import posixpath
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from typing import Any

from lxml import etree  # type: ignore[import-untyped]
from openpyxl import (  # type: ignore[import-untyped]
    Workbook,
    load_workbook,
)
from openpyxl.cell.rich_text import CellRichText  # type: ignore[import-untyped]
from openpyxl.utils import cell as references  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.office.archive import declared_title, opened
from copydesk.readers.office.number_formats import shown
from copydesk.readers.passages import assemble, one_line, visible
from copydesk.readers.tables.blocks import Row, table_blocks
from copydesk.readers.tables.cleanup import use_decimal_points
from copydesk.readers.tables.context import TextAbove
from copydesk.readers.typography import superscript

MAX_CELLS = 20_000_000

_LAST_ROW = 2**20
_INDENT_POINTS = 9
_SPACE_POINTS = 3
_TRUE = ("1", "true")
_STYLED_RUN = re.compile(rb"<(?:\w+:)?(?:strike|vertAlign)\b")


@dataclass
class _Layout:
    """How a sheet is set out, most of which openpyxl's streaming mode does not report."""

    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: int = 0
    styled: dict[str, Any] = field(default_factory=dict)
    """Text in several styles that is stored in its cell, by the cell's name."""
    indents: dict[int, float] = field(default_factory=dict)


def read(original: InputFile) -> Document:
    passages: list[Passage] = []
    notes: list[str] = []
    with opened(original.data, "Excel") as archive, warnings.catch_warnings(action="ignore"):
        data, is_styled = io.BytesIO(original.data), _has_styled_strings(archive)
        book = load_workbook(data, read_only=True, data_only=True, keep_links=False, rich_text=is_styled)
        parts = _sheet_parts(archive)
        for sheet in book.worksheets:
            name = one_line(sheet.title)
            if sheet.sheet_state != "visible":
                notes.append(f"Sheet {name} is hidden and was left out. Unhide it to have it read.")
                continue
            layout = _layout(archive, parts[sheet.title])
            grid, doubts = _grid(sheet, layout)
            notes += [f"Sheet {name}: {doubt}" for doubt in doubts]
            rows = _rows(grid, layout, f"sheet {name}")
            passages += assemble(table_blocks(rows, expect_header=True, above=TextAbove(name=name)))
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


def _has_styled_strings(archive: zipfile.ZipFile) -> bool:
    """Whether any text has raised or struck parts. Keeping the parts of every text apart is slow."""
    names = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    return any(_STYLED_RUN.search(archive.read(name)) for name in names)


def _value(cell: Any, layout: _Layout) -> Any:
    value = layout.styled.get(cell.coordinate, cell.value) if layout.styled else cell.value
    if not isinstance(value, CellRichText):
        return value
    text = ""
    for part in value:
        words, font = str(part), getattr(part, "font", None)
        if font and font.strike:
            words = " "
        elif font and font.vertAlign == "superscript" and words.strip():
            words = superscript(text, words)
        text += words
    return text


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is, by its name."""
    parser = etree.XMLParser(resolve_entities=False)
    types = etree.fromstring(archive.read("[Content_Types].xml"), parser)
    named = (each.get("PartName", "") for each in types if each.get("ContentType", "").endswith(".main+xml"))
    folder, book = posixpath.split(next(filter(None, named), "xl/workbook.xml").lstrip("/"))
    relations = etree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{book}.rels")), parser)
    targets = {
        each.get("Id"): posixpath.normpath(posixpath.join(folder, each.get("Target"))).lstrip("/")
        for each in relations.iter("{*}Relationship")
    }
    sheets = etree.fromstring(archive.read(posixpath.join(folder, book)), parser).iter("{*}sheet")
    return {each.get("name"): targets.get(each.xpath("string(@*[local-name()='id'])"), "") for each in sheets}


def _layout(archive: zipfile.ZipFile, path: str) -> _Layout:
    layout = _Layout()
    tags = ("{*}row", "{*}col", "{*}mergeCell")
    with archive.open(path) as part:
        for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
            hidden = element.get("hidden") in _TRUE
            if element.tag.endswith("row"):
                if int(element.get("r", 0)) > _LAST_ROW:
                    raise Unreadable(f"A sheet has a row beyond {_LAST_ROW:,}, which is Excel's last.")
                cells = (formula.getparent() for formula in element.iter("{*}f"))
                layout.uncalculated += sum(not c.findtext("{*}v") and c.get("t") != "str" for c in cells)
                for text in (run.getparent() for run in element.iter("{*}r")):
                    if place := text.getparent().get("r"):
                        layout.styled[place] = CellRichText.from_tree(text)
                if hidden:
                    layout.hidden_rows.add(int(element.get("r", 0)))
            elif element.tag.endswith("mergeCell"):
                layout.merges.append(references.range_boundaries(element.get("ref")))
            elif hidden:
                first, last = max(int(element.get("min")), 1), int(element.get("max"))
                # Hiding every column to the right of the data leaves nothing out.
                layout.hidden_columns.update(range(first, last + 1) if last < 16_384 else ())
            element.clear()
    return layout


def _grid(sheet: Any, layout: _Layout) -> tuple[list[list[str]], list[str]]:
    """The cells as shown, and warnings about numbers that were typed as text and read two ways."""
    # Exporters often declare a wrong size, and openpyxl would stop at it.
    sheet.reset_dimensions()
    grid: list[list[str]] = []
    typed: list[list[str]] = []
    count = 0
    for cells in sheet.iter_rows():
        if not cells:
            grid.append([])
            typed.append([])
            continue
        texts = [
            "" if cell.value is None or cell.font.strike else shown(_value(cell, layout), cell.number_format)
            for cell in cells
        ]
        while texts and not texts[-1]:
            texts.pop()
        grid.append(texts)
        if first := next((cell for text, cell in zip(texts, cells, strict=False) if text), None):
            spaces = len(first.value) - len(first.value.lstrip()) if isinstance(first.value, str) else 0
            if indent := first.alignment.indent * _INDENT_POINTS + spaces * _SPACE_POINTS:
                layout.indents[len(grid)] = indent
        typed.append(
            [
                text * isinstance(cell.value, str | CellRichText)
                for text, cell in zip(texts, cells, strict=False)
            ]
        )
        count = _counted(count + len(cells))
    doubts = use_decimal_points(typed)
    for texts, own in zip(grid, typed, strict=True):
        texts[:] = [new or old for new, old in zip(own, texts, strict=True)]
    return grid, doubts


def _rows(grid: list[list[str]], layout: _Layout, where: str) -> list[Row]:
    count = sum(map(len, grid))
    width = max(map(len, grid), default=0)
    joined: dict[int, set[int]] = {}
    for left, top, right, bottom in layout.merges:
        text = "".join(grid[top - 1][left - 1 : left]) if top <= len(grid) else ""
        right = min(right, width)
        for number in range(top, min(bottom, len(grid)) + 1) if text else ():
            count = _counted(count + right)
            row = grid[number - 1]
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text] * (right - left + 1)
            if right > left:
                joined.setdefault(number, set()).update(range(left + 1, right + 1))
    shown_columns = [column for column in range(1, width + 1) if column not in layout.hidden_columns]
    return [
        Row(
            [text for column, text in enumerate(texts, 1) if column not in layout.hidden_columns],
            place=f"{where}, {'hidden row' if number in layout.hidden_rows else 'row'} {number}",
            spans=number in joined,
            joined=frozenset(at for at, column in enumerate(shown_columns) if column in joined[number])
            if number in joined
            else None,
            indent=layout.indents.get(number, 0),
        )
        for number, texts in enumerate(grid, 1)
        if texts or (number > 1 and grid[number - 2])
    ]


def _counted(cells: int) -> int:
    if cells > MAX_CELLS:
        raise Unreadable(f"A sheet is too large: the limit is {MAX_CELLS:,} cells. Split it.")
    return cells


MAX_FILLED_CELLS = 2_000_000


class WorkbookCopy:
    """An Excel workbook in memory, into which a spreadsheet of another format is copied."""

    def __init__(self) -> None:
        self._book = Workbook()
        self._book.remove(self._book.active)
        self._cells = 0

    def add_sheet(self, name: str, *, hidden: bool) -> Any:
        sheet = self._book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", visible(name))[:31] or None)
        sheet.sheet_state = "hidden" if hidden else "visible"
        return sheet

    def reserve(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MAX_FILLED_CELLS:
            raise Unreadable(
                f"The spreadsheet is too large: the limit is {MAX_FILLED_CELLS:,} cells. Save it as .xlsx."
            )

    def put(self, sheet: Any, row: int, column: int, value: object, number_format: str = "General") -> None:
        """Set a cell. Rows and columns count from one."""
        cell = sheet.cell(
            row, column, re.sub("[\x0b\x0c]", " ", visible(value)) if isinstance(value, str) else value
        )
        cell.number_format = number_format
        if cell.data_type == "f":
            cell.data_type = "s"

    def merge(self, sheet: Any, row: int, column: int, down: int, across: int) -> None:
        if down * across > 1:
            self.reserve(down * across)
            sheet.merge_cells(None, row, column, row + down - 1, column + across - 1)

    def read(self) -> Document:
        # A workbook cannot be saved without a visible sheet.
        self._book.active = self._book.create_sheet()
        saved = io.BytesIO()
        self._book.save(saved)
        return read(InputFile(saved.getvalue()))
