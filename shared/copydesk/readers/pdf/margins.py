"""Line numbers and footnote marks, which stand apart from the text and are not figures of it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from copydesk.readers.pdf.spans import Span
from copydesk.readers.tables.grid import is_figure

_FEWEST = 3
_PROSE_EMS = 10


def without_margin_numbers(spans: list[Span]) -> list[Span]:
    """Drop the numbers that drafts and legal papers print beside every line, or every fifth."""
    numbers = [span for span in spans if span.text.isdecimal() and len(span.text) < 5]
    prose = [span for span in spans if span.right - span.left > _PROSE_EMS * span.size]
    if len(numbers) < _FEWEST or len(prose) < _FEWEST:
        return spans
    dropped = {
        span for column in _columns(numbers) if _numbers_lines(column, spans, prose) for span in column
    }
    return [span for span in spans if span not in dropped]


def _columns(numbers: list[Span]) -> Iterator[list[Span]]:
    """Numbers that stand one above the other and count up by one step."""
    stacks: list[list[Span]] = []
    for number in sorted(numbers, key=lambda span: span.y):
        for stack in stacks:
            step = int(number.text) - int(stack[-1].text)
            steps = (1, 5, 10) if len(stack) == 1 else (int(stack[1].text) - int(stack[0].text),)
            if number.left < stack[-1].right and stack[-1].left < number.right and step in steps:
                stack.append(number)
                break
        else:
            stacks.append([number])
    return (stack for stack in stacks if len(stack) >= _FEWEST)


def _numbers_lines(column: list[Span], spans: list[Span], prose: list[Span]) -> bool:
    """Whether a column of numbers counts lines, as it does if sentences run on from one to the next."""
    top, bottom, size = column[0].y - column[0].size, column[-1].y + column[-1].size / 2, column[0].size
    left, right = min(span.left for span in column), max(span.right for span in column)
    beside = [span for span in spans if top < span.y < bottom and span not in column]
    if any(span.left < right and left < span.right for span in beside):
        return False
    sides = (
        [span for span in prose if top < span.y < bottom and (span.left > right) == after]
        for after in (True, False)
    )
    for side in filter(None, sides):
        gaps = {span: max(span.left - right, left - span.right) for span in side}
        lines = sorted(
            (span for span in side if gaps[span] < min(gaps.values()) + 15 * size), key=lambda s: s.y
        )
        step = int(column[1].text) - int(column[0].text)
        numbered = (len(column) - 1) * step + 1
        if not 0.5 * numbered <= len(lines) <= 1.1 * numbered + 1 or len(lines) < _FEWEST:
            continue
        run_on = sum(
            below.text[0].islower() and above.text[-1] not in ".;" for above, below in pairwise(lines)
        )
        is_wide = median(span.right - span.left for span in lines) > 1.5 * _PROSE_EMS * size
        if run_on >= max(2, 0.3 * len(lines)) and is_wide:
            return True
    return False


_MARKS = re.compile(r"(?:\(\w{1,2}\)[, ]*)+|\d")


def with_marks_in_place(spans: list[Span]) -> list[Span]:
    """The spans, with each raised `(a)` joined to its text, so that it makes no line or cell."""
    placed: list[Span | None] = list(spans)
    for at, mark in enumerate(spans):
        if not _MARKS.fullmatch(mark.text):
            continue
        hosts = [
            (_distance(mark, span), place, span)
            for place, span in enumerate(placed)
            if span and _may_hold(span, mark)
        ]
        if not hosts:
            continue
        _, place, host = min(hosts)
        if mark.text.isdecimal():
            placed[place] = host._replace(text=f"{host.text} [{mark.text}]")
        elif mark.right <= host.left + 1:
            placed[place] = host._replace(text=f"{mark.text} {host.text}", left=mark.left)
        else:
            # After a figure, `(1)` would read as another, negative one.
            text = re.sub(r"\((\w+)\),? ?", r" [\1]", mark.text) if is_figure(host.text) else f" {mark.text}"
            placed[place] = host._replace(text=host.text + text)
        placed[at] = None
    return [span for span in placed if span]


def _may_hold(span: Span, mark: Span) -> bool:
    rise = (span.y - mark.y) / span.size
    if mark.text.isdecimal():
        is_raised = -0.05 < rise < 0.75 and mark.size < 0.75 * span.size and is_figure(span.text)
        return is_raised and 0 < mark.left - span.right < 1.5 * span.size
    is_raised = 0.05 < rise < 0.75 and (
        mark.size < 0.9 * span.size or (rise > 0.3 and mark.text[1].isalpha())
    )
    return is_raised and _distance(mark, span) < 1.5 * span.size


def _distance(mark: Span, span: Span) -> float:
    """How far a mark is from a span.

    One that comes before it counts as further, since marks mostly follow.
    """
    return max(mark.left - span.right, (span.left - mark.right) * 1.2, 0)
