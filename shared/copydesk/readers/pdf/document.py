"""PDF files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import filterfalse, pairwise, zip_longest
from typing import Any, TypeGuard

import pypdfium2  # type: ignore[import-untyped]

from copydesk.contracts.sources import AS_PRINTED, Document
from copydesk.quantities.periods import is_period
from copydesk.quantities.scales import note_in
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.headings import with_headings
from copydesk.readers.metadata import date_of, styled_title, title_of
from copydesk.readers.passages import MINOR_LEVEL, Block, assemble, ends_sentence, first_title, one_line
from copydesk.readers.pdf.columns import Line, columns, lines_of, without_line_numbers
from copydesk.readers.pdf.financial_tables import parts_of
from copydesk.readers.pdf.forms import with_fields
from copydesk.readers.pdf.margins import with_marks_in_place, without_margin_numbers
from copydesk.readers.pdf.ocr import OcrReader
from copydesk.readers.pdf.printed import printed_blocks
from copydesk.readers.pdf.prose import WORD, Paragraph, paragraphs
from copydesk.readers.pdf.ruled_cells import with_whole_cells
from copydesk.readers.pdf.spans import Rules, Span, page_spans
from copydesk.readers.pdf.tables import Table
from copydesk.readers.pdf.tiles import with_labelled_tiles
from copydesk.readers.pdf.unsure import is_unsure
from copydesk.readers.tables.blocks import listed, table_blocks
from copydesk.readers.tables.context import TextAboveTracker
from copydesk.readers.text.plain import BULLET, NUMBERED

MAX_PAGES = 5_000

_SCAN = "a scan or a picture, with no text layer"
_DAMAGED = "corrupt"
_GARBLED = "set in a font that cannot be decoded"
_PAGE_NUMBER = re.compile(r"(?:page |- ?)?(\d{1,4})(?: ?(?:of|/) ?\d+| ?-)?", re.IGNORECASE)
_CAPTION = re.compile(r"(?:Table|TABLE) \d")
_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff]")


@dataclass
class _Page:
    number: int
    parts: list[Paragraph | Table] = field(default_factory=list)
    loss: str = ""
    top_line: str = ""
    """Its first line, if that stands apart from the text."""


def read(original: InputFile) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(original.data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("The PDF is encrypted. Save a copy without its password.") from None
        raise Unreadable("The PDF is corrupt, or is not a PDF. Download or export it again.") from None
    with closing(pdf):
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"The PDF is too large: the limit is {MAX_PAGES:,} pages. Split it.")
        running: set[tuple[str, int]] = set()
        ocr = OcrReader()
        pages = [_page(pdf, number, running, ocr) for number in range(1, len(pdf) + 1)]
        try:
            declared = one_line(pdf.get_metadata_value("Title"))
        except UnicodeError:
            declared = ""
    losses = [page.loss for page in pages if page.loss]
    if losses and not any(page.parts for page in pages):
        advice = "Export it again." if losses[0] == _DAMAGED else ocr.advice
        raise Unreadable(f"The PDF is {losses[0]}. {advice}")
    _drop_running_heads(pages)
    _join_across_breaks(pages)
    blocks = _blocks(pages)
    opening = [block for block in blocks if block.page == blocks[0].page]
    return Document(
        title=first_title(title_of(declared, blocks), opening) or styled_title(opening),
        passages=tuple(map(ocr.marked, assemble(with_headings(blocks)))),
        published=date_of(blocks),
        warnings=(*_warnings(pages, ocr), *_unsure_tables(blocks)),
    )


def _page(pdf: Any, number: int, running: set[tuple[str, int]], ocr: OcrReader) -> _Page:
    try:
        with closing(pdf[number - 1]) as page:
            directions = with_fields(page, page_spans(page))
            text = "".join(span.text for spans, _ in directions for span in spans)
            loss = _loss(page, text)
            if loss in (_SCAN, _GARBLED) and (seen := ocr.spans(page, number)):
                directions, loss = [(seen, Rules())], ""
    except pypdfium2.PdfiumError:
        return _Page(number, loss=_DAMAGED)
    read = _Page(number, loss=loss, top_line=_top_line(directions[0][0]) if directions else "")
    for spans, rules in directions if loss != _GARBLED else []:
        body = without_margin_numbers(
            without_line_numbers(_without_headers_and_footers(spans, number, running))
        )
        for lines in columns(with_whole_cells(with_labelled_tiles(with_marks_in_place(body)), rules)):
            prose: list[Line] = []
            for found in parts_of(lines, rules):
                if isinstance(found, Table):
                    read.parts += [*paragraphs(prose), found]
                    prose = []
                else:
                    prose.append(found)
            read.parts += paragraphs(prose)
    return read


def _loss(page: Any, text: str) -> str:
    if len(_UNDECODED.findall(text)) > len(text) / 3:
        return _GARBLED
    if len(text) > 100:
        return ""
    # A scanner's stamp or a page number may be the only text above the picture of a page.
    width, height = page.get_size()
    for drawn in page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = drawn.get_bounds()
        if not text or (right - left) * (top - bottom) > width * height * 0.6:
            return _SCAN
    if text:
        return ""
    drawn_count = pypdfium2.raw.FPDFPage_CountObjects(page.raw)
    return _SCAN if drawn_count > 20 else "" if drawn_count else "blank or corrupt"


def _without_headers_and_footers(spans: list[Span], number: int, running: set[tuple[str, int]]) -> list[Span]:
    """The page without its number, or a header or footer that an earlier page had in the same place."""
    heights = sorted({round(span.y) for span in spans})
    dropped = set()
    for ordered in (heights, heights[::-1]):
        for depth, (height, inner) in enumerate(pairwise(ordered[:3])):
            line = [span for span in spans if round(span.y) == height]
            if abs(height - inner) < 1.8 * line[0].size:
                continue
            for span in [s for s in spans if round(s.y) in ordered[: depth + 1] and len(line) <= 2]:
                numbered = _PAGE_NUMBER.fullmatch(span.text)
                if numbered and (not span.text.isdecimal() or abs(int(numbered[1]) - number) < 30):
                    if len(line) == 1 or int(numbered[1]) == number or not span.text.isdecimal():
                        dropped.add(span)
                elif _running_key(span, number) in running and len(span.text) > 12 and span.size < 13:
                    # A table that starts each page needs its scale and its period there.
                    dropped.update([] if note_in(span.text) or is_period(span.text) else [span])
    # A footer in several parts, which may follow the text up the page, is known by its page number.
    last = [span for span in spans if round(span.y) >= heights[-1] - 1]
    words = " ".join(span.text for span in last if not span.text.isdecimal())
    numbers = [int(span.text) for span in last if span.text.isdecimal() and len(span.text) < 5]
    if words and len(numbers) == 1:
        dropped.update(last if (words, number - numbers[0]) in running else [])
        running.add((words, number - numbers[0]))
    outer = {*heights[:2], *heights[-2:]}
    running.update(_running_key(span, number) for span in spans if round(span.y) in outer)
    return [span for span in spans if span not in dropped]


def _running_key(span: Span, number: int) -> tuple[str, int]:
    return re.sub(rf"(?i:page) {number}\b|[|·] \d+$", "", span.text), round(span.y)


def _top_line(spans: list[Span]) -> str:
    top, *below = lines_of(spans) or [[]]
    stands_apart = below and below[0][0].y - top[0].y > 1.8 * top[0].size
    return " ".join(span.text for span in top) if stands_apart else ""


def _drop_running_heads(pages: list[_Page]) -> None:
    """Drop a line that tops a third of the pages, which would otherwise name their sections and tables.

    Its first appearance may be a real title, and stays if it is bold, large or on the first page.
    """

    def words(page: _Page) -> str:
        return re.sub(r"^\d{1,3} | \d{1,3}$", "", page.top_line)

    counts, seen = Counter(map(words, pages)), set[str]()
    for page in pages:
        head, first = words(page), page.parts[0] if page.parts else None
        is_running = len(head) > 12 and counts[head] >= max(3, len(pages) / 3)
        if is_running and isinstance(first, Paragraph) and first.lines in ([page.top_line], [head]):
            is_title = head not in seen and (first.is_bold or first.size >= 13 or page.number == 1)
            if not (is_title or note_in(head) or is_period(head)):
                del page.parts[0]
        seen.add(head)


def _join_across_breaks(pages: list[_Page]) -> None:
    """Rejoin a sentence that runs into the next column or page, and give a table's rest its header."""
    last: Paragraph | Table | None = None
    last_page = 0
    for page in pages:
        kept: list[Paragraph | Table] = []
        for part in page.parts:
            if page.number - last_page > 1:
                last = None
            if isinstance(part, Table):
                part.rows = [replace(row, page=f"page {page.number}") for row in part.rows]
                part.printed = [(f"page {page.number}", line) for _, line in part.printed]
                if isinstance(last, Table) and (rest := part.rest_of(last)) is not None:
                    last.rows += rest
                    last.printed += part.printed
                    last_page = page.number
                    continue
                if kept and isinstance(last, Table) and last is kept[-1] and part.lacks_header:
                    last.printed += part.printed
                    last.is_ragged = True
                    continue
            if isinstance(part, Paragraph) and isinstance(last, Paragraph) and last.is_open:
                if part.lines[0][0].islower() and abs(part.size - last.size) < 0.5:
                    last.lines += part.lines
                    last.is_open = part.is_open
                    last.last_page = last.last_page if kept else page.number
                    last_page = page.number
                    continue
                # A footnote may stand between the two halves.
                if part.size < last.size * 0.9 and last.size < 13:
                    kept.append(part)
                    continue
            kept.append(part)
            last, last_page = part, page.number
        page.parts = kept


def _blocks(pages: list[_Page]) -> list[Block]:
    sizes: Counter[int] = Counter()
    vocabulary: set[str] = set()
    for prose in (part for page in pages for part in page.parts if isinstance(part, Paragraph)):
        sizes[round(prose.size)] += sum(map(len, prose.lines))
        vocabulary.update(WORD.findall(re.sub(r"(?<!\S)\S+-\n\S+", "", "\n".join(prose.lines).lower())))
    body = max(sizes, key=lambda size: sizes[size], default=0)
    blocks: list[Block] = []
    surroundings = TextAboveTracker()
    for page in pages:
        has_captions_below = _has_captions_below(page)
        for part, following in zip_longest(page.parts, page.parts[1:]):
            if isinstance(part, Table):
                above = surroundings.above(blocks)
                caption = blocks[-1].text if blocks and _CAPTION.match(blocks[-1].text) else ""
                if has_captions_below:
                    caption = following.text(vocabulary) if _is_caption(following) else ""
                    above = replace(above, lines=tuple(filterfalse(_CAPTION.match, above.lines)))
                rows = [*table_blocks(part.rows, caption, above=above)]
                lines = [*above.lines, caption[:200]] if has_captions_below else above.lines
                blocks += printed_blocks(part, lines) if is_unsure(part, rows) else rows
            elif part.last_page:
                blocks.append(
                    Block("text", part.text(vocabulary), page=f"pages {page.number}-{part.last_page}")
                )
            else:
                block = _block(part.text(vocabulary), part.size, body)
                blocks.append(replace(block, page=f"page {page.number}", is_bold=part.is_bold))
    return blocks


def _is_caption(part: Paragraph | Table | None) -> TypeGuard[Paragraph]:
    """Whether it is a table's caption, and no sentence that starts with `Table 2 lists`."""
    return isinstance(part, Paragraph) and bool(
        re.match(rf"{_CAPTION.pattern}\S*(?:$| [^a-z])", part.lines[0])
    )


def _has_captions_below(page: _Page) -> bool:
    """Whether a caption between two tables is the upper one's, as it is in many papers."""
    below = sum(isinstance(upper, Table) and _is_caption(lower) for upper, lower in pairwise(page.parts))
    above = sum(_is_caption(upper) and isinstance(lower, Table) for upper, lower in pairwise(page.parts))
    return below > above


def _block(text: str, size: float, body: int) -> Block:
    if bullet := BULLET.match(text):
        return Block("item", text[bullet.end() :])
    if size > body * 1.25 and len(text) < 120 and not ends_sentence(text) and WORD.search(text):
        # The larger the type, the higher the heading.
        return Block("heading", text, level=max(MINOR_LEVEL, 200 - round(size)))
    return Block("item" if NUMBERED.match(text) else "text", text)


def _unsure_tables(blocks: list[Block]) -> Iterator[str]:
    if pages := [*dict.fromkeys(block.page for block in blocks if block.label == AS_PRINTED)]:
        yield f"Tables that may have been misread are kept as printed text ({listed(pages)})."


def _warnings(pages: list[_Page], ocr: OcrReader) -> Iterator[str]:
    for loss in dict.fromkeys(page.loss for page in pages if page.loss):
        numbers = [str(page.number) for page in pages if page.loss == loss]
        more = f" and {len(numbers) - 20} more" if len(numbers) > 20 else ""
        subject = (
            f"Page {numbers[0]} was" if len(numbers) == 1 else f"Pages {', '.join(numbers[:20])}{more} were"
        )
        yield f"{subject} not read: {loss}." + (f" {ocr.advice}" if loss in (_SCAN, _GARBLED) else "")
