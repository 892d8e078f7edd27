"""Finds two sources that give different values for the same thing.

Code can tell that only where both use the same words, or the same row and column. Any other passage with
another value of the same kind is shown to the judge.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import Cell
from copydesk.quantities.agreement import agrees
from copydesk.quantities.cells import cell_figure
from copydesk.quantities.figures import Figure
from copydesk.quantities.periods import same_period
from copydesk.quantities.reading import read_values
from copydesk.rules.cell_match import label_words, match_cells
from copydesk.rules.results import Evidence
from copydesk.rules.sentence_match import SLOT, Sentence, other_value, read_sentence, sentences_of
from copydesk.rules.values import StatedValues
from copydesk.text import clip, mentions, terms

_LEAST_WORDS = 2
_ENDS_A_CLAUSE = ("and", ";")


class Disagreement(NamedTuple):
    ours: str
    theirs: str
    other: Excerpt


def figure_conflict(
    claim: str, cited: Sequence[Excerpt], other: Excerpt, *, subjects: Sequence[str] = ()
) -> str | None:
    """One sentence that shows both values, if `other` contradicts a figure or date of the claim."""
    first = next(disagreements(claim, cited, other, subjects=subjects), None)
    return describe([first]) if first else None


def describe(found: Sequence[Disagreement]) -> str:
    """One sentence with the claim's value and every other."""
    said = (
        f"“{clip(one.other.source.title or one.other.source.uri, 80)}” says “{one.theirs}”" for one in found
    )
    return f"The claim says “{found[0].ours}”, but {', and '.join(dict.fromkeys(said))}."


def disagreements(
    claim: str, cited: Sequence[Excerpt], other: Excerpt, *, subjects: Sequence[str] = ()
) -> Iterator[Disagreement]:
    """Each value of the claim for which `other` has another, where the claim or its source has the first."""
    origins = {sha for passage in cited for sha in (passage.source.sha256, passage.source.copy_of) if sha}
    if other.passage.kind == "code" or origins & {other.source.sha256, other.source.copy_of}:
        return
    claimed = read_values(claim)
    said = {value.text for value in claimed.in_order}
    amounts = StatedValues([Evidence(claim)])
    found: dict[str, str] = {}
    for passage in cited:
        for ours, theirs in _in_rows(passage, other, subjects):
            if amounts.states(ours) or any(agrees(figure, ours) for figure in claimed.asserted):
                found.setdefault(ours.text, theirs.text)
        wordings = [claim, *(() if passage.passage.table else sentences_of(passage.passage.text))]
        for wording in wordings:
            for one, another in _in_sentences(wording, passage, other, subjects):
                if one in said:
                    found.setdefault(one, another)
    # A claim that gives both values reports the disagreement itself.
    yield from (Disagreement(ours, theirs, other) for ours, theirs in found.items() if theirs not in said)


def _same_subject(ours: str, cited: Excerpt, theirs: str, other: Excerpt, subjects: Sequence[str]) -> bool:
    """Whether no two different subjects are named, by the words, the headings or the sources."""

    def named(*texts: str) -> set[str]:
        found = ({subject for subject in subjects if mentions(text, subject)} for text in texts)
        return next(filter(None, found), set())

    sides = [
        named(text, side.passage.locator, side.owner, side.source.uri, side.source.title)
        for text, side in ((ours, cited), (theirs, other))
    ]
    return not all(sides) or sides[0] == sides[1]


def _same_time(cited: Excerpt, other: Excerpt) -> bool:
    """What names no period is for that of its source's title, as in each year's annual report."""
    titles = [read_values(side.source.title) for side in (cited, other)]
    periods = [(title.years, {span for date in title.dates for span in date.readings}) for title in titles]
    return not all(title.years for title in titles) or periods[0] == periods[1]


def _in_sentences(
    wording: str, cited: Excerpt, other: Excerpt, subjects: Sequence[str]
) -> Iterator[tuple[str, str]]:
    if other.passage.table:
        match = match_cells(wording, [Evidence.of(other)])
        if match and match.values and _same_subject(wording, cited, other.passage.text, other, subjects):
            yield match.values
        return
    names = set(terms(" ".join(subjects)))
    ours = [*_clauses(read_sentence(wording), names)]
    for sentence in sentences_of(other.passage.text) if ours else ():
        for theirs in _clauses(read_sentence(sentence), names):
            pairs = (other_value(clause, theirs) for clause in ours if clause.words == theirs.words)
            dated = bool(read_values(sentence).years)
            if _same_subject(wording, cited, sentence, other, subjects) and (
                dated or _same_time(cited, other)
            ):
                yield from filter(None, pairs)


def _clauses(sentence: Sentence, names: set[str]) -> Iterator[Sentence]:
    """The sentence, and its opening up to each "and" after a value, as stems and less the subjects' names."""
    words = sentence.words
    ends = [at for at, word in enumerate(words) if word in _ENDS_A_CLAUSE and SLOT in words[:at]]
    for end in (len(words), *ends):
        stems = [stem for word in words[:end] for stem in ([word] if word == SLOT else terms(word))]
        stems = [stem for stem in stems if stem not in names and stem != "per"]
        count = stems.count(SLOT)
        if count and len(stems) - count + len(names.intersection(terms(" ".join(words)))) >= _LEAST_WORDS:
            yield Sentence(tuple(stems if count > 1 else sorted(stems)), sentence.values[:count])


def _in_rows(cited: Excerpt, other: Excerpt, subjects: Sequence[str]) -> Iterator[tuple[Figure, Figure]]:
    """The cells of two rows that have the same table title, labels, column and period."""
    ours, theirs = _cells(cited), _cells(other)
    if not _same_subject(cited.passage.text, cited, other.passage.text, other, subjects):
        return
    for name, one_cell, one in ours:
        for other_name, other_cell, another in theirs:
            periods = one_cell.period, other_cell.period
            if periods[0] and periods[1]:
                at_once = same_period(periods[0], periods[1]) and same_period(periods[1], periods[0])
            else:
                at_once = not any(periods) and _same_time(cited, other)
            pair = Sentence((), (one,)), Sentence((), (another,))
            if name == other_name and at_once and other_value(*pair):
                yield one, another


def _cells(excerpt: Excerpt) -> list[tuple[object, Cell, Figure]]:
    table, row = excerpt.passage.table, excerpt.passage.row
    if not (table and row):
        return []
    figures = [(cell, cell_figure(table, row, cell)) for cell in row.cells]
    labels = [
        table.title,
        *row.path,
        *(cell.text for cell in row.cells if not any(map(str.isdigit, cell.text))),
    ]
    return [
        ([*filter(None, map(label_words, [*labels, *table.columns[cell.column].path]))], cell, figure)
        for cell, figure in figures
        if figure
    ]


def may_conflict(claim: str, sentence: str) -> bool:
    """Whether the sentence has another value of a kind that the claim has, and not the claim's own."""
    ours, theirs = read_values(claim), StatedValues([Evidence(sentence)])
    kinds = {(figure.readings[0].unit.dimension, bool(figure.years)) for figure in theirs.figures}
    other_date = bool(ours.dates and theirs.values[0].dates) and any(
        date.text not in sentence for date in ours.dates
    )
    return other_date or any(
        (figure.readings[0].unit.dimension, bool(figure.years)) in kinds and not theirs.states(figure)
        for figure in ours.asserted
    )
