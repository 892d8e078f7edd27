"""The rules, run again on every claim that a bundle's log calls supported."""

from collections.abc import Iterator, Mapping

from copydesk.contracts.draft import Placed
from copydesk.contracts.sources import Excerpt
from copydesk.rules import Evidence
from copydesk.rules.claims import claim_breaches
from copydesk.runs.audit import inline_evidence
from copydesk.runs.brief import brief_of
from copydesk.runs.standing import Standings
from copydesk.runs.state import RunState


def broken_rules(state: RunState, excerpts: Mapping[str, Excerpt]) -> Iterator[str]:
    """A claim that a person accepted is exempt, and one that is in doubt is already marked."""
    standings = Standings(state)
    placed = {
        each.claim.id: each for part in state.parts.values() if part.draft for each in part.draft.placed()
    }
    for part in state.parts.values():
        brief = brief_of(state, part.id)
        known = {**excerpts, **{each.id: each for each in inline_evidence(state, part)}}
        for claim in part.claims.values():
            if standings.own(claim.id) != "supported":
                continue
            missing = [each for each in claim.citations if each not in known]
            missing += [each for each in claim.basis if each not in placed]
            if missing:
                yield f"claim {claim.id}: it rests on {missing[0]}, which is not in the bundle."
            elif claim.kind in ("fact", "analysis") and not (claim.citations or claim.basis):
                yield f"claim {claim.id}: it rests on nothing."
            else:
                cited = [Evidence(known[each].passage.text, known[each].context) for each in claim.citations]
                basis = [_as_evidence(placed[each]) for each in claim.basis]
                for each in claim_breaches(claim, cited=cited, basis=basis, brief=brief, part=part.part):
                    yield f"claim {claim.id}: it breaks the {each.rule} rule. {each.message}"


def _as_evidence(placed: Placed) -> Evidence:
    above = [each.text for each in placed.headings if each.id != placed.claim.id]
    return Evidence(placed.claim.text, " > ".join(filter(None, [*above, placed.label])))
