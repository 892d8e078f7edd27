"""The cells of a ruled table, whose text may wrap and stand at any height between the rules."""

import re
from collections import defaultdict
from itertools import pairwise

from copydesk.quantities.scales import SIGNS
from copydesk.readers.passages import one_line
from copydesk.readers.pdf.columns import lines_of
from copydesk.readers.pdf.spans import Rule, Rules, Span

_Between = tuple[int, int]
"""Where the rules on either side stand."""

_FIGURE = re.compile(rf"[-−+(<>~{SIGNS} ]*\d.{{0,14}}")
_TALLEST_ROW = 300
_WIDEST_CELL = 500
_FEWEST_ROWS = 3
_OPEN = 100_000


def with_whole_cells(spans: list[Span], rules: Rules) -> list[Span]:
    """The spans, with each ruled row on one baseline and each of its cells as one span."""
    # An underline ends with its words, while a cell's border goes on to a corner.
    borders = Rules([rule for rule in rules.horizontal if _meets_vertical(rule, rules)])
    bands: dict[_Between, dict[_Between, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for span in spans if borders.horizontal else ():
        x, y = (span.left + span.right) / 2, span.y - span.size * 0.3
        above, below = borders.across(y - _TALLEST_ROW, y, x), borders.across(y, y + _TALLEST_ROW, x)
        left, right = rules.down(x - _WIDEST_CELL, x, y), rules.down(x, x + _WIDEST_CELL, y)
        if above and below and (left or right):
            sides = round(left[-1].at) if left else -_OPEN, round(right[0].at) if right else _OPEN
            bands[round(above[-1].at), round(below[0].at)][sides].append(span)
    # Cells that overlap are a group's name above the names of its columns.
    rows = [
        [band[sides] for sides in sorted(band)]
        for band in bands.values()
        if len(band) > 1 and all(a[1] <= b[0] for a, b in pairwise(sorted(band)))
    ]
    replaced: set[Span] = set()
    whole: list[Span] = []
    for row in rows if len(rows) >= _FEWEST_ROWS else ():
        cells = [[" ".join(span.text for span in line) for line in lines_of(cell)] for cell in row]
        if _is_one_wrapped_row(cells):
            heights = [span.y for cell in row for span in cell]
            whole += [_joined(*each, min(heights), max(heights)) for each in zip(row, cells, strict=True)]
            replaced.update(span for cell in row for span in cell)
    return [span for span in spans if span not in replaced] + whole


def _meets_vertical(rule: Rule, rules: Rules) -> bool:
    return any(rules.down(rule.start - 2, rule.end + 2, rule.at + offset) for offset in (-2, 2))


def _is_one_wrapped_row(cells: list[list[str]]) -> bool:
    """Whether the lines between two rules are one row that wraps, and not several rows."""
    if max(map(len, cells)) == 1 or any(sum(map(bool, map(_FIGURE.fullmatch, c))) > 1 for c in cells):
        return False
    return len({len(cell) for cell in cells}) > 1 or any(cell[1][0].islower() for cell in cells)


def _joined(cell: list[Span], lines: list[str], top: float, bottom: float) -> Span:
    return cell[0]._replace(
        text=one_line(re.sub(r"(?<=\w-)\n", "", "\n".join(lines))),
        left=min(span.left for span in cell),
        right=max(span.right for span in cell),
        y=top,
        drop=bottom - top,
    )
