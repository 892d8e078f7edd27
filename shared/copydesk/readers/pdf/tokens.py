"""A line's spans as a table would have them: each figure apart, and whole with its signs."""

import re

from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.spans import Span
from copydesk.readers.tables.grid import is_figure
from copydesk.readers.tables.typesetting import closed_up

_SIGN = r"[A-Z]{0,2}[$€£¥₹₩]"
_FIGURE = (
    rf"(?:{_SIGN} ?)?(?:\( ?)?[-−+]?(?:{_SIGN})?(?:\d[\d,]*(?:\.\d+)?|\.\d+|[—–]+|-(?!\S))"
    rf"(?: ?[)%]){{0,2}}(?: ?\[\w\])?"
)
_PIECE = re.compile(rf"{_FIGURE}|{_SIGN}|[)%]+")
_FIGURES = re.compile(rf"(?:(?>{_PIECE.pattern})(?: |$|(?={_SIGN})))+")
_SPACED_DIGITS = re.compile(r"\D{0,3}\d{1,3}(?: \d{3})+(?:[.,]\d+)?\D{0,3}|(?:\+|\(\d{3}\))?[\d -]+")
_LEADER = re.compile(r" ?(?:[.·…_] ?){4,}")
_LAST_SIGN = re.compile(rf"(?<= ){_SIGN}$")
_NEGATIVE_THEN_WORDS = re.compile(r"\(\d[\d,.]*\)(?= [A-Z])")
_YEAR_AND_MARK = re.compile(r"\d{4} (?:\(\w\)|[-–] \d{4})")
_OPENS = re.compile(rf"{_SIGN} ?\(?|\(")
_CLOSES = re.compile(r"\) ?%?|%\)?|pts?\.?|bps")
_NOTE_MARK = re.compile(r"(?:\([a-z]\),? ?)+|\[\w{1,2}\]|\*+")


def cells_of(line: Line) -> Line:
    cells: Line = []
    for span in (piece for at, whole in enumerate(line) for piece in _pieces(whole, is_first=not at)):
        last = cells[-1] if cells else None
        if last and _OPENS.fullmatch(last.text) and (is_figure(span.text) or span.text.isdecimal()):
            cells[-1] = span._replace(text=closed_up(last.text + span.text), left=last.left)
        elif last and _follows(last, span):
            # The sign hangs outside its column, so the figure keeps its own edges.
            cells[-1] = last._replace(text=last.text + " " * (span.text[0] not in ")%") + span.text)
        else:
            cells.append(span)
    return cells


def _follows(last: Span, span: Span) -> bool:
    gap = (span.left - last.right) / last.size
    if _CLOSES.fullmatch(span.text):
        return gap < 4 and is_figure(last.text) and "%" not in last.text
    return gap < 1.5 and _NOTE_MARK.fullmatch(span.text) is not None


def part_of(span: Span, start: int, end: int) -> Span:
    """Some of the span's characters, placed as if all were of one width."""
    each = (span.right - span.left) / len(span.text)
    return span._replace(
        text=span.text[start:end], left=span.left + start * each, right=span.left + end * each
    )


def _pieces(span: Span, *, is_first: bool = True) -> list[Span]:
    if "\\$" in span.text:
        # Converters from LaTeX and Markdown leave the sign escaped.
        span = span._replace(text=span.text.replace("\\$", "$"))
    if ")^" in span.text:
        span = span._replace(text=closed_up(span.text))
    text = span.text
    if leader := _LEADER.search(text):
        sides = [(0, leader.start()), (leader.end(), len(text))]
        return [piece for start, end in sides if start < end for piece in _pieces(part_of(span, start, end))]
    if " " not in text or _YEAR_AND_MARK.fullmatch(text):
        return [span]
    if len(text) < 200 and _FIGURES.fullmatch(text) and not _SPACED_DIGITS.fullmatch(text):
        parts = [part_of(span, *found.span()) for found in _PIECE.finditer(text)]
        # In `5 - 10` and `3 — 7` the dash joins a range.
        if not (len(parts) == 3 and parts[1].text in "-–—" and parts[2].text[-1] not in "$€£¥"):
            return [part._replace(text=closed_up(part.text)) for part in parts]
    if not is_first and (negative := _NEGATIVE_THEN_WORDS.match(text)):
        return [part_of(span, 0, negative.end()), part_of(span, negative.end() + 1, len(text))]
    if sign := _LAST_SIGN.search(text):
        return [part_of(span, 0, sign.start() - 1), part_of(span, *sign.span())]
    return [span]
