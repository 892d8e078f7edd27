"""What the text around a table says of its title, its scale and its period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from copydesk.contracts.sources import AS_PRINTED
from copydesk.contracts.tables import Period, Table
from copydesk.quantities.periods import is_period, is_stem, periods_in, stem_in, years_in
from copydesk.quantities.scales import CURRENCY, Note, note_in, size_note, without_note
from copydesk.readers.passages import Block, ends_sentence, locate
from copydesk.readers.tables.grid import LABEL_CHARS
from copydesk.readers.tables.header import Layout
from copydesk.text import clip, sentences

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
class TextAbove:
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


class TextAboveTracker:
    """Keeps track of the text above the next table, as a document's blocks are added."""

    def __init__(self) -> None:
        self._seen = 0
        self._above = TextAbove()
        self._headings: tuple[str, ...] = ()
        self._signed = ""
        self._page = ""
        self._from_earlier_pages: tuple[str, ...] = ()

    def above(self, blocks: Sequence[Block]) -> TextAbove:
        """What stands above a table that comes after these blocks."""
        for block in blocks[self._seen :]:
            if block.page != self._page:
                self._turn_to(block.page)
            if block.kind == "row":
                self._pass(block.table)
            elif block.label == AS_PRINTED:
                notes = filter(None, map(note_in, re.split(r"\n|  +", block.text)))
                earlier = next((size_note(note.scale, note.currency) for note in notes), self._above.earlier)
                self._above = replace(self._above, lines=(), earlier=earlier, previous=None)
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

    def _turn_to(self, page: str) -> None:
        """Forget the lines from before the page that has just ended, such as a cover's date."""
        lines = tuple(
            line for line in self._above.lines if line not in self._from_earlier_pages or note_in(line)
        )
        self._above, self._page, self._from_earlier_pages = replace(self._above, lines=lines), page, lines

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
        self._from_earlier_pages = tuple(each for each in self._from_earlier_pages if each != line)
        is_caption = len(line) <= _CAPTION_CHARS and not (ends_sentence(line) and len(line.split()) > 6)
        if _FOR_ALL_TABLES.search(line) and note_in(line):
            above = replace(above, standing=next(filter(note_in, sentences(line)), line))
        elif is_caption and note_in(line) and any(map(_NOTES.match, (*above.lines[-2:], line))):
            above = replace(above, standing=line)
        if is_caption and not (line.endswith(":") and len(line.split()) > 6):
            # A heading after prose starts something new, unless that prose announced what follows.
            kept = [
                line
                for line in above.lines
                if not ends_sentence(line) or _INTRODUCES.search(line) or len(line) < 50
                # The day on which a letter or an opinion was signed dates nothing under the next heading.
                if not (is_heading and line == self._signed)
            ]
            self._signed = line if not is_heading and _A_DAY.fullmatch(line) else self._signed
            lines = (*kept, line)[-_MOST_LINES:]
            is_new = is_heading and line not in self._headings and "continued" not in line.lower()
            self._above = replace(above, lines=lines, earlier="" if is_new else above.earlier)
            return
        own = sentences(line[-1500:])
        leads = [each for each in own if _INTRODUCES.search(each)] or list(filter(note_in, own[-1:]))
        # A statistical table's headnote opens with its scale: `[In thousands. Covers all ports.]`
        headnote = [clip(own[0], LABEL_CHARS)] if own and own[0][0] in "([" and note_in(own[0][:40]) else []
        # A remark may stand between a table and the sentence that announced it.
        kept = [each for each in above.lines[-1:] if not leads and each.endswith(":")]
        has_more = not leads and any(map(_SEVERAL.search, self._headings))
        self._above = replace(
            above, lines=(*kept, *headnote, *leads[-2:]), earlier=above.earlier if has_more else ""
        )


_NO_TITLE = re.compile(
    r"\(.*\)$|unaudited$|.*\b(?:inc|corp|corporation|company|companies|subsidiaries|plc|ltd|limited)\.?$",
    re.I,
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:future|maturit|expected|estimated|due\b|contractual|obligations|commitments)", re.I
)
_REMARK = re.compile(r"unaudited|continued|\d|^\(\w\)", re.I)
_TITLE_WORDS = 16
_FIELD = re.compile(r"(?!table|figure|exhibit|period|as of|(?:fiscal )?year)[a-z][a-z .#]{1,24}: \S", re.I)
_EXCEPTION = re.compile(r"\(?except\b", re.I)
_MADE_ON = re.compile(r"^\W*(?:last )?(?:exported|generated|printed|updated|created|saved|date\b)|©", re.I)
_CITED_YEAR = re.compile(r"\bet al\.,? \(?\d{4}")
_NO_MORE_YEARS = re.compile(r"\b(?:thereafter|and (?:beyond|after|later)|after \d{4}|later years)\b", re.I)


@dataclass(frozen=True, slots=True)
class TableContext:
    """What applies to all of a table's cells."""

    title: str
    caption: str
    """The title as a locator gives it. A sentence or a sheet's name is none."""
    corner: str
    """What the header calls the labels' column."""
    note: Note | None
    borrowed: Note | None
    """A note that was not written for this table, and covers only what is plainly money."""
    borrowed_nearby: bool
    unread_note: str
    """A note such as `(R$ mil)`, which may give a scale or a unit that is not understood."""
    stem: str
    periods: tuple[Period, ...]
    columns_fall_due: bool
    """Whether the columns' years say when amounts fall due, and not what they were measured for."""
    rows_fall_due: bool


def context_of(layout: Layout, caption: str, above: TextAbove) -> TableContext:
    titles = [" | ".join(run.text for run in row.runs) for row in layout.titles]
    corners = list(dict.fromkeys(row.label for row in layout.header if row.label))
    # A note in the corner may wrap over several of the header's rows.
    is_wrapped = any(corner.count("(") != corner.count(")") for corner in corners)
    corners = [" ".join(corners)] if is_wrapped else corners
    plain_corners = [
        text for corner in corners if (text := without_note(corner)) and not _EXCEPTION.match(text)
    ]
    corner = " ".join(plain_corners)
    nearest_first = [" ".join(corners), *reversed(titles), caption, *reversed(above.lines), above.name]
    note = next(filter(None, map(note_in, [*nearest_first[:1], *corners, *nearest_first[1:]])), None)
    own = [text for each in (caption, *titles) if (text := without_note(each))]
    captions = own or [without_note(line) for line in above.lines if _is_title(line)][-1:]
    sentence = next((each for each in reversed(above.lines) if not _is_caption(each)), "")
    dated = [corner for corner in plain_corners if is_period(corner)]
    stems = [" ".join(dated), *(stem_in(without_note(each)) for each in nearest_first)]
    dating = [
        _CITED_YEAR.sub("", each)
        for each in nearest_first
        if not (_MADE_ON.search(each) or _FIELD.match(each))
    ]
    return TableContext(
        title=clip(locate(*captions) or without_note(sentence).rstrip(":") or above.name, LABEL_CHARS),
        caption=clip(locate(*captions), LABEL_CHARS),
        corner=_corner(corner, [corner for corner in plain_corners if corner not in dated], layout),
        note=note,
        borrowed=note_in(above.earlier) or note_in(above.standing),
        borrowed_nearby=bool(above.earlier),
        unread_note="" if note else next(filter(_may_give_a_scale, nearest_first[1:-1]), ""),
        stem=next(filter(is_stem, stems), ""),
        periods=tuple(next(filter(None, map(periods_in, dating)), ())),
        columns_fall_due=_fall_due([cell for row in layout.header for cell in row.cells[1:]], dating),
        rows_fall_due=_fall_due([row.label for row in layout.body[:40]], dating),
    )


def _may_give_a_scale(line: str) -> bool:
    """Whether a line is a short note in brackets or a currency with a word, and no date or remark."""
    is_bracketed = line.startswith("(") and line.endswith(")") and len(line.split()) < 6
    is_money = (
        len(line.split()) < 4 and CURRENCY.search(line) and any(map(str.isalpha, CURRENCY.sub("", line)))
    )
    return bool(is_bracketed or is_money) and not (_REMARK.search(line) or is_period(line.strip("()")))


def _corner(whole: str, undated: list[str], layout: Layout) -> str:
    """The name of the labels' column. A date in the corner is left out unless the labels are periods."""
    heads_periods = any(is_period(row.label) for row in layout.body[:3])
    return (whole if heads_periods or whole.isalpha() else " ".join(undated)).rstrip(": ")


def _is_caption(line: str) -> bool:
    return len(line.split()) <= 6 or not (ends_sentence(line) or line.endswith(":"))


def _is_title(line: str) -> bool:
    is_phrase = _is_caption(line) and not (line.endswith((":", ".")) or _FIELD.match(line))
    name = without_note(line)
    is_name = any(map(str.isalpha, name)) and len(name.split()) <= _TITLE_WORDS
    return is_phrase and is_name and not (is_period(name) or _NO_TITLE.match(name))


def _fall_due(labels: list[str], texts: list[str]) -> bool:
    if any(map(_NO_MORE_YEARS.search, labels)):
        return True
    years = [year for label in labels if is_period(label) for year in years_in(label)]
    stated = [period.year for text in texts for period in periods_in(text)] if years else []
    return bool(stated) and max(years) > max(stated) <= min(years) and any(map(_LOOKS_AHEAD.search, texts))
