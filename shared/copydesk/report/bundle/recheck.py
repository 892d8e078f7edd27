"""Running today's rules again on the claims that a bundle's log calls supported."""

from collections.abc import Iterator, Mapping

from copydesk.contracts.sources import Excerpt
from copydesk.rules import Evidence
from copydesk.rules.claims import examine_claim
from copydesk.runs.brief import brief_of
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.state import RunState


def rule_notes(state: RunState, excerpts: Mapping[str, Excerpt]) -> Iterator[str]:
    """One note for each rule that a supported claim breaks today.

    These never fail a bundle, because the claim may have been checked by another release's rules.
    """
    statuses, contexts = ClaimStatuses(state), state.contexts()

    def evidence(passage_ids: tuple[str, ...]) -> list[Evidence]:
        return [Evidence.of(excerpts[passage]) for passage in passage_ids if passage in excerpts]

    for part in state.parts.values():
        brief = brief_of(state, part.id)
        for claim in part.claims.values():
            if statuses.own(claim.id) != "supported":
                continue
            context = contexts[claim.id]
            for breach in examine_claim(
                claim,
                cited=evidence(claim.citations),
                basis=context.basis,
                brief=brief,
                part=part.part,
                block=context.block,
                label=context.label,
                beneath=[found for support in context.basis for found in evidence(support.citations)],
            ).breaches:
                yield f"By today's rules, claim {claim.id} breaks the {breach.rule} rule. {breach.message}"
