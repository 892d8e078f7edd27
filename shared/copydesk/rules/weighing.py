"""One answer from two readings of a claim: whether its values are in the evidence, and what they are for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from copydesk.quantities.labels import has_date
from copydesk.quantities.reading import Values, read_values
from copydesk.rules.binding.assertions import Sentence, dimension_of, sentence_of
from copydesk.rules.binding.outcomes import Binder, Outcome
from copydesk.rules.breach import CHECK_IT, FIXES, Breach, Evidence, Examination, mismatch
from copydesk.rules.comparison import Comparison, Lack, asserted
from copydesk.rules.misreadings import misreadings
from copydesk.text import terms


def unbound(lacking: Sequence[Lack]) -> Examination:
    return Examination(
        breaches=tuple(each.breach for each in lacking if each.sure),
        doubts=tuple(replace(each.breach, contradicts=False) for each in lacking if not each.sure),
    )


def weigh(
    claim: Values, evidence: Sequence[Evidence], lacking: Sequence[Lack], own: Comparison
) -> Examination:
    """`own` has what the claim may say on its own authority: the request's figures, and its calculations."""
    sentence = sentence_of(claim)
    binder = Binder(sentence, evidence)
    outcomes = binder.outcomes()
    left = {each.start: each for each in lacking}
    breaches, doubts, confirmed = [], [], []
    for outcome in outcomes:
        lack = left.get(outcome.figure.start)
        if outcome.verdict == "unnamed" and not lack:
            doubts.append(_raised(outcome))
        knows_more = lack and (outcome.verdict == "confirmed" or (lack.sure and lack.breach.contradicts))
        if outcome.verdict == "unnamed" or (knows_more and outcome.rests_on_prose):
            continue
        left.pop(outcome.figure.start, None)
        if outcome.verdict == "confirmed" and lack and _lacks_a_currency(outcome):
            message = f"The claim says “{outcome.figure.text}”; {outcome.facts[0].shown} has no currency."
            doubts.append(_raised(outcome._replace(message=message)))
        elif outcome.verdict == "confirmed":
            confirmed.append(outcome)
        elif outcome.verdict == "doubted":
            doubts += [] if own.backs(outcome.figure) and not lack else [_raised(outcome)]
        elif (lack and lack.sure) or (outcome.verdict == "contradicted" and not own.backs(outcome.figure)):
            breaches.append(_raised(outcome, contradicts=True))
        else:
            doubts.append(_raised(outcome))
    settled = {
        each.figure.start for each in outcomes if each.verdict in ("confirmed", "contradicted", "doubted")
    }
    if settled and all(each.figure.start in settled for each in sentence.assertions):
        # The cells' periods have been compared, which says more than finding a date's digits.
        dated = all(fact.when.dated for each in outcomes for fact in each.facts)
        left = {at: each for at, each in left.items() if not (dated and _is_period(at, sentence))}
    silent = {each.start for each in claim.figures if each.start in left and binder.is_silent_on(each)}
    rest = unbound(
        [_unmatched(each) if each.start in silent else each for each in lacking if each.start in left]
    )
    doubts += [
        *rest.doubts,
        *_undated_in_a_ledger(claim, sentence, evidence),
        *_strays(claim, evidence, settled),
    ]
    starts = {each.figure.start for each in confirmed}
    raised = {each.value for each in (*rest.breaches, *breaches, *doubts)}
    doubts += misreadings(claim, evidence, bound=starts, raised=raised)
    whole = all(each.start in starts or _is_period(each.number.start, sentence) for each in asserted(claim))
    return Examination(
        breaches=(*rest.breaches, *breaches),
        doubts=tuple(dict.fromkeys(doubts)),
        arithmetic=tuple(dict.fromkeys(each.arithmetic for each in outcomes if each.arithmetic)),
        bound=bool(confirmed) and whole and not (sentence.rest or doubts or binder.unchecked_direction),
    )


def _unmatched(lack: Lack) -> Lack:
    return lack._replace(breach=mismatch(lack.breach.rule, lack.breach.value, ""))


def _lacks_a_currency(outcome: Outcome) -> bool:
    return dimension_of(outcome.figure) == "money" and not all(each.kind for each in outcome.facts)


def _is_period(at: int, sentence: Sentence) -> bool:
    return any(each.start <= at < each.end for each in sentence.periods)


def _raised(outcome: Outcome, *, contradicts: bool = False) -> Breach:
    fix = FIXES["figure"] if contradicts else CHECK_IT
    passage = outcome.facts[0].evidence.id
    return Breach("figure", outcome.message, fix, contradicts, passage, outcome.figure.text)


def _undated_in_a_ledger(claim: Values, sentence: Sentence, evidence: Sequence[Evidence]) -> Iterator[Breach]:
    """A figure of a sentence that code could not take apart may stand in any column of a cited row."""
    rows = [each for each in evidence if each.row and any(cell.period for cell in each.row.cells)]
    read = {each.figure.start for each in sentence.assertions}
    for figure in asserted(claim) if rows else ():
        if figure.start in read or figure.years or _is_period(figure.number.start, sentence):
            continue
        stating = [each for each in evidence if Comparison(claim, [read_values(each.text)]).backs(figure)]
        if stating and all(each in rows for each in stating):
            message = f"The claim says “{figure.text}”; code cannot tell which row and period it means."
            yield Breach("figure", message, CHECK_IT, passage=stating[0].id, value=figure.text)


def _strays(claim: Values, evidence: Sequence[Evidence], settled: set[int]) -> Iterator[Breach]:
    """A value that stands only in a passage which has none of the claim's words, while another has them."""
    if len(evidence) < 2:
        return
    dated = {word for each in claim.dates for word in terms(each.text)}
    words = {each for each in terms(claim.text) if each.isalpha()} - dated
    apart = [each for each in evidence if not words.intersection(terms(f"{each.text} {each.context}"))]
    if not 0 < len(apart) < len(evidence):
        return
    near = [read_values(f"{each.text}\n{each.context}") for each in evidence if each not in apart]
    figures = [each for each in asserted(claim) if each.start not in settled]
    for each in apart:
        there = [read_values(each.text)]
        values = [date.text for date in claim.dates if has_date(date, there) and not has_date(date, near)]
        stated, nearby = Comparison(claim, there), Comparison(claim, near)
        values += [figure.text for figure in figures if stated.backs(figure) and not nearby.backs(figure)]
        for value in values:
            message = f"The source has “{value}”, but in a passage that shares no word with the claim."
            yield Breach("figure", message, CHECK_IT, passage=each.id, value=value)
