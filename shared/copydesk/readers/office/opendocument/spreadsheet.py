"""OpenDocument spreadsheets, whose cells hold both a value and the text that shows it."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from html import unescape
from itertools import product

from openpyxl.utils import get_column_letter  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document
from copydesk.readers.figures import superscript
from copydesk.readers.html.visibility import Element
from copydesk.readers.office.opendocument.content import Content, attribute
from copydesk.readers.office.sheets import Copy

_DIGITS = re.compile(r"\d(?:[\d.,'’\u00a0\u202f]*\d)?")
_RAISED = re.compile(r"<sup>([^<]*\S[^<]*)</sup>")
_TAG = re.compile(r"</?(?:p|br)>|(<[^>]*>)")


def read_spreadsheet(body: Element, content: Content) -> Document:
    copy = Copy()
    for table in body.iterfind("{*}table"):
        sheet = copy.add_sheet(
            attribute(table, "name"), hidden=content.style(table).get("display") == "false"
        )
        for rows, row in _placed(table.iter("{*}table-row"), "rows"):
            for columns, cell in _placed(row, "columns"):
                if not (len(cell) or cell.attrib) or not (shown := _shown(cell, content)):
                    continue
                copy.reserve(len(rows) * len(columns))
                for at in product(rows, columns):
                    copy.put(sheet, *at, *shown)
                    sheet.row_dimensions[at[0]].hidden = _is_hidden(row)
                spans = (int(attribute(cell, f"number-{each}-spanned", "1")) for each in ("rows", "columns"))
                copy.merge(sheet, rows[0], columns[0], *spans)
        width = sheet.max_column
        for columns, column in _placed(table.iter("{*}table-column"), "columns"):
            for number in range(columns.start, min(columns.stop, width + 1)) if _is_hidden(column) else ():
                sheet.column_dimensions[get_column_letter(number)].hidden = True
    return copy.read()


def _placed(nodes: Iterable[Element], what: str) -> Iterator[tuple[range, Element]]:
    """Each with the rows or columns that it is repeated over, which for an empty one may be a million."""
    at = 1
    for node in nodes:
        count = int(attribute(node, f"number-{what}-repeated", "1"))
        yield range(at, at + count), node
        at += count


def _is_hidden(node: Element) -> bool:
    return attribute(node, "visibility", "visible") != "visible"


def _shown(cell: Element, content: Content) -> tuple[object, str] | None:
    """The value, with the Excel format that shows it as this cell does."""
    if content.style(cell).get("text-line-through-style", "none") != "none":
        return None
    html = "".join(map(content.html, cell))
    html = _RAISED.sub(lambda found: superscript(_TAG.sub("", html[: found.start()]), found[1]), html)
    text = " ".join(unescape(_TAG.sub(lambda found: "" if found[1] else " ", html)).split(" ")).strip()
    if (day := attribute(cell, "date-value")) and not re.search(r"[^\W\d]", text):
        return day.removesuffix("T00:00:00").replace("T", " "), "General"
    value, digits = attribute(cell, "value"), _DIGITS.findall(text)
    if not value or len(digits) > 1:
        return (text, "General") if text else None
    if not digits:
        return (text or float(value)), "General"
    # The text is in the author's locale, so only the value can say what `1.234` is.
    size = abs(Decimal(value)) * (100 if "%" in text else 1)
    bare = re.sub(r"\D", "", digits[0])
    places = min(range(len(bare)), key=lambda places: abs(Decimal(bare).scaleb(-places) - size))
    if abs(Decimal(bare).scaleb(-places) - size) > Decimal(1).scaleb(-places):
        return text, "General"
    before, _, after = text.replace('"', "").partition(digits[0])
    whole = (
        "#,##0"
        if len(digits[0]) - len(bare) > bool(places)
        else "0" * (len(bare) - places if bare[0] == "0" else 1)
    )
    sign = "-" if Decimal(value) < 0 and not re.search(r"[-−(]", text) else ""
    return float(size), f'"{sign}{before}"{whole}{"." * bool(places)}{"0" * places}"{after}"'.replace(
        '""', ""
    )
