"""Plain text."""

import re
from collections.abc import Iterator

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile
from copydesk.readers.passages import Block, assemble, ends_sentence, one_line, visible
from copydesk.readers.tables.blocks import Row, is_number, table_blocks
from copydesk.readers.tables.context import TextAboveTracker
from copydesk.readers.text.transcripts import split_transcript

BULLET = re.compile(r"\s*(?:[-*+–](?=\s+[^\s\d])|[•◦▪‣●○■\uf0b7\uf0a7])\s*")
"""A dash before a number is left, since it may be its sign."""
NUMBERED = re.compile(r"\s*(?:\(?(?:\d{1,2}|[a-z])[.)]|[-*+–])\s")
_RULE = re.compile(r"([-=~*_#])\1{2,}")
_FIELD = re.compile(r"[^\W\d][^:.]{0,30}: \S")
_COLUMNS = re.compile(r"\S\t+\S|[^\s.!?] {3,}\S| \| ")
_GAP = re.compile(r"[ \t]{2,}")
_BETWEEN_FIGURES = re.compile(r"(?<=\d)(?:[ \t]{2,}|\t)(?=\d)")
_NARROWEST_WRAP = 40


def read(original: InputFile) -> Document:
    text, turns = (original.text(), []) if original.suffix == ".log" else split_transcript(original.text())
    return Document(title="", passages=(*split_passages(text), *turns))


def split_passages(text: str, locator: str = "") -> list[Passage]:
    """Passages for plain text: paragraphs unwrapped, lists and underlined headings kept."""
    return assemble(text_blocks(text), locator)


def text_blocks(text: str) -> Iterator[Block]:
    blocks: list[Block] = []
    surroundings = TextAboveTracker()
    lines: list[str] = []
    for line in [*visible(text).splitlines(), ""]:
        rule = _RULE.fullmatch(line.strip())
        if rule and len(lines) == 1 and rule[1] in "=-~" and not _COLUMNS.search(lines[0]):
            blocks.append(Block("heading", one_line(lines.pop()), level="=-~".index(rule[1]) + 1))
        elif line.strip() and not rule:
            lines.append(line.rstrip())
        elif lines and not (rule and len(lines) == 1 and _COLUMNS.search(lines[0])):
            if rows := _table(lines):
                blocks += table_blocks(rows, expect_header=True, above=surroundings.above(blocks))
            else:
                blocks += _paragraph(lines)
            lines = []
    return iter(blocks)


def _table(lines: list[str]) -> list[Row]:
    """The lines as rows, if tabs or aligned spaces part each into the same columns."""
    lines = [line for line in lines if line.strip("-= \t")]
    if len(lines) < 2 or any(BULLET.match(line) or NUMBERED.match(line) for line in lines):
        return []
    if all("\t" in line.strip() for line in lines):
        grid = [line.split("\t") for line in lines]
        # Empty cells at a line's end leave no tabs, while tabs that only align leave too many.
        is_regular = all(len(row) <= len(grid[0]) for row in grid) and all(grid[0][1:])
    else:
        grid = [_GAP.split(line) for line in lines]
        is_regular = len({(len(row), bool(row[0])) for row in grid}) == 1
    rows = [Row([one_line(cell) for cell in row]) for row in grid]
    # Without figures, the lines are as likely to be terms and their meanings.
    return rows if is_regular and len(rows[0].filled) > 1 and any(map(is_number, rows[1].cells)) else []


def _paragraph(lines: list[str]) -> Iterator[Block]:
    width = min(max(_NARROWEST_WRAP, *map(len, lines)), 80)
    runs = [[lines[0]]]
    for line in lines[1:]:
        if _continues(runs[-1][-1], line, width):
            runs[-1].append(line)
        else:
            runs.append([line])
    for position, run in enumerate(runs):
        bullet = BULLET.match(run[0])
        is_item = position or bullet or NUMBERED.match(run[0])
        whole = _BETWEEN_FIGURES.sub(" | ", "\n".join(run)[bullet.end() if bullet else 0 :])
        if text := one_line(re.sub(r"(?<=[^\W\d])-\n\s*(?=\w)", "-", whole)):
            yield Block("item" if is_item else "text", text)


def _continues(above: str, line: str, width: int) -> bool:
    """Whether the line break is only a wrap."""
    if BULLET.match(line) or NUMBERED.match(line) or _COLUMNS.search(line) or _COLUMNS.search(above):
        return False
    if _FIELD.match(line) and (_FIELD.match(above) or line[0].isupper()):
        return False
    first = line.split()[0]
    if first[0].islower() and not ends_sentence(above):
        return True
    if len(above) > 160 and ends_sentence(above):
        return False
    # A CJK character takes two columns.
    columns = len(above) + sum(character >= "\u3000" for character in above)
    return columns + 1 + len(first) > width * 0.85
