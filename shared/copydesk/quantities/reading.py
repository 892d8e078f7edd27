"""Everything that a text states and code can compare: dates, versions, numbered names and figures."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from copydesk.quantities.dates import Date, find_dates
from copydesk.quantities.figures import Figure, read_figures
from copydesk.quantities.headers import read_header
from copydesk.quantities.numbers import Number, find_numbers
from copydesk.quantities.spelling import cjk_to_digits, guess_language, shows_decimal_comma, tidy
from copydesk.quantities.units import CURRENCY_SIGN, Vocabulary, vocabulary
from copydesk.text import STOP_WORDS


class Version(NamedTuple):
    text: str
    start: int
    end: int
    parts: tuple[str, ...]


class Code(NamedTuple):
    """A name with a number in it, such as `S3`, `p99` or `GPT-4`."""

    text: str
    start: int
    end: int
    letters: str
    digits: str


_VERSION = re.compile(
    r"(?=[vVrR0-9])(?<![0-9])(?:(?<![A-Za-z])(?:[vV]\.?|"
    r"(?i:versions?|versión|ver\.|release):? v?(?![12][0-9]{3}(?![.0-9])))"
    r"(?P<named>[0-9]+(?:\.(?:[0-9]+|x\b))*)"
    r"|(?<![0-9.,])(?![0-9]{1,3}(?:\.[0-9]{3})+(?![.]?[0-9]))"
    r"(?P<dotted>[0-9]+(?:\.[0-9]+){2,}|[0-9]+(?:\.[0-9]+)?\.x\b))"
    r"(?:[-.]?(?P<stage>(?i:alpha|beta|rc)\.?[0-9]*)\b)?"
)
_LETTERS_BEFORE = re.compile(r"(?:[A-Za-z]+|[A-Z][A-Za-z]*-|[A-Za-z]+[_^])\Z")
_NOT_A_NAME = re.compile(rf"(?:{CURRENCY_SIGN}|FY|x|(?i:mid|pre|post|sub|top|under|over|early|late|to)-)")
_NAME_BEFORE = re.compile(r"\b[A-Za-z]*[A-Z][\w.+#]* \Z")
_CAPTION = re.compile(r"\([^()\n]{1,40}\)|\b(?i:thousands|millions|billions)\b|\bUnits?: [^|\n]{1,20}")
_MAGNITUDE_WORD = re.compile(r"(\b(?i:mil+[ij]\w+|mil+[oóhõã]\w+|bil+[ijoóh]\w+)\b|[0-9][0-9.,]* \w+)")
_FORM = re.compile(r"[0-9]{1,2}-[A-Z](?![\w-])")
_FIRM = re.compile(
    r"[0-9][A-Z](?:'s\b| (?:[A-Z]|(?:[a-z]+ed|ha[sd]|is|was|said|s[ae]w|sold|spent|paid|held|made|net|total"
    r"|sales|revenues?|earnings|reports|expects|makes|sells)\b))"
)
_COUNTING_LANGUAGES = frozenset(["de", "fr", "es", "pt", "it", "nl"])
_IN_BRACKETS = re.compile(r"^([$€£¥]?) ?\(([^()]+)\)")
_BLANK = "\0"


@dataclass(frozen=True)
class Values:
    text: str
    """The tidied text, to which all offsets refer."""
    words: Vocabulary
    dates: list[Date]
    versions: list[Version]
    codes: list[Code]
    figures: list[Figure]

    @cached_property
    def years(self) -> set[int]:
        dated = {span.year for date in self.dates for span in date.readings if span.year}
        lone = {figure.years[0] for figure in self.figures if figure.years and len(figure.years) == 1}
        return (
            dated
            | lone
            | {int(code.digits) for code in self.codes if re.fullmatch("[12][0-9]{3}", code.digits)}
        )

    @cached_property
    def scales(self) -> set[float]:
        """The magnitudes that captions such as `in millions` announce."""
        captions = [each for each in _CAPTION.findall(self.text) if not re.search("[1-9]", each)]
        return {read_header(caption, self.words)[1] for caption in captions} - {1.0}

    @cached_property
    def asserted(self) -> list[Figure]:
        """Its figures, less names such as `10-K` and words such as `both` that only imply a number."""
        return [figure for figure in self.figures if not (figure.number.implied or self.is_name(figure))]

    @property
    def in_order(self) -> list[Figure | Date | Version]:
        found: list[Figure | Date | Version] = [*self.asserted, *self.dates, *self.versions]
        return sorted(found, key=lambda value: value.start)

    def is_name(self, figure: Figure) -> bool:
        """Whether it only looks like a figure, as the form `10-K` and the firm `3M` do."""
        start = figure.number.start
        return figure.start == start and bool(_FORM.match(self.text, start) or _FIRM.match(self.text, start))

    def names_version(self, figure: Figure) -> bool:
        """Whether a decimal follows a name, as in `Python 3.10`, and so is spelled, not measured."""
        if not figure.bare or figure.hedge or figure.text != figure.digits:
            return False
        name = _NAME_BEFORE.search(self.text, max(0, figure.start - 30), figure.start)
        dotted = re.fullmatch(r"[0-9]+\.[0-9]{1,2}", figure.digits)
        return bool(dotted and name and name[0].strip().lower() not in STOP_WORDS)


@lru_cache(maxsize=512)
def read_values(text: str, language: str | None = None) -> Values:
    """The values of a text. Its language is guessed unless given."""
    text = cjk_to_digits(tidy(text))
    guessed = language is None
    language = language or guess_language(text)
    words = vocabulary(language)
    if language in _COUNTING_LANGUAGES:
        pieces = _MAGNITUDE_WORD.split(text)
        # The threshold spares "un" and "ein", which are articles too.
        text = "".join(
            piece if at % 2 else alpha2digit(piece, language, 2) for at, piece in enumerate(pieces)
        )
    dates = find_dates(text, language)
    rest = _without(text, dates)
    versions = [_version(match) for match in _VERSION.finditer(rest)]
    rest = _without(rest, versions)
    comma = words.decimal_comma
    if guessed and (shown := shows_decimal_comma(rest)) is not None:
        comma = shown
    numbers, codes = [], []
    for number in find_numbers(rest, decimal_comma=comma, in_words=language not in _COUNTING_LANGUAGES):
        if code := _code(rest, number):
            codes.append(code)
        else:
            numbers.append(number)
    figures = read_figures(rest, numbers, words)
    return Values(text, words, dates, versions, codes, figures)


def _without(text: str, found: list[Date] | list[Version]) -> str:
    pieces, at = [], 0
    for start, end in sorted((each.start, each.end) for each in found):
        pieces += [text[at:start], _BLANK * (end - max(at, start))]
        at = max(at, end)
    return "".join([*pieces, text[at:]])


def _version(match: re.Match[str]) -> Version:
    parts = [
        part.lstrip("0") or "0" for part in (match["named"] or match["dotted"]).split(".") if part != "x"
    ]
    stage = [match["stage"].lower().replace(".", "")] if match["stage"] else []
    return Version(match[0], *match.span(), (*parts, *stage))


def _code(text: str, number: Number) -> Code | None:
    digits = text[number.start : number.end]
    if number.unit and text.startswith("percentile", number.end + 1):
        return Code(f"{digits} percentile", number.start, number.end + 11, "p", f"{number.value:g}")
    if number.spelled or not number.start or text[number.start - 1] == " ":
        return None
    letters = _LETTERS_BEFORE.search(text, max(0, number.start - 20), number.start)
    if not letters or _NOT_A_NAME.fullmatch(letters[0]):
        return None
    # In "50M-200M" the letters are the unit of a range's two ends.
    unit, hyphen, _ = letters[0].partition("-")
    if hyphen and text[letters.start() - 1 : letters.start()].isdigit() and text.startswith(unit, number.end):
        return None
    digits = re.split("[^0-9.]", digits)[0]
    return Code(letters[0] + digits, letters.start(), number.end, letters[0].rstrip("-_^").lower(), digits)


def with_minus(text: str) -> str:
    """The text with an accountant's `$(310)` at its start written as `-$310`."""
    return _IN_BRACKETS.sub(r"-\1\2", text)


def read_figure(text: str, language: str | None = None) -> Figure | None:
    """The figure, if the text is one figure and nothing else. Brackets round it are a minus sign."""
    values = read_values(with_minus(text.strip()), language)
    whole = [figure for figure in values.figures if (figure.start, figure.end) == (0, len(values.text))]
    return whole[0] if whole and not (values.dates or values.versions or whole[0].hedge) else None
