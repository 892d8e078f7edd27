"""A figure or date together with the words that say what it is the value of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from copydesk.quantities.dates import Date, Span
from copydesk.quantities.figures import Figure
from copydesk.quantities.headers import CELL
from copydesk.quantities.reading import Values, read_values
from copydesk.quantities.spelling import SCALES
from copydesk.quantities.units import RANK, is_money
from copydesk.rules.conflicts.topics import MEASURES, METRICS, PLANS, concepts
from copydesk.rules.names import proper_names
from copydesk.rules.wording import without_references
from copydesk.text import sentences

MAX_FIGURES = 40
"""A sentence or row with more is a dump of data, whose words say too little of each figure."""

_CLAUSE_BREAK = re.compile(
    r"[;,]? (?:and|but|while|whereas|with|or|which|up from|down from|versus|vs\.?) |[;,] | \("
)
_EXAMPLE = re.compile(
    r"\b(?:for example|for instance|e\.g\.|suppose|let's|assum(?:e|ing)|imagine|consider)(?!\w)", re.I
)
_CONDITION = re.compile(
    r"\b(?:if|unless|whether|example|not(?! exceed| be \w+ than| more))\b|^when\b|[?:]$", re.I
)
_ATTRIBUTION = re.compile(r", (?:[^,#]{1,40} (?:said|says|reported|reports)|according to [^,#]{1,40})\.?$")
_FIRMS = ("companies", "businesses", "firms", "organisations", "organizations")
_TOKEN = re.compile(r"[^\s/]+")
_PER = re.compile(r"(?:\bper |/ ?)([^\W\d_]+)")
_EDITION = re.compile(r"\b([A-Z][A-Za-z]+) (?=([A-Z]|[IVX]{2,4}|[0-9]{1,4}(?:\.[0-9]+)?)\b(?![,.]?[0-9]))")
_IDENTIFIER = re.compile(r"\b[a-z]{2,}(?:[._][a-z]{2,})+\b")
_PERIOD_HEADER = re.compile(r"\b(?:year|period|date|quarter|month|as of|fy)\b", re.I)
_SPAN = re.compile(
    r"-?(?: and \w+)?[- ](?:month|week)s?(?: periods?)? (?:end(?:ed|ing)|of (?:fiscal|\d{4}))", re.I
)
_BOUNDS = re.compile(
    r"(?:(?:month|week|quarter|period|year)s? end(?:ed|ing)|as (?:of|at)|since the|periods?:[^>|]*) $", re.I
)
_EARLIER = re.compile(r"\b(?:from|used to \w+) $")
_DESCRIBES = re.compile(
    r"(?:\b(?:the|these|those|an?|all|first|last|other)|^(?:for|with|given) [^,]*"
    r"|\b(?:an?|the) (?!team|staff|total|workforce|m\w+mum|limit)\w+ (?:of|with)) $|\w\($",
    re.I,
)
_PHRASE_END = re.compile(r"\b(?:in|on|at|of|for|to|per|and|across|from|by)\b|[,.(|]")
_ACTOR = re.compile(
    r"([A-Z]\w+)(?:'s\b|[,:]| [A-Z]\w*\b(?!')| (?:has|had|now|[a-z]+(?:s|ed)|was [a-z]+ed|bought|grew)\b)"
)

Stated = Figure | Date


@dataclass(frozen=True)
class Measure:
    value: Stated
    clause: str
    """The part of the sentence or row that is about the value, less the value."""
    sentence: str
    words: frozenset[str]
    names: frozenset[str]
    plans: frozenset[str]
    counted: tuple[str, ...]
    """What a plain number counts."""
    billed_by: frozenset[str]
    periods: tuple[Span, ...]
    editions: frozenset[tuple[str, str]]
    """Versions and numbered names, as a name and its number."""
    identifiers: frozenset[str]
    """Names of settings, such as `max_payload`."""
    beside: tuple[Figure, ...]
    """The other figures of its clause."""
    supposed: bool = False
    """Whether it is an example, a condition or a description, which only its own twin contradicts."""
    dating: str = ""
    """The words that may say how long its period is: its sentence, or its column."""
    rank: int = 0
    """Its place among the figures of its sentence."""


@lru_cache(maxsize=1024)
def statements(text: str, *, row: bool) -> list[Measure]:
    if row:
        return [each for line in text.splitlines() for each in _of_row(read_values(without_references(line)))]
    found: list[Measure] = []
    example = False
    for sentence in sentences(text):
        example = example or bool(_EXAMPLE.search(sentence))
        supposed = example or bool(_CONDITION.search(sentence))
        read = _of_sentence(read_values(without_references(sentence)))
        found += (replace(each, supposed=True) if supposed else each for each in read)
    return found


def _of_sentence(values: Values) -> Iterator[Measure]:
    text = values.text
    figures, dates, editions = _sort_out(values)
    blanked = _ATTRIBUTION.sub(lambda match: " " * len(match[0]), _blank(values))
    cuts = [0]
    undated = _masked(text, dates)
    for one, following in pairwise(figures):
        if following.range_from is not one and (
            cut := _CLAUSE_BREAK.search(undated, one.end, following.start)
        ):
            cuts.append(cut.start())
    opening = blanked[: cuts[1]] if cuts[1:] else blanked
    for start, end in pairwise([*cuts, len(text)]):
        clause = blanked[start:end]
        names = _names(clause)
        words = set(concepts(clause)) - names
        # In "charges $19 for Starter and $69 for Team", the second clause leans on the first.
        if start and clause.lstrip(", ").startswith("which "):
            words |= set(concepts(opening)) - _names(opening)
        elif start and not words - {"plan"}:
            words |= set(concepts(opening.partition("#")[0])) - _names(opening)
        if start and not names - PLANS:
            names |= _names(opening) - (PLANS if names else set())
        here = [figure for figure in figures if start <= figure.start < end]
        when = [date for date in dates if start <= date.start < end]
        for value in _joined(text, here, when):
            periods = [date for date in when or dates if date is not value and (when or date.start < start)]
            periods = [date for date in dates if date is not value] if "respectively" in text else periods
            own = _editions_in(values, editions, start, end)
            statement = _statement(value, text, clause, (start, end), words, names, periods, own, here)
            describes = isinstance(value, Figure) and _only_describes(text, value, len(figures))
            rank = sum(each.start < value.start for each in figures)
            yield replace(statement, supposed=describes, dating=text, rank=rank)


def _masked(text: str, dates: list[Date]) -> str:
    """The comma in a date ends no clause."""
    for date in dates:
        text = text[: date.start] + "#" * (date.end - date.start) + text[date.end :]
    return text


def _of_row(values: Values) -> Iterator[Measure]:
    text = values.text
    figures, dates, editions = _sort_out(values)
    blanked = _blank(values)
    cells = list(CELL.finditer(text))
    labels = [blanked[cell.start(2) : cell.end()] for cell in cells if cell is cells[0] or len(cell[2]) < 60]
    label = " | ".join(each for each in labels if "#" not in each or each is labels[0])
    names = set(concepts(" ".join(word for word in label.split() if not word.islower()))) - (MEASURES - PLANS)
    dating = [cell for cell in cells if _PERIOD_HEADER.search(cell[1])]
    shared = [date for date in dates if any(cell.start() <= date.start < cell.end() for cell in dating)]
    for cell in cells:
        here = [figure for figure in figures if cell.start(2) <= figure.start < cell.end()]
        when = [date for date in dates if cell.start() <= date.start < cell.end()]
        if cell is cells[0] and here and len(cells) > 1:
            # A number in the first column is the row's key.
            editions |= {(cell[1].lower(), figure.digits) for figure in here}
            continue
        clause = f"{label} | {blanked[cell.start() : cell.end()]}"
        for value in _joined(text, here, [date for date in when if date.start >= cell.start(2)]):
            periods = [date for date in when or shared if date is not value]
            words = set(concepts(clause)) - names
            own = _editions_in(values, editions, *cell.span())
            statement = _statement(value, text, clause, cell.span(), words, names, periods, own, here)
            yield replace(
                statement, dating=" ".join(each[0] for each in (*dating, cell) if each is cell or not when)
            )


def _editions_in(
    values: Values, editions: set[tuple[str, str]], start: int, end: int
) -> set[tuple[str, str]]:
    """The editions, less the percentiles of other clauses."""
    own = {(code.letters, code.digits) for code in values.codes if start <= code.start < end}
    return {each for each in editions if each[0] != "p" or each in own or not own}


def _joined(text: str, figures: list[Figure], dates: list[Date]) -> list[Stated]:
    """A date that bounds a period is the value of nothing."""
    return [*figures, *(each for each in dates if not _BOUNDS.search(text[: each.start][-60:]))]


def _statement(
    value: Stated,
    text: str,
    clause: str,
    span: tuple[int, int],
    words: set[str],
    names: set[str],
    periods: list[Date],
    editions: set[tuple[str, str]],
    figures: list[Figure],
) -> Measure:
    start, end = span
    after = _PHRASE_END.split(text[value.number.end : end])[0] if isinstance(value, Figure) else ""
    counted = [word for word in concepts(after) if word not in SCALES][:3]
    if isinstance(value, Figure) and value.noun.lower() in _FIRMS:
        counted, words = ["customers"], words | {"customers"}
    planned = concepts(" ".join(re.findall(r"(\w+) (?:plan|tier|edition)\b", clause)))
    plans = (names & PLANS) | (set(planned) & (PLANS | names))
    implied = _measure(value, plans) if isinstance(value, Figure) and not words & METRICS else set()
    return Measure(
        value=value,
        clause=clause,
        sentence=text,
        words=frozenset((words | implied) - plans),
        names=frozenset(names | plans),
        plans=frozenset(plans),
        counted=tuple(counted or concepts(text[start : value.start])[-2:] or words),
        billed_by=frozenset(concepts(" ".join(_PER.findall(text[start:end])))) - {"mo", "yr"},
        periods=tuple(date.readings[0] for date in periods),
        editions=frozenset(editions),
        identifiers=frozenset(_IDENTIFIER.findall(clause)),
        beside=tuple(figure for figure in figures if figure is not value),
    )


def _measure(figure: Figure, plans: set[str]) -> set[str]:
    """The measure that a figure's unit tells, where no word names it."""
    if is_money(figure.readings[0].unit.dimension):
        return {"price"} if figure.per or plans else set()
    return {"throughput"} if figure.bare and figure.per == "second" else set()


def _sort_out(values: Values) -> tuple[list[Figure], list[Date], set[tuple[str, str]]]:
    """The numbers that measure, those that date, and those that name an edition."""
    if len(values.figures) > MAX_FIGURES:
        return [], [], set()
    editions = {(code.letters, code.digits) for code in values.codes}
    editions |= {("", ".".join(version.parts)) for version in values.versions}
    labels = {match.end(): match for match in _EDITION.finditer(values.text) if concepts(match[1])}
    editions |= {(match[1].lower(), match[2]) for match in labels.values() if match[2].isalpha()}
    figures = []
    for figure in values.figures:
        number, label = figure.number, labels.get(figure.start)
        if figure.years or number.implied or number.unit == RANK or _is_a_span(values.text, figure):
            continue
        if figure.bare and label:
            editions.add(("" if number.decimals else label[1].lower(), figure.digits))
        elif not (number.spelled and number.value == 1 and figure.bare):
            figures.append(figure)
    return figures, [*values.dates, *map(_year, filter(_is_year, values.figures))], editions


def _only_describes(text: str, figure: Figure, figures: int) -> bool:
    """Whether it is a former value, or picks something out, as in "a three node cluster"."""
    before = text[: figure.start]
    if figures > 1 and _EARLIER.search(before):
        return True
    small = figure.bare and figure.number.value < 20
    return small and bool(_DESCRIBES.search(before) or (figure.start == 0 and not figure.noun.endswith("s")))


def _is_a_span(text: str, figure: Figure) -> bool:
    """As in "the first six months of 2023", which says when and measures nothing."""
    return bool(_SPAN.match(text, figure.number.end))


def _is_year(figure: Figure) -> bool:
    return figure.years is not None and len(figure.years) == 1


def _year(figure: Figure) -> Date:
    return Date(figure.text, figure.start, figure.end, (Span(int(figure.number.value), 1, 12),))


def _blank(values: Values) -> str:
    """The text with # over each value. The middle of "1,200 build minutes" still says what is measured."""
    letters = list(values.text)
    for date in values.dates:
        letters[date.start : date.end] = "#" * (date.end - date.start)
    for figure in values.figures:
        for word in _TOKEN.finditer(values.text, figure.start, figure.end):
            measures = word.start() > figure.number.end and word[0].isalpha()
            if not measures or values.words.unit(word[0]) or values.words.magnitude(word[0]):
                letters[word.start() : word.end()] = "#" * len(word[0])
    return "".join(letters)


def _names(clause: str) -> set[str]:
    names = [word[0] for word in proper_names(clause + ".")]
    # A sentence's first word is a name if it acts or owns: "Norvane has", "Norvane's".
    first = _ACTOR.match(clause)
    if first and not set(concepts(first[1])) & (MEASURES - PLANS) and not first[1].endswith(("ly", "ing")):
        names.append(first[1])
    return set(concepts(" ".join(names)))
