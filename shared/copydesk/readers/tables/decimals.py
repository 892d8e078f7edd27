"""Decimal commas in cells of text."""

import re
from collections.abc import Iterable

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
