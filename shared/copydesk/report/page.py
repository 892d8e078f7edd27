"""A page: every word of a rendering, in order, with no format yet. Renderers add style and no words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from copydesk.contracts.draft import ChartForm
from copydesk.report.labels import Labels
from copydesk.text import printable

Style = Literal["", "strong", "emphasis", "quiet", "cite", "flag", "mark", "old", "new", "advice", "code"]
Kind = Literal[
    "title", "subtitle", "notice", "heading", "paragraph", "list", "table", "item", "reference", "passage",
    "caption", "code",
]  # fmt: skip
Tone = Literal["", "good", "bad"]

_LONG_CHARS = 20_000
_ROWS_KEPT_WHOLE, _CHARS_KEPT_WHOLE = 20, 2_400
# XML cannot hold some of these, and no font has the rest.
_NO_CHARACTER = re.compile("[\ud800-\uf8ff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


class CannotRender(ValueError):
    """A report cannot be rendered as asked. The message says why, and what to do."""


class Span(NamedTuple):
    """A stretch of text in one style."""

    text: str
    style: Style = ""
    link: str = ""
    """A URL, or `#` and an anchor."""
    claim: str = ""
    """The id of the claim whose text this is."""
    code: tuple[tuple[int, int], ...] = ()
    """Where the text is inline code."""
    bold: tuple[int, int] = (0, 0)

    @property
    def pieces(self) -> list[tuple[str, Style]]:
        """The text in stretches, each with any style of its own: `code` or `strong`."""
        styled: list[tuple[tuple[int, int], Style]] = [
            *((span, "code") for span in self.code),
            (self.bold, "strong"),
        ]
        cuts = sorted({0, len(self.text), *(at for span, _ in styled for at in span)})
        return [
            (self.text[a:b], next((style for (start, end), style in styled if start <= a < end), ""))
            for a, b in pairwise(cuts)
        ]


Line = tuple[Span, ...]


class DataPoint(NamedTuple):
    """One cell of a chart."""

    claim: str
    row: int
    series: int
    value: float
    text: str
    doubt: str = ""
    """The flag beside it, such as `DISPUTED: r1`, if it is in doubt."""
    opens: bool = True
    """Whether there is evidence for it to open."""


class Chart(NamedTuple):
    form: ChartForm
    rows: tuple[str, ...]
    series: tuple[str, ...]
    marks: tuple[DataPoint, ...]
    title: str = ""


@dataclass(frozen=True)
class Block:
    kind: Kind
    lines: tuple[Line, ...]
    """A list's entries, a table's cells row by row, or an item's first line and then its details."""
    level: int = 0
    columns: int = 0
    anchor: str = ""
    tone: Tone = ""
    body: bool = False
    """Whether it is part of the report's own text, and so made of claims."""
    chart: Chart | None = None
    """What is drawn above a table, in the formats that have pictures."""
    ordered: bool = False
    """Of a list: its entries are numbered."""

    @property
    def rows(self) -> list[tuple[Line, ...]]:
        return [self.lines[at : at + self.columns] for at in range(0, len(self.lines), self.columns)]

    @property
    def fits_a_page(self) -> bool:
        """Whether a table is short enough to be kept on one page."""
        return (
            len(self.rows) <= _ROWS_KEPT_WHOLE
            and sum(len(words(cell)) for cell in self.lines) <= _CHARS_KEPT_WHOLE
        )

    @property
    def widths(self) -> list[float]:
        """Each column's share of a printed table."""
        columns = [[words(cell) for cell in column] for column in zip(*self.rows, strict=True)]
        # A column needs room for its longest word. Past that, long cells get more, but not in proportion.
        shares = [
            max(len(word) for cell in column for word in cell.split() or [""])
            + 3
            + min(max(map(len, column)), 90) / 5
            for column in columns
        ]
        return [each / sum(shares) for each in shares]


@dataclass(frozen=True)
class Page:
    labels: Labels
    title: str
    head: tuple[Block, ...]
    """The title, the date and the status."""
    blocks: tuple[Block, ...]
    warning: str = ""
    """What every printed page of an unsettled report repeats."""

    @property
    def contents(self) -> list[tuple[Block, str]]:
        """The headings to list, each with its words."""
        headings = [block for block in self.blocks if block.kind == "heading" and block.level <= 3]
        return [(block, _entry(block.lines[0])) for block in headings] if len(headings) > 3 else []

    @property
    def printed_contents(self) -> list[tuple[Block, str]]:
        """The table of contents for print: main headings only, and none for a few pages."""
        length = sum(len(words(each)) for block in self.blocks for each in block.lines)
        return [each for each in self.contents if each[0].level <= 2] if length > _LONG_CHARS else []

    @property
    def charts(self) -> list[Chart]:
        return [block.chart for block in self.blocks if block.chart]

    @property
    def landscape(self) -> bool:
        return any(block.columns > 5 for block in self.blocks)

    def rtl(self, *lines: Line) -> bool:
        return self.labels.runs_right_to_left(words(span for each in lines for span in each))


def _entry(heading: Line) -> str:
    """A heading as the contents list it: with a note on whose words they are, but no reference or flag."""
    return words(line(*(span for span in heading if span.style not in ("cite", "flag"))))


def plain(text: str) -> str:
    """Make untrusted text safe for every format: one line, with no control or invalid characters."""
    return " ".join(_NO_CHARACTER.sub("\ufffd", printable(" ".join(text.split()))).split())


def with_code_and_bold(span: Span, bold: str = "") -> Span:
    """Turn the text between backticks into inline code, and set the words of `bold` in bold."""
    text, code = "", []
    for at, piece in enumerate(re.split(r"`([^`\s](?:[^`]*[^`\s])?)`", plain(span.text))):
        code += [(len(text), len(text) + len(piece))] if at % 2 else []
        text += piece
    strong = plain(bold).replace("`", "")
    start = text.rfind(strong) if strong and text.endswith(strong) else max(text.find(strong), 0)
    return span._replace(text=text, code=tuple(code), bold=(start, start + len(strong) * (strong in text)))


def verbatim(code: str) -> str:
    """Like `plain`, but with its lines and their indents."""
    return _NO_CHARACTER.sub("\ufffd", printable(code)).expandtabs(4).strip("\n")


def line(*parts: str | Span | Line) -> Line:
    """Join the parts that are not empty, with a space between them."""

    def spans() -> Iterator[Span]:
        for part in parts:
            single = Span(part) if isinstance(part, str) else part
            group = (single._replace(text=plain(single.text)),) if isinstance(single, Span) else single
            if any(span.text or span.claim for span in group):
                yield from (Span(" "), *group)

    return tuple(spans())[1:]


def words(spans: Iterable[Span]) -> str:
    """The plain text of some spans."""
    return "".join(span.text for span in spans)


def section(heading: str, anchor: str, blocks: Iterable[Block]) -> list[Block]:
    """A heading and its blocks, or nothing if they are all empty."""
    filled = [block for block in blocks if block.lines]
    return [Block("heading", (line(heading),), level=2, anchor=anchor), *filled] if filled else []
