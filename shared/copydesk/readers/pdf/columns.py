"""A PDF page's lines, column by column."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import TypeAlias

from copydesk.quantities.scales import SIGNS
from copydesk.readers.pdf.spans import Span
from copydesk.readers.tables.blocks import is_number

Line: TypeAlias = list[Span]
"""The spans on one baseline, from left to right."""

_LEADS = re.compile(rf"[{SIGNS}•◦▪‣●○■\uf0b7\uf0a7]|\(?(?:\d{{1,2}}|[a-z])[.)]|\[\d+\]")
_DIVISION = re.compile(r"(?:item|note|part|article|section) [\dIVX]+(?:\.\d+)?[A-C]?[.:]?", re.IGNORECASE)
_PROSE_EMS = 10


def lines_of(spans: list[Span]) -> list[Line]:
    lines: list[Line] = []
    for span in sorted(spans, key=lambda span: span.y):
        if lines and span.y - lines[-1][0].y <= 0.45 * min(span.size, lines[-1][0].size):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [_closed_up(sorted(line, key=lambda span: span.left)) for line in lines]


def _closed_up(line: Line) -> Line:
    """The line with touching spans joined, and each bullet or currency sign joined to what it leads."""
    joined = line[:1]
    for span in line[1:]:
        last = joined[-1]
        gap = (span.left - last.right) / span.size
        if last.text == span.text and abs(last.left - span.left) < 1:
            continue  # Text drawn twice, for bold.
        if span.text in (":", "|", "§") and gap > 1:
            continue  # A border typed as characters.
        is_sign = last.text in SIGNS
        if len(line) == 2 and _DIVISION.fullmatch(last.text) and span.text[0].isupper():
            return [span._replace(text=f"{last.text} {span.text}", left=last.left)]
        if -0.3 < gap < 0.15 or (_LEADS.fullmatch(last.text) and (gap < 3 or is_sign)):
            digits_meet = last.text[-1].isdigit() and span.text[0].isdigit()
            space = " " * (digits_meet or not (is_sign or gap < 0.15))
            larger = last if last.size > span.size else span
            joined[-1] = larger._replace(text=last.text + space + span.text, left=last.left, right=span.right)
        else:
            joined.append(span)
    return joined


def without_line_numbers(spans: list[Span]) -> list[Span]:
    """Drop a margin that numbers every line, as legal papers do."""
    worded = [span for span in spans if not span.text.isdecimal()]
    if not worded:
        return spans
    margin = sorted(span.left for span in worded)[len(worded) // 10]
    numbers = [span for span in spans if span.text.isdecimal() and len(span.text) < 5 and span.right < margin]
    counts_up = all(int(b.text) == int(a.text) + 1 for a, b in pairwise(sorted(numbers, key=lambda s: s.y)))
    drawn_apart = sum(b.order - a.order < 8 for a, b in pairwise(numbers)) > len(numbers) // 2
    is_prose = len(worded) < len(numbers) * 1.3 and sum(map(_is_prose, worded)) > len(worded) / 2
    if (
        len(numbers) < 15
        or not counts_up
        or not (is_prose or (drawn_apart and len(worded) < len(numbers) * 2))
    ):
        return spans
    dropped = set(numbers)
    return [span for span in spans if span not in dropped]


def columns(spans: list[Span], depth: int = 0) -> Iterator[list[Line]]:
    """Runs of lines in reading order."""
    lines = lines_of(spans)
    starts = Counter(round(span.left) for span in spans if _is_prose(span) and not _is_name(span))
    leftmost = min((span.left for span in spans), default=0)
    edges = [edge - 2 for edge, count in starts.most_common(8) if edge > leftmost + 50] if depth < 4 else []
    for edge in (_before_indent(each, spans) for each in edges):
        bands = [
            (not crossed, [span for line in band for span in line])
            for crossed, band in groupby(lines, key=lambda line: any(s.left < edge < s.right for s in line))
        ]
        sides = [_sides(band, edge) if clear else [band] for clear, band in bands]
        if any(len(each) > 1 for each in sides):
            for is_split, group in groupby(sides, key=lambda each: len(each) > 1):
                parts = [part for each in group for part in each]
                for part in parts if is_split else [list(chain(*parts))]:
                    yield from columns(part, depth + 1)
            return
    if lines:
        yield lines


def _before_indent(edge: float, spans: list[Span]) -> float:
    """Move a column's edge out to its first lines, if most of its lines are indented, as references are."""
    crossing = [span for span in spans if span.left < edge < span.right]
    hanging = [span.left - 2 for span in crossing if _is_prose(span) and edge - span.left < 3 * span.size]
    outer = min(hanging, default=edge)
    return outer if 2 * sum(span.left < outer < span.right for span in spans) < len(crossing) else edge


def _is_prose(span: Span) -> bool:
    return span.right - span.left > _PROSE_EMS * span.size


def _is_name(span: Span) -> bool:
    """Whether most of a span's words are capitalised, like a column's name and unlike running text."""
    words = span.text.split()
    return sum(word[0].isupper() for word in words) > len(words) / 2


def _sides(band: list[Span], edge: float) -> list[list[Span]]:
    """The band as two columns, or whole when what stands side by side is a table."""
    left, right = [span for span in band if span.left < edge], [span for span in band if span.left >= edge]
    prose = [[span for span in side if _is_prose(span) and not _is_name(span)] for side in (left, right)]
    if not left or not right or max(map(len, prose)) < 3:
        return [band]
    # Figures with no label on their own side have it on the other.
    counted = [line for line in lines_of(right) if any(is_number(span.text) for span in line[1:])]
    if sum(is_number(line[0].text) for line in counted) * 2 > len(counted):
        return [band]
    drawn = sorted(band, key=lambda span: span.order)
    crossings = sum((a.left < edge) != (b.left < edge) for a, b in pairwise(drawn))
    if crossings <= max(2, len(band) // 20):
        heights = [{round(span.y) for span in side} for side in (left, right)]
        in_rows = len(heights[0] & heights[1]) > 0.8 * min(map(len, heights))
        has_figures = sum(is_number(span.text) for span in band) > len(band) / 4
        return [band] if in_rows and (not all(prose) or has_figures) else [left, right]
    # Drawn across the page, columns differ from a table in that their sentences run on from line to line.
    run_on = all(
        len(own) > 0.7 * len(side) and sum(span.text[0].islower() for span in own) > len(side) / 2
        for own, side in zip(prose, (left, right), strict=True)
    )
    return [left, right] if run_on and crossings > len(band) * 0.7 else [band]
