"""Works out which claims a sentence rests on, so that a model need name only its passages.

A conclusion is then checked again, or marked as in doubt, when a fact, an assumption or a result that it
uses is.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from copydesk.contracts.draft import Claim, Draft
from copydesk.quantities.agreement import significant_digits
from copydesk.quantities.figures import Figure
from copydesk.quantities.reading import read_values
from copydesk.rules.claims import without_numbering
from copydesk.rules.worksheet import amounts_of, needs_no_source, operands_of, restates, value_of
from copydesk.text import terms

_FACTS_A_PASSAGE = 2
_VERSION_OR_SETTING = re.compile(r"`[^`]+`|(?<![\d.,$€£])\d+(?:\.\d+)+(?![\d%])")


def with_derived_basis(draft: Draft, language: str) -> Draft:
    claims = draft.claims
    for claim in [*claims.values()]:
        claims[claim.id] = derive(claim, claims, language)
    blocks = (
        block.model_copy(update={"claims": tuple(claims[claim.id] for claim in block.claims)})
        for block in draft.blocks
    )
    return draft.model_copy(update={"blocks": tuple(blocks)})


def derive(claim: Claim, claims: Mapping[str, Claim], language: str) -> Claim:
    """The claim, resting also on the facts that cite its passages and the claims whose figures it uses."""
    if claim.kind in ("fact", "assumption") and not claim.worksheet_lines:
        return claim
    found = [*_figures_beneath(claim, claims, language)] if claim.kind != "absence" else []
    facts = [other for other in claims.values() if other.kind == "fact" and other.id != claim.id]
    if claim.kind == "analysis" and not claim.worksheet_lines:
        found += _facts_beneath(claim, facts)
    if claim.kind in ("analysis", "judgement", "absence"):
        found += _facts_naming(claim, facts)
    return claim.model_copy(update={"basis": tuple(dict.fromkeys([*claim.basis, *found]))})


def _figures_beneath(claim: Claim, claims: Mapping[str, Claim], language: str) -> Iterator[str]:
    """For each figure that it uses, a claim that gives that very figure or one that it rounds."""
    operands = [operand for line in claim.worksheet_lines for operand in operands_of(line, language)]
    own = _given_by(claim, language)
    quoted = _figures_in(claim, language) if claim.kind != "assumption" else []
    used = operands + [figure for figure in quoted if not any(restates(figure, result) for result in own)]
    order = [*claims]
    place = order.index(claim.id) if claim.id in claims else len(order)
    nearest_first = [claims[key] for key in (*reversed(order[:place]), *order[place + 1 :])]
    # Of several that give the same figure, it means the one that speaks of the same thing.
    words = _words_of(claim)
    givers = (other for other in nearest_first if used and other.gives_figures)
    offers = [
        (other.id, given)
        for other in sorted(givers, key=lambda other: -len(words & _words_of(other)))
        if not other.rests_on(claim.id, claims)
        for given in _given_by(other, language)
    ]
    for figure in used:
        # An operand 4, or a version 4.0, may be anything. Only "4 nodes" is surely another's "4 nodes".
        is_vague = figure in operands or figure.number.decimals > 0
        is_any_count = figure.bare and is_vague and needs_no_source(figure)
        possible = [
            (key, given)
            for key, given in offers
            if not (is_any_count or _is_of_another_kind(figure, given))
            or terms(figure.noun) == terms(given.noun) != []
        ]
        alike = [(key, given) for key, given in possible if _is_rounding_of(figure, given)]
        exact = [(key, given) for key, given in possible if value_of(figure) == value_of(given)]
        # An operand may leave out its unit, but "$4" is never the "4 bytes" of another claim.
        reworded = [
            (key, given)
            for key, given in exact
            if figure in operands
            and not needs_no_source(figure)
            and (figure.bare or given.is_price == figure.is_price)
        ]
        best = [offer for offer in exact if offer in alike] or alike or reworded
        yield from (key for key, _ in best[:1])


def _is_rounding_of(figure: Figure, given: Figure) -> bool:
    """Being near is not enough: "about $390" is true of $406, but was written of another figure."""
    if not restates(figure, given):
        return False
    must_round = figure.hedge == "about" and significant_digits(figure) > 1
    return not must_round or restates(replace(figure, hedge=""), given)


def _is_of_another_kind(figure: Figure, given: Figure) -> bool:
    """Whether they are like "300 records" and "300 ms", or "4 bytes" and the plain 4 of some cell."""
    if figure.bare:
        return bool(terms(figure.noun)) and not given.bare
    return given.bare and needs_no_source(figure)


def _words_of(claim: Claim) -> set[str]:
    return {term for term in terms(" ".join([claim.text, *claim.worksheet_lines])) if term.isalpha()}


def _given_by(claim: Claim, language: str) -> list[Figure]:
    """What it assumes, and its results, both as they were worked out and as its text rounds them."""
    results = amounts_of(claim.worksheet_lines, language)
    return results + [
        figure
        for figure in _figures_in(claim, language)
        if claim.kind == "assumption" or any(restates(figure, result) for result in results)
    ]


def _figures_in(claim: Claim, language: str) -> list[Figure]:
    """Without the "one" and "two" that any sentence may have."""
    figures = read_values(without_numbering(claim), language).asserted
    return [figure for figure in figures if not (figure.number.spelled and needs_no_source(figure))]


def _facts_naming(claim: Claim, facts: Sequence[Claim]) -> Iterator[str]:
    """For each version or setting that it names, the fact on it that shares most of its words."""
    names = dict.fromkeys(_VERSION_OR_SETTING.findall(claim.text))
    if not names:
        return
    words = _words_of(claim)
    named_by = {fact.id: _VERSION_OR_SETTING.findall(fact.text) for fact in facts}
    for name in names:
        if naming := [fact for fact in facts if name in named_by[fact.id]]:
            yield max(naming, key=lambda fact: len(words & _words_of(fact))).id


def _facts_beneath(claim: Claim, facts: Sequence[Claim]) -> list[str]:
    words = set(terms(claim.text))
    found = []
    for passage in claim.citations:
        shared = {
            fact.id: len(words.intersection(terms(fact.text))) for fact in facts if passage in fact.citations
        }
        found += sorted(shared, key=lambda fact: -shared[fact])[:_FACTS_A_PASSAGE]
    return found
