"""Doubts about a value that the evidence has, though not as the claim has it."""

from collections.abc import Collection, Iterator, Sequence

from copydesk.quantities.dates import Date
from copydesk.quantities.labels import has_date
from copydesk.quantities.reading import Values, read_values
from copydesk.rules.agreement import correctly_rounded
from copydesk.rules.binding.clauses import Clause, clauses_in, clauses_of
from copydesk.rules.binding.facts import facts_of
from copydesk.rules.binding.opposites import opposed, opposed_by_brackets
from copydesk.rules.binding.placement import displaced
from copydesk.rules.breach import CHECK_IT, Breach, Evidence
from copydesk.text import clip

_SHOWN_CHARS = 200


def misreadings(
    claim: Values, evidence: Sequence[Evidence], *, bound: Collection[int], raised: Collection[str]
) -> Iterator[Breach]:
    """`bound` has the starts of figures that are tied to their measure. `raised` values have a message."""
    clauses = [*clauses_of(claim)]
    for said in (each for each in clauses if each.value.text not in raised):
        readings = [
            (problem, each)
            for each in evidence
            for problem in (
                _in_a_row(said, each)
                if each.row
                else _in_prose(said, clauses, each, bound=said.value.start in bound)
            )
        ]
        if readings and all(problem for problem, _ in readings):
            problem, where = readings[0]
            rule = "date" if isinstance(said.value, Date) else "figure"
            message = f"The claim says “{said.value.text}”; {problem}."
            yield Breach(rule, message, CHECK_IT, passage=where.id, value=said.value.text)


def _in_prose(said: Clause, claim: Sequence[Clause], evidence: Evidence, *, bound: bool) -> Iterator[str]:
    """For each place that has the value, what is amiss there, which may be nothing."""
    passage = clauses_in(evidence.text)
    if isinstance(said.value, Date) and any(each.states(said.value) for each in clauses_in(evidence.context)):
        yield ""
    for stated in (each for each in passage if each.states(said.value)):
        if word := opposed(said, stated):
            yield f"the source has it with “{word}” ({_quoted(stated)})"
        elif not bound and (other := displaced(said, claim, stated, passage)):
            yield f"the source has it, but the claim's words fit “{other.value.text}” ({_quoted(other)})"
        else:
            yield ""


def _in_a_row(said: Clause, evidence: Evidence) -> Iterator[str]:
    figure = said.value
    if isinstance(figure, Date):
        yield from [""] if has_date(figure, [read_values(evidence.text)]) else []
        return
    label = evidence.row.path[-1] if evidence.row and evidence.row.path else ""
    unit = figure.readings[0].scale * figure.readings[0].unit.factor
    for fact in facts_of(evidence):
        if correctly_rounded(figure, abs(fact.value) / unit):
            turned = opposed_by_brackets(said, label, negative=fact.printed_negative)
            yield f"the source has {fact.shown}, whose sign makes it the opposite" if turned else ""


def _quoted(clause: Clause) -> str:
    return f"“{clip(clause.sentence, _SHOWN_CHARS)}”"
