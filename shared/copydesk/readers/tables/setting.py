"""What a table's title rows, its corner and the text above it say of all its cells."""

import re
from dataclasses import dataclass

from copydesk.contracts.tables import Period
from copydesk.quantities.periods import is_period, is_stem, periods_in, stem_in, years_in
from copydesk.quantities.scales import Note, note_in, without_note
from copydesk.readers.passages import ends_sentence, locate
from copydesk.readers.tables.header import Layout
from copydesk.readers.tables.surroundings import Above
from copydesk.readers.tables.wording import LABEL_CHARS
from copydesk.text import clip

_NO_TITLE = re.compile(
    r"\(.*\)$|unaudited$|.*\b(?:inc|corp|corporation|company|companies|subsidiaries|plc|ltd|limited)\.?$",
    re.I,
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:future|maturit|expected|estimated|due\b|contractual|obligations|commitments)", re.I
)
_TITLE_WORDS = 16
_FIELD = re.compile(r"(?!table|figure|exhibit|period|as of|(?:fiscal )?year)[a-z][a-z .#]{1,24}: \S", re.I)
_EXCEPTION = re.compile(r"\(?except\b", re.I)
_MADE_ON = re.compile(r"^\W*(?:last )?(?:exported|generated|printed|updated|created|saved|date\b)|©", re.I)
_NO_MORE_YEARS = re.compile(r"\b(?:thereafter|and (?:beyond|after|later)|after \d{4}|later years)\b", re.I)


@dataclass(frozen=True, slots=True)
class Setting:
    title: str
    caption: str
    """The title as a locator gives it. A sentence or a sheet's name is none."""
    corner: str
    """What the header calls the labels' column."""
    note: Note | None
    borrowed: Note | None
    """A note that was not written for this table, and covers only what is plainly money."""
    borrowed_nearby: bool
    stem: str
    periods: tuple[Period, ...]
    columns_fall_due: bool
    """Whether the columns' years say when amounts fall due, and not what they were measured for."""
    rows_fall_due: bool


def setting_of(layout: Layout, caption: str, above: Above) -> Setting:
    titles = [" | ".join(run.text for run in row.runs) for row in layout.titles]
    corners = list(dict.fromkeys(row.label for row in layout.header if row.label))
    # A note in the corner may wrap over several of the header's rows.
    is_wrapped = any(each.count("(") != each.count(")") for each in corners)
    corners = [" ".join(corners)] if is_wrapped else corners
    plain_corners = [text for each in corners if (text := without_note(each)) and not _EXCEPTION.match(text)]
    corner = " ".join(plain_corners)
    nearest_first = [" ".join(corners), *reversed(titles), caption, *reversed(above.lines), above.name]
    note = next(filter(None, map(note_in, [*nearest_first[:1], *corners, *nearest_first[1:]])), None)
    own = [text for each in (caption, *titles) if (text := without_note(each))]
    captions = own or [without_note(each) for each in above.lines if _is_title(each)][-1:]
    sentence = next((each for each in reversed(above.lines) if not _is_caption(each)), "")
    dated = [each for each in plain_corners if is_period(each)]
    stems = [" ".join(dated), *(stem_in(without_note(each)) for each in nearest_first)]
    dating = [each for each in nearest_first if not (_MADE_ON.search(each) or _FIELD.match(each))]
    return Setting(
        title=clip(locate(*captions) or without_note(sentence).rstrip(":") or above.name, LABEL_CHARS),
        caption=clip(locate(*captions), LABEL_CHARS),
        corner=_corner(corner, [each for each in plain_corners if each not in dated], layout),
        note=note,
        borrowed=note_in(above.earlier) or note_in(above.standing),
        borrowed_nearby=bool(above.earlier),
        stem=next(filter(is_stem, stems), ""),
        periods=tuple(next(filter(None, map(periods_in, dating)), ())),
        columns_fall_due=_fall_due([cell for row in layout.header for cell in row.cells[1:]], dating),
        rows_fall_due=_fall_due([row.label for row in layout.body[:40]], dating),
    )


def _corner(whole: str, undated: list[str], layout: Layout) -> str:
    """`Year` over years names them, while `Year ended June 30` over other labels is the columns' period."""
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
