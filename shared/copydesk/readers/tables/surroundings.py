"""The text above a table, which may hold its title, its scale and its period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from copydesk.contracts.tables import Table
from copydesk.quantities.periods import is_period
from copydesk.quantities.scales import note_in, size_note
from copydesk.readers.passages import Block, ends_sentence
from copydesk.text import sentences

_INTRODUCES = re.compile(r":$|\b(?:follow(?:s|ing)|below|tables?)\b", re.I)
_ASIDE = re.compile(
    r"\(\w\)|\[\w+\]|[*†_]|[\d\W]+$|.*(?:\| ?\d+|table of contents)$|.{0,60}\bform 10-[KQ]\W*\d*$"
    r"|see (?:the )?(?:accompanying )?notes",
    re.I,
)
_FOR_ALL_TABLES = re.compile(r"\btabular\b|\bin (?:the |all )?tables\b|\bunless (?:\w+ )?otherwise\b", re.I)
_SEVERAL = re.compile(r"\bfollowing tables\b|\btables below\b", re.I)
_NOTES = re.compile(r"notes to .{0,40}statements", re.I)
_A_DAY = re.compile(r"(?:[A-Z][a-z]+ \d\d?,|\d\d? [A-Z][a-z]+) \d{4}")
_CAPTION_CHARS = 130
_MOST_LINES = 7


@dataclass(frozen=True, slots=True)
class Above:
    lines: tuple[str, ...] = ()
    """A sentence that introduces the table, then its headings and captions, with the nearest last."""
    name: str = ""
    """What the table's sheet is called."""
    earlier: str = ""
    """The scale note of the table before, when no prose stands between the two."""
    standing: str = ""
    """A scale note that the document gave for all of its tables."""
    previous: Table | None = None
    """The table before, when nothing stands between the two."""


class Surroundings:
    """Follows a document's blocks as they grow."""

    def __init__(self) -> None:
        self._seen = 0
        self._above = Above()
        self._headings: tuple[str, ...] = ()
        self._signed = ""

    def above(self, blocks: Sequence[Block]) -> Above:
        """What stands above a table that comes after these blocks."""
        for block in blocks[self._seen :]:
            if block.kind == "row":
                self._pass(block.table)
            elif (
                block.text
                and block.kind != "code"
                and not (_ASIDE.match(block.text) and not note_in(block.text[:60]))
            ):
                for line in block.text.split("\n"):
                    # A box beside the table is about something else, but for its scale or date.
                    if block.kind != "card" or note_in(line) or is_period(line) or _INTRODUCES.search(line):
                        self._take(line, is_heading=block.kind == "heading")
        self._seen = len(blocks)
        return self._above

    def _pass(self, table: Table | None) -> None:
        above = self._above
        if table is above.previous and not above.lines:
            return
        self._headings = above.lines or self._headings
        note = next(
            filter(note_in, reversed(above.lines)), size_note(table.scale, table.unit) if table else ""
        )
        self._above = replace(above, lines=(), earlier=note or above.earlier, previous=table)

    def _take(self, line: str, *, is_heading: bool) -> None:
        above = replace(self._above, previous=None)
        is_caption = len(line) <= _CAPTION_CHARS and not (ends_sentence(line) and len(line.split()) > 6)
        if _FOR_ALL_TABLES.search(line) and note_in(line):
            above = replace(above, standing=next(filter(note_in, sentences(line)), line))
        elif is_caption and note_in(line) and any(map(_NOTES.match, (*above.lines[-2:], line))):
            above = replace(above, standing=line)
        if is_caption and not (line.endswith(":") and len(line.split()) > 6):
            # A heading after prose starts something new, unless that prose announced what follows.
            kept = [
                each
                for each in above.lines
                if not ends_sentence(each) or _INTRODUCES.search(each) or len(each) < 50
                # The day on which a letter or an opinion was signed dates nothing under the next heading.
                if not (is_heading and each == self._signed)
            ]
            self._signed = line if not is_heading and _A_DAY.fullmatch(line) else self._signed
            lines = (*kept, line)[-_MOST_LINES:]
            is_new = is_heading and line not in self._headings and "continued" not in line.lower()
            self._above = replace(above, lines=lines, earlier="" if is_new else above.earlier)
            return
        own = sentences(line[-1500:])
        leads = [each for each in own if _INTRODUCES.search(each)] or list(filter(note_in, own[-1:]))
        # A remark may stand between a table and the sentence that announced it.
        kept = [each for each in above.lines[-1:] if not leads and each.endswith(":")]
        has_more = not leads and any(map(_SEVERAL.search, self._headings))
        self._above = replace(above, lines=(*kept, *leads[-2:]), earlier=above.earlier if has_more else "")
