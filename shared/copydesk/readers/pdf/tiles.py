"""Headline figures: a large figure with a small label above or below it."""

import re

from copydesk.quantities.periods import is_period
from copydesk.readers.passages import is_fragment
from copydesk.readers.pdf.spans import Span, extent, overlap

_HEADLINE = re.compile(r"(?!\d\d?\.?$)(?:[^\w\s]|[A-Z]{1,3} ?){0,3}\d[\d.,]*\S{0,3}(?: \w{1,12})?")
_LARGER = 1.5
_NEARER = 1.5


def with_labelled_tiles(spans: list[Span]) -> list[Span]:
    """The spans, with each headline figure joined to the label that is clearly nearest.

    As loose lines, a figure would stand as near to the next tile's label as to its own.
    """
    smallest = min((span.size for span in spans), default=0)
    figures = [
        span
        for span in spans
        if span.size >= _LARGER * smallest and _HEADLINE.fullmatch(span.text) and not is_period(span.text)
    ]
    labels = {figure: label for figure in figures if (label := _label_of(figure, spans))}
    if len(labels) < 2 or len(set(labels.values())) < len(labels):
        return spans
    # The two keep their order, so that the other lines of a wrapped label stay beside it.
    joined = {
        label: label._replace(
            text=f"{label.text.rstrip(':')}: {figure.text}"
            if label.y < figure.y
            else f"{figure.text}: {label.text}",
            is_bold=False,
        )
        for figure, label in labels.items()
    }
    return [joined.get(span, span) for span in spans if span not in labels]


def _label_of(figure: Span, spans: list[Span]) -> Span | None:
    def gap(span: Span) -> float:
        upper, lower = sorted((span, figure), key=lambda span: span.y)
        return lower.y - 0.7 * lower.size - upper.y

    in_line = [span for span in spans if span.y != figure.y and overlap(extent(span), extent(figure)) > 0]
    sides = [span for span in in_line if span.y < figure.y], [span for span in in_line if span.y > figure.y]
    nearest, *other = sorted((min(side, key=gap) for side in sides if side), key=gap) or [figure]
    is_label = nearest.size * _LARGER <= figure.size and is_fragment(nearest.text)
    is_clear = gap(nearest) < figure.size and all(gap(span) > _NEARER * gap(nearest) for span in other)
    return nearest if is_label and is_clear and any(map(str.isalpha, nearest.text)) else None
