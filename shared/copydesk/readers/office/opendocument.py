"""OpenDocument texts, spreadsheets and presentations."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from html import escape, unescape
from itertools import product

from openpyxl.utils import get_column_letter  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.formulas import formula
from copydesk.readers.html.converted import document_from, element, heading
from copydesk.readers.html.markup import parse
from copydesk.readers.html.styles import Element
from copydesk.readers.list_numbers import Counters, Level
from copydesk.readers.office.archive import declared_title, opened, xml_part
from copydesk.readers.office.styled_text import styled_document
from copydesk.readers.office.workbook import WorkbookCopy
from copydesk.readers.passages import locate
from copydesk.readers.typography import superscript

_UNSEEN = frozenset(
    """tracked-changes annotation table-of-content alphabetical-index note-citation sequence-decls forms
    covered-table-cell title desc binary-data number hidden-text hidden-paragraph""".split()  # noqa: SIM905
)
_BOILERPLATE = ("page-number", "date-time", "footer", "header")
_NUMBER_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}
_OUTLINE = "outline"
_MOST_REPEATS = 100


def local_name(node: Element) -> str:
    return str(node.tag).rpartition("}")[2]


def attribute(node: Element, name: str, default: str = "") -> str:
    """Get an attribute by its local name, since `style-name` and others come in several namespaces."""
    return next((str(value) for key, value in node.items() if key.endswith(f"}}{name}")), default)


class Content:
    """Converts paragraphs, lists and tables to HTML, as their styles show them."""

    def __init__(self, parts: Iterable[Element]) -> None:
        self._styles: dict[str, dict[str, str]] = defaultdict(dict)
        self._levels: dict[str, dict[int, Level]] = defaultdict(dict)
        self._counters: dict[str, Counters] = defaultdict(Counters)
        self._notes: list[str] = []
        self._note_count = 0
        for part in parts:
            for style in part.iterfind(".//{*}style"):
                own = {key.rpartition("}")[2]: value for each in style for key, value in each.items()}
                parent, name = attribute(style, "parent-style-name"), attribute(style, "name")
                self._styles[name] = self._styles[parent] | own | {"named": f"{name} {parent}"}
            for level in part.iter("{*}list-level-style-number", "{*}outline-level-style"):
                name = _OUTLINE if "outline" in local_name(level) else attribute(level.getparent(), "name")
                self._levels[name][int(attribute(level, "level", "1")) - 1] = _level(level)

    def style(self, node: Element) -> dict[str, str]:
        return self._styles[attribute(node, "style-name")]

    def html(self, node: Element, number: str = "") -> str:
        name, style = local_name(node), self.style(node)
        is_hidden = "none" in (style.get("display"), attribute(node, "display"))
        is_struck = style.get("text-line-through-style", "none") != "none"
        if name in _UNSEEN or is_hidden or is_struck or attribute(node, "class") in _BOILERPLATE:
            return ""
        if name in ("s", "tab", "line-break"):
            return "<br>" if name == "line-break" else " "
        if name == "list":
            return self._list(node)
        inner = escape(node.text or "") + "".join(self.html(each) + escape(each.tail or "") for each in node)
        if name in ("p", "h"):
            return self._paragraph(node, inner, number)
        if name == "note":
            self._note_count += 1
            self._notes.append(element("div", inner, label=f"footnote {self._note_count}"))
            return ""
        if name == "table-cell":
            tag = "th" if local_name(node.getparent().getparent()) == "table-header-rows" else "td"
            spans = {
                "colspan": attribute(node, "number-columns-spanned"),
                "rowspan": attribute(node, "number-rows-spanned"),
            }
            return element(tag, inner, **spans) * min(
                int(attribute(node, "number-columns-repeated", "1")), _MOST_REPEATS
            )
        if name == "a":
            return element("a", inner, href=attribute(node, "href"))
        if (position := style.get("text-position", "0"))[0] != "0" and name == "span":
            return element("sub" if position.startswith(("sub", "-")) else "sup", inner)
        if name == "span":
            return self._weighted(node, inner)
        if attribute(node, "class") == "title":
            return heading(1, inner.replace("<p>", " ").replace("</p>", ""))
        tags = {"table": "table", "table-row": "tr", "frame": "div", "custom-shape": "div"}
        is_inline = attribute(node, "anchor-type") == "as-char"
        return element(tags[name], inner) if name in tags and not is_inline else inner

    def _paragraph(self, node: Element, inner: str, number: str) -> str:
        if local_name(node) == "h":
            level = int(attribute(node, "outline-level", "1"))
            if not number and attribute(node, "is-list-header") != "true":
                number = self._counters[_OUTLINE].next(self._levels[_OUTLINE], level - 1)
            html = heading(level, f"{escape(number)} {inner}")
        elif "Title" in self.style(node).get("named", "").split():
            html = f'<h1 class="title">{inner}</h1>'
        else:
            html = element("p", self._weighted(node, f"{escape(number)} {inner}"))
        if next(node.iterancestors("{*}table-cell", "{*}note"), None) is not None:
            return html
        notes, self._notes = self._notes, []
        return html + "".join(notes)

    def _weighted(self, node: Element, inner: str) -> str:
        return element("strong", inner) if self.style(node).get("font-weight") == "bold" else inner

    def _list(self, node: Element) -> str:
        outer = [node, *node.iterancestors("{*}list")]
        name = next(filter(None, (attribute(each, "style-name") for each in outer)), "")
        if (
            len(outer) == 1
            and not attribute(node, "continue-list")
            and attribute(node, "continue-numbering") != "true"
        ):
            self._counters[name] = Counters()
        items = []
        for item in node:
            number = ""
            if local_name(item) == "list-item" and len(item) and local_name(item[0]) != "list":
                start = attribute(item, "start-value")
                number = self._counters[name].next(
                    self._levels[name], len(outer) - 1, int(start) if start else None
                )
            items.append(
                element("li", "".join(self.html(each, number * (not at)) for at, each in enumerate(item)))
            )
        return element("ul", "".join(items))


def _level(style: Element) -> Level:
    level, kind = int(attribute(style, "level", "1")), attribute(style, "num-format")
    shown = range(max(1, level + 1 - int(attribute(style, "display-levels", "1"))), level + 1)
    pattern = (
        attribute(style, "num-prefix")
        + ".".join(f"%{each}" for each in shown)
        + attribute(style, "num-suffix")
    )
    return Level(
        pattern if kind else "",
        _NUMBER_FORMATS.get(kind, "decimal"),
        int(attribute(style, "start-value", "1")),
    )


_DIGITS = re.compile(r"\d(?:[\d.,'’\u00a0\u202f]*\d)?")
_RAISED = re.compile(r"<sup>([^<]*\S[^<]*)</sup>")
_TAG = re.compile(r"</?(?:p|br)>|(<[^>]*>)")


def read_spreadsheet(body: Element, content: Content) -> Document:
    copy = WorkbookCopy()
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
    """Pair each row or cell with the range that it repeats over, which for an empty one may be a million."""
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


def read(original: InputFile) -> Document:
    with opened(original.data, "OpenDocument") as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable("The file is encrypted. Save a copy without its password.")
        root = xml_part(archive, "content.xml")
        content = Content([xml_part(archive, "styles.xml"), root] if "styles.xml" in names else [root])
        title = (
            declared_title(xml_part(archive, "meta.xml").findtext(".//{*}title"))
            if "meta.xml" in names
            else ""
        )
        body = root.find("{*}body")[0]
        _spell_formulas(archive, body)
        if local_name(body) == "spreadsheet":
            document = read_spreadsheet(body, content)
        elif local_name(body) == "text":
            document = styled_document(parse(content.html(body)), original.base_url, title)
        else:
            document = _slides(body, content, original.warnings)
    unread = {"Embedded charts": "object", "Margin comments": "annotation"}
    for what, tag in unread.items():
        if count := len(body.findall(f".//{{*}}{tag}")):
            original.warnings.append(f"{what} are not read, and the document has {count}.")
    return document.model_copy(update={"title": document.title or title})


def _spell_formulas(archive: zipfile.ZipFile, body: Element) -> None:
    """Replace each embedded formula, which is a file of its own in the archive, by its text."""
    names = set(archive.namelist())
    for embedded in body.findall(".//{*}object"):
        name = f"{attribute(embedded, 'href').strip('./')}/content.xml"
        if name in names and local_name(part := xml_part(archive, name)) == "math":
            embedded.tag, embedded.text = "span", formula(part)


def _slides(body: Element, content: Content, warnings: list[str]) -> Document:
    passages: list[Passage] = []
    title = ""
    for number, slide in enumerate(body.iterfind("{*}page"), 1):
        if content.style(slide).get("visibility") == "hidden":
            warnings.append(f"Slide {number} is hidden and was left out.")
            continue
        shapes = sorted(slide, key=lambda shape: attribute(shape, "class") != "title")
        for place, is_notes in ((f"slide {number}", False), (f"slide {number}, notes", True)):
            html = "".join(content.html(each) for each in shapes if (local_name(each) == "notes") == is_notes)
            part = document_from(html, None)
            title = title or (part.title if number == 1 else "")
            passages += [
                passage.model_copy(update={"locator": locate(place, passage.locator)})
                for passage in part.passages
            ]
    return Document(title=title, passages=tuple(passages))
