"""An HTML table as a grid."""

import re
from collections.abc import Callable
from itertools import groupby

from copydesk.contracts.sources import Link
from copydesk.quantities.periods import is_period
from copydesk.quantities.scales import note_in
from copydesk.readers.files import Unreadable
from copydesk.readers.html.styles import Element, indent_of, is_all_bold
from copydesk.readers.html.xbrl import Tags
from copydesk.readers.tables.grid import Row, Tag, is_number

_ReadCell = Callable[[Element], tuple[str, tuple[Link, ...]]]

_RUN_ON = re.compile(r"^([$€£¥])\n(?=\d)|\n(?=\(\d* ?[^\W\d])")
_WIDEST_SPAN = 100
_EMPTY_CELL_POINTS = 10
_MOST_COLUMNS = 2_000
_ARIA_TAGS = {
    "rowgroup": "tbody",
    "row": "tr",
    "columnheader": "th",
    "rowheader": "th",
    "cell": "td",
    "gridcell": "td",
}


def adopt_aria_tables(root: Element) -> None:
    """Give a table that is built of `div` elements with roles the tags of a real one."""
    for table in root.xpath("//div[@role='table' or @role='grid']"):
        groups = table.xpath("*[@role='rowgroup']")
        rows = table.xpath("*[@role!='rowgroup' or not(@role)] | *[@role='rowgroup']/*")
        parts = [*groups, *rows, *(cell for row in rows for cell in row)]
        if all(row.get("role") == "row" for row in rows) and all(p.get("role") in _ARIA_TAGS for p in parts):
            table.tag = "table"
            for part in parts:
                part.tag = _ARIA_TAGS[part.get("role")]


def is_data_table(table: Element) -> bool:
    """Whether a table holds data, and does not only lay out the page."""
    if table.get("role") in ("presentation", "none"):
        return False
    rows = _rows(table)
    cells = [cell for row in rows for cell in row if cell.tag in ("td", "th")]
    if not cells or table.xpath(
        "td | p | div[not(tr)] | (tr | */tr)/*[td or th] | */*/tr[not(ancestor::td)]"
    ):
        return False
    if any(cell.tag == "th" for cell in cells):
        return True
    holds_sections = table.xpath("(tr | */tr)/td/*[self::table or self::h1 or self::h2]")
    return 1 < len(rows) < len(cells) and not holds_sections


def _rows(table: Element) -> list[Element]:
    # Browsers give cells that stand directly in a section a row of their own.
    rows: list[Element] = table.xpath("tr | */tr | thead[th or td] | tbody[th or td]")
    return sorted(rows, key=lambda row: row.getparent().tag == "tfoot")


def table_rows(
    table: Element, read: _ReadCell, shows: Callable[[Element], bool], tags: Tags | None = None
) -> list[Row]:
    rows: list[Row] = []
    hanging: dict[int, tuple[str, int, bool]] = {}
    for element in _rows(table):
        if not shows(element) or not shows(element.getparent()):
            continue
        texts = {at: text for at, (text, _, _) in hanging.items()}
        joined = {at for at, (_, _, carries_on) in hanging.items() if carries_on}
        hanging = {at: (text, left - 1, on) for at, (text, left, on) in hanging.items() if left > 1}
        cells = [cell for cell in element if cell.tag in ("td", "th")]
        links: list[Link] = []
        tagged: dict[int, Tag] = {}
        plain = False
        at, indent = 0, None
        for cell in cells:
            text, own = read(cell)
            links += own
            # A total is set in bold too.
            plain = plain or (bool(text) and cell.tag == "td" and (is_number(text) or not is_all_bold(cell)))
            if text and indent is None:
                indent = indent_of(cell) + len(texts) * _EMPTY_CELL_POINTS
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            for step in range(min(across, _WIDEST_SPAN)):
                while at in texts:
                    at += 1
                texts[at] = text
                if step and text:
                    joined.add(at)
                elif text and tags and (tag := tags.of(cell, text)):
                    tagged[at] = tag
                if down > 1:
                    hanging[at] = (text, down - 1, step > 0)
            if at > _MOST_COLUMNS:
                raise Unreadable(f"A table is too large: it has over {_MOST_COLUMNS:,} columns.")
        is_header = "thead" in (element.tag, element.getparent().tag) or not plain
        grid = [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]
        lines = _unstacked(grid, _first_run(cells, read), is_header=is_header)
        rows += [
            Row(
                line,
                is_header=is_header,
                spans=bool(joined),
                links=() if position else tuple(links),
                joined=frozenset(joined),
                indent=indent or 0,
                tags=tagged if len(lines) == 1 else None,
            )
            for position, line in enumerate(lines)
        ]
    return rows


def _first_run(cells: list[Element], read: _ReadCell) -> int:
    """How many lines the row's first cell holds before an empty paragraph parts them from the rest."""
    lines = (read(paragraph)[0] for cell in cells[:1] for paragraph in cell.iterfind("p"))
    run = next(("\n".join(group) for filled, group in groupby(lines, key=bool) if filled), "")
    return len(_RUN_ON.sub(_rejoined, run).splitlines())


def _unstacked(grid: list[str], first_run: int, *, is_header: bool) -> list[list[str]]:
    """Split a row in which one cell stacks several labels, and the next their figures, into several rows."""
    if not any("\n" in cell for cell in grid):
        return [grid]
    stacks = [_RUN_ON.sub(_rejoined, cell).split("\n") if cell else [] for cell in grid]
    # Above figures, a line break only wraps a column's name.
    if (is_header or not grid[0] or note_in(grid[0])) and not any(
        is_number(line) for stack in stacks for line in stack
    ):
        return [[" ".join(stack) for stack in stacks]]
    height = len(stacks[0])
    paired = [len(stack) > 1 and len(stack) in (height, first_run) for stack in stacks]
    if not any(
        fits and all(map(is_number, stack)) for fits, stack in zip(paired[1:], stacks[1:], strict=True)
    ):
        return [list(map(_listed, stacks))]
    rows = [
        [stack[at] if fits and at < len(stack) else "" for fits, stack in zip(paired, stacks, strict=True)]
        for at in range(height)
    ]
    # Which labels a stack of another height belongs to is not known, so it stays whole.
    rest = ["" if fits else _listed(stack) for fits, stack in zip(paired[1:], stacks[1:], strict=True)]
    return [*rows, [_listed(stacks[0]), *rest]] if any(rest) else rows


def _rejoined(found: re.Match[str]) -> str:
    return found[1] or " "


def _listed(lines: list[str]) -> str:
    if is_period(" ".join(lines)):
        return " ".join(lines)
    return " ".join([*(line if line[-1] in ".,;:!?" else f"{line};" for line in lines[:-1]), *lines[-1:]])


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1
