"""`report.docx`, with Word's own heading styles, tables, bookmarks and links."""

import io
import zipfile
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from itertools import count
from typing import Any, assert_never

import docx
from docx.enum.section import WD_ORIENTATION
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from copydesk.report.page import Block, Chart, Line, Page, Span, line

_INK, _QUIET, _RULE, _WASH, _ACCENT = "1B2230", "5B6475", "DDE1E8", "F5F6F8", "1F4E9E"
_TONES = {"": (_RULE, _WASH), "good": ("17663A", "EAF6EE"), "bad": ("B3261E", "FDEEEC")}
_CALLOUTS = {"": "Note", "good": "Settled", "bad": "Open Item"}
# Size, bold, and points before and after.
_PARAGRAPH_STYLES = {
    "Normal": (10.5, False, 0, 8),
    "Title": (24, True, 0, 8),
    "Subtitle": (11.5, False, 0, 8),
    "Heading 1": (15, True, 20, 6),
    "Heading 2": (12, True, 12, 3),
    "Heading 3": (10.5, True, 10, 3),
    "List Bullet": (10.5, False, 0, 4),
    "List": (10.5, False, 0, 4),
    "Table Text": (9, False, 3, 3),
    "Table Heading": (9, True, 3, 3),
    "Bibliography": (9, False, 0, 3),
    "Contents": (10, False, 0, 1),
    "Contents Heading": (10, True, 14, 3),
    "Caption": (10, True, 10, 4),
    "Code": (9, False, 0, 4),
    "Footer": (8, False, 0, 0),
    **dict.fromkeys(_CALLOUTS.values(), (9.5, False, 4, 4)),
}
_SPAN_STYLES = {
    "strong": "Strong",
    "emphasis": "Emphasis",
    "quiet": "Quiet",
    "cite": "Citation",
    "flag": "In Doubt",
    "advice": "Advice",
    "code": "Inline Code",
}
_COLOURS = {
    "Quiet": _QUIET,
    "Citation": _ACCENT,
    "In Doubt": _TONES["bad"][0],
    "Hyperlink": _ACCENT,
    "Advice": "54399A",
    "Inline Code": _INK,
}
# Word rejects properties that are out of the schema's order.
_AFTER_BIDI = ("w:spacing", "w:ind", "w:contextualSpacing", "w:jc", "w:outlineLvl", "w:rPr", "w:sectPr")


def render(page: Page, as_of: date, pictures: Sequence[bytes] = ()) -> bytes:
    """The page as a Word file. `pictures` has a PNG for each of its charts."""
    writer = _Writer(page, dict(zip(page.charts, pictures, strict=False)))
    for block in page.head:
        writer.add(block)
    writer.add_contents()
    for block in page.blocks:
        writer.add(block)
    properties = writer.document.core_properties
    properties.title, properties.language = page.title[:255], page.labels.tag[:255]
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.combine(as_of, time(), UTC)
    saved, steady = io.BytesIO(), io.BytesIO()
    writer.document.save(saved)
    # The library stamps each member with the present time.
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(steady, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return steady.getvalue()


def _element(name: str, /, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    made.extend(children)
    return made


def _bookmark(anchor: str) -> str:
    return anchor.replace("-", "_")


class _Writer:
    def __init__(self, page: Page, pictures: dict[Chart, bytes]) -> None:
        self._pictures = pictures
        self.document = docx.Document()
        self._page = page
        self._anchors = {f"#{block.anchor}" for block in page.blocks}
        self._bookmarks = count(1)
        self._after_table = False
        # The template's thumbnail shows someone else's page.
        package = self.document.part.package
        for key in [key for key, each in package.rels.items() if each.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
            del package.rels[key]
        self._define_styles()
        self._lay_out()

    def add(self, block: Block) -> None:
        if block.chart in self._pictures and block.chart:
            self._add_picture(block.chart)
        if block.kind == "table":
            self._add_table(block)
        else:
            self._add_paragraphs(block)
        self._after_table = block.kind == "table"

    def _add_picture(self, chart: Chart) -> None:
        paragraph = self.document.add_paragraph()
        paragraph.paragraph_format.keep_with_next = True
        picture = paragraph.add_run().add_picture(io.BytesIO(self._pictures[chart]), width=Mm(165))
        picture._inline.docPr.set("descr", chart.title)

    def _add_paragraphs(self, block: Block) -> None:
        style = _style_of(block)
        for position, spans in enumerate(filter(None, block.lines) if block.kind == "code" else block.lines):
            paragraph = self.document.add_paragraph()
            if block.anchor and position == 0:
                number = next(self._bookmarks)
                paragraph._p.append(_element("bookmarkStart", id=number, name=_bookmark(block.anchor)))
                paragraph._p.append(_element("bookmarkEnd", id=number))
            if position == 0 and block.kind != "heading" and (self._after_table or block.kind == "item"):
                paragraph.paragraph_format.space_before = Pt(12)
            if block.kind == "reference":
                self._fill(paragraph, style, (spans[0], Span("\t"), *spans[2:]), by=spans[:4])
            elif block.ordered:
                # Word's own numbers would run on from one list to the next.
                self._fill(paragraph, style, (Span(f"{position + 1}.\t"), *spans))
            else:
                self._fill(paragraph, style, spans)

    def add_contents(self) -> None:
        if entries := self._page.printed_contents:
            self._fill(self.document.add_paragraph(), "Contents Heading", line(self._page.labels("contents")))
        for block, text in entries:
            self._fill(self.document.add_paragraph(), "Contents", (Span(text, link=f"#{block.anchor}"),))
        if entries:
            self.document.paragraphs[-1].paragraph_format.space_after = Pt(14)

    def _add_table(self, block: Block) -> None:
        table = self.document.add_table(0, block.columns)
        table.autofit = False
        width = sum(each.width or 0 for each in table.columns)
        for each, share in zip(table.columns, block.widths, strict=True):
            each.width = Emu(int(width * share))
        rules = [_element(side, val="single", sz=4, color=_RULE) for side in ("bottom", "insideH")]
        table._tbl.tblPr.insert_element_before(_element("tblBorders", *rules), "w:tblLayout", "w:tblLook")
        if self._page.labels.rtl:
            table._tbl.tblPr.insert(0, _element("bidiVisual"))
        keeps = block.fits_a_page
        for number, cells in enumerate(block.rows):
            row = table.add_row()
            row._tr.get_or_add_trPr().append(_element("cantSplit"))
            if number == 0:
                row._tr.get_or_add_trPr().append(_element("tblHeader"))
            for column, (cell, spans) in enumerate(zip(row.cells, cells, strict=True)):
                if number == 0:
                    cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=_WASH))
                self._fill(cell.paragraphs[0], "Table Text" if number and column else "Table Heading", spans)
                cell.paragraphs[0].paragraph_format.keep_with_next = keeps and number + 1 < len(block.rows)

    def _fill(self, paragraph: Paragraph, style: str, spans: Line, by: Line = ()) -> None:
        # By id: looking a style up by its name takes most of the time in a long report.
        paragraph._p.style = style.replace(" ", "")
        if self._page.rtl(by or spans):
            paragraph._p.get_or_add_pPr().insert_element_before(_element("bidi"), *_AFTER_BIDI)
        for span in (piece for whole in spans for piece in _by_style(whole)):
            outward = span.link and not span.link.startswith("#")
            run = paragraph.add_run(span.text)
            if name := "Hyperlink" if outward else _SPAN_STYLES.get(span.style):
                run._r.style = name.replace(" ", "")
            if not outward and self._page.rtl(by or spans) and self._page.rtl((span,)):
                run.font.rtl = True
            if outward:
                link = _element("hyperlink", run._r)
                target = paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                link.set(qn("r:id"), target)
                paragraph._p.append(link)
            elif span.link in self._anchors:
                paragraph._p.append(_element("hyperlink", run._r, anchor=_bookmark(span.link[1:])))

    def _define_styles(self) -> None:
        styles, say = self.document.styles, self._page.labels
        for name, (size, bold, before, after) in _PARAGRAPH_STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            # The template's fonts, colours and borders give way to ours.
            for each in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
                each.getparent().remove(each)
            font = style.font
            font.name, font.size, font.bold, font.cs_bold = "Calibri", Pt(size), bold, bold
            font.color.rgb = RGBColor.from_string(_INK)
            style.element.rPr.append(_element("szCs", val=int(size * 2)))
            slot = "bidi" if say.rtl or say.script == "Deva" else "val"
            slot = "eastAsia" if say.script in ("Hans", "Hant", "Jpan", "Kore") else slot
            style.element.rPr.append(_element("lang", **{slot: say.tag}))
            style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        for tone, name in _CALLOUTS.items():
            edge, fill = _TONES[tone]
            side = _element("right" if say.rtl else "left", val="single", sz=24, space=6, color=edge)
            for each in (_element("pBdr", side), _element("shd", val="clear", fill=fill)):
                styles[name].element.pPr.insert_element_before(each, *_AFTER_BIDI)
        hanging = styles["Bibliography"].paragraph_format
        hanging.left_indent, hanging.first_line_indent = Mm(9), Mm(-9)
        for name, colour in _COLOURS.items():
            styles.add_style(name, WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(colour)
        styles["Emphasis"].font.italic = styles["Emphasis"].font.cs_italic = say.has_italics
        styles["Advice"].font.italic = styles["Advice"].font.cs_italic = say.has_italics
        styles["Code"].font.name = styles["Inline Code"].font.name = "Consolas"
        styles["Inline Code"].font.size = Pt(9)
        styles["Code"].element.pPr.insert_element_before(
            _element("shd", val="clear", fill=_WASH), *_AFTER_BIDI
        )
        styles["Caption"].paragraph_format.keep_with_next = True
        styles["In Doubt"].font.bold = True
        styles["Citation"].font.size = Pt(8)

    def _lay_out(self) -> None:
        section = self.document.sections[0]
        wide = self._page.landscape
        section.page_width, section.page_height = (Mm(297), Mm(210)) if wide else (Mm(210), Mm(297))
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(22)
        if wide:
            section.orientation = WD_ORIENTATION.LANDSCAPE
        footer = section.footer.paragraphs[0]
        footer._p.append(_element("fldSimple", _element("r"), instr="PAGE"))
        self._fill(footer, "Footer", (Span("   "), Span(self._page.warning, "flag")))


def _by_style(span: Span) -> list[Span]:
    pieces = [span._replace(text=text, style=style or span.style) for text, style in span.pieces]
    return pieces or [span]


def _style_of(block: Block) -> str:
    match block.kind:
        case "title" | "subtitle" | "caption" | "code":
            return block.kind.title()
        case "heading":
            return f"Heading {min(max(block.level - 1, 1), 3)}"
        case "list":
            return "List" if block.ordered else "List Bullet"
        case "reference":
            return "Bibliography"
        case "notice" | "item":
            return _CALLOUTS[block.tone]
        case "paragraph" | "passage" | "table":
            return "Normal"
        case _:
            assert_never(block.kind)
