"""Matches a sentence that states one cell of a table, or a change between two, and nothing else.

The sentence must have one of a few forms, and every word of it must be the table's or the form's. Any
word left over, such as "not", "about" or "adjusted", means no match, and the claim waits for a judge.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from copydesk.contracts.sources import Place
from copydesk.contracts.tables import Cell, Period, TableRow
from copydesk.quantities.agreement import agrees, correctly_rounded, same, significant_digits
from copydesk.quantities.cells import cell_figure
from copydesk.quantities.figures import Figure
from copydesk.quantities.periods import is_period, is_whole_year, period_phrases, same_period
from copydesk.quantities.scales import without_note
from copydesk.quantities.units import PERCENT
from copydesk.rules.cell_statement import CellStatement, read_statements
from copydesk.rules.results import Evidence, Match, difference
from copydesk.text import fold, mentions

Words = tuple[str, ...]

_JOINING = frozenset(["the", "of", "in", "for"])
_NO_WORDING = re.compile(
    r"\((?:\d{1,2}|[a-z]|notes? [\d ,and]+|[$€£%]|USD|EUR|GBP|loss(?:es)?|used(?: in| for)?|deficit|benefit"
    r"|expense)\)|\[\w{1,2}\]|[*®™]",
    re.I,
)
"""Footnote marks, units, and the other word of a label such as `Net income (loss)`."""
_MAIN_STATEMENT = re.compile(r"(?i)consolidated(?:statements?of|balancesheet|\w{,20}statement)")
"""For a title without its spaces, since a PDF may put one inside a word."""
_OF_CHANGES = re.compile(r"(?i)change|increase|decrease")
_NOT_ACTUAL = re.compile(r"(?i)\b(?:forecast|budget|guidance|outlook|project(?:ed|ion)|target|pro[ -]?forma)")
_OF_RATES = re.compile(r"(?i)%|per ?cent|growth|change|\brates?\b")
_SCALED = re.compile(r"(?i)thousand|million|billion")


class Candidate(NamedTuple):
    """A cell that the sentence's words name, for any period."""

    passage: Evidence
    cell: Cell
    figure: Figure
    fully_named: bool
    """The sentence also names the sections that the row is in."""
    in_main_statement: bool


@lru_cache(maxsize=50_000)
def words_of(label: str) -> Words:
    """In order, and in the singular. No word is dropped as unimportant."""
    plain = fold(_NO_WORDING.sub(" ", without_note(label))).replace("&", " and ")
    return tuple(
        word.removesuffix("s") or word for word in re.findall(r"\w+|[<>≤≥+%]", re.sub(r"['’]", "", plain))
    )


@lru_cache(maxsize=50_000)
def label_words(label: str) -> Words:
    """The words of a label or a header, less any period."""
    for phrase in reversed(period_phrases(label)):
        label = label[: phrase.start] + label[phrase.end :]
    return () if is_period(label) else words_of(label)


def _without(words: Words, part: Words) -> Words | None:
    """The words less that part, or None if they lack it. A gap is left, so that no new part forms."""
    for at in range(len(words) - len(part) + 1):
        if words[at : at + len(part)] == part:
            return (*words[:at], "", *words[at + len(part) :])
    return None


def names_of(row: TableRow) -> list[Words]:
    """What a row may be called: its label and, in a filing, the name of its XBRL tag."""
    tags = {cell.concept.partition(":")[2] for cell in row.cells if cell.concept.startswith("us-gaap:")}
    spaced = (re.sub(r"UsedIn|Loss$|(?=[A-Z])", " ", tag) for tag in tags)
    return [label_words(row.path[-1]), *map(words_of, spaced)]


def candidates(statement: CellStatement, passage: Evidence) -> Iterator[Candidate]:
    """The cells of a row whose label, column and other cells the sentence names, with no word to spare."""
    table, row = passage.table, passage.row
    if not (table and row and row.path) or _NOT_ACTUAL.search(f"{table.title} {passage.locator}"):
        return
    is_main = bool(_MAIN_STATEMENT.search(table.title.replace(" ", "")))
    # A subheading may say whose figures these are, such as one region's.
    subheading = () if is_main else Place.of(passage.locator).headings[1:][-1:]
    sections = [section for section in map(label_words, (*subheading, *row.path[:-1])) if section]
    figures = {cell.column: cell_figure(table, row, cell) for cell in row.cells}
    described = [label_words(cell.text) for cell in row.cells if not figures[cell.column]]
    # A row under "Operating expenses" may be called an expense, and so may one that stands under nothing.
    kinds = {section[-1] for section in sections} or (
        {"expense"} if is_main and " " in row.path[-1] else set()
    )
    spare = {"", *_JOINING, *kinds, *label_words(table.columns[0].name)}
    whats = [words_of(what) for what, who in _readings(statement) if _is_about(passage, who)]
    for what, name, cell in product(whats, names_of(row)[: None if is_main else 1], row.cells):
        rest = _rest(what, [name, *map(label_words, table.columns[cell.column].path), *described])
        if rest is not None and (figure := figures[cell.column]):
            named = [section for section in sections if _without(rest, section) is not None]
            if (rest := _rest(rest, named)) is not None and set(rest) <= spare:
                unnamed = {word for section in sections if section not in named for word in section}
                is_a_change = _OF_CHANGES.search(" ".join(unnamed))
                yield Candidate(passage, cell, figure, unnamed <= set(name), is_main and not is_a_change)


def _is_about(passage: Evidence, who: str) -> bool:
    return not who or mentions(passage.about.replace("-", " "), who.replace("-", " "))


def _readings(statement: CellStatement) -> Iterator[tuple[str, str]]:
    """What is measured and whose it is. A possessive may be the firm's name or a part of the label."""
    yield statement.what, statement.who
    if statement.who:
        yield f"{statement.who} {statement.what}", ""
    elif owned := re.fullmatch(r"(.+?)(?:'s|(?<=s)') (.+)", statement.what):
        yield owned[2], owned[1]


def _rest(words: Words, parts: Sequence[Words]) -> Words | None:
    rest: Words | None = words
    for part in sorted(filter(None, dict.fromkeys(parts)), key=len, reverse=True):
        assert rest is not None
        shorter = _without(rest, part[1:]) if part[0] == "total" and part[1:] else None
        if (rest := _without(rest, part) or shorter) is None:
            return None
    return rest


def _meant(found: Sequence[Candidate]) -> list[Candidate]:
    """Of one source's cells, those that a reader would take the sentence to be about.

    A filing repeats a label for each segment and subsidiary, so its first consolidated statement with the
    label comes before all else. There a row needs no section to be named, unless it is a mere change.
    """
    if main := [one for one in found if one.in_main_statement]:
        first = [one for one in main if _table_of(one) == _table_of(main[0])]
        return [one for one in first if one.fully_named] or first
    return [one for one in found if one.fully_named]


def _table_of(candidate: Candidate) -> object:
    """Two tables can be alike in all but their place."""
    return candidate.passage.table, Place.of(candidate.passage.locator).headings


def match_cells(sentence: str, evidence: Sequence[Evidence]) -> Match | None:
    """The cell that the sentence states, or that has another value. The evidence is in its sources' order."""
    matches = [match for match, _ in cell_matches(sentence, evidence)]
    return min(matches, key=lambda match: bool(match.difference), default=None)


def cell_matches(sentence: str, evidence: Sequence[Evidence]) -> Iterator[tuple[Match, list[Period]]]:
    """A match for each source that has one, with the periods of the cells that decide it."""
    for statement in read_statements(sentence):
        by_source: dict[str, list[Candidate]] = {}
        for passage in evidence:
            by_source.setdefault(passage.source, []).extend(candidates(statement, passage))
        for found in by_source.values():
            if matched := _match_in_source(statement, found):
                yield matched


def _match_in_source(
    statement: CellStatement, found: Sequence[Candidate]
) -> tuple[Match, list[Period]] | None:
    def matches(among: Sequence[Candidate]) -> Iterator[tuple[Match, list[Period]]]:
        for now in (one for one in among if _is_for(statement.period, one.cell)):
            pair = [now, *_earlier(statement, now, found)]
            if match := _compare(statement, *pair):
                yield match, [one.cell.period for one in pair if one.cell.period]

    meant = _meant(found)
    if len({_amount(one.figure) for one in meant if _is_for(statement.period, one.cell)}) != 1:
        return None
    first = next(matches(meant), None)
    # Where another row of that name has the claim's value, the claim may be about that row.
    if first and first[0].difference and any(not match.difference for match, _ in matches(found)):
        return None
    return first


def _is_for(named: Period | None, cell: Cell) -> bool:
    return bool(same_period(named, cell.period)) if named and cell.period else not (named or cell.period)


def _earlier(statement: CellStatement, now: Candidate, found: Sequence[Candidate]) -> list[Candidate]:
    """The cell that a change starts from: in the same table, for the period named or the year before."""
    period = now.cell.period
    if statement.rises is None or period is None:
        return []

    def starts_it(other: Candidate) -> bool:
        before = other.cell.period
        in_line = other.passage == now.passage or other.cell.column == now.cell.column
        if not (before and in_line and _table_of(other) == _table_of(now)) or before.months != period.months:
            return False
        if other.passage != now.passage and _labels(other) != _labels(now):
            return False
        if statement.earlier_period:
            return _is_for(statement.earlier_period, other.cell)
        return is_whole_year(period) and is_whole_year(before) and before.year == period.year - 1

    starts = [*filter(starts_it, found)]
    return starts[:1] if len({_amount(one.figure) for one in starts}) == 1 else []


def _labels(candidate: Candidate) -> list[Words]:
    return [*map(label_words, candidate.passage.row.path if candidate.passage.row else ())]


def _amount(figure: Figure) -> float:
    return figure.amount(figure.readings[0]) * (-1 if figure.negative else 1)


def _compare(statement: CellStatement, now: Candidate, before: Candidate | None = None) -> Match | None:
    passages = tuple(dict.fromkeys(one.passage.id for one in (now, before) if one))
    if statement.rises is not None and (
        before is None or _is_a_rate(now) or min(_amount(now.figure), _amount(before.figure)) <= 0
    ):
        return None
    for claimed, stated in ((statement.amount, now), (statement.earlier, before)):
        if claimed and stated and not (equal := _equal(claimed, stated)):
            told = difference(claimed.text, stated.figure.text, _place(stated))
            return None if equal is None else Match(passages, told, values=(claimed.text, stated.figure.text))
    return _compare_change(statement, now, before, passages) if before else Match(passages)


def _is_a_rate(candidate: Candidate) -> bool:
    """Exports can rise by 3% while their rate of growth falls, so the change of a rate decides nothing."""
    table, figure = candidate.passage.table, candidate.figure
    assert table
    around = f"{table.title} {candidate.passage.locator}"
    return figure.readings[0].unit == PERCENT or (figure.bare and bool(_OF_RATES.search(around)))


def _place(candidate: Candidate) -> str:
    table, row = candidate.passage.table, candidate.passage.row
    assert table and row
    return ", ".join(filter(None, [row.path[-1], table.columns[candidate.cell.column].name]))


def _equal(claimed: Figure, candidate: Candidate) -> bool | None:
    """Whether the figure is the cell's, to two digits or more. None where it may be either."""
    stated, table = candidate.figure, candidate.passage.table
    assert table
    ours, theirs = claimed.readings[0], stated.readings[0]
    if candidate.cell.scale is None or (ours.unit.dimension, claimed.per, claimed.basis) != (
        theirs.unit.dimension,
        stated.per,
        stated.basis,
    ):
        return None
    # A scale that the reader did not apply would make a true figure look false, and a false one true.
    around = f"{table.title} {candidate.passage.locator}"
    if theirs.scale == 1 and stated.bare and (table.doubts or _SCALED.search(around)):
        return None
    if agrees(claimed, stated):
        # An outflow is printed with either sign.
        return claimed.negative == stated.negative or None
    exact = stated.amount(theirs) / (ours.scale * ours.unit.factor)
    scales = (1e3, 1e6, 1e9) if theirs.scale == 1 else ()
    if any(_is_rounded(claimed, exact * scale) for scale in (1, *scales)):
        return None
    # The source may be the one that rounds.
    return (
        None
        if ours == theirs
        and correctly_rounded(stated, claimed.number.value)
        and claimed.number.decimals > stated.number.decimals
        else False
    )


def _is_rounded(claimed: Figure, exact: float) -> bool:
    """Whether the figure is the exact value, rounded or cut off at any digit."""
    return 0 <= exact - claimed.number.value < 10.0**-claimed.number.decimals or correctly_rounded(
        claimed, exact
    )


def _compare_change(
    statement: CellStatement, now: Candidate, before: Candidate, passages: tuple[str, ...]
) -> Match | None:
    new, old, change = _amount(now.figure), _amount(before.figure), statement.change
    went = f"“{before.figure.text}” to “{now.figure.text}” ({_place(now)})"
    if same(new, old) or None in (now.cell.scale, before.cell.scale):
        return None
    if statement.rises != (new > old):
        said = "rose" if statement.rises else "fell"
        return Match(passages, f"The claim says that it {said}; the source goes from {went}.")
    if change is None:
        return Match(passages)
    ours, theirs = change.readings[0], now.figure.readings[0]
    step = 10.0**-now.figure.number.decimals * theirs.scale * theirs.unit.factor
    new_text, old_text = (f"{one.figure.number.value:.12g}" for one in (now, before))
    if change.negative or before.figure.readings != now.figure.readings:
        return None
    if ours.unit == PERCENT:
        exact, slack = abs(new - old) / old * 100, step * (new + old) / old**2 * 50
        arithmetic = f"({new_text} - {old_text}) / {old_text} * 100 = {(new - old) / old * 100:.4g}"
    elif ours.unit.dimension == theirs.unit.dimension and change.per == now.figure.per:
        size = ours.scale * ours.unit.factor
        exact, slack = abs(new - old) / size, step / size
        arithmetic = f"{new_text} - {old_text} = {now.figure.number.value - before.figure.number.value:.12g}"
    else:
        return None
    if same(change.number.value, exact) or (
        significant_digits(change) > 1 and correctly_rounded(change, exact)
    ):
        return Match(passages, arithmetic=(arithmetic,))
    unscaled = ours.unit != PERCENT and theirs.scale == 1 != ours.scale
    if (
        unscaled
        or abs(change.number.value - exact) <= slack + 10.0**-change.number.decimals
        or correctly_rounded(change, exact)
    ):
        return None
    return Match(passages, f"The claim says “{change.text}”; the source goes from {went}: {arithmetic}.")
