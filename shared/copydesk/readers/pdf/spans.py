"""The text and the ruled lines of a PDF page, with their positions."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple, TypeAlias

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from copydesk.readers.passages import one_line
from copydesk.readers.typography import subscript, superscript, symbol

SYMBOL_FONT = re.compile(rb"symbol|math|greek|pi\b|pi[-A-Z]|\bAdv|\+Adv|[CM][MT]SY", re.IGNORECASE)


class GlyphBox(NamedTuple):
    """The box that a glyph really covers, in ems above its baseline."""

    bottom: float
    top: float
    width: float

    @property
    def is_minus(self) -> bool:
        height = self.top - self.bottom
        return 0 < height < 0.13 and self.width > 4 * height and 0.15 < self.bottom < 0.45

    @property
    def is_raised(self) -> bool:
        """For a digit or a sign: whether it is one of the font's own superscript forms."""
        height = self.top - self.bottom
        is_small = self.bottom > 0.22 and 0.25 < height < 0.62
        return self.top < 1.1 and (is_small or (self.bottom > 0.47 and 0 < height < 0.13))


class GlyphBoxes:
    """Measures the glyphs of one text page."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        self._sides = [ctypes.c_double() for _ in range(4)]

    def at(self, index: int, angle: int, baseline: float, size: float) -> GlyphBox:
        """The box of one glyph. `baseline` is measured upwards, once the text has been turned level."""
        pdfium.FPDFText_GetCharBox(self._page, index, *self._sides)
        left, right, bottom, top = (side.value for side in self._sides)
        match angle:
            case 90:
                left, right, bottom, top = bottom, top, -right, -left
            case 180:
                bottom, top = -top, -bottom
            case 270:
                left, right, bottom, top = bottom, top, left, right
            case _ if angle:
                return GlyphBox(0, 1, 1)
        return GlyphBox((bottom - baseline) / size, (top - baseline) / size, (right - left) / size)


Extent: TypeAlias = tuple[float, float]

_LINE_END_HYPHENS = (0x2, 0xAD, 0xFFFE)
_MAY_BE_RAISED = frozenset("0123456789−-+")
_MOST_RULES = 4_000


class Span(NamedTuple):
    """Text on one baseline with no wide gap in it. `y` grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    order: int
    """Its position in the order in which the page is drawn."""
    is_bold: bool = False
    drop: float = 0
    """For a table's cell, how far below `y` the last line of its row stands."""


def extent(span: Span) -> Extent:
    return span.left, span.right


def overlap(a: Extent, b: Extent) -> float:
    return min(a[1], b[1]) - max(a[0], b[0])


class Rule(NamedTuple):
    """A straight line that is drawn on the page, such as a cell's border or an underline."""

    at: float
    """The height of a horizontal line, or the `x` of a vertical one. It runs from `start` to `end`."""
    start: float
    end: float


@dataclass
class Rules:
    """All the lines that are drawn on a page, each list sorted by position."""

    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)

    def across(self, top: float, bottom: float, x: float) -> list[Rule]:
        """The horizontal rules between two heights that pass `x`."""
        return _between(self.horizontal, top, bottom, x)

    def down(self, left: float, right: float, y: float) -> list[Rule]:
        """The vertical rules between two places that pass the height `y`."""
        return _between(self.vertical, left, right, y)


def _between(rules: list[Rule], low: float, high: float, passing: float) -> list[Rule]:
    near = rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]
    return [rule for rule in near if rule.start <= passing <= rule.end]


def page_spans(page: Any) -> list[tuple[list[Span], Rules]]:
    """The page's text for each direction in which it runs, turned upright, the commonest first."""
    glyphs = _glyphs(page)
    segments = list(_segments(page)) if glyphs else []
    found = []
    for angle in sorted(glyphs, key=lambda angle: -len(glyphs[angle])):
        rules = _rules(segments if angle % 90 == 0 else [], angle)
        found.append((list(_spans(_unstruck(glyphs[angle], rules), rules)), rules))
    return found


def _turn(x: float, y: float, angle: int) -> tuple[float, float]:
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def _glyphs(page: Any) -> dict[int, list[Span]]:
    """A span for each character. One that follows a space starts with it."""
    text_page = page.get_textpage()
    raw = text_page.raw
    box, matrix, x, y = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    page_left, page_bottom, page_right, page_top = page.get_bbox()
    glyphs: dict[int, list[Span]] = {}
    space = ""
    font = ctypes.create_string_buffer(256)
    starts_word, boxes = True, GlyphBoxes(raw)
    angle, last_top_and_bottom = 0, (math.inf, math.inf)
    for at in range(text_page.count_chars()):
        code = pdfium.FPDFText_GetUnicode(raw, at)
        character = "-" if code in _LINE_END_HYPHENS else chr(code) if 0 < code < 0x110000 else "\ufffd"
        # With no map to Unicode, a glyph's code stands for it, and symbol fonts count theirs from one.
        is_unmapped = code < 32 and code not in (9, 10, 13) and not pdfium.FPDFText_IsHyphen(raw, at)
        if character.isspace() and not is_unmapped:
            # PDFium ends each line itself. A line feed that the page draws is its font's space.
            space = space if character in "\r\n" and pdfium.FPDFText_IsGenerated(raw, at) else " "
            starts_word = True
            continue
        if starts_word:
            pdfium.FPDFText_GetFontInfo(raw, at, font, len(font), None)
            is_bold, starts_word = b"bold" in font.value.lower(), False
            is_symbolic = SYMBOL_FONT.search(font.value) is not None
        pdfium.FPDFText_GetLooseCharBox(raw, at, box)
        if box.right < page_left or box.left > page_right or box.top < page_bottom or box.bottom > page_top:
            continue
        # Most glyphs stand level with the one before and are as tall, and asking PDFium is slow.
        if angle or last_top_and_bottom != (box.top, box.bottom):
            last_top_and_bottom = box.top, box.bottom
            pdfium.FPDFText_GetMatrix(raw, at, matrix)
            pdfium.FPDFText_GetCharOrigin(raw, at, x, y)
            full = abs(pdfium.FPDFText_GetFontSize(raw, at)) * math.hypot(matrix.c, matrix.d)
            full = full if full > 1.5 else max(box.top - box.bottom, 1)
            # The recognised text of a scan is skewed by a degree or two.
            is_turned = matrix.b or matrix.a < 0
            angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360 if is_turned else 0
            baseline = _turn(x.value, y.value, angle)[1]
        left, right, height, size = box.left, box.right, baseline, full
        if angle:
            left, right = sorted((_turn(left, box.bottom, angle)[0], _turn(right, box.top, angle)[0]))
        if is_unmapped or is_symbolic or 0xE000 <= code < 0xF900:
            character = _shown(
                raw, at, "\ufffd" if is_unmapped else character, boxes.at(at, angle, -height, size)
            )
            if not character:
                space, starts_word = " ", True
                continue
        elif character in _MAY_BE_RAISED and boxes.at(at, angle, -height, size).is_raised:
            height, size = height - size * 0.35, size * 0.7
        glyph = Span(space + character, left, right, height, size, at, is_bold)
        glyphs.setdefault(angle, []).append(glyph)
        space = ""
    text_page.close()
    return glyphs


def _shown(text_page: Any, at: int, character: str, ink: GlyphBox) -> str:
    """What a glyph with an unreliable code really shows: a bar is a minus, and a blank is nothing."""
    if ink.is_minus and character not in "-–—−":
        return "−"
    if "\uf020" <= character <= "\uf0ff":
        font = ctypes.create_string_buffer(256)
        pdfium.FPDFText_GetFontInfo(text_page, at, font, len(font), None)
        return symbol(character).strip() if b"symbol" in font.value.lower() else character
    return "" if character == "\ufffd" and ink.top - ink.bottom < 0.005 else character


def _segments(page: Any) -> Iterator[tuple[float, float, float, float]]:
    """The straight strokes and the thin filled boxes of the page."""
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    forms: list[Any] = []
    budget = _MOST_RULES * 5
    for drawn in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM]):
        matrix = drawn.get_matrix()
        del forms[drawn.level :]
        matrix = matrix.multiply(forms[-1]) if forms else matrix
        if drawn.type == pdfium.FPDF_PAGEOBJ_FORM:
            forms.append(matrix)
            continue
        pdfium.FPDFPath_GetDrawMode(drawn.raw, fill, stroke)
        count = pdfium.FPDFPath_CountSegments(drawn.raw)
        if (budget := budget - count) < 0:
            return
        outlines: list[list[tuple[float, float]]] = [[]]
        for at in range(count):
            segment = pdfium.FPDFPath_GetPathSegment(drawn.raw, at)
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
                outlines.append([])
            outlines[-1].append(matrix.on_point(x.value, y.value))
        for points in filter(None, outlines):
            xs, ys = zip(*points, strict=True)
            if stroke.value:
                yield from ((*start, *end) for start, end in pairwise(points))
            elif fill.value:
                yield min(xs), min(ys), max(xs), max(ys)


def _rules(segments: list[tuple[float, float, float, float]], angle: int) -> Rules:
    horizontal, vertical = set(), set()
    for segment in segments:
        (x0, y0), (x1, y1) = _turn(*segment[:2], angle), _turn(*segment[2:], angle)
        if abs(y1 - y0) < 2.5 < abs(x1 - x0):
            horizontal.add(Rule((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 2.5 < abs(y1 - y0):
            vertical.add(Rule((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return Rules(sorted(horizontal), sorted(vertical))


def _unstruck(glyphs: list[Span], rules: Rules) -> Iterator[Span]:
    def strike(glyph: Span) -> list[Rule]:
        return rules.across(
            glyph.y - glyph.size * 0.45, glyph.y - glyph.size * 0.18, (glyph.left + glyph.right) / 2
        )

    for lines, group in groupby(glyphs, key=strike) if rules.horizontal else [([], iter(glyphs))]:
        run = list(group)
        # A chart's grid line also crosses text, but does not start and end with it.
        if not any(line.end - line.start < run[-1].right - run[0].left + run[0].size * 1.5 for line in lines):
            yield from run


def _spans(glyphs: Iterator[Span], rules: Rules) -> Iterator[Span]:
    run: list[Span] = []
    for glyph in glyphs:
        if run:
            last = run[-1]
            size = max(last.size, glyph.size)
            gap = max(glyph.left - last.right, last.left - glyph.right)
            ruled = gap > size * 0.15 and rules.down(last.right - 0.5, glyph.left + 0.5, last.y - size * 0.3)
            if abs(glyph.y - last.y) > size * 0.6 or gap > size * 0.8 or ruled:
                yield from _joined(run)
                run = []
            elif (
                gap > size * 0.2
                and glyph.text[0] != " "
                and glyph.text < "\u3000"
                and glyph.size != last.size
            ):
                glyph = glyph._replace(text=f" {glyph.text}")
        run.append(glyph)
    yield from _joined(run)


def _joined(run: list[Span]) -> Iterator[Span]:
    if not run:
        return
    largest = max(glyph.size for glyph in run)
    usual = sorted(run, key=lambda glyph: glyph.size)[len(run) // 2]
    base = usual if len(run) > 12 else next(glyph for glyph in run if glyph.size == largest)

    def shift(glyph: Span) -> int:
        rise = (base.y - glyph.y) / base.size
        return 0 if glyph.size > base.size * 0.9 else 1 if rise > 0.15 else -1 if rise < -0.08 else 0

    text = ""
    for shifted, group in groupby(run, key=shift):
        part = "".join(glyph.text for glyph in group)
        if shifted:
            part = (superscript if shifted > 0 else subscript)(text, part.strip())
        text += part
    # PDFium reports a character beyond the basic plane as two surrogates.
    if text := one_line(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")):
        left, right = min(glyph.left for glyph in run), max(glyph.right for glyph in run)
        yield Span(text, left, right, base.y, base.size, run[0].order, all(g.is_bold for g in run))
