"""What the evidence says of each figure that a claim names a measure for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.rules.agreement import agrees
from copydesk.rules.binding.answers import Answer, Answers
from copydesk.rules.binding.assertions import Assertion, Sentence, dimension_of
from copydesk.rules.binding.closeness import Closeness, closeness
from copydesk.rules.binding.facts import Fact, facts_of
from copydesk.rules.binding.lexicon import measures, words_of
from copydesk.rules.binding.naming import Fit, Namer, named_in
from copydesk.rules.binding.periods import by_start, covers, names_years_by_start
from copydesk.rules.breach import Evidence
from copydesk.text import terms

_NO_FIT = Fit(False, False, 0, 0, 0)
_RIVALS_KEPT = 6
_TITLES = frozenset(terms("Mr Mrs Ms Dr"))


class Outcome(NamedTuple):
    figure: Figure
    verdict: Literal["confirmed", "contradicted", "differs", "doubted", "unnamed"]
    """`differs` is another value, where code is not sure that it is for the same thing.

    `unnamed` is the same value, which code could not tie to what the claim names.
    """
    facts: tuple[Fact, ...]
    """What shows it."""
    message: str = ""
    arithmetic: str = ""
    rivals: tuple[Fact, ...] = ()
    """Others that the claim names just as directly."""

    @property
    def rests_on_prose(self) -> bool:
        """Whether a sentence states it outright, in which case the rules on values know more."""
        return not self.arithmetic and all(each.said for each in self.facts)


class Binder:
    def __init__(self, sentence: Sentence, evidence: Sequence[Evidence]) -> None:
        self._sentence = sentence
        self._evidence = evidence
        self._facts = _dated_facts(evidence) if sentence.assertions else []
        self._namer = Namer(sentence, evidence)
        self._answers = Answers(self._facts, self._namer)
        self.unchecked_direction = False

    def outcomes(self) -> list[Outcome]:
        found = (
            self._named(each) or self._unnamed(each) or self._loosely(each)
            for each in self._sentence.assertions
        )
        return [each for each in found if each]

    def is_silent_on(self, figure: Figure) -> bool:
        """Whether the evidence is about someone else or another period, so that it contradicts nothing."""
        subject = frozenset(each for each in self._sentence.subject if each not in _TITLES)
        sourced = bool(self._evidence) and all(each.about for each in self._evidence)
        texts = (text for each in self._evidence for text in (each.about, each.context, each.text))
        if subject and sourced and not any(named_in(text, subject) for text in texts):
            return True
        said = next((each for each in self._sentence.assertions if each.figure.start == figure.start), None)
        if not said or not all(each.row for each in self._evidence):
            return False
        dated = [each for each in self._facts if each.when.dated]
        return bool(dated) and all(_is_for_another_period(said, each) for each in dated)

    def _named(self, said: Assertion) -> Outcome | None:
        judged = [(each, closeness(said, each)) for each in self._answers.to(said)]
        judged = [each for each in judged if each[1] != "finer"]
        judged.sort(key=lambda each: (each[0].fit.narrowed, not each[0].certain, each[0].fit))
        if not judged:
            return None
        first = judged[0][0]
        best = [each for each in judged if (each[0].certain, each[0].fit) == (first.certain, first.fit)]
        sound = first.certain and not first.fit.narrowed
        agreeing = [each for each, close in judged if close == "agrees"]
        by_closeness: dict[Closeness, Answer] = {close: each for each, close in reversed(best)}
        # A filing states the growth that it has rounded, or worked out from unrounded figures.
        stated = [each for each in agreeing if each.certain and not each.fit.narrowed]
        answer = by_closeness.get("agrees") or (stated[0] if stated and "rough" in by_closeness else None)
        if answer and sound:
            rivals = tuple(fact for each, _ in best[:_RIVALS_KEPT] for fact in each.facts)
            confirmed = Outcome(said.figure, "confirmed", answer.facts, "", _worked(said, answer), rivals)
            return self._turned(said, answer) or confirmed
        if answer:
            why = "may be for another period" if not answer.certain else "is for a part that it does not name"
            return _doubt(said, answer.facts, f"the source has {_told(said, answer)}, which {why}")
        if near := by_closeness.get("unscaled"):
            return _doubt(said, near.facts, f"the source has {_told(said, near)}, whose scale is not clear")
        if (near := by_closeness.get("rough")) and not (near.fit.prose and not near.arithmetic):
            problem = f"the source gives {_told(said, near)}, and the claim does not say that it rounds"
            return _doubt(said, near.facts, problem)
        answer = by_closeness.get("reversed") or first
        if agreeing and not (agreeing[0].fit.narrowed and self._is_of_the_whole(said, answer)):
            problem = f"the source has {_told(said, agreeing[0])}, but also {_told(said, answer)}"
            return _doubt(said, (*answer.facts, *agreeing[0].facts), problem)
        return self._differing(said, answer, reverses="reversed" in by_closeness) if sound else None

    def _is_of_the_whole(self, said: Assertion, answer: Answer) -> bool:
        """Otherwise an earlier sentence may have named the part that the claim is about."""
        return said.total or self._namer.own(said.words, answer.facts[0].evidence) != said.words

    def _differing(self, said: Assertion, answer: Answer, *, reverses: bool) -> Outcome:
        backers = self._backers(said)
        elsewhen = [each for each in backers if _is_for_another_period(said, each)]
        elsewhere = [*elsewhen, *(each for each in backers if not each.said)]
        unclear = [
            each for each in backers if each.said and each not in elsewhen and self._may_back(said, each)
        ]
        ours = f"“{said.figure.text}”"
        if reverses and said.change:
            ours = f"{'a rise' if said.direction > 0 else 'a fall'} of {ours}"
        message = f"The claim says {ours}; the source gives {_told(said, answer)}."
        if elsewhere and not reverses:
            message += f" The claim's figure stands elsewhere: {elsewhere[0].shown}."
        dated = said.when.dated or not any(each.when.dated for each in answer.facts)
        in_one_sentence = bool(elsewhen) and all(
            (each.sentence, each.label) == (answer.facts[0].sentence, answer.facts[0].label)
            for each in backers
        )
        sure = (
            dated
            and not unclear
            and (not answer.fit.prose or in_one_sentence or (reverses and said.when.dated))
        )
        # Under "Monthly" and "Annual", a claim that names neither may mean either.
        open_column = any(not each.when.dated and answer.facts[0].label <= each.label for each in backers)
        unclear_measure = open_column or self._is_of_an_earlier_clause(said, backers)
        sure = sure and not unclear_measure and not self._stands_unread(said, backers)
        shown = (*answer.facts, *unclear[:1])
        return Outcome(
            said.figure, "contradicted" if sure else "differs", shown, message, _worked(said, answer)
        )

    def _is_of_an_earlier_clause(self, said: Assertion, backers: list[Fact]) -> bool:
        """In "tax was 2 on profit of 9, against 3 on 10", the 3 is not the profit."""
        others = [each.words for each in self._sentence.assertions if each.words != said.words]
        return said.borrowed and any(
            fact.label <= words
            for fact in backers
            if not _is_for_another_period(said, fact)
            for words in others
        )

    def _stands_unread(self, said: Assertion, backers: list[Fact]) -> bool:
        """Whether the figure also stands in a sentence that code could not take apart."""
        prose = (read_values(each.text) for each in self._evidence if not each.row)
        stated = sum(agrees(said.figure, figure) for each in prose for figure in each.figures)
        return stated > sum(each.said is not None for each in backers)

    def _turned(self, said: Assertion, level: Answer) -> Outcome | None:
        """A level that is right, but `rose` to where it fell to."""
        if said.change or not said.direction:
            return None
        for now, before in self._answers.pairs(said, dimension_of(said.figure)):
            if now.facts == level.facts and before.certain:
                if (now.value - before.value) * said.direction > 0:
                    return None
                verb = "rose" if said.direction > 0 else "fell"
                message = (
                    f"The claim says that it {verb} to “{said.figure.text}”;"
                    f" the source gives {_told(said, now)} after {_told(said, before)}."
                )
                return Outcome(said.figure, "contradicted", (*now.facts, *before.facts), message, "")
        self.unchecked_direction = True
        return None

    def _unnamed(self, said: Assertion) -> Outcome | None:
        """The figure is in the evidence, and nothing there has just the claim's words."""
        backers = self._backers(said)
        if not backers or any(self._may_back(said, each) and not _is_ledger(each) for each in backers):
            return None
        fact = max(backers, key=lambda each: len(said.words & (each.label | each.beside)))
        message = f"The claim says “{said.figure.text}”; the source has {fact.shown}"
        why = "is for another period" if _is_for_another_period(said, fact) else "may be for something else"
        return Outcome(said.figure, "unnamed", (fact,), f"{message}, which {why}.")

    def _loosely(self, said: Assertion) -> Outcome | None:
        """It follows for the measure alone, and the claim's other words may or may not narrow that."""
        measure = measures(said.words)
        if not measure or said.parts or self._answers.to(said):
            return None
        found = self._named(replace(said, words=measure))
        if not (found and found.verdict == "confirmed" and found.arithmetic):
            return None
        shown = " and ".join(each.shown for each in found.facts)
        problem = f"that follows from {shown}: {found.arithmetic}, which may be for something else"
        return _doubt(said, found.facts, problem)

    def _backers(self, said: Assertion) -> list[Fact]:
        """The facts that have the claim's figure, whatever they are for."""
        kind = dimension_of(said.figure)
        return [
            fact
            for fact in self._facts
            if (
                agrees(said.figure, fact.said.figure)
                if fact.said
                else (fact.kind == kind or {fact.kind, kind} == {"", "money"})
                and closeness(said, Answer(fact.value, (fact,), _NO_FIT, True))
                in ("agrees", "reversed", "unscaled")
            )
        ]

    def _may_back(self, said: Assertion, fact: Fact) -> bool:
        if _is_for_another_period(said, fact):
            return False
        if not fact.said:
            rose = said.change and said.direction > 0 and not said.figure.negative
            return not (rose and fact.value < 0) and bool(
                said.words & (fact.label | fact.beside | fact.around)
            )
        if said.change and fact.change and said.direction != fact.said.direction:
            return False
        if not measures(said.words):
            accounts = said.when.dated and dimension_of(said.figure) == "money"
            return not accounts or bool(said.words & fact.label)
        own = self._namer.own(said.words, fact.evidence) - self._sentence.subject
        return own <= words_of(fact.sentence) | fact.around and bool(measures(said.words) & fact.label)


def _dated_facts(evidence: Sequence[Evidence]) -> list[Fact]:
    shifted = {each.about for each in evidence if names_years_by_start(each.text)}
    facts = (fact for each in evidence for fact in facts_of(each))
    return [
        replace(each, when=by_start(each.when)) if each.evidence.about in shifted else each for each in facts
    ]


def _is_ledger(fact: Fact) -> bool:
    """In a table of periods, a word more or less is another measure."""
    return not fact.said and (fact.when.dated or fact.change or fact.scale is None)


def _is_for_another_period(said: Assertion, fact: Fact) -> bool:
    return said.when.dated and fact.when.dated and covers(said.when, fact.when) == "other"


def _doubt(said: Assertion, facts: tuple[Fact, ...], problem: str) -> Outcome:
    return Outcome(said.figure, "doubted", facts, f"The claim says “{said.figure.text}”; {problem}.")


def _worked(said: Assertion, answer: Answer) -> str:
    if not answer.arithmetic:
        return ""
    scales = {each.scale or 1 for each in answer.facts}
    amount = dimension_of(said.figure) in ("money", "") and len(scales) == 1
    return f"{answer.arithmetic} = {round(answer.value / (scales.pop() if amount else 1), 3):.12g}"


def _told(said: Assertion, answer: Answer) -> str:
    if not answer.arithmetic:
        return answer.facts[0].shown
    return f"{' and '.join(each.shown for each in answer.facts)}: {_worked(said, answer)}"
