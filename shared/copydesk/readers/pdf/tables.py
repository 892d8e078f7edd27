"""Tables on a PDF page, found by text that lines up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from copydesk.readers.pdf.columns import Line
from copydesk.readers.pdf.spans import Extent, Rule, Rules, Span, extent, overlap
from copydesk.readers.tables.grid import Row, figure_columns, is_number
from copydesk.readers.tables.header import names_periods


@dataclass
class Table:
    rows: list[Row]
    columns: list[Extent]
    printed: list[tuple[str, Line]]
    """Its lines as they stand, each with its page once that is known."""
    is_ragged: bool = False
    """Whether `printed` goes on with lines that fit neither its columns nor a header of their own."""

    @property
    def lacks_header(self) -> bool:
        """Whether several of its columns of figures have no name."""
        header = [row for row in self.rows if row.is_header]
        named = {at for row in header for at, cell in enumerate(row.cells) if cell}
        return bool(header or self.rows[0].has_figure) and len(figure_columns(self.rows) - named) > 1

    def rest_of(self, earlier: "Table") -> list[Row] | None:
        """The rows with which this table goes on from the one before it, if it does."""
        header, own = ([row for row in table.rows if row.is_header] for table in (earlier, self))
        if not header or len(self.columns) != len(earlier.columns):
            return None
        if [row.cells for row in own] == [row.cells for row in header]:
            return self.rows[len(own) :]
        if not all(overlap(a, b) > 0 for a, b in zip(self.columns, earlier.columns, strict=True)):
            return None
        if own and any(map(is_number, earlier.rows[-1].cells)):
            # A header of nothing but dates starts the same table's block for another period.
            is_block = all(not row.values or (names_periods(row) and len(row.values) == 1) for row in own)
            return self.rows if is_block else None
        return [replace(row, is_header=False) for row in self.rows]


def tables_and_lines(lines: list[Line], rules: Rules) -> Iterator[Table | Line]:
    at = 0
    while at < len(lines):
        end = _table_end(lines, at) if len(lines[at]) > 1 else at + 1
        if table := _table(lines[at:end], rules):
            yield table
        else:
            yield from lines[at:end]
        at = end


def _table_end(lines: list[Line], start: int) -> int:
    end = start + 1
    fullest = lines[start]
    for at in range(start + 1, len(lines)):
        line, first = lines[at], lines[at][0]
        pitch = _pitch(lines, at) / first.size
        covered = sum(overlap(extent(first), extent(span)) > 0 for span in fullest)
        is_heading = first.size > 1.25 * lines[end - 1][0].size
        if pitch > 4 or at - end > 5 or (len(line) == 1 and (covered > 1 or is_heading)):
            break
        if len(line) > 1:
            # After a caption or a gap, words that follow figures, or are bold, head another table.
            apart = pitch > 2.2 and (
                at > end or (at > start + 1 and pitch * first.size > 1.6 * _pitch(lines, at - 1))
            )
            is_header = _has_number(lines[end - 1]) or _stands_out(line, lines[end - 1])
            if apart and is_header and not _has_number(line):
                break
            end, fullest = at + 1, max(fullest, line, key=len)
        elif at == end and pitch < 1.4 and (first.left > fullest[0].right or first.text[0].islower()):
            end = at + 1
    return end


def _pitch(lines: list[Line], at: int) -> float:
    return lines[at][0].y - lines[at - 1][0].y - lines[at - 1][0].drop


def _has_number(line: Line) -> bool:
    return any(is_number(span.text) for span in line)


def _stands_out(line: Line, beside: Line) -> bool:
    return all(span.is_bold for span in line) and not beside[-1].is_bold


def _table(lines: list[Line], rules: Rules) -> Table | None:
    split = [line for line in lines if len(line) > 1]
    if len(split) < 2:
        return None
    # Justified prose has wide gaps too, but they are narrower than a table's and do not line up.
    roomy = sum(any(_is_parted(a, b, rules) for a, b in pairwise(line)) for line in split)
    if roomy < 2 and sum(map(_has_number, split)) < max(2, len(split) - 2):
        return None
    columns = _columns(lines, rules)
    if len(columns) < 2:
        return None
    ruled = [_is_ruled(a, b, lines, rules) for a, b in pairwise(columns)]
    rows = [_row(line, columns, ruled, rules) for line in lines]
    heads = _header_lines(rows, lines)
    is_grid = sum(_rule_between(a, b, rules) for a, b in pairwise(lines[heads:])) >= max(1, len(lines) // 5)
    merged = [replace(row, is_header=True) for row in rows[:heads]]
    for at in range(heads, len(rows)):
        near = at > 0 and _pitch(lines, at) < 1.5 * lines[at][0].size
        if (
            near
            and not _rule_between(lines[at - 1], lines[at], rules)
            and _wraps(merged[-1], rows[at], is_grid)
        ):
            cells = [f"{a} {b}".strip() for a, b in zip(merged[-1].cells, rows[at].cells, strict=True)]
            merged[-1] = replace(merged[-1], cells=cells)
        else:
            merged.append(rows[at])
    return Table(merged, columns, [("", line) for line in lines])


def _is_parted(a: Span, b: Span, rules: Rules) -> bool:
    return b.left - a.right > 1.5 * a.size or bool(rules.down(a.right - 1, b.left + 1, _middle(a)))


def _middle(span: Span) -> float:
    return span.y - span.size * 0.3


def _rule_between(above: Line, below: Line, rules: Rules) -> bool:
    first = below[0]
    found = rules.across(above[0].y, first.y - first.size * 0.5, (first.left + first.right) / 2)
    return any(not any(_underlines(rule, span) for span in above) for rule in found)


def _underlines(rule: Rule, span: Span) -> bool:
    return rule.at - span.y < 0.3 * span.size and span.left - 1 < rule.start and rule.end < span.right + 1


def _columns(lines: list[Line], rules: Rules) -> list[Extent]:
    """Find a table's columns. The fullest line sets them, and the others widen or add to them."""
    columns: list[Extent] = []
    # A header of groups stands over and between the columns, and sets none.
    if len(lines) > 2 and len(lines[0]) < len(lines[1]) and not any(map(_has_number, lines[:2])):
        lines = lines[1:]
    for line in sorted(lines, key=len, reverse=True):
        for span in line:
            hits = [at for at, column in enumerate(columns) if overlap(column, extent(span)) > 0]
            if not hits:
                columns.append(extent(span))
            elif len(hits) == 1 and len(line) > 1:
                columns[hits[0]] = min(columns[hits[0]][0], span.left), max(columns[hits[0]][1], span.right)
    columns.sort()
    # For each column, the numbers of the lines that have text in it.
    filled_by = [
        {at for at, line in enumerate(lines) for s in line if overlap(c, extent(s)) > 0} for c in columns
    ]
    # A header set left above figures set right makes two columns that no line uses both of.
    at = 0
    while at < len(columns) - 1:
        if filled_by[at] & filled_by[at + 1] or _is_ruled(columns[at], columns[at + 1], lines, rules):
            at += 1
        else:
            columns[at : at + 2] = [(columns[at][0], columns[at + 1][1])]
            filled_by[at : at + 2] = [filled_by[at] | filled_by[at + 1]]
    return columns


def _is_ruled(left: Extent, right: Extent, lines: list[Line], rules: Rules) -> bool:
    return any(rules.down(left[1] - 1, right[0] + 1, _middle(line[0])) for line in lines)


def _home(span: Span, columns: list[Extent]) -> int:
    return max(range(len(columns)), key=lambda at: overlap(columns[at], extent(span)))


def _row(line: Line, columns: list[Extent], ruled: list[bool], rules: Rules) -> Row:
    cells = [""] * len(columns)
    homes = [_home(span, columns) for span in line]
    for span, home in zip(line, homes, strict=True):
        cells[home] = f"{cells[home]} {span.text}".strip()
    spans = False
    for span, home in zip(line, homes, strict=True):
        if is_number(span.text) or len(line) == 1:
            continue
        for step in (-1, 1):
            at = home + step
            while 0 <= at < len(columns) and not cells[at]:
                border = min(at, at - step)
                # A cell is merged where the rule that parts two columns elsewhere is missing.
                gap = columns[border][1] - 1, columns[border + 1][0] + 1
                merged = ruled[border] and not rules.down(*gap, _middle(span))
                if not merged and overlap(columns[at], extent(span)) <= 0:
                    break
                cells[at], spans = cells[home], True
                at += step
    return Row(cells, spans=spans)


def _header_lines(rows: list[Row], lines: list[Line]) -> int:
    worded = next((at for at, row in enumerate(rows) if any(map(is_number, row.cells))), len(rows))
    if not worded or rows[0].cells[0].endswith(":"):
        return 0
    if len(rows[0].cells) == 2:
        heads_figures = all(is_number(row.cells[1]) for row in rows[1:] if row.cells[1])
        return int(heads_figures or _stands_out(lines[0], lines[1]))
    count = 1
    while count < min(worded, 3, len(rows) - 1) and len(rows[count].filled) > 1:
        above = rows[count - 1]
        if not above.spans and all(above.cells[1:]):
            break
        count += 1
    return count


def _wraps(above: Row, row: Row, is_grid: bool) -> bool:
    """Whether the line holds only the overflow of the cells above it."""
    if any(a and is_number(b) for a, b in zip(above.cells, row.cells, strict=True)):
        return False
    if any(is_number(a) and b for a, b in zip(above.cells, row.cells, strict=True)):
        return False
    if not row.cells[0]:
        return not any(map(is_number, row.cells)) or is_grid
    if len(above.filled) == 1:
        return row.cells[0][0].islower() or is_grid
    return is_grid or (row.cells[0][0].islower() and len(row.filled) < len(above.filled))
