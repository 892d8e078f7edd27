"""Which columns each header of a PDF table stands over."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from copydesk.quantities.periods import is_period
from copydesk.quantities.scales import note_in, without_note
from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.figures import part_of
from copydesk.readers.pdf.spans import Extent, Rules, Span, extent, overlap
from copydesk.readers.tables.grid import Row

_STARTS_PERIOD = re.compile(r"(?<=\d{4} )(?=[A-Z][a-z]+\.? \d)|(?<=\d, )(?=[A-Z][a-z]+\.? \d)")


def underline(span: Span, rules: Rules) -> Extent | None:
    """The extent of the rule just below the span, which may be drawn in pieces."""
    middle = (span.left + span.right) / 2
    near = (rules.across(span.y, span.y + span.size * 0.9, x) for x in (middle, middle + 3, middle - 3))
    found = next((rule for each in near for rule in each), None)
    if not found:
        return None
    pieces = sorted((rule.start, rule.end) for rule in rules.horizontal if abs(rule.at - found.at) < 0.8)
    left, right = pieces[0]
    for start, end in pieces[1:]:
        if start > right + span.size / 2:
            if right >= middle:
                break
            left = start
        right = max(right, end)
    return left, right


def header_rows(lines: list[Line], columns: list[Extent], rules: Rules, labels_end: float) -> list[Row]:
    """The lines as rows over the labels' column and these, worked out from the lowest line up."""

    def is_corner(span: Span, line: Line) -> bool:
        edge, middle = columns[0][0], (span.left + span.right) / 2
        if span.left < labels_end and span.right < edge:
            return True
        return (span.right < edge - span.size or middle < edge - 7 * span.size) and not _ruled(
            span, line, columns, rules
        )

    rows: list[Row] = []
    for line in reversed(lines):
        stub = [span for span in line if is_corner(span, line)]
        is_last = not any(row.values for row in rows)
        heads = [
            part
            for span in line
            if span not in stub
            for part in _parted(span, columns, rules, is_last=is_last)
        ]
        # Names that are centred in height interleave their lines, so a name has neighbours on other lines.
        beside = [
            span
            for other in lines
            if other is not line and abs(other[0].y - line[0].y) < 0.9 * line[0].size
            for span in other
            if not is_corner(span, other)
        ]
        cells, joined = [" ".join(span.text for span in stub), *[""] * len(columns)], set[int]()
        for span, places in zip(heads, _covered(heads, beside, columns, rules, rows), strict=True):
            for at in places:
                cells[at + 1] = f"{cells[at + 1]} {span.text}".strip()
            joined.update(at + 1 for at in places[1:])
        rows.insert(0, Row(cells, is_header=True, spans=bool(joined), joined=frozenset(joined)))
    return _unwrapped(rows)


def _parted(span: Span, columns: list[Extent], rules: Rules, *, is_last: bool) -> list[Span]:
    """Split a span that holds the headers of several columns, set close together."""
    under = [column for column in columns if overlap(column, extent(span)) > 1]
    words = span.text.split(" ")
    if len(under) < 2 or len(words) < 2 or note_in(span.text):
        return [span]
    spaces = [found.start() for found in re.finditer(" ", span.text)]
    step = next((n for n in range(1, len(words)) if words == words[:n] * (len(words) // n)), 0)
    cuts = (
        spaces[step - 1 :: step]
        if step
        else [found.start() - 1 for found in _STARTS_PERIOD.finditer(span.text)]
    )
    rule = underline(span, rules)
    is_ruled_apart = rule is not None and (
        rule[0] > span.left + span.size or rule[1] < span.right - span.size
    )
    fills = span.left < under[0][0] + span.size and span.right > under[-1][1] - span.size
    is_one_phrase = is_period(span.text) or re.search(r"\d (?:vs\.?|versus|to|over) \d", span.text)
    if not cuts and is_last and (is_ruled_apart or fills) and not is_one_phrase:
        each = (span.right - span.left) / len(span.text)
        for left, right in pairwise(under):
            # Figures are set right, and so a column ends about where they do.
            off = {at: abs(span.left + at * each - min(left[1] + span.size / 2, right[0])) for at in spaces}
            best = min(off, key=lambda at: off[at] - span.size * (not span.text[at + 1].islower()))
            if off[best] < 2.5 * span.size and best not in cuts:
                cuts.append(best)
    edges = [-1, *sorted(cuts), len(span.text)]
    return [part_of(span, start + 1, end) for start, end in pairwise(edges)]


def _covered(
    heads: list[Span], beside: list[Span], columns: list[Extent], rules: Rules, below: list[Row]
) -> list[list[int]]:
    """For each header of a line, the columns that it names."""
    own = [_beneath(span, columns) for span in heads]
    names = [" ".join(row.cells[at + 1] for row in below).strip() for at in range(len(columns))]
    ruled = [_boxed(span, columns, rules) or _ruled(span, heads, columns, rules) for span in heads]
    if len(heads) == 1 and not without_note(heads[0].text) and len(ruled[0]) < 2 and not beside:
        is_shared = len(own[0]) != 1 or _is_centred(heads[0], columns) or "except" in heads[0].text.lower()
        return [
            list(range(len(columns)))
            if is_shared or (not any(names) and ruled[0] != own[0] and len(columns) < 4)
            else own[0]
        ]
    guessed = _repeating(heads, own, names) if any(names) and not beside else None
    neighbours = {at for span in beside for at in _beneath(span, columns)}
    covered = []
    for at, span in enumerate(heads):
        # A rule may be broken, and then the names that repeat show how far the group goes.
        if guessed and all(set(mine) <= set(group) for mine, group in zip(ruled, guessed, strict=True)):
            covered.append(guessed[at])
        elif ruled[at]:
            covered.append(ruled[at])
        else:
            taken = {
                place for other in range(len(heads)) if other != at for place in ruled[other] or own[other]
            }
            covered.append(_widened(span, own[at], columns, taken | neighbours, names))
    # A column that two headers reach for is left to neither, unless one stands right over it.
    claims = Counter(at for places in covered for at in places)
    return [
        [at for at in places if claims[at] == 1 or at in mine]
        for places, mine in zip(covered, own, strict=True)
    ]


def _beneath(span: Span, columns: list[Extent]) -> list[int]:
    found = [
        at
        for at, column in enumerate(columns)
        if overlap(column, extent(span)) > min(span.size, column[1] - column[0]) / 2
    ]
    if found:
        return found
    # Figures are set right, so the space before them is their column's.
    after = [at for at, column in enumerate(columns) if column[1] > (span.left + span.right) / 2]
    return after[:1] or [len(columns) - 1]


def _boxed(span: Span, columns: list[Extent], rules: Rules) -> list[int]:
    """The columns between the vertical rules on either side of the header."""
    middle, y = (span.left + span.right) / 2, span.y - span.size * 0.3
    left, right = (
        rules.down(columns[0][0] - 3, middle, y),
        rules.down(middle, columns[-1][1] + 12 * span.size, y),
    )
    if not left or not right:
        return []
    return [at for at, column in enumerate(columns) if left[-1].at < sum(column) / 2 < right[0].at]


def _ruled(span: Span, heads: list[Span], columns: list[Extent], rules: Rules) -> list[int]:
    """The columns that the header's underline covers. None if it runs under other headers too."""
    rule = underline(span, rules)
    if not rule or any(other is not span and overlap(rule, extent(other)) > other.size for other in heads):
        return []
    is_typed = abs(rule[0] - span.left) < 1.5 and abs(rule[1] - span.right) < 1.5
    if is_typed or rule[0] < columns[0][0] - 12 * span.size:
        return []
    return [at for at, (left, right) in enumerate(columns) if rule[0] < (left + right) / 2 < rule[1]]


def _is_centred(span: Span, columns: list[Extent]) -> bool:
    return abs(span.left + span.right - columns[0][0] - columns[-1][1]) / 2 < 3 * span.size


def _repeating(heads: list[Span], own: list[list[int]], names: list[str]) -> list[list[int]] | None:
    """Give each header one repeat of the names below it: `2024, 2023, 2024, 2023` under two headers."""
    for shapes in (names, [re.sub(r"\d+", "", name) for name in names]) if len(heads) > 1 else ():
        for step in range(len(names) // len(heads), 1, -1):
            for start in range(len(names) - step * len(heads) + 1):
                groups = [list(range(start + n * step, start + (n + 1) * step)) for n in range(len(heads))]
                repeats = len({tuple(shapes[at] for at in group) for group in groups}) == 1
                is_varied = len({names[at] for at in groups[0]}) == step
                is_apart = len({span.text for span in heads}) > 1
                fits = all(set(mine) <= set(group) for mine, group in zip(own, groups, strict=True))
                if repeats and is_varied and is_apart and fits:
                    return groups
    return None


def _widened(
    span: Span, own: list[int], columns: list[Extent], taken: set[int], names: list[str]
) -> list[int]:
    """The run of free columns over which a header is centred, or its own if it names just one."""
    low, high = own[0], own[-1]
    while low > 0 and low - 1 not in taken and bool(names[low - 1]) == any(names):
        low -= 1
    while high < len(columns) - 1 and high + 1 not in taken and bool(names[high + 1]) == any(names):
        high += 1
    is_dating = is_period(span.text) and any(names)
    if is_dating and not taken and (all(map(is_period, names)) or _is_centred(span, columns)):
        return list(range(len(columns)))
    if not taken and _is_centred(span, columns) and all(map(is_period, names)):
        return list(range(len(columns)))
    middle, (left, right) = (span.left + span.right) / 2, columns[own[0]]
    is_over_one = len(own) == 1 and (
        abs(span.right - right) < span.size or left - span.size < middle < right or not any(names)
    )
    # Years that come again and again need a group to tell them apart.
    is_over_years = (
        names.count(names[own[0]]) > 1 and not any(map(str.isalpha, names[own[0]])) and not is_dating
    )
    if (
        is_over_one
        and not (any(names) and is_over_years)
        and not (is_dating and not is_period(names[own[0]]))
    ):
        return own
    runs = [(first, last) for first in range(low, own[0] + 1) for last in range(own[-1], high + 1)]
    runs = [(a, b) for a, b in runs if len(set(names[a : b + 1])) > b - a] or runs
    off = {
        (first, last): abs((_start(columns, first, span.size) + columns[last][1]) / 2 - middle)
        for first, last in runs
    }
    close = [run for run in runs if off[run] < min(off.values()) + span.size]
    first, last = max(close, key=lambda run: run[1] - run[0])
    return list(range(first, last + 1))


def _start(columns: list[Extent], at: int, size: float) -> float:
    """About where a column's cell begins, which is left of its widest figure."""
    left, right = columns[at]
    pitch = right - columns[at - 1][1] if at else columns[1][1] - right if len(columns) > 1 else 0
    return min(left, max(right - pitch + size, left - 2 * size))


def _unwrapped(rows: list[Row]) -> list[Row]:
    """The rows with each name that wraps over several lines in the last of them."""
    cells = [list(row.cells) for row in rows]
    for at, upper in enumerate(rows):
        for start, end, _ in upper.values:
            below = next((n for n in range(at + 1, len(rows)) if any(rows[n].cells[start:end])), None)
            if below is None or (start, end) not in {run[:2] for run in rows[below].runs}:
                continue
            text, rest = cells[at][start], cells[below][start]
            if without_note(text) and without_note(rest):
                space = "" if re.search(r"\w-$", text) else " "
                cells[below][start:end] = [f"{text}{space}{rest}"] * (end - start)
                cells[at][start:end] = [""] * (end - start)
    whole = [replace(row, cells=own) for own, row in zip(cells, rows, strict=True)]
    return [row for row in whole if row.filled]
