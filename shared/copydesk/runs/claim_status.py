"""Each claim's status. A claim is supported only by a passing ruling on its present fingerprint."""

from collections import defaultdict
from functools import cached_property
from typing import get_args

from copydesk.contracts.draft import UNCITABLE_KINDS, ClaimStatus, is_sound
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.verdict import AuditFinding, CheckerIssue, Ruling
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState


class ClaimStatuses:
    """The statuses, issues and rulings of a run's claims at one moment."""

    def __init__(self, state: RunState, about: RunPart | None = None) -> None:
        """With `about`, read only that part and the claims that it can rest on, which is quicker."""
        self._state, self._review = state, state.review
        parts = [state.parts[about.id]] if about and about.id != SUMMARY else [*state.parts.values()]
        self.claims = {key: claim for part in parts for key, claim in part.claims.items()}
        self.hashes = {key: hashes for part in parts for key, hashes in state.hashes(part).items()}
        self.fingerprints = {key: hashes.fingerprint for key, hashes in self.hashes.items()}
        self._issues: dict[str, list[CheckerIssue]] = defaultdict(list)
        for part in parts:
            for issue, mark in part.open_issues:
                if issue.claim_id and mark in self.hashes.get(issue.claim_id, ()):
                    self._issues[issue.claim_id].append(issue)

    def issues(self, claim_id: str) -> list[CheckerIssue]:
        """The issues that stand against the claim as it now reads."""
        return self._issues.get(claim_id, [])

    def faults(self, claim_id: str) -> list[CheckerIssue]:
        """The claim's failures: blocking issues that only a change to it, or a person, can lift."""
        return [
            issue
            for issue in self.issues(claim_id)
            if issue.blocking and not (issue.source_is_stale or issue.unjudged)
        ]

    def minor_issues(self, claim_id: str) -> list[CheckerIssue]:
        """The claim's minor factual issues."""
        return [issue for issue in self.issues(claim_id) if issue.domain == FACTS and not issue.serious]

    def ruling(self, claim_id: str, domain: str = FACTS) -> Ruling | None:
        """The passing ruling on the claim as it now stands, if there is one."""
        hashes = self.hashes[claim_id]
        return self._review.passed.get((domain, hashes.fingerprint if domain == FACTS else hashes.text_hash))

    def own(self, claim_id: str) -> ClaimStatus:
        """The claim's status by itself, ignoring the claims that it rests on."""
        faults = self.faults(claim_id)
        if any(issue.conflict and issue.conflict.reopens for issue in faults):
            return "disputed"
        if self.fingerprints[claim_id] in self._review.accepted:
            return "accepted"
        if faults:
            return "disputed" if all(issue.conflict for issue in faults) else "unsupported"
        in_doubt = claim_id in self._review.accepted_by or any(
            issue.blocking for issue in self.issues(claim_id)
        )
        return "supported" if self.ruling(claim_id) and not in_doubt else "unchecked"

    def status(self, claim_id: str) -> ClaimStatus:
        """The claim's status as it is reported.

        It is in doubt while any claim that it rests on is, and only `accepted` if it repeats a person's
        words.
        """
        own = self.own(claim_id)
        if own != "supported":
            return own
        support = {self.own(each) for each in self.supporting(claim_id)}
        if "disputed" in support:
            return "disputed"
        if not all(map(is_sound, support)):
            return "unchecked"
        repeats = "accepted" in support and self._repeats_a_person(claim_id)
        return "accepted" if repeats or self._has_unjudged_label(claim_id) else "supported"

    def supporting(self, claim_id: str) -> list[str]:
        """The ids of all the claims that this one rests on, at any depth."""
        found = [claim_id]
        for each in found:
            found += [b for b in self.claims[each].basis if b in self.claims and b not in found]
        return found[1:]

    def unsourced(self, claim_id: str) -> bool:
        """Whether a person accepted the claim and no check has found that its sources agree."""
        # Prose passes the rules whatever it says. Only a judge finds that it asserts nothing.
        can_be_checked = self._state.engine.judges or self.claims[claim_id].kind != "prose"
        if claim_id not in self._review.accepted_by or (can_be_checked and self.ruling(claim_id)):
            return False
        # A disputed claim is true to its own source.
        faults = self.faults(claim_id)
        return claim_id in self._review.human_written or not (
            faults and all(issue.conflict for issue in faults)
        )

    def rests_on_a_person(self, claim_id: str) -> bool:
        """Whether a reader has only a person's word for the claim, or for the words that it repeats."""
        claim = self.claims[claim_id]
        if claim.kind == "assumption" or not any(map(str.isalnum, claim.text)):
            return False
        if self._has_unjudged_label(claim_id):
            return True
        if self.status(claim_id) != "accepted":
            return False
        return any(map(self.unsourced, (claim_id, *self.supporting(claim_id))))

    def _has_unjudged_label(self, claim_id: str) -> bool:
        """Whether a person reworded a cell's row or column label, and no judge can read the two together."""
        return claim_id in self._relabelled and self.claims[claim_id].kind != "prose"

    @cached_property
    def _relabelled(self) -> set[str]:
        worded, found = self._review.human_written, set[str]()
        if not worded or self._state.engine.judges:
            return found
        drafts = (part.draft for part in self._state.parts.values() if part.draft)
        for block in (block for draft in drafts for block in draft.blocks if block.columns):
            for at, cell in enumerate(block.claims[block.columns :], block.columns):
                column = at % block.columns
                if column and not worded.isdisjoint((block.claims[at - column].id, block.claims[column].id)):
                    found.add(cell.id)
        return found

    def is_cited_by_a_person(self, claim_id: str) -> bool:
        """Whether the claim's citations are passages that a person chose for it."""
        edits = (event.decision for event in self._review.decisions if event.decision.action == "edit")
        return any(edit.cites for edit in edits if edit.claim == claim_id)

    def citations(self, claim_id: str) -> list[str]:
        """The passages to show for a claim: its own and those of the claims that it rests on.

        Advice has none. Nor has a person's wording that no check has matched to its sources, unless they
        chose those passages and there is no judge to tell.
        """
        unfounded = claim_id in self._review.human_written and self.unsourced(claim_id)
        if unfounded and not self._state.engine.judges and self.is_cited_by_a_person(claim_id):
            return [*self.claims[claim_id].citations]
        if unfounded or self.claims[claim_id].kind == "judgement":
            return []
        chain = [claim_id]
        for each in chain:
            below = (b for b in self.claims[each].basis if b in self.claims and b not in chain)
            chain += [b for b in below if not self.unsourced(b)]
        return list(dict.fromkeys(passage for each in chain for passage in self.claims[each].citations))

    def usable(self) -> set[str]:
        """The ids of the sound claims that a summary may build on."""
        return {
            claim.id
            for part in self._state.body
            for claim in part.claims.values()
            if claim.kind not in UNCITABLE_KINDS and is_sound(self.status(claim.id))
        }

    def unsound(self) -> list[str]:
        """The claims that keep a run from `verified`."""
        return [each for each in self.claims if not is_sound(self.status(each))]

    def lapsed(self, claim_id: str) -> bool:
        """Whether a person accepted it in a context that has since changed."""
        return (
            claim_id in self._review.accepted_by and self.fingerprints[claim_id] not in self._review.accepted
        )

    def stale(self, part: RunPart) -> list[str]:
        """The part's claims that have changed since their last check, and that a check could settle."""

        def movable(claim_id: str) -> bool:
            if claim_id not in self._review.accepted_by:
                return self.own(claim_id) == "unchecked"
            # A person's wording needs no check, but its citations do.
            claim = self.claims[claim_id]
            worded = claim_id in self._review.human_written and not self.lapsed(claim_id)
            return worded and bool(claim.citations or claim.basis)

        return [k for k in part.claims if part.checked.get(k) != self.fingerprints[k] and movable(k)]

    def locked(self, part: RunPart) -> set[str]:
        """The part's claims that only a person may change: the accepted and the disputed."""
        return {
            k for k in part.claims if k in self._review.accepted_by or self.own(k) in ("accepted", "disputed")
        }

    def _repeats_a_person(self, claim_id: str) -> bool:
        chain = [claim_id]
        for each in chain:
            ruling = self.ruling(each)
            chain += [b for b in (ruling.restates if ruling else ()) if b in self.claims and b not in chain]
        return any(each in self._review.accepted_by for each in chain)


def finding_of(statuses: ClaimStatuses, claim_id: str) -> AuditFinding | None:
    """The most serious finding among the claim's issues. None for a sentence that asserts nothing."""
    found = {each for issue in statuses.issues(claim_id) if (each := _finding(issue))}
    if found:
        return min(found, key=get_args(AuditFinding).index)
    if statuses.claims[claim_id].kind == "prose":
        return None
    return "supported" if is_sound(statuses.status(claim_id)) else "could_not_check"


def _finding(issue: CheckerIssue) -> AuditFinding | None:
    if issue.finding:
        return issue.finding
    if issue.conflict:
        return "contradicted"
    return "not_found" if issue.blocking or issue.rule == "support" else None
