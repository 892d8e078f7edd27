"""Whether two statements are about one thing: the same measure, period and subject."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

from copydesk.contracts.sources import Excerpt
from copydesk.quantities.dates import Date
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.quantities.units import is_money
from copydesk.rules.conflicts.measures import Measure
from copydesk.rules.conflicts.periods import same_time
from copydesk.rules.conflicts.topics import (
    CONTRASTS,
    DOCUMENT_WORDS,
    METRICS,
    NARROWING,
    PLANS,
    VAGUE,
    concepts,
)
from copydesk.text import mentions

MAX_UNEXPLAINED_WORDS = 4


@dataclass(frozen=True)
class Side:
    """A statement in the setting that a reader would see it in."""

    statement: Measure
    excerpts: Sequence[Excerpt]

    @property
    def heading(self) -> str:
        return "\n".join(f"{each.source.title}\n{each.passage.locator}" for each in self.excerpts)

    @property
    def surroundings(self) -> list[str]:
        """From the nearest words to the farthest."""
        passages = "\n".join(each.passage.text for each in self.excerpts)
        locators = "\n".join(each.passage.locator for each in self.excerpts)
        uris = "\n".join(each.source.uri for each in self.excerpts)
        return [self.statement.clause, self.statement.sentence, passages, locators, self.heading, uris]

    @property
    def near(self) -> frozenset[str]:
        return self.statement.words | self.statement.names | frozenset(concepts(self.heading))

    @property
    def wide(self) -> frozenset[str]:
        return frozenset(concepts("\n".join(self.surroundings)))


def same_thing(ours: Side, theirs: Side, subjects: Sequence[str]) -> bool:
    one, other = ours.statement, theirs.statement
    if not (twins(one, other) or (not one.supposed and not other.supposed and _same_measure(ours, theirs))):
        return False
    return _same_period(ours, theirs) and _same_line(ours, theirs) and _same_subject(ours, theirs, subjects)


def twins(one: Measure, other: Measure) -> bool:
    """Whether they are the same telling words but for the value."""
    return _frame(one) == _frame(other) and len(set(concepts(" ".join(_frame(one)))) - VAGUE) > 2


def _frame(statement: Measure) -> tuple[str, str]:
    return statement.sentence[: statement.value.start], statement.sentence[statement.value.end :]


def _same_measure(ours: Side, theirs: Side) -> bool:
    one, other = ours.statement, theirs.statement
    shared = (
        ((one.words & theirs.near) | (other.words & ours.near)) - {"plan"} - one.billed_by - other.billed_by
    )
    both = (one.words | one.names) & other.words | one.words & other.names
    if not both - VAGUE or (
        one.identifiers and other.identifiers and not one.identifiers & other.identifiers
    ):
        return False
    for statement, opposite in ((one, theirs), (other, ours)):
        matched = _narrowing(opposite.statement.sentence, opposite.heading) | opposite.statement.words
        if _narrowing(statement.clause) - matched:
            return False
    for group in CONTRASTS:
        if (one.words - other.words) & group and (other.words - one.words) & group:
            return False
    priced = isinstance(one.value, Figure) and is_money(one.value.readings[0].unit.dimension)
    if (priced and _billed_yearly(ours) != _billed_yearly(theirs)) or _modifiers_differ(one, other, shared):
        return False
    only_ours = one.words - theirs.near - one.billed_by - VAGUE
    only_theirs = other.words - ours.near - other.billed_by - VAGUE
    fewer, more = sorted([len(only_ours), len(only_theirs)])
    if fewer and isinstance(one.value, Date):
        return False
    if fewer and isinstance(one.value, Figure) and one.value.bare and not one.names & other.names:
        return False
    named = one.names & theirs.near or other.names & ours.near
    if not (named or both & METRICS) and fewer + more > len(both - VAGUE):
        return False
    if not both & METRICS and fewer + more > len(both - VAGUE) + (not fewer) + len(one.names & other.names):
        return False
    # Words that only one side has add detail. Words on both sides that the other lacks tell of two things.
    return 2 * fewer <= len(shared) and more <= min(MAX_UNEXPLAINED_WORDS, len(shared) + 2)


def _narrowing(*texts: str) -> frozenset[str]:
    return NARROWING.intersection(re.findall(r"[\w-]+\b(?! than)", " ".join(texts).lower()))


def _billed_yearly(side: Side) -> bool:
    return bool(
        re.search(
            r"(?i)(?:billed|paid) (?:annually|yearly)|annual (?:billing|contract|commitment)",
            side.statement.clause,
        )
    )


def _modifiers_differ(one: Measure, other: Measure, shared: frozenset[str]) -> bool:
    """Whether they read like "build minutes" and "test minutes", or "for logs" and "for metrics"."""
    ours, theirs = _modifiers(one, shared), _modifiers(other, shared)
    own = [ours - other.words - other.names, theirs - one.words - one.names]
    # With no unit to tie them, "the port" and "the monitoring port" are two settings.
    unitless = isinstance(one.value, Figure) and one.value.bare and not one.value.noun
    return all(own) or (unitless and any(each - VAGUE - METRICS for each in own) and not shared & METRICS)


def _modifiers(statement: Measure, shared: frozenset[str]) -> set[str]:
    found = set()
    for first, second in pairwise(statement.clause.split()):
        if first.lower() in ("for", "of", "on", "in") or (first.endswith("#") and second.islower()):
            found.update(concepts(second))
        if first[-1].isalpha() and shared.intersection(concepts(second)):
            found.update(concepts(first))
    return found - statement.names - {"plan"}


def _same_period(ours: Side, theirs: Side) -> bool:
    one, other = ours.statement, theirs.statement
    for side, opposite in ((ours, theirs), (theirs, ours)):
        around = read_values("\n".join([opposite.statement.sentence, opposite.heading]))
        for name, number in side.statement.editions - opposite.statement.editions:
            if any(name == each for each, _ in opposite.statement.editions) or not mentions(
                around.text.replace("v", " "), number
            ):
                return False
    headed = [{each.parts for each in read_values(side.heading).versions} for side in (ours, theirs)]
    if all(headed) and not headed[0] & headed[1] and not one.editions:
        return False
    return same_time(one, ours.excerpts, other, theirs.excerpts)


def _same_line(ours: Side, theirs: Side) -> bool:
    """A statement's row is told from its neighbours by every word of its path, such as a segment's name."""
    for side, opposite in ((ours, theirs), (theirs, ours)):
        rows = [
            row for each in side.excerpts if (row := each.passage.row) and any(c.period for c in row.cells)
        ]
        said = set(concepts(opposite.statement.sentence)) | opposite.near
        if rows and all(set(concepts(" ".join(row.path))) - said for row in rows):
            return False
    return True


def _same_subject(ours: Side, theirs: Side, subjects: Sequence[str]) -> bool:
    one, other = ours.statement, theirs.statement
    about = [_subjects(side, subjects) for side in (ours, theirs)]
    if about[0] != about[1] and (all(about) or about[0]):
        return False
    plans = [side.statement.plans or PLANS.intersection(concepts(side.heading)) for side in (ours, theirs)]
    if (
        (one.plans or other.plans)
        and plans[0] != plans[1]
        and not (not one.plans and other.plans <= ours.wide)
    ):
        return False
    missing, extra = one.names - other.names - other.words, other.names - one.names - one.words
    if missing - theirs.wide and (not one.names & theirs.wide or _narrows(one, missing - theirs.wide)):
        return False
    unknown = extra - ours.wide
    if (
        _narrows(other, unknown)
        or (unknown and not (one.names - one.plans) & other.names)
        or (missing and unknown)
    ):
        return False
    if all(about) or (one.names - one.plans) & theirs.wide or (other.names - other.plans) & ours.wide:
        return True
    # Nothing in the statements says whose they are, so the titles must not name different owners.
    owners = [_owners(side, by_file_name=_frame(one) != _frame(other)) for side in (ours, theirs)]
    return not all(owners) or bool(owners[0] & theirs.wide or owners[1] & ours.wide)


def _owners(side: Side, *, by_file_name: bool) -> set[str]:
    """A file's name says too little to tell apart two sentences that differ only in a figure."""
    sources = [each.source for each in side.excerpts]
    titles = [each.title for each in sources if by_file_name or each.title != PurePosixPath(each.uri).stem]
    return set(concepts("\n".join(titles))) - DOCUMENT_WORDS


def _narrows(statement: Measure, names: frozenset[str]) -> bool:
    """Whether one of the names picks out a part or a variant, as in "in Europe" or "Norvane Edge"."""
    words = statement.clause.split()
    # A firm is founded once, wherever that was.
    places = () if "founded" in statement.words else ("in", "for", "on")
    for first, second in pairwise(["", *words]):
        if first in places and names.intersection(concepts(second)):
            return True
        pair = set(concepts(f"{first} {second}"))
        if first[-1:].isalpha() and pair & names and pair & (statement.names - names):
            return True
    return False


def _subjects(side: Side, subjects: Sequence[str]) -> set[str]:
    """The subjects named nearest to the statement."""
    for text in side.surroundings if subjects else ():
        if named := {subject for subject in subjects if mentions(text, subject)}:
            return named
    return set()
