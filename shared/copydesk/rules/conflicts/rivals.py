"""Whether another source gives another value for the thing that a claim measures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from copydesk.contracts.sources import Excerpt
from copydesk.quantities.dates import Date
from copydesk.quantities.figures import Figure
from copydesk.rules.agreement import agrees, conversions
from copydesk.rules.conflicts.measures import Measure, statements
from copydesk.rules.conflicts.sameness import Side, same_thing, twins
from copydesk.rules.conflicts.topics import ONCE_ONLY, PLANS, concepts
from copydesk.text import clip


class Disagreement(NamedTuple):
    ours: str
    theirs: str
    other: Excerpt


def figure_conflict(
    claim: str, cited: Sequence[Excerpt], other: Excerpt, *, subjects: Sequence[str] = ()
) -> str | None:
    """One sentence that shows both values, if `other` contradicts a figure or date of the claim."""
    first = next(disagreements(claim, cited, other, subjects=subjects), None)
    return told([first]) if first else None


def told(found: Sequence[Disagreement]) -> str:
    """One sentence with the claim's value and every other."""
    said = (
        f"“{clip(each.other.source.title or each.other.source.uri, 80)}” says “{each.theirs}”"
        for each in found
    )
    return f"The claim says “{found[0].ours}”, but {', and '.join(dict.fromkeys(said))}."


def disagreements(
    claim: str, cited: Sequence[Excerpt], other: Excerpt, *, subjects: Sequence[str] = ()
) -> Iterator[Disagreement]:
    origins = {sha for each in cited for sha in (each.source.sha256, each.source.copy_of) if sha}
    if other.passage.kind == "code" or origins & {other.source.sha256, other.source.copy_of}:
        return
    claimed = statements(claim, row=" | " in claim)
    stated = (
        statements(other.passage.text, row=other.passage.kind == "row" or " | " in other.passage.text)
        if claimed
        else []
    )
    for ours in claimed:
        rivals = [
            theirs
            for theirs in stated
            if _comparable(ours, theirs) and same_thing(Side(ours, cited), Side(theirs, [other]), subjects)
        ]
        rivals = [theirs for theirs in rivals if twins(ours, theirs)] or rivals
        # A claim that gives both values reports the disagreement itself.
        both = (_equal(each.value, theirs.value) for theirs in rivals for each in claimed)
        if rivals and not any(both) and not any(_reconciled(ours, theirs) for theirs in rivals):
            yield Disagreement(_shown(ours), _shown(rivals[0]), other)


def _shown(statement: Measure) -> str:
    value = statement.value
    if isinstance(value, Date):
        return value.text
    low = f"{value.range_from.text} to " if value.range_from else ""
    return low + value.text + (f" {value.noun}" if value.bare and value.noun and not value.per else "")


def _comparable(ours: Measure, theirs: Measure) -> bool:
    one, other = ours.value, theirs.value
    if isinstance(one, Date) and isinstance(other, Date):
        # A date is the value only of an event; beside a figure it says which period is meant.
        if ours.beside and theirs.beside:
            event = ours.words & theirs.words & (ONCE_ONLY | {"funding"})
            return bool(event) and all(any(agrees(a, b) for b in theirs.beside) for a in ours.beside)
        return bool(ours.words & theirs.words & ONCE_ONLY)
    if isinstance(one, Date) or isinstance(other, Date):
        return False
    if twins(ours, theirs) and one.per == other.per and one.readings[0].unit == other.readings[0].unit:
        return True
    if not {each.unit.dimension for each in one.readings} & {each.unit.dimension for each in other.readings}:
        return False
    if (one.per and other.per and one.per != other.per) or (
        one.bare and not set(ours.counted) & set(theirs.counted)
    ):
        return False
    if (
        PLANS.intersection(ours.counted) != PLANS.intersection(theirs.counted)
        and one.bare
        and one.noun
        and other.noun
    ):
        return False
    if ours.billed_by != theirs.billed_by or one.per != other.per:
        # A rate with its basis left out is comparable only while it is of a like size.
        low, high = sorted(abs(each.amount(each.readings[0])) for each in (one, other))
        if (ours.billed_by and theirs.billed_by and not ours.billed_by & theirs.billed_by) or high > 3 * low:
            return False
    # The throughput of "five nodes" is not that of "a node".
    for side, opposite in ((ours, theirs), (theirs, ours)):
        scaled = {word for each in side.beside if each.bare for word in concepts(each.noun)}
        if not opposite.beside and scaled & opposite.words - set(opposite.counted):
            return False
    # "$20 for 5 seats" and "$35 for 10 seats" are two offers.
    return all(
        any(agrees(a, b) for b in theirs.beside)
        for a in ours.beside
        if theirs.beside and a is not one.range_from and a.range_from is not one
    )


def _reconciled(ours: Measure, theirs: Measure) -> bool:
    one, other = ours.value, theirs.value
    # "At least 3" is true wherever "at least 5" is, but as two stated thresholds they disagree.
    thresholds = "minimum" in ours.words & theirs.words or twins(ours, theirs)
    if thresholds and isinstance(one, Figure) and isinstance(other, Figure):
        one, other = (replace(each, hedge="about" if each.hedge else "") for each in (one, other))
    return _compatible(one, other)


def _compatible(one: Figure | Date, other: Figure | Date) -> bool:
    """Whether both can be true of one thing."""
    if isinstance(one, Date) and isinstance(other, Date):
        return any(a.overlaps(b) for a in one.readings for b in other.readings)
    if isinstance(one, Date) or isinstance(other, Date):
        return False
    return _covers(one, other) or _covers(other, one)


def _equal(one: Figure | Date, other: Figure | Date) -> bool:
    if isinstance(one, Figure) and isinstance(other, Figure):
        return one.negative == other.negative and agrees(one, other)
    return _compatible(one, other)


def _covers(figure: Figure, other: Figure) -> bool:
    if figure.negative != other.negative:
        return False
    # Sources round without saying so, but only to a figure that shows fewer digits: 18 for 18.4.
    digits = 0.5 * 10.0**-figure.number.decimals
    if agrees(figure, other) or (
        figure.number.value >= 1000 and agrees(replace(figure, hedge="about"), other)
    ):
        return True
    said = figure.number.value
    for value in (v for a in figure.readings for b in other.readings for v in conversions(other, b, a)):
        if abs(value - said) <= min(digits, 0.1 * said) and figure.number.value != 100:
            return True
        if (figure.hedge == "over" and value > said) or (figure.hedge == "under" and value < said):
            return True
        if figure.range_from and figure.range_from.number.value <= value <= said:
            return True
    return False
