"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from copydesk.contracts.sources import MAX_FILE_BYTES, Document
from copydesk.readers.original import Original
from copydesk.readers.passages import assemble, one_line
from copydesk.readers.tables.decimals import COMMA_DECIMAL, use_decimal_points
from copydesk.readers.tables.rows import Row, is_number, table_blocks
from copydesk.readers.unreadable import Unreadable

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_SAMPLE_CHARS = 200_000


def read(original: Original) -> Document:
    text = _FENCE.sub("", original.text().replace("\0", ""))
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text[:_SAMPLE_CHARS], original.suffix)
    grid = _grid(text, delimiter, strict_quotes=delimiter != "\t")
    warnings = use_decimal_points(grid, delimiter)
    _refuse_split_values(grid, delimiter)
    rows = [Row(cells, place=f"row {number}") for number, cells in enumerate(grid, 1)]
    passages = assemble(table_blocks(rows, expect_header=True))
    return Document(title="", passages=tuple(passages), warnings=tuple(warnings))


def _delimiter(sample: str, suffix: str) -> str:
    """The delimiter that gives the most rows one width. A comma loses a tie, since numbers hold commas."""

    def regularity(delimiter: str) -> int:
        rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), 200)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    # One column of decimal commas has no delimiter to show that its commas are none.
    name, *values = sample.splitlines()[:200] or [""]
    if "," not in name and any(map(COMMA_DECIMAL.fullmatch, values)) and all(map(_is_figure, values)):
        return ";"
    scores = {delimiter: regularity(delimiter) for delimiter in "\t;,|"}
    best = max(scores, key=lambda delimiter: scores[delimiter])
    if suffix == ".tsv" and (scores["\t"] or not scores[best]):
        return "\t"
    return best if scores[best] else ","


def _is_figure(line: str) -> bool:
    return not line or bool(COMMA_DECIMAL.fullmatch(line)) or ("," not in line and is_number(line))


def _grid(text: str, delimiter: str, *, strict_quotes: bool) -> list[list[str]]:
    # An open quote would silently swallow every later row, and so this last one.
    lines = io.StringIO(f"{text}\n\x04")
    grid = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    if grid[-1] != ["\x04"]:
        if strict_quotes:
            raise Unreadable(f"The file is corrupt: a quotation mark in row {len(grid)} is never closed.")
        grid = [line.split(delimiter) for line in [*text.split("\n"), ""]]
    return [[_cell(cell) for cell in row] for row in grid[:-1]]


def _cell(cell: str) -> str:
    # Exporters write ="007" to keep Excel from dropping the zeros.
    return one_line(cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell)


def _refuse_split_values(grid: list[list[str]], delimiter: str) -> None:
    """Refuse a row with more values than its header, which would put them under the wrong names."""
    widest = 0
    for number, row in enumerate(grid, 1):
        overflows = widest > 1 and widest * 2 > len(row) and any(row[widest:]) and any(grid[number - 2])
        if overflows and sum(map(bool, grid[number - 2])) > 1 and any(cell[:1].isdigit() for cell in row[1:]):
            raise Unreadable(
                f"The file is ambiguous: row {number} has {len(row)} values under {widest} columns. "
                f"Put quotation marks around values that hold {delimiter!r}."
            )
        widest = max(widest, len(row))
