"""What a finished report hands on to a further question about it."""

from copydesk.contracts.plan import Finding, FollowUpContext
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.state import RunState


def follow_up_context(state: RunState) -> FollowUpContext:
    """The report's sound claims with their passages, and its settled conflicts.

    A claim that has only a person's word is left out, since a researcher would present it as a source's.
    """
    statuses, decided = ClaimStatuses(state), choices(state)
    usable, lost = statuses.usable(), {loser for _, loser in decided}
    claims = [
        Finding(text=claim.text, citations=claim.citations)
        for claim in state.claims.values()
        if claim.id in usable
        and claim.citations
        and not (statuses.unsourced(claim.id) or lost.intersection(claim.citations))
    ]
    return FollowUpContext(claims=tuple(claims), decided=decided)


def choices(state: RunState) -> tuple[tuple[str, str], ...]:
    """The conflicts that people have settled, as pairs of the chosen passage and one that lost.

    A later choice overrules an earlier one whose winner it rejects.
    """
    pairs = [*state.follow_up.decided] if state.follow_up else []
    for chosen, *lost in (decided.sides for decided in state.review.decisions if decided.ruling):
        lost += [loser for winner, loser in pairs if winner in lost and loser != chosen]
        pairs = [each for each in pairs if each[0] not in lost] + [(chosen, each) for each in lost]
    return tuple(dict.fromkeys(pairs))
