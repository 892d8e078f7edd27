"""PowerPoint presentations, and the data that is saved with their charts."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile
from copydesk.readers.formulas import M, linear
from copydesk.readers.html.styles import Element
from copydesk.readers.office.archive import declared_title, opened
from copydesk.readers.office.number_formats import shown
from copydesk.readers.passages import Block, assemble, one_line
from copydesk.readers.tables.blocks import Row, table_blocks
from copydesk.readers.tables.context import TextAboveTracker
from copydesk.readers.typography import is_price, subscript, superscript

_BOILERPLATE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER)
_SAME_LINE_EMU = 180_000


def read(original: InputFile) -> Document:
    passages: list[Passage] = []
    warnings: list[str] = []
    with opened(original.data, "PowerPoint"):
        deck = Presentation(io.BytesIO(original.data))
        title = ""
        for number, slide in enumerate(deck.slides, 1):
            if slide.element.get("show") in ("0", "false"):
                warnings.append(f"Slide {number} is hidden and was left out.")
                continue
            _unwrap_alternatives(slide.element)
            head = slide.shapes.title
            heading = " ".join(_paragraphs(head.text_frame)) if head is not None else ""
            title = title or (heading if number == 1 else "")
            blocks = [Block("heading", heading, 1)] if heading else []
            for block in _shapes([shape for shape in slide.shapes if shape != head], blocks):
                blocks.append(block)
            passages += assemble(blocks, f"slide {number}")
            if not blocks and slide.element.xpath(".//p:pic"):
                warnings.append(f"Slide {number} holds only pictures, which are not read.")
            if slide.element.xpath(".//a:graphicData[contains(@uri, 'diagram')]"):
                warnings.append(f"Slide {number} has a SmartArt diagram, which is not read.")
            if slide.element.xpath(".//a:graphicData[contains(@uri, 'chartex')]"):
                warnings.append(
                    f"Slide {number} has a waterfall, funnel or similar chart, which is not read."
                )
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
                spoken = [Block("text", text) for text in _paragraphs(notes)]
                passages += assemble(spoken, f"slide {number}, notes")
        title = title or declared_title(deck.core_properties.title)
    return Document(title=title, passages=tuple(passages), warnings=tuple(warnings))


def _unwrap_alternatives(slide: Any) -> None:
    """Move equations and newer charts out of `AlternateContent`, where python-pptx cannot see them."""
    for choice in slide.findall(".//{*}AlternateContent/{*}Choice"):
        for shape in [each for each in choice if each.tag.endswith(("}sp", "}graphicFrame"))]:
            choice.getparent().addprevious(shape)


def _shapes(shapes: list[Any], before: list[Block]) -> Iterator[Block]:
    for stack in _stacks(shapes):
        blocks = [block for shape in stack for block in _shape(shape, before)]
        # Short text in one box or column is one unit, so a plan's name stays with its own price.
        if all(block.kind in ("text", "item") and len(block.text) < 240 for block in blocks):
            blocks = [Block("card", "\n".join(block.text for block in blocks))]
        yield from (block for block in blocks if block.text)


def _stacks(shapes: list[Any]) -> list[list[Any]]:
    """Put shapes in reading order, grouping a label with the boxes that are lined up under it."""
    stacks: list[list[Any]] = []
    columns: dict[int, list[Any]] = {}
    for shape in sorted(shapes, key=lambda shape: ((shape.top or 0) // _SAME_LINE_EMU, shape.left or 0)):
        text = shape.text_frame.text.strip() if shape.has_text_frame else ""
        column = (shape.left or 0) // _SAME_LINE_EMU
        above = columns[column][-1] if column in columns else None
        if (
            text
            and above
            and (shape.top or 0) - (above.top or 0) <= 1.5 * (above.height or 0) + _SAME_LINE_EMU
        ):
            columns[column].append(shape)
        elif text and is_price(text) and stacks and _is_left_of(stacks[-1][-1], shape):
            stacks[-1].append(shape)
        else:
            stacks.append([shape])
            if text:
                columns[column] = stacks[-1]
    return stacks


def _is_left_of(label: Any, shape: Any) -> bool:
    level = abs((label.top or 0) - (shape.top or 0)) < _SAME_LINE_EMU
    return bool(level and label.has_text_frame and not is_price(label.text_frame.text))


def _shape(shape: Any, before: list[Block]) -> Iterator[Block]:
    if shape.element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']"):
        return
    if shape.is_placeholder and shape.placeholder_format.type in _BOILERPLATE:
        return
    if isinstance(shape, GroupShape):
        yield from _shapes(list(shape.shapes), before)
    elif shape.has_text_frame:
        blocks = [Block("item", text) for text in _paragraphs(shape.text_frame)]
        yield from (replace(block, kind="text") if not at else block for at, block in enumerate(blocks))
    elif getattr(shape, "has_table", False):
        yield from table_blocks(_table_rows(shape.table), above=TextAboveTracker().above(before))
    elif getattr(shape, "has_chart", False):
        yield from chart_blocks(shape.chart.part._element)


def _paragraphs(frame: Any) -> Iterator[str]:
    for paragraph in frame.paragraphs:
        text = ""
        for run in paragraph._p:
            words = " " if run.tag.endswith("}br") else run.findtext("{*}t") or ""
            words += "".join(map(linear, run.iter(f"{M}oMath")))
            style = run.find("{*}rPr")
            style = {} if style is None else style.attrib
            baseline = float(style.get("baseline", "0").rstrip("%"))
            if style.get("strike", "noStrike") != "noStrike":
                words = " "
            elif baseline and words.strip():
                words = superscript(text, words) if baseline > 0 else subscript(text, words)
            text += words
        if text := one_line(text):
            yield text


def _table_rows(table: Any) -> list[Row]:
    rows: list[Row] = []
    for row in table.rows:
        cells: list[str] = []
        spans = False
        for at, cell in enumerate(row.cells):
            if cell._tc.vMerge and rows:
                cells.append(rows[-1].cells[at])
            elif cell._tc.hMerge and cells:
                cells.append(cells[-1])
                spans = True
            else:
                cells.append("; ".join(_paragraphs(cell.text_frame)))
        subheader = len(rows) == 1 and rows[0].spans and not any(cell[:1].isdigit() for cell in cells)
        rows.append(Row(cells, is_header=table.first_row and (not rows or subheader), spans=spans))
    return rows


def chart_blocks(chart: Element) -> Iterator[Block]:
    """A table for each set of categories, with a column for each series."""
    title = one_line("".join(text.text or "" for text in chart.iterfind("{*}chart/{*}title//{*}t")))
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iterfind(".//{*}ser"):
        name = one_line(" ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v")))
        values = _points(series, "val") or _points(series, "yVal")
        categories = (
            _points(series, "cat") or _points(series, "xVal") or {at: f"point {at + 1}" for at in values}
        )
        columns = tables.setdefault(tuple(sorted(categories.items())), [])
        columns.append((name, values))
        if sizes := _points(series, "bubbleSize"):
            columns.append((f"{name} size", sizes))
    for labels, columns in tables.items():
        rows = [Row([label, *(values.get(at, "") for _, values in columns)]) for at, label in labels]
        header = Row(["", *(name for name, _ in columns)], is_header=True)
        yield from table_blocks([header, *rows], f"chart {title}".strip()) if rows else ()


def _points(series: Element, part: str) -> dict[int, str]:
    """A series' values or categories by index. An empty point is not saved, so indexes have gaps."""
    if (holder := series.find(f"{{*}}{part}")) is None:
        return {}
    code = holder.findtext(".//{*}formatCode") or "General"
    is_numeric = holder.find("{*}numRef") is not None or holder.find("{*}numLit") is not None
    own, *groups = [
        {int(each.get("idx")): _text(each, code if is_numeric else "") for each in level.iter("{*}pt")}
        for level in holder.findall(".//{*}lvl") or [holder]
    ]
    for group in groups:
        own = {
            at: f"{group.get(max((i for i in group if i <= at), default=0), '')} {text}"
            for at, text in own.items()
        }
    return own


def _text(point: Element, code: str) -> str:
    text = one_line(point.findtext("{*}v") or "")
    try:
        return shown(float(text), point.get("formatCode", code)) if code else text
    except ValueError:
        # Such as #N/A, which is how a gap in a line is made.
        return text
