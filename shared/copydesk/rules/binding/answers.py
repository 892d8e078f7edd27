"""The values that the evidence gives for what an assertion names: stated, or by the one plain calculation."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from copydesk.rules.binding.assertions import REVENUE, Assertion, dimension_of
from copydesk.rules.binding.facts import ELSEWHERE, Fact
from copydesk.rules.binding.lexicon import RESULTS, Words, measures
from copydesk.rules.binding.naming import Fit, Namer, worst
from copydesk.rules.binding.periods import When, covers
from copydesk.rules.breach import Evidence

_MAX_OPERANDS = 8


class Answer(NamedTuple):
    value: float
    facts: tuple[Fact, ...]
    fit: Fit
    certain: bool
    """Whether its period is surely the one asked for."""
    arithmetic: str = ""
    slack: float = 0
    """How far the rounding of its operands may have moved it."""

    @property
    def operand(self) -> str:
        if self.arithmetic:
            return self.arithmetic
        return _number(self.value / (self.facts[0].scale or 1))


def is_signed(words: Words) -> bool:
    return bool(words & RESULTS)


class Answers:
    def __init__(self, facts: Sequence[Fact], namer: Namer) -> None:
        self._facts = facts
        self._namer = namer
        self._named: dict[Words, list[tuple[Fact, Fit]]] = {}

    def to(self, said: Assertion) -> list[Answer]:
        found = self._of_any_kind(said)
        if said.figure.bare and said.figure.noun.endswith("s"):
            # "4 million shares" is no amount of money.
            return [each for each in found if each.facts[0].kind != "money"]
        return found

    def _of_any_kind(self, said: Assertion) -> list[Answer]:
        if said.versus:
            return list(self._comparisons(said))
        if not said.change:
            return self.levels(said, said.when, dimension_of(said.figure))
        kind = dimension_of(said.figure)
        stated = self._stated(said.words, said.when, kind, change=True) if not said.parts else []
        stated = [
            each for each in stated if not said.since or said.since in (said.when.earlier(), When(back=1))
        ]
        return [*stated, *self._changes(said, kind)]

    def named(self, words: Words) -> list[tuple[Fact, Fit]]:
        if words not in self._named:
            fits = ((each, self._namer.fit(words, each)) for each in self._facts)
            self._named[words] = [*_first_statements_first((fact, fit) for fact, fit in fits if fit)]
        return self._named[words]

    def levels(self, said: Assertion, when: When, kind: str) -> list[Answer]:
        if kind == "times" and said.base:
            return list(self._ratios(said, when, 1))
        if kind != "percent":
            return self._amounts(said.words, said.parts, when, kind)
        words = _numerator(said)
        stated = [] if said.parts else self._stated(words, when, kind)
        return [*(each for each in stated if _same_base(said, each.facts[0])), *self._ratios(said, when, 100)]

    def pairs(self, said: Assertion, kind: str) -> Iterator[tuple[Answer, Answer]]:
        """The measure in the asserted period and in the one before, from the same passages."""
        since = said.since if said.since and not said.since.back else said.when.earlier()
        for now, before in product(self.levels(said, said.when, kind), self.levels(said, since, kind)):
            if len(now.facts) == len(before.facts) and all(map(_same_series, now.facts, before.facts)):
                sizes = now.value <= 0 and before.value < 0 and (said.sign < 0 or not is_signed(said.words))
                if sizes:  # An expense or a loss that grows is printed as falling.
                    yield now._replace(value=-now.value), before._replace(value=-before.value)
                else:
                    yield now, before

    def _stated(self, words: Words, when: When, kind: str | None, *, change: bool = False) -> list[Answer]:
        """With no `kind`, any amount that is no percentage."""
        named = [(f, fit) for f, fit in self.named(words) if f.change == change and _is_kind(f, kind)]
        asked = when
        if not when.dated and (years := [fact.when.year for fact, _ in named if fact.when.year]):
            asked = when._replace(year=max(years) - when.back, back=0)
        found = []
        for fact, fit in named:
            if not (asked.dated and fact.when.dated):
                match = "same" if fact.when == when else "other"
            elif when == When(back=when.back):
                match = "same" if fact.when.year == asked.year else "other"
            else:
                match = covers(asked, fact.when)
            if match != "other":
                found.append(Answer(fact.value, (fact,), fit, match == "same", slack=fact.step / 2))
        return found

    def _amounts(self, words: Words, parts: tuple[Words, ...], when: When, kind: str | None) -> list[Answer]:
        if not parts:
            return self._stated(words, when, kind)
        if len(parts) > 4:
            return []
        sums = product(*(_best(self._stated(each, when, kind), each)[:3] for each in parts))
        return [
            _result(sum(each.value for each in terms), f"({' + '.join(_operands(terms))})", terms)._replace(
                slack=sum(each.slack for each in terms)
            )
            for terms in sums
            if _belong_together(terms)
        ]

    def _ratios(self, said: Assertion, when: When, factor: int) -> Iterator[Answer]:
        words = _numerator(said)
        segment = words - measures(words)
        bases = [segment | REVENUE] if said.margin else [said.base] if said.base else []
        if said.base and measures(said.words) and measures(said.base) == said.base:
            bases.append(said.base | segment)
        parts = tuple(each if measures(each) else each | measures(said.base) for each in said.parts)
        for base in dict.fromkeys(bases):
            tops, bottoms = self._amounts(words, parts, when, None), self._stated(base, when, None)
            for top, bottom in product(_best(tops, words), _best(bottoms, base)):
                if bottom.value > 0 and _belong_together((top, bottom)):
                    value = top.value / bottom.value * factor
                    shown = " / ".join(_operands((top, bottom))) + (" * 100" if factor > 1 else "")
                    slack = (top.slack * factor + bottom.slack * abs(value)) / bottom.value
                    yield _result(value, shown, (top, bottom))._replace(slack=slack)

    def _changes(self, said: Assertion, kind: str) -> Iterator[Answer]:
        if kind == "times" or (kind == "percent" and (said.margin or said.base)):
            return
        level = {"points": "percent", "percent": "amount"}.get(kind, kind)
        for now, before in self.pairs(said, level):
            yield from _difference(now, before, relative=kind == "percent")

    def _comparisons(self, said: Assertion) -> Iterator[Answer]:
        kind = dimension_of(said.figure)
        other = said.versus if measures(said.versus) else said.versus | measures(said.words)
        level = {"points": "percent", "percent": "amount"}.get(kind, kind)
        ours, theirs = self._stated(said.words, said.when, level), self._stated(other, said.when, level)
        for one, two in product(_best(ours, said.words), _best(theirs, other)):
            if _belong_together((one, two)):
                yield from _difference(one, two, relative=kind == "percent")


def _first_statements_first(named: Iterable[tuple[Fact, Fit]]) -> Iterator[tuple[Fact, Fit]]:
    """A statement that comes a second time is a subsidiary's."""
    first: dict[object, Evidence] = {}
    for fact, fit in named:
        where = fact.evidence
        if fit.standing < ELSEWHERE and where.table and where.row:
            key = (where.about, where.table.title, where.row.path[-1:], fact.when)
            if first.setdefault(key, where).table != where.table or first[key].context != where.context:
                fit = fit._replace(standing=ELSEWHERE)
        yield fact, fit


def _numerator(said: Assertion) -> Words:
    """In `Services made up a quarter of sales`, the part is the sales of Services."""
    return said.words if measures(said.words) else said.words | measures(said.base)


def _same_base(said: Assertion, fact: Fact) -> bool:
    if fact.said:
        return (fact.said.base, fact.said.margin) == (said.base, said.margin)
    return said.base == REVENUE or said.base <= fact.label | fact.beside | fact.around


def _is_kind(fact: Fact, kind: str | None) -> bool:
    if kind in (None, "amount", ""):
        return fact.kind in ("money", "")
    return fact.kind == kind or (kind == "money" and not fact.kind and not fact.said)


def _same_series(now: Fact, before: Fact) -> bool:
    same_length = now.when.months == before.when.months
    same_day = abs((now.when.month or 0) - (before.when.month or 0)) <= 1
    return now.evidence is before.evidence and now.label == before.label and same_length and same_day


def _belong_together(operands: Sequence[Answer]) -> bool:
    facts = [fact for each in operands for fact in each.facts]
    one_source = len({each.evidence.about for each in facts}) == 1
    one_period = len({each.when.year for each in facts}) == 1
    one_length = len({each.when.months for each in facts} - {None, 0}) < 2
    one_currency = len({each.currencies for each in facts if each.kind == "money"}) < 2
    return one_source and one_period and one_length and one_currency and len(set(facts)) == len(facts)


def _best(answers: list[Answer], words: Words) -> list[Answer]:
    """Only what the words name most directly is an operand, or some pair of numbers would always fit."""
    least = min(((not each.certain, each.fit) for each in answers), default=None)
    best = [each for each in answers if (not each.certain, each.fit) == least][:_MAX_OPERANDS]
    return best if is_signed(words) else [each._replace(value=abs(each.value)) for each in best]


def _difference(now: Answer, before: Answer, *, relative: bool) -> Iterator[Answer]:
    first, second = _operands((now, before))
    gap, slack = now.value - before.value, now.slack + before.slack
    if not relative:
        yield _result(gap, f"{first} - {second}", (now, before))._replace(slack=slack)
    elif before.value > 0 and now.value >= 0:
        shown = f"({first} - {second}) / {second} * 100"
        yield _result(gap / before.value * 100, shown, (now, before))._replace(
            slack=slack / before.value * 100
        )


def _result(value: float, arithmetic: str, operands: Sequence[Answer]) -> Answer:
    facts = tuple(fact for each in operands for fact in each.facts)
    certain = all(each.certain for each in operands)
    return Answer(value, facts, worst(each.fit for each in operands), certain, arithmetic)


def _operands(operands: Sequence[Answer]) -> list[str]:
    """As printed, or in full where their scales differ."""
    one_scale = len({fact.scale for each in operands for fact in each.facts}) == 1
    return [each.operand if one_scale or each.arithmetic else _number(each.value) for each in operands]


def _number(value: float) -> str:
    return f"({value:.12g})" if value < 0 else f"{value:.12g}"
