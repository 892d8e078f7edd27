"""Works out which claims a sentence rests on, so that a model need name only its passages.

A conclusion is then checked again, or marked as in doubt, when a fact or a worksheet's line beneath it is.
"""

from collections.abc import Mapping, Sequence

from copydesk.contracts.draft import Claim, Draft
from copydesk.quantities.agreement import agrees
from copydesk.quantities.reading import read_values
from copydesk.rules.worksheet import amount_of, uses
from copydesk.text import terms

_FACTS_A_PASSAGE = 2


def with_derived_basis(draft: Draft, language: str) -> Draft:
    claims, lines = draft.claims, draft.worksheet_lines
    blocks = (
        block.model_copy(
            update={"claims": tuple(derive(claim, claims, lines, language) for claim in block.claims)}
        )
        for block in draft.blocks
    )
    return draft.model_copy(update={"blocks": tuple(blocks)})


def derive(claim: Claim, claims: Mapping[str, Claim], lines: Sequence[str], language: str) -> Claim:
    """The claim, resting also on the facts that cite its passages and the lines whose amounts it uses."""
    if claim.id in lines:
        earlier = [claims[line] for line in lines[: lines.index(claim.id)]]
        found = uses(claim.text, earlier, language)
    elif claim.kind in ("analysis", "judgement", "prose"):
        found = _lines_quoted(claim, [claims[line] for line in lines], language)
        facts = [other for other in claims.values() if other.kind == "fact" and other.id not in lines]
        found += _facts_beneath(claim, facts) if claim.kind == "analysis" else []
    else:
        return claim
    return claim.model_copy(update={"basis": tuple(dict.fromkeys([*claim.basis, *found]))})


def _lines_quoted(claim: Claim, lines: Sequence[Claim], language: str) -> list[str]:
    """For each figure, the last line with that very amount or, failing that, one that it rounds."""
    amounts = [(line.id, amount) for line in reversed(lines) if (amount := amount_of(line.text, language))]
    said = read_values(claim.text, language).asserted + read_values(" ; ".join(claim.calculations)).asserted
    found: list[str] = []
    for figure in said:
        exact = (line for line, amount in amounts if amount.number.value == figure.number.value)
        rounded = (line for line, amount in amounts if agrees(figure, amount))
        found += filter(None, [next(exact, "") or next(rounded, "")])
    return found


def _facts_beneath(claim: Claim, facts: Sequence[Claim]) -> list[str]:
    words = set(terms(claim.text))
    found = []
    for passage in claim.citations:
        shared = {
            fact.id: len(words.intersection(terms(fact.text))) for fact in facts if passage in fact.citations
        }
        found += sorted(shared, key=lambda fact: -shared[fact])[:_FACTS_A_PASSAGE]
    return found
