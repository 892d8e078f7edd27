"""Splitting a PDF's lines into figures, and finding the columns that those form."""

import re

from copydesk.quantities.scales import SIGNS, without_note
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.spans import Extent, Rules, Span, extent, overlap
from copydesk.readers.tables.cleanup import closed_up
from copydesk.readers.tables.grid import is_figure, is_placeholder

_SIGN = rf"[A-Z]{{0,2}}[{SIGNS}]"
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
    """Split a line into cells, with each figure by itself and joined to its signs."""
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
        if not (len(parts) == 3 and parts[1].text in "-–—" and parts[2].text[-1] not in SIGNS):
            return [part._replace(text=closed_up(part.text)) for part in parts]
    if not is_first and (negative := _NEGATIVE_THEN_WORDS.match(text)):
        return [part_of(span, 0, negative.end()), part_of(span, negative.end() + 1, len(text))]
    if sign := _LAST_SIGN.search(text):
        return [part_of(span, 0, sign.start() - 1), part_of(span, *sign.span())]
    return [span]


_MARK = re.compile(r"\(\d\)")


def figures_in(line: Line) -> list[Span]:
    return [span for span in line if is_figure(span.text)]


def has_figures(line: Line) -> bool:
    """Whether a line is a row of figures. Figures beside a scale note, and footnote marks, do not count."""
    figures = figures_in(line[1:])
    if not figures or not without_note(line[0].text):
        return False
    words = sum(any(map(str.isalpha, span.text)) and not is_placeholder(span.text) for span in line[1:])
    if (
        words > 1
        and len(figures) == 1
        and figures[0] is not line[-1]
        and re.fullmatch(r"\d", figures[0].text)
    ):
        return False  # The end of `Level 3`, in a header that wraps.
    return words <= len(figures) or not all(_MARK.fullmatch(span.text) for span in figures)


def columns_of(lines: list[Line]) -> list[Extent]:
    """Find a table's columns, other than the labels', from where its figures and words line up."""
    filled = [line for line in lines if has_figures(line)]
    margin = min(line[0].right for line in filled)
    spans = [
        span
        for line in filled
        for at, span in enumerate(line)
        if at or (is_figure(span.text) and (span.left > margin or span.text[0] in SIGNS))
    ]
    labels = [line[0] for line in filled if line[0] not in spans]
    columns: list[Extent] = []
    for span in sorted(spans, key=lambda span: (not is_figure(span.text), span.right - span.left)):
        hits = [at for at, column in enumerate(columns) if overlap(column, extent(span)) > 0]
        # What starts where other rows still have their labels is the rest of a label.
        in_labels = sum(label.right > span.left + 1 for label in labels) > len(labels) * 0.3
        if len(hits) == 1:
            columns[hits[0]] = min(columns[hits[0]][0], span.left), max(columns[hits[0]][1], span.right)
        elif (
            len(hits) == 2
            and is_figure(span.text)
            and not _share_a_line(columns[hits[0]], columns[hits[1]], filled)
        ):
            left, right = sorted(columns.pop(at) for at in reversed(hits))
            columns.append((min(left[0], span.left), max(right[1], span.right)))
        elif not hits and (is_figure(span.text) or not in_labels):
            columns.append(extent(span))
    merged: list[Extent] = []
    for column in sorted(columns):
        # A dash is often centred where figures are set right.
        if (
            merged
            and column[0] - merged[-1][1] < 2 * filled[0][0].size
            and not _share_a_line(merged[-1], column, filled)
            and (column[0] < merged[-1][1] or _only_dashes(merged[-1], spans) or _only_dashes(column, spans))
        ):
            merged[-1] = merged[-1][0], max(merged[-1][1], column[1])
        else:
            merged.append(column)
    return merged


def to_their_rules(columns: list[Extent], line: Line, rules: Rules) -> list[Extent]:
    """Move each column's left edge to the upright rule before it, if there is one."""
    y = line[0].y - line[0].size * 0.3
    befores = [min(line[0].right, columns[0][0]), *(right for _, right in columns)] if columns else []
    found = [rules.down(before, left, y) for before, (left, _) in zip(befores, columns, strict=False)]
    return [(own[-1].at if own else left, right) for own, (left, right) in zip(found, columns, strict=True)]


def _only_dashes(column: Extent, spans: list[Span]) -> bool:
    return all(is_placeholder(span.text) for span in spans if overlap(column, extent(span)) > 0)


def _share_a_line(a: Extent, b: Extent, lines: list[Line]) -> bool:
    return any(
        overlap(a, extent(x)) > 0 and overlap(b, extent(y)) > 0
        for line in lines
        for x in line
        for y in line
        if x is not y
    )


def labels_end(body: list[Line], columns: list[Extent]) -> float:
    """How far right the longest label beside figures reaches."""
    return max(
        (line[0].right for line in body if has_figures(line) and line[0].right < columns[0][0]), default=0
    )


def with_empty_columns(columns: list[Extent], header: list[Line], body: list[Line]) -> list[Extent]:
    """The columns, and one for each name in the header's last line that has nothing under it."""
    names = next((line for line in reversed(header) if len(line) > 1), [])
    names = [span for span in names if span.left > labels_end(body, columns)]
    named = [column for column in columns if any(overlap(column, extent(span)) > 0 for span in names)]
    empty = [span for span in names if all(overlap(column, extent(span)) <= 0 for column in columns)]
    for column in (each for each in columns if each not in named):
        # A name set left may stand clear of figures set right.
        before = [
            span
            for span in empty
            if span.right <= column[0] and not any(span.left < other[0] < column[0] for other in columns)
        ]
        empty = [span for span in empty if span not in before[-1:]]
        columns = [(before[-1].left, each[1]) if before and each == column else each for each in columns]
    return sorted(
        [*columns, *(extent(span) for span in empty if span.left > columns[0][0] and len(named) > 0)]
    )
