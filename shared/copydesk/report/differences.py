"""What a refresh has changed, claim by claim. Pure."""

from collections.abc import Iterator

from copydesk.contracts.draft import Claim
from copydesk.contracts.events import RunRefreshed
from copydesk.contracts.report import Changes, ClaimChange
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState


def changes_of(state: RunState, standings: ClaimStatuses) -> Changes | None:
    if state.inheritance is None or state.refreshed is None:
        return None
    before = {key: claim for draft in state.refreshed.drafts for key, claim in draft.claims.items()}
    claims = tuple(_claims(before, standings, state.refreshed))
    return Changes(
        since_run=state.inheritance.run_id,
        since=state.inheritance.as_of,
        sources=state.refreshed.comparison.sources,
        claims=claims,
        unchanged=len(before.keys() - {each.claim for each in claims}),
    )


def _claims(
    before: dict[str, Claim], standings: ClaimStatuses, refreshed: RunRefreshed
) -> Iterator[ClaimChange]:
    now = standings.claims
    for key in {**now, **before}:
        old, new = (each[key].text if key in each else "" for each in (before, now))
        cause = refreshed.affected.get(key, "")
        if old != new:
            change = "changed" if old and new else "added" if new else "removed"
            yield ClaimChange.model_validate(
                {"claim": key, "change": change, "old": old, "new": new, "cause": cause}
            )
        elif standings.own(key) != "accepted" and (
            found := [each for each in standings.issues(key) if each.blocking]
        ):
            yield ClaimChange(claim=key, change="flagged", old=old, new=new, cause=found[0].problem)
