"""A draft that is being checked, with its evidence. It makes the issues and rulings on that draft."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from copydesk.contracts.context import ClaimContext, ClaimHashes, SupportingClaim, in_context
from copydesk.contracts.draft import Claim, PlacedClaim
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tasks import Brief, CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport, JudgeTest, Ruling, Severity
from copydesk.pipelines.engines import Abilities, abilities_of
from copydesk.rules import Violation
from copydesk.text import mentions, terms

_MOSTLY = 0.6


@dataclass
class CheckContext:
    work: CheckWork
    brief: Brief
    excerpts: dict[str, Excerpt] = field(default_factory=dict)

    @cached_property
    def placed(self) -> dict[str, PlacedClaim]:
        return {placed.claim.id: placed for placed in self.work.draft.placed()}

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """The draft's own, and those of other parts that it rests on."""
        return {claim.claim.id: claim.claim for claim in self.work.established} | self.work.draft.claims

    @property
    def engine(self) -> Abilities:
        return abilities_of(self.brief.engine)

    @cached_property
    def contexts(self) -> dict[str, ClaimContext]:
        elsewhere = {claim.claim.id: claim.ground for claim in self.work.established}
        return in_context(self.work.draft, elsewhere)

    @cached_property
    def hashes(self) -> dict[str, ClaimHashes]:
        return {claim_id: context.hashes() for claim_id, context in self.contexts.items()}

    @cached_property
    def unsettled(self) -> list[Claim]:
        return [placed.claim for placed in self.placed.values() if placed.claim.id not in self.work.settled]

    def under(self, headings: str) -> str:
        """A claim's headings for a prompt, without an authored report's title, which stands over them all."""
        if not self.work.part.authored:
            return headings
        return headings.removeprefix(self.work.draft.blocks[0].claims[0].text).removeprefix(" > ")

    def cited(self, claim: Claim) -> list[Excerpt]:
        return [self.excerpts[citation] for citation in claim.citations if citation in self.excerpts]

    def passages(self, claim: Claim) -> list[Excerpt]:
        """The passages that it cites, and those of the sourced claims that it rests on."""
        grounds = [each for each in self.contexts[claim.id].basis if each.id not in self.work.unsourced]
        ids = dict.fromkeys(
            [*claim.citations, *(citation for ground in grounds for citation in ground.citations)]
        )
        return [self.excerpts[each] for each in ids if each in self.excerpts]

    def subject_of(self, claim: Claim) -> str:
        """The subject that a claim names, or else the one whose own document it cites, or its part's."""
        said = f"{claim.text} {self.contexts[claim.id].label}"
        names = dict.fromkeys([*self.brief.subjects, *self.brief.official_sites])
        named = [name for name in names if mentions(said, name)]
        owners = [excerpt.owner for excerpt in self.cited(claim) if excerpt.owner]
        likely = [*(name for name in named if name in owners), *named, self.work.part.subject, *owners]
        return next(filter(None, [*likely, *(names if len(names) == 1 else ())]), "")

    def on_claim(self, claim: Claim, severity: Severity, problem: str, fix: str, **more: Any) -> CheckerIssue:
        section = self.placed[claim.id].section
        issue = self._issue(
            severity, problem, fix, section=section, current_text=claim.text, claim_id=claim.id, **more
        )
        return issue.model_copy(update={"mark": issue.hash_among(self.hashes[claim.id])})

    def broken_rule(self, claim: Claim, violation: Violation) -> CheckerIssue:
        return self.on_claim(
            claim,
            "critical",
            violation.message,
            violation.fix,
            rule=violation.rule,
            source=violation.passage or next((passage.id for passage in self.cited(claim)), None),
            finding="not_found",
        )

    def on_part(self, severity: Severity, problem: str, fix: str, **more: Any) -> CheckerIssue:
        """An issue with the whole part or, if `more` names a question, with that question."""
        first = next(iter(self.placed.values()))
        target = {} if "question_id" in more else {"section_id": first.claim.id}
        return self._issue(
            severity, problem, fix, **{"section": first.section, "current_text": "", **target, **more}
        )

    def synthetic(self, cause: str) -> CheckerIssue:
        """The issue that fails a check whose judge gave no usable answer."""
        fix = "Nothing in the draft: the check is repeated while attempts remain."
        return self._issue("major", cause, fix, section=self.work.part.title, current_text="", synthetic=True)

    def ruling(
        self,
        claim: Claim,
        passed: bool,
        by: Iterable[str],
        score: float | None = None,
        judge: str = "",
        arithmetic: tuple[str, ...] = (),
    ) -> Ruling:
        hashes, on_facts = self.hashes[claim.id], self.work.domain.name == FACTS
        return Ruling(
            claim_id=claim.id,
            fingerprint=hashes.fingerprint if on_facts else hashes.text_hash,
            passed=passed,
            checked_by=tuple(by),
            score=score,
            judge=judge,
            arithmetic=arithmetic,
            restates=tuple(each.id for each in self.contexts[claim.id].basis if _restates(claim, each)),
        )

    def report(
        self,
        attempt: int | None,
        issues: list[CheckerIssue],
        rulings: list[Ruling],
        test: JudgeTest | None = None,
    ) -> CheckReport:
        summary = f"{sum(ruling.passed for ruling in rulings)} of {len(rulings)} claims passed."
        return CheckReport(
            domain=self.work.domain.name,
            verdict=CheckerVerdict.of(attempt or 1, summary, issues),
            rulings=tuple(rulings),
            judge_test=test,
        )

    def _issue(self, severity: Severity, problem: str, fix: str, **fields: Any) -> CheckerIssue:
        domain = self.work.domain.name
        return CheckerIssue(severity=severity, problem=problem, suggested_fix=fix, domain=domain, **fields)


def with_issues(report: CheckReport, issues: list[CheckerIssue], failed: Container[str]) -> CheckReport:
    """The report with further issues, and with the rulings on the `failed` claims overturned."""
    if not issues:
        return report
    rulings = [
        ruling.model_copy(update={"passed": ruling.passed and ruling.claim_id not in failed})
        for ruling in report.rulings
    ]
    summary = f"{sum(ruling.passed for ruling in rulings)} of {len(rulings)} claims passed."
    verdict = CheckerVerdict.of(report.verdict.attempt, summary, [*report.verdict.issues, *issues])
    return report.model_copy(update={"verdict": verdict, "rulings": tuple(rulings)})


def _restates(claim: Claim, ground: SupportingClaim) -> bool:
    """Whether the claim repeats the other: it is a fact, or shares a figure or most of its words."""
    ours, theirs = set(terms(claim.text)), set(terms(ground.text))
    shared = ours & theirs
    mostly = bool(shared) and len(shared) >= _MOSTLY * min(len(ours), len(theirs))
    return claim.kind == "fact" or mostly or any(map(str.isdigit, shared))
