"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, pairwise

from copydesk.contracts.sources import MAX_FILE_BYTES, Document
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.passages import assemble, one_line
from copydesk.readers.tables.batches import batches_of_blocks
from copydesk.readers.tables.blocks import Row, is_number
from copydesk.readers.tables.cleanup import COMMA_DECIMAL, decimal_commas, with_points

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_SAMPLE_CHARS = 200_000
_BATCH_CELLS = 400_000
_FEWEST_ROWS = 5_000
_END = "\x04"


def read(original: InputFile) -> Document:
    parts = list(read_in_parts(original))
    return parts[0].model_copy(
        update={"passages": tuple(passage for part in parts for passage in part.passages)}
    )


def read_in_parts(original: InputFile, batch_cells: int = _BATCH_CELLS) -> Iterator[Document]:
    """Read a CSV in batches of rows. It is parsed twice, so that its cells are never all in memory."""
    text = _FENCE.sub("", original.text().replace("\0", ""))
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text[:_SAMPLE_CHARS], original.suffix)
    # As text, one wide character would make every other take four bytes.
    data = f"{text}\n{_END}".encode(errors="surrogatepass")
    del text
    is_quoted = _quotes_close(data, delimiter)
    grid = partial(_grid, data, delimiter, is_quoted=is_quoted)
    columns, warnings = decimal_commas(_without_split_values(grid(), delimiter), delimiter)
    rows = (Row(with_points(cells, columns), place=f"row {number}") for number, cells in enumerate(grid(), 1))
    width = max(map(len, islice(grid(), 200)), default=1)
    for blocks in batches_of_blocks(rows, max(_FEWEST_ROWS, batch_cells // max(width, 4))):
        yield Document(title="", passages=tuple(assemble(blocks)), warnings=tuple(warnings))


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


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "surrogatepass", newline="\n")


def _quotes_close(data: bytes, delimiter: str) -> bool:
    """Whether every quotation mark is closed. An open one would swallow all later rows, and our end mark."""
    rows = csv.reader(_lines(data), delimiter=delimiter, skipinitialspace=True)
    [(count, last)] = deque(enumerate(rows, 1), maxlen=1)
    if last != [_END] and delimiter != "\t":
        raise Unreadable(f"The file is corrupt: a quotation mark in row {count} is never closed.")
    return last == [_END]


def _grid(data: bytes, delimiter: str, *, is_quoted: bool) -> Iterator[list[str]]:
    rows: Iterator[list[str]] = (line.removesuffix("\n").split(delimiter) for line in _lines(data))
    if is_quoted:
        rows = csv.reader(_lines(data), delimiter=delimiter, skipinitialspace=True)
    return ([_cell(cell) for cell in row] for row, _ in pairwise(rows))


def _cell(cell: str) -> str:
    if cell.isascii() and cell.isalnum():
        return cell
    # Exporters write ="007" to keep Excel from dropping the zeros.
    return one_line(cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell)


def _without_split_values(grid: Iterable[list[str]], delimiter: str) -> Iterator[list[str]]:
    """Refuse a row with more values than its header, which would put them under the wrong names."""
    widest = 0
    above: list[str] = []
    for number, row in enumerate(grid, 1):
        overflows = widest > 1 and widest * 2 > len(row) and any(row[widest:]) and any(above)
        if overflows and sum(map(bool, above)) > 1 and any(cell[:1].isdigit() for cell in row[1:]):
            raise Unreadable(
                f"The file is ambiguous: row {number} has {len(row)} values under {widest} columns. "
                f"Put quotation marks around values that hold {delimiter!r}."
            )
        widest, above = max(widest, len(row)), row
        yield row
