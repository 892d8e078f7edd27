"""Spreadsheets of other formats, copied into an Excel workbook so that one reader serves them all."""

import io
import re
from typing import Any

from openpyxl import Workbook  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document
from copydesk.readers.office import workbook
from copydesk.readers.original import Original
from copydesk.readers.passages import visible
from copydesk.readers.unreadable import Unreadable

MAX_FILLED_CELLS = 2_000_000


class Copy:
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
        """Rows and columns count from one."""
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
        return workbook.read(Original(saved.getvalue()))
