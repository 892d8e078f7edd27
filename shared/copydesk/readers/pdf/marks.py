"""Footnote marks that a page draws apart from the text that they belong to."""

import re

from copydesk.readers.pdf.spans import Span
from copydesk.readers.tables.grid import is_figure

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
    """A mark follows its text more often than it leads it."""
    return max(mark.left - span.right, (span.left - mark.right) * 1.2, 0)
