"""Tidying a grid: joining `$`, `%` and `)` to their figures, dropping spacer columns, and decimal commas."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from copydesk.quantities.dates import PART_OF_YEAR
from copydesk.quantities.periods import MONTH, is_whole_period, years_in
from copydesk.quantities.scales import SIGNS
from copydesk.readers.tables.grid import Row, Run, Tag, is_figure, is_placeholder

_BEFORE = re.compile(rf"(?:[A-Z]{{0,2}}[{SIGNS}] ?\(?|\()")
_AFTER = re.compile(r"\) ?%|%\)?|\)|pts?\.?|bps|x")
_NOTE_MARK = re.compile(r"(?:\([a-z]\) ?)+|\[\w\]")
_LOOSE = re.compile(rf"(?<=[{SIGNS}(]) +(?=[\d(.—–-])|(?<=[\d)—]) +(?=[%)])")
_RAISED_MARK = re.compile(r"(?<=\d\))\^(\d)$")
_YEAR = re.compile(r"\d{4}")
_LEADER = re.compile(r"(?: ?[.…]){3,}$")
_WITHIN_A_YEAR = re.compile(rf"(?:{MONTH}|{PART_OF_YEAR.pattern})(?=(?: ?[(\[]\w{{1,3}}[)\]]|\*)*$)", re.I)
_HEADER_ROWS = 6


def closed_up(figure: str) -> str:
    """`$ ( 5 )` as `$(5)`. Other text stays as it is."""
    tight = _RAISED_MARK.sub(r" [\1]", _LOOSE.sub("", figure))
    return tight if tight != figure and is_figure(tight) else figure


def logical_rows(rows: Sequence[Row]) -> list[Row]:
    """The rows with each figure whole, in as few columns as keep their cells apart."""
    runs = [row.runs for row in rows]
    named = {
        run.start
        for own in runs[:_HEADER_ROWS]
        if not any(is_figure(run.text) for run in own)
        for run in own
        if run.end - run.start == 1
    }
    runs = [_with_signs(own, named) for own in runs]
    home = _homes(runs)
    width = max(home.values(), default=-1) + 1
    return [_moved(row, own, home, width) for row, own in zip(rows, runs, strict=True)]


def with_whole_labels(rows: Sequence[Row]) -> list[Row]:
    """The rows without dot leaders, and with each month or quarter given the year that heads it."""
    labels = [_LEADER.sub("", row.label) if len(row.label) < 500 else row.label for row in rows]
    whole, year = [], ""
    for row, label, below in zip(rows, labels, [*labels[1:], ""], strict=False):
        if (
            _YEAR.fullmatch(label)
            and is_whole_period(label)
            and not row.values
            and _WITHIN_A_YEAR.match(below)
        ):
            year = label
            continue
        if year and (part := _WITHIN_A_YEAR.match(label)) and not years_in(label):
            label = f"{part[0]} {year}{label[part.end() :]}"
        else:
            year = ""
        cells = [label if cell == row.label else cell for cell in row.cells]
        whole.append(row if label == row.label else replace(row, cells=cells))
    return whole


def _with_signs(runs: list[Run], named: set[int]) -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        last = joined[-1] if joined else None
        # Under headers of their own, `$` and `%` are values, as in a column of units.
        if last and not {last.start, run.start} <= named and (text := _one_figure(last.text, run.text)):
            joined[-1] = Run(last.start, run.end, text)
        else:
            joined.append(run._replace(text=closed_up(run.text)))
    return joined


def _one_figure(left: str, right: str) -> str:
    if _BEFORE.fullmatch(left) and (is_figure(right) or is_placeholder(right) or _YEAR.fullmatch(right)):
        return closed_up(left + right)
    if _AFTER.fullmatch(right) and right != "x" and (is_figure(left) or is_placeholder(left)):
        return left + " " * right[0].isalpha() + right
    return f"{left} {right}" if _NOTE_MARK.fullmatch(right) and is_figure(left) else ""


def _homes(rows: list[list[Run]]) -> dict[int, int]:
    """Map each column that is kept to its new index. Two merge if a cell spans both and no row parts them."""
    width = max((own[-1].end for own in rows if own), default=0)
    holders: list[dict[int, Run]] = [{} for _ in range(width)]
    for number, own in enumerate(rows):
        for run in own:
            for at in range(run.start, run.end):
                holders[at][number] = run
    groups: list[tuple[list[int], dict[int, Run]]] = []
    for at, cells in enumerate(holders):
        if not cells:
            continue
        shared = [groups[-1][1][n] == run for n, run in cells.items() if n in groups[-1][1]] if groups else []
        if shared and all(shared) and not _is_own_column(groups[-1][1], cells, is_stub=len(groups) == 1):
            groups[-1][0].append(at)
            groups[-1][1].update(cells)
        else:
            groups.append(([at], dict(cells)))
    # A column that holds nothing but the overhang of its neighbours' cells is space.
    for at in reversed(range(len(groups))):
        beside = [groups[near][1] for near in (at - 1, at + 1) if 0 <= near < len(groups)]
        if all(any(cells.get(n) == run for cells in beside) for n, run in groups[at][1].items()):
            del groups[at]
    return {at: place for place, (members, _) in enumerate(groups) for at in members}


def _is_own_column(left: dict[int, Run], right: dict[int, Run], *, is_stub: bool) -> bool:
    """Whether a title or a group's name is all that links two columns with cells of their own."""
    ours, theirs = left.keys() - right.keys(), right.keys() - left.keys()
    if not ours or not theirs or (is_stub and not any(is_figure(right[n].text) for n in theirs)):
        return False
    return is_stub or not any(is_figure(right[n].text) for n in left.keys() & right.keys())


def _moved(row: Row, runs: list[Run], home: dict[int, int], width: int) -> Row:
    cells, joined, tags = [""] * width, set[int](), dict[int, Tag]()
    for run in runs:
        places = sorted({home[at] for at in range(run.start, run.end) if at in home})
        for place in places:
            cells[place] = run.text
        joined.update(after for _, after in pairwise(places))
        if row.tags and (tag := next(filter(None, map(row.tags.get, range(run.start, run.end))), None)):
            tags |= dict.fromkeys(places, tag)
    return replace(row, cells=cells, spans=bool(joined), joined=frozenset(joined), tags=tags or None)


_AFFIXED = (
    r"[-−+(]?(?:[$€£]|[A-Z]{{3}})? ?-?(?:{})(?:[eE][-+]?\d+)?"
    r"(?: ?(?:[%€$£]|[A-Za-z]{{1,3}}))?(?: ?/ ?[^\W\d]+)?[-)]?"
)
_LIST = re.compile(r"\d+(?:,\d{1,2}){2,}")
_TWO_WAYS = re.compile(_AFFIXED.format(r"[1-9]\d{0,2}[.,]\d{3}"))
COMMA_DECIMAL = re.compile(_AFFIXED.format(r"(?:\d+|\d{1,3}(?:[. ']\d{3})+),\d+"))
_POINT_DECIMAL = re.compile(_AFFIXED.format(r"(?:\d+|\d{1,3}(?:[, ']\d{3})+)\.\d+"))
_POINT_GROUPED = re.compile(_AFFIXED.format(r"[1-9]\d{0,2}(?:\.\d{3})+"))
_SWAP = str.maketrans(",.", ".,")


def use_decimal_points(grid: list[list[str]], delimiter: str = "") -> list[str]:
    """Rewrite `1.234,50` as `1,234.50` where the column, or else the file, shows that commas are decimal."""
    columns, warnings = decimal_commas(grid, delimiter)
    for row in grid:
        with_points(row, columns)
    return warnings


def with_points(row: list[str], columns: set[int]) -> list[str]:
    """The row, changed in place."""
    for at in columns:
        if at < len(row) and (COMMA_DECIMAL.fullmatch(row[at]) or _POINT_GROUPED.fullmatch(row[at])):
            row[at] = row[at].translate(_SWAP)
    return row


def decimal_commas(grid: Iterable[list[str]], delimiter: str) -> tuple[set[int], list[str]]:
    """The columns whose commas are decimal, and a warning if that is unclear."""
    commas: set[int] = set()
    points: set[int] = set()
    lists: set[int] = set()
    doubtful: dict[int, str] = {}
    for number, row in enumerate(grid, 1):
        for at, cell in enumerate(row):
            if "," not in cell and "." not in cell:
                continue
            if _TWO_WAYS.fullmatch(cell):
                doubtful.setdefault(at, f"{cell} in row {number}")
            elif COMMA_DECIMAL.fullmatch(cell):
                commas.add(at)
            elif _POINT_DECIMAL.fullmatch(cell):
                points.add(at)
            elif _LIST.fullmatch(cell):
                lists.add(at)
    commas -= lists
    # Where commas also part the cells, one column says too little about the others.
    is_settled = commas and not points and delimiter != ","
    converted = (commas - points) | (set(doubtful) if is_settled else set())
    unsettled = [where for at, where in doubtful.items() if at not in converted and at not in points - commas]
    if unsettled and (commas or (delimiter == ";" and not points)):
        return converted, [f"{unsettled[0]} is ambiguous (decimals or thousands) and was kept as written."]
    return converted, []
