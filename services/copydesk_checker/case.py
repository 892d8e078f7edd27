"""A draft under examination: its claims, their evidence, and the issues that can be raised on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from copydesk.contracts.draft import Claim, Placed
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tasks import Brief, CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport, Ruling, Severity


@dataclass
class Case:
    work: CheckWork
    brief: Brief
    excerpts: dict[str, Excerpt] = field(default_factory=dict)

    @cached_property
    def placed(self) -> dict[str, Placed]:
        return {each.claim.id: each for each in self.work.draft.placed()}

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """The draft's own, and those of other parts that it rests on."""
        return {each.claim.id: each.claim for each in self.work.established} | self.work.draft.claims

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return self.work.draft.fingerprints(
            {each.claim.id: each.fingerprint for each in self.work.established}
        )

    @cached_property
    def unsettled(self) -> list[Claim]:
        return [each.claim for each in self.placed.values() if each.claim.id not in self.work.settled]

    def cited(self, claim: Claim) -> list[Excerpt]:
        return [self.excerpts[each] for each in claim.citations if each in self.excerpts]

    def basis(self, claim: Claim) -> list[Claim]:
        return [self.claims[each] for each in claim.basis if each in self.claims]

    def setting(self, claim_id: str) -> str:
        """The headings, and the table headers, that a reader sees with the claim."""
        if placed := self.placed.get(claim_id):
            above = [each.text for each in placed.headings if each.id != claim_id]
            return " > ".join(filter(None, [*above, placed.label]))
        other = next(each for each in self.work.established if each.claim.id == claim_id)
        return " > ".join(filter(None, [other.section, other.label]))

    def on_claim(self, claim: Claim, severity: Severity, problem: str, fix: str, **more: Any) -> CheckerIssue:
        section = self.placed[claim.id].section
        return self._issue(
            severity, problem, fix, section=section, current_text=claim.text, claim_id=claim.id, **more
        )

    def on_part(self, severity: Severity, problem: str, fix: str, **more: Any) -> CheckerIssue:
        """Its target is the whole part, unless `more` names a question."""
        first = next(iter(self.placed.values()))
        target = {} if "question_id" in more else {"section_id": first.claim.id}
        return self._issue(
            severity, problem, fix, **{"section": first.section, "current_text": "", **target, **more}
        )

    def synthetic(self, cause: str) -> CheckerIssue:
        fix = "Nothing in the draft: the check is repeated while attempts remain."
        return self._issue("major", cause, fix, section=self.work.part.title, current_text="", synthetic=True)

    def ruling(self, claim: Claim, passed: bool, by: Iterable[str], score: float | None = None) -> Ruling:
        fingerprint = self.fingerprints[claim.id]
        return Ruling(
            claim_id=claim.id, fingerprint=fingerprint, passed=passed, checked_by=tuple(by), score=score
        )

    def report(self, attempt: int | None, issues: list[CheckerIssue], rulings: list[Ruling]) -> CheckReport:
        summary = f"{sum(each.passed for each in rulings)} of {len(rulings)} claims passed."
        verdict = CheckerVerdict.of(attempt or 1, summary, issues)
        return CheckReport(domain=self.work.domain.name, verdict=verdict, rulings=tuple(rulings))

    def _issue(self, severity: Severity, problem: str, fix: str, **fields: Any) -> CheckerIssue:
        domain = self.work.domain.name
        return CheckerIssue(severity=severity, problem=problem, suggested_fix=fix, domain=domain, **fields)
