"""Where each claim stands. A claim is supported only by a passing ruling on its present fingerprint."""

from collections import defaultdict

from copydesk.contracts.draft import ClaimStatus
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.verdict import CheckerIssue, Ruling
from copydesk.runs.state import PartState, RunState

SOUND: tuple[ClaimStatus, ...] = ("supported", "accepted")


class Standings:
    """A reading of one moment of a run."""

    def __init__(self, state: RunState) -> None:
        self._state = state
        self.claims = state.claims
        self.fingerprints = state.fingerprints()
        self._issues: dict[str, list[CheckerIssue]] = defaultdict(list)
        for part in state.parts.values():
            for issue, fingerprint in part.raised:
                if issue.claim_id and fingerprint == self.fingerprints.get(issue.claim_id, ""):
                    self._issues[issue.claim_id].append(issue)

    def issues(self, claim_id: str) -> list[CheckerIssue]:
        """The issues that stand against the claim as it now reads."""
        return self._issues.get(claim_id, [])

    def ruling(self, claim_id: str, domain: str = FACTS) -> Ruling | None:
        return self._state.passed.get((domain, self.fingerprints[claim_id]))

    def own(self, claim_id: str) -> ClaimStatus:
        """Its status, whatever has become of the claims beneath it."""
        if self.fingerprints[claim_id] in self._state.accepted:
            return "accepted"
        blocking = [issue for issue in self.issues(claim_id) if issue.blocking]
        if faults := [issue for issue in blocking if not issue.aged]:
            return "disputed" if all(issue.conflict for issue in faults) else "unsupported"
        return "supported" if self.ruling(claim_id) and not blocking else "unchecked"

    def status(self, claim_id: str) -> ClaimStatus:
        """A claim is in doubt while any claim beneath it is."""
        own = self.own(claim_id)
        if own != "supported":
            return own
        beneath = {self.own(each) for each in self.beneath(claim_id)}
        if "disputed" in beneath:
            return "disputed"
        return "supported" if beneath <= set(SOUND) else "unchecked"

    def beneath(self, claim_id: str) -> list[str]:
        """Everything that it rests on, at any depth."""
        found = [claim_id]
        for each in found:
            found += [b for b in self.claims[each].basis if b in self.claims and b not in found]
        return found[1:]

    def citations(self, claim_id: str) -> list[str]:
        """Its own passages and those of the claims beneath it."""
        chain = [claim_id, *self.beneath(claim_id)]
        return list(dict.fromkeys(passage for each in chain for passage in self.claims[each].citations))

    def usable(self) -> set[str]:
        """The claims of the parts that a summary may build on."""
        return {
            claim.id
            for part in self._state.body
            for claim in part.claims.values()
            if claim.kind != "prose" and self.status(claim.id) in SOUND
        }

    def stale(self, part: PartState) -> list[str]:
        """Its claims that have changed, or whose basis has, since any checker saw them."""
        return [
            claim_id
            for claim_id in part.claims
            if self.own(claim_id) == "unchecked" and part.checked.get(claim_id) != self.fingerprints[claim_id]
        ]

    def locked(self, part: PartState) -> set[str]:
        """Its claims that only a person may change."""
        return {claim_id for claim_id in part.claims if self.own(claim_id) in ("accepted", "disputed")}
