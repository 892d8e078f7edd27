"""Table rows that keep their header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from copydesk.contracts.sources import MAX_PASSAGE_CHARS, Link
from copydesk.readers.passages import Block, locate, pieces
from copydesk.text import clip

_NUMBER = re.compile(
    r"[-−+(<>~]?\s?(?:[A-Z]{0,3}[$€£¥₹]?)\s?[-−]?[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?\s?[%€$£]?\)?\*{0,3}"
)
_PERIOD = re.compile(r"(?:FY ?)?(?:19|20)\d\d|[A-Z]{1,3} ?\d{1,2}(?: \d{4})?|FY\d+")
_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}")
_UNIT = re.compile(
    r"[(\[]?(?:in )?(?:[$€£¥%]|USD|EUR|GBP|[kKMGT]i?B|ms|s|h|kg|g|t|k?m|kWh|°[CF]|units|days|'?000s?"
    r"|thousands|millions|billions)(?: ?(?:k|m|bn|'?000s?|thousands?|millions?|billions?|/ ?\w+))?[)\]]?"
)
_PLACEHOLDERS = frozenset({"n/a", "na", "-", "–", "—", "tbd", "none", "null", "unknown", "free", "custom"})
_LABEL_CHARS = 200
_SAMPLE_ROWS = 30


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[str]
    """A cell that spans several columns or rows is repeated in each."""
    place: str = ""
    """Such as `row 7`."""
    is_header: bool = False
    """Whether the document marks it as one."""
    spans: bool = False
    links: tuple[Link, ...] = ()

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_banner(self) -> bool:
        """One cell set across the table."""
        return self.spans and len(set(self.filled)) == 1


def is_number(cell: str) -> bool:
    """Whether the cell is a quantity. A year or a quarter is not, since it may head a column."""
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell.partition(" [")[0])) and not _PERIOD.fullmatch(cell)


def table_blocks(rows: Sequence[Row], title: str = "", *, expect_header: bool = False) -> Iterator[Block]:
    """A block for each row. `expect_header` is for data files, whose first full row usually is one."""
    for table in _stacked(rows) if expect_header else [[row for row in rows if row.filled]]:
        if table:
            yield from _table(table, title, expect_header)


def _stacked(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The tables of one sheet: a new one starts where words head a column of numbers after an empty row."""
    table: list[Row] = []
    gap: int | None = None
    for at, row in enumerate(rows):
        if not row.filled:
            if gap is None and table:
                gap = len(table)
            continue
        if len(row.filled) > 1 and not row.is_banner:
            if gap is not None and _starts_table(table[max(0, gap - 1)], row, rows[at + 1 : at + 3]):
                yield table[:gap]
                table = table[gap:]
            gap = None
        table.append(row)
    yield table


def _starts_table(above: Row, row: Row, below: Sequence[Row]) -> bool:
    if any(is_number(cell) or cell.lower() in _PLACEHOLDERS for cell in row.filled):
        return False
    headed = {at for at, cell in enumerate(row.cells) if cell}
    numbers = {at for each in below for at, cell in enumerate(each.cells) if is_number(cell)}
    return bool(headed & numbers) and any(map(is_number, above.cells))


def _table(rows: list[Row], title: str, expect_header: bool) -> Iterator[Block]:
    rows = _with_groups(rows) if expect_header else rows
    start, end = _header_rows(rows, expect_header)
    if start < end < len(rows) - 1 and _is_units(rows[end]):
        units = [unit if unit in ("", "-") or unit[0] in "([" else f"({unit})" for unit in rows[end].cells]
        rows[end] = Row([unit.strip("-") for unit in units])
        end += 1
    titles = [title]
    for row in rows[:start]:
        text = " | ".join(dict.fromkeys(row.filled) if row.spans else row.filled)
        yield Block("card", text, label=_label(title, row.place), links=row.links)
        titles.append(text)
    title = clip(locate(*titles), _LABEL_CHARS)
    width = max((len(row.cells) for row in rows[start:end]), default=0)
    header = [
        " ".join(
            dict.fromkeys(row.cells[at] for row in rows[start:end] if at < len(row.cells) and row.cells[at])
        )
        for at in range(width)
    ]
    names = [clip(name, _LABEL_CHARS).rstrip(":") for name in header]
    # A header that was cut short, or has nothing under it, would otherwise be lost.
    used = {at for row in rows[end:] for at, cell in enumerate(row.cells[:width]) if cell}
    if any(len(name) > _LABEL_CHARS or (name and at not in used) for at, name in enumerate(header)):
        yield Block("row", " | ".join(filter(None, header)), label=_label(title, rows[start].place))
    section = ""
    for row in rows[end:]:
        if width > 1 and row.cells == rows[end - 1].cells:
            continue
        if row.is_banner and len(row.filled) >= max(2, width):
            yield Block("card", row.filled[0], label=_label(title, row.place), links=row.links)
            section = clip(row.filled[0], _LABEL_CHARS)
            continue
        if not names and start and len(row.filled) == 1 and row.cells[0]:
            title = ""
        label = _label(locate(title, section), row.place)
        for position, text in enumerate(_row_texts(_fields(names, row))):
            links = row.links if not position else tuple(each for each in row.links[:50] if each.text in text)
            yield Block("row", text, label=label, links=links)


def _with_groups(rows: list[Row]) -> list[Row]:
    """Spread `,2023,,2024,` over the names below it, as it stood before an export unmerged it."""
    for at, (above, row) in enumerate(pairwise(rows[:5])):
        if not _names_columns(row):
            break
        is_repeated = len(set(row.filled)) < len(row.filled)
        starts = [column for column, cell in enumerate(above.cells) if cell]
        is_spaced = all(b - a > 1 for a, b in pairwise([*starts, len(row.cells)])) and any(
            is_number(cell) for below in rows[at + 2 : at + 4] for cell in below.cells
        )
        if (is_repeated or is_spaced) and 1 < len(starts) < len(row.filled) and not above.spans:
            spread = [""] * len(row.cells)
            for column in starts:
                spread[column:] = [above.cells[column]] * (len(row.cells) - column)
            return [*rows[:at], Row(spread, above.place, spans=True), *rows[at + 1 :]]
    return rows


def _is_units(row: Row) -> bool:
    units = [cell for cell in row.filled if cell != "-"]
    return not row.cells[0] and bool(units) and all(map(_UNIT.fullmatch, units))


def _label(title: str, place: str) -> str:
    return locate(place, title)


def _header_rows(rows: list[Row], expect_header: bool) -> tuple[int, int]:
    """Where the header starts and ends. Rows before it are titles."""
    sample = rows[:_SAMPLE_ROWS]
    counts = [1 if row.is_banner else len(row.filled) for row in sample]
    widest = max(counts)
    if widest == 1:
        is_name = rows[0].is_header or (expect_header and rows[0].filled[0].count(" ") < 2)
        return 0, int(len(rows) > 1 and is_name and _names_columns(rows[0]))
    marked = next((at for at, row in enumerate(sample) if row.is_header and counts[at] > 1), None)
    if marked is not None and all(count == 1 for count in counts[:marked]):
        start = end = marked
        while end < len(sample) and rows[end].is_header and not rows[end].is_banner:
            end += 1
        if start and rows[start - 1].is_header and rows[start - 1].is_banner and not rows[start - 1].cells[0]:
            start -= 1
        return (start, end) if end < len(rows) else (start, start + 1)
    if rows[0].is_header and not rows[0].is_banner and not rows[0].cells[0]:
        return 0, 1
    start = next(at for at, count in enumerate(counts) if count > 1 and count * 2 > widest)
    if expect_header and _follows_notes(sample, counts.index(widest)):
        start = counts.index(widest)
    row = rows[start]
    # Above a two-column table of figures, the header may name only the figures.
    if start and not _names_columns(row) and not rows[start - 1].cells[0] and not rows[start - 1].spans:
        return (start - 1, start) if _names_columns(rows[start - 1]) else (0, 0)
    below = sample[start + 1 :]
    if widest > 2:
        heads_numbers = any(is_number(cell) for each in below for cell in each.cells[1:])
    else:
        # Two columns may be names and values with no header, so nothing but figures may stand below.
        heads_numbers = len(below) > 1 and all(is_number(each.filled[-1]) for each in below)
    has_body = any(len(each.filled) > 1 for each in below) or (bool(below) and not start)
    if not (has_body and _names_columns(row) and (expect_header or heads_numbers)) or _is_dated(row, below):
        return (start if expect_header and set(counts[:start]) == {1} else 0,) * 2
    grouped = row.spans and len(set(row.filled)) < len(row.filled)
    return start, start + (2 if grouped and len(below) > 1 and _names_columns(below[0]) else 1)


def _follows_notes(rows: list[Row], at: int) -> bool:
    """Whether this row is the header, below narrower lines such as `Exported,2025-03-04`."""
    notes, row, below = rows[:at], rows[at], rows[at + 1 : at + 2]
    width = len(row.filled)
    return (
        all(not any(note.cells[width - 1 :]) and not any(map(is_number, note.cells)) for note in notes)
        and _names_columns(row)
        and any(any(each.cells[width - 1 :]) and any(map(is_number, each.cells)) for each in below)
    )


def _is_dated(row: Row, below: list[Row]) -> bool:
    """A date above dates, or a year above years, is a value, while one above figures heads them."""
    years = [at for at, cell in enumerate(row.cells) if _YEAR.fullmatch(cell)]
    under = [each.cells[at] for each in below for at in years if any(each.cells[at : at + 1])]
    if under and all(map(_YEAR.fullmatch, under)):
        return True
    pairs = (pair for each in below[:1] for pair in zip(row.cells, each.cells, strict=False))
    return any(_DATE.fullmatch(a) and _DATE.fullmatch(b) for a, b in pairs)


def _names_columns(row: Row) -> bool:
    if any(cell.endswith(":") for cell in row.filled[:1]) and not row.filled[-1].endswith(":"):
        return False
    return not any(map(is_number, row.filled))


def _fields(names: list[str], row: Row) -> list[tuple[str, str]]:
    fields: list[tuple[str, str]] = []
    for at, cell in enumerate(row.cells):
        field = (names[at] if at < len(names) else "", cell)
        if cell and not (row.spans and fields and field == fields[-1]):
            fields.append(field)
    return fields


def _row_texts(fields: list[tuple[str, str]]) -> Iterator[str]:
    """The row's text. A long row comes in parts, each led by the first cell."""
    spelled = [f"{name}: {value}" if name else value for name, value in fields]
    if sum(map(len, spelled)) + 3 * (len(spelled) - 1) <= MAX_PASSAGE_CHARS:
        yield " | ".join(spelled)
        return
    lead = spelled[0] if len(spelled[0]) <= _LABEL_CHARS else ""
    text = lead
    for name, value in fields[bool(lead) :]:
        for piece in pieces(value, MAX_PASSAGE_CHARS - len(lead) - len(name) - 5):
            field = f"{name}: {piece}" if name else piece
            if text != lead and len(text) + len(field) + 3 > MAX_PASSAGE_CHARS:
                yield text
                text = lead
            text = f"{text} | {field}" if text else field
    yield text


def field_blocks(fields: list[tuple[str, str]], label: str) -> Iterator[Block]:
    """Row blocks for values that are already named."""
    named = [(clip(name, _LABEL_CHARS), value) for name, value in fields]
    return (Block("row", text, label=label) for text in _row_texts(named))
