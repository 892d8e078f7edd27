"""Where each claim stands. A claim is supported only by a passing ruling on its present fingerprint."""

from collections import defaultdict

from copydesk.contracts.draft import BEARS_NOTHING, ClaimStatus
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.verdict import CheckerIssue, Ruling
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState

SOUND: tuple[ClaimStatus, ...] = ("supported", "accepted")


class ClaimStatuses:
    """A reading of one moment of a run."""

    def __init__(self, state: RunState, about: RunPart | None = None) -> None:
        """With `about`, only that part and what it can rest on are read."""
        self._state = state
        parts = [state.parts[about.id]] if about and about.id != SUMMARY else [*state.parts.values()]
        self.claims = {key: claim for part in parts for key, claim in part.claims.items()}
        self.marks = {key: marks for part in parts for key, marks in state.marks(part).items()}
        self.fingerprints = {key: each.fingerprint for key, each in self.marks.items()}
        self._issues: dict[str, list[CheckerIssue]] = defaultdict(list)
        for part in parts:
            for issue, mark in part.raised:
                if issue.claim_id and mark in self.marks.get(issue.claim_id, ()):
                    self._issues[issue.claim_id].append(issue)

    def issues(self, claim_id: str) -> list[CheckerIssue]:
        """The issues that stand against the claim as it now reads."""
        return self._issues.get(claim_id, [])

    def faults(self, claim_id: str) -> list[CheckerIssue]:
        """Those of its issues that only a change to it, or a person, can lift."""
        return [each for each in self.issues(claim_id) if each.blocking and not each.aged]

    def cautions(self, claim_id: str) -> list[CheckerIssue]:
        """Its minor factual issues."""
        return [each for each in self.issues(claim_id) if each.domain == FACTS and not each.serious]

    def ruling(self, claim_id: str, domain: str = FACTS) -> Ruling | None:
        marks = self.marks[claim_id]
        return self._state.passed.get((domain, marks.fingerprint if domain == FACTS else marks.wording))

    def own(self, claim_id: str) -> ClaimStatus:
        """Its status, whatever has become of the claims beneath it."""
        faults = self.faults(claim_id)
        if any(each.conflict and each.conflict.reopens for each in faults):
            return "disputed"
        if self.fingerprints[claim_id] in self._state.accepted:
            return "accepted"
        if faults:
            return "disputed" if all(issue.conflict for issue in faults) else "unsupported"
        in_doubt = claim_id in self._state.vouched or any(each.blocking for each in self.issues(claim_id))
        return "supported" if self.ruling(claim_id) and not in_doubt else "unchecked"

    def status(self, claim_id: str) -> ClaimStatus:
        """A claim is in doubt while any claim beneath it is, and no better than a claim that it repeats."""
        own = self.own(claim_id)
        if own != "supported":
            return own
        beneath = {self.own(each) for each in self.beneath(claim_id)}
        if "disputed" in beneath:
            return "disputed"
        if not beneath <= set(SOUND):
            return "unchecked"
        return "accepted" if "accepted" in beneath and self._repeats_a_person(claim_id) else "supported"

    def beneath(self, claim_id: str) -> list[str]:
        """Everything that it rests on, at any depth."""
        found = [claim_id]
        for each in found:
            found += [b for b in self.claims[each].basis if b in self.claims and b not in found]
        return found[1:]

    def unsourced(self, claim_id: str) -> bool:
        """Whether it has a person's word for it, and no check has found its sources to agree."""
        if claim_id not in self._state.vouched or self.ruling(claim_id):
            return False
        # A disputed claim is true to its own source.
        faults = self.faults(claim_id)
        return claim_id in self._state.own_words or not (faults and all(each.conflict for each in faults))

    def citations(self, claim_id: str) -> list[str]:
        """Its own passages and those of the claims beneath it. A person's word or advice has none."""
        unfounded = claim_id in self._state.own_words and self.unsourced(claim_id)
        if unfounded or self.claims[claim_id].kind == "judgement":
            return []
        chain = [claim_id]
        for each in chain:
            below = (b for b in self.claims[each].basis if b in self.claims and b not in chain)
            chain += [b for b in below if not self.unsourced(b)]
        return list(dict.fromkeys(passage for each in chain for passage in self.claims[each].citations))

    def usable(self) -> set[str]:
        """The claims of the parts that a summary may build on."""
        return {
            claim.id
            for part in self._state.body
            for claim in part.claims.values()
            if claim.kind not in BEARS_NOTHING and self.status(claim.id) in SOUND
        }

    def unsound(self) -> list[str]:
        """The claims that keep a run from `verified`."""
        return [each for each in self.claims if self.status(each) not in SOUND]

    def lapsed(self, claim_id: str) -> bool:
        """Whether a person accepted it in a context that has since changed."""
        return claim_id in self._state.vouched and self.fingerprints[claim_id] not in self._state.accepted

    def stale(self, part: RunPart) -> list[str]:
        """Its claims that no checker has seen as they now stand, and that a check could move."""

        def movable(claim_id: str) -> bool:
            if claim_id not in self._state.vouched:
                return self.own(claim_id) == "unchecked"
            # A person's wording needs no check, but its citations do.
            claim = self.claims[claim_id]
            worded = claim_id in self._state.own_words and not self.lapsed(claim_id)
            return worded and bool(claim.citations or claim.basis)

        return [k for k in part.claims if part.checked.get(k) != self.fingerprints[k] and movable(k)]

    def locked(self, part: RunPart) -> set[str]:
        """Its claims that only a person may change."""
        return {k for k in part.claims if k in self._state.vouched or self.own(k) in ("accepted", "disputed")}

    def _repeats_a_person(self, claim_id: str) -> bool:
        chain = [claim_id]
        for each in chain:
            ruling = self.ruling(each)
            chain += [b for b in (ruling.restates if ruling else ()) if b in self.claims and b not in chain]
        return any(each in self._state.vouched for each in chain)
