"""What a table's headers say of the figures beneath them."""

import re
from bisect import bisect_left

from copydesk.quantities.figures import Figure, Reading
from copydesk.quantities.units import PERCENT, PERIOD_ADVERBS, Unit, Vocabulary, is_money

CELL = re.compile(r"(?:^|(?<=\| ))([^|:\n]{1,260}+): ([^|\n]*)", re.M)
_NOTE = r"\((?:[^()|]*, )?([^()|\d]*\b(?:thousands|millions|billions|trillions))\)"
_ROW_NOTE = re.compile(rf"{_NOTE}(?= \| )", re.I)
_NAME_NOTE = re.compile(rf"{_NOTE}$", re.I)
_PERIOD = re.compile(r"(?:\S+ )?\b(?:months?|weeks?|years?|quarters?) end(?:ed|ing)\b|\0+", re.I)
_HEADER_WORD = re.compile(r"[A-Z]{0,2}[$€£¥₹]|%|°[CF]|'?000s?\b|[^\W\d_]+")
_ADVERB = re.compile(rf"(?<![a-z])(?:{'|'.join(PERIOD_ADVERBS)})(?![a-z])", re.I)
_STARTS_CELL = re.compile(r"(?:(?<!%)(?<!%\)):|\|) [A-Z$€£¥₹(]*$")
_ENDS_CELL = re.compile(r"\)?\*?(?: \[\w+\]| ?\(\w\))*(?: \||$)", re.M)
_LABELS = frozenset(["min", "year", "month", "day", "second", "times", "degree", "pc"])
"""Unit names that more often name a column."""


def apply_headers(text: str, figures: list[Figure], words: Vocabulary) -> None:
    """Gives each figure in a table row what its header says, as in `Revenue ($m): 4.5`."""
    if figures and " | " in text:
        _apply_row_notes(text, figures, words)
    if figures and ": " in text:
        _apply_names(text, figures, words)


def _apply_row_notes(text: str, figures: list[Figure], words: Vocabulary) -> None:
    """A scale after a row's label covers its cells, as in `Sales ($ in millions) | 2024: 4.5`."""
    for note in _ROW_NOTE.finditer(text):
        if " | " in text[text.rfind("\n", 0, note.start()) + 1 : note.start()]:
            continue
        end = text.find("\n", note.end()) % (len(text) + 1)
        for figure in figures[bisect_left(figures, note.end(), key=lambda each: each.start) :]:
            if figure.start >= end:
                break
            if _ENDS_CELL.match(text, figure.end) and _STARTS_CELL.search(
                text, max(0, figure.start - 8), figure.start
            ):
                _apply_note(note[1], figure, words)


def _apply_names(text: str, figures: list[Figure], words: Vocabulary) -> None:
    waiting = iter(figures)
    figure = next(waiting, None)
    for cell in CELL.finditer(text):
        while figure and figure.start < cell.start(2):
            figure = next(waiting, None)
        in_row = text.startswith("|", cell.end()) or text.endswith("| ", 0, cell.start())
        while figure and figure.start < cell.end():
            if in_row or len(cell[2]) < 25:
                if note := _NAME_NOTE.search(cell[1]):
                    _apply_note(note[1], figure, words)
                _apply_header(" ".join(_PERIOD.sub("", cell[1]).split()), figure, words)
            figure = next(waiting, None)


def _apply_note(note: str, figure: Figure, words: Vocabulary) -> None:
    printed, before = figure.text, figure.readings
    _apply_header(note, figure, words)
    if figure.readings != before:
        figure.text = f"{printed} ({note})"


def _apply_header(header: str, figure: Figure, words: Vocabulary) -> None:
    units, scale, per = read_header(header, words)
    figure.per = figure.per or per
    before = figure.readings
    if figure.noun or figure.number.unit:
        return
    if units and figure.bare:
        figure.readings = tuple(Reading(unit, before[0].scale) for unit in units)
        figure.years = figure.years if units[0].dimension == "time" else None
    if scale > 1 and before[0].scale == 1 and before[0].unit != PERCENT:
        figure.readings = tuple(Reading(each.unit, scale) for each in figure.readings)
        figure.years = None
    if figure.readings != before or per:
        figure.text = f"{header.strip()}: {figure.text}"


def read_header(header: str, words: Vocabulary) -> tuple[tuple[Unit, ...], float, str]:
    """The unit, magnitude and period that a column's name or a caption carries."""
    tokens = list(_HEADER_WORD.finditer(header))
    money = any(is_money(unit.dimension) for token in tokens for unit in words.unit(token[0]))
    units: tuple[Unit, ...] = ()
    scale, per = 1.0, ""
    for token in tokens:
        name, before = token[0], header[: token.start()].rstrip().lower()
        found, magnitude = words.unit(name), 1e3 if "000" in name else words.magnitude(name)
        if re.search(r"(?:/|\bper|\bpro|\bpar)[ _]?$", before):
            per = words.periods.get(name.lower(), per)
        elif magnitude and (len(name) > 1 or money or (before.endswith("(") and not found)):
            scale = magnitude if not before[-1:].isdigit() else scale
        elif found and not (money and units):
            bracketed = before.endswith(("(", "[", "_", " in"))
            if bracketed or not (name.lower() in _LABELS or (len(name) == 1 and name.isalpha())):
                units, per = found, found[0].per or per
    if not per and (adverb := _ADVERB.search(header)) and "billed" not in header.lower():
        per = PERIOD_ADVERBS[adverb[0].lower()]
    return units, scale, per
