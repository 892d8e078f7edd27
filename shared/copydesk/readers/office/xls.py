"""Excel 97 to 2003 workbooks."""

import io
import struct
from typing import Any

import xlrd
from openpyxl.utils import get_column_letter  # type: ignore[import-untyped]
from xlrd.compdoc import CompDocError

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.office.workbook import WorkbookCopy
from copydesk.readers.typography import superscript

_DAMAGE = (xlrd.XLRDError, CompDocError, struct.error, LookupError, ValueError, AssertionError, OverflowError)
_RAISED = 1


def read(original: InputFile) -> Document:
    copy = WorkbookCopy()
    try:
        book = xlrd.open_workbook(
            file_contents=original.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        for sheet in book.sheets():
            _copy_sheet(book, sheet, copy)
    except _DAMAGE as error:
        if "encrypted" in str(error):
            raise Unreadable("The file is encrypted. Save a copy without its password.") from None
        raise Unreadable("The file is corrupt, or not made by Excel. Open it and save it again.") from error
    return copy.read()


def _copy_sheet(book: Any, sheet: Any, copy: WorkbookCopy) -> None:
    target = copy.add_sheet(sheet.name, hidden=bool(sheet.visibility))
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.value != "" and not book.font_list[book.xf_list[cell.xf_index].font_index].struck_out:
                copy.reserve(1)
                code = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                value = _value(book, cell, sheet.rich_text_runlist_map.get((row, column), []))
                copy.put(target, row + 1, column + 1, value, getattr(code, "format_str", None) or "General")
    for top, bottom, left, right in sheet.merged_cells:
        copy.merge(target, top + 1, left + 1, bottom - top, right - left)
    for row in (at for at, each in sheet.rowinfo_map.items() if each.hidden):
        target.row_dimensions[row + 1].hidden = True
    for column in (at for at, each in sheet.colinfo_map.items() if each.hidden and at < sheet.ncols):
        target.column_dimensions[get_column_letter(column + 1)].hidden = True


def _value(book: Any, cell: Any, runs: list[tuple[int, int]]) -> object:
    match cell.ctype:
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        case xlrd.XL_CELL_DATE if book.datemode and cell.value >= 1:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        case xlrd.XL_CELL_TEXT if runs:
            text = cell.value[: runs[0][0]]
            for (start, face), (end, _) in zip(runs, [*runs[1:], (None, 0)], strict=True):
                font, words = book.font_list[face], cell.value[start:end]
                is_raised = font.escapement == _RAISED and words.strip()
                text += " " if font.struck_out else superscript(text, words) if is_raised else words
            return text
    return cell.value
