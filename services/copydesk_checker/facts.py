"""The fact check: the rules first, then the judge or an exact match, then conflicts and citations."""

import asyncio
from dataclasses import dataclass, field

from copydesk.bus.library import Catalogue
from copydesk.contracts.draft import Claim
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport, JudgeTest
from copydesk.llm.agent import Unusable
from copydesk.llm.model import ModelJob
from copydesk.rules import RuleResult
from copydesk.rules.find_evidence import sole_evidence
from copydesk.service.library import Library
from copydesk_checker import challenge, citations, claim_rules, conflicts, other_sources
from copydesk_checker.context import CheckContext
from copydesk_checker.judge import Judge
from copydesk_checker.other_sources import OtherPassages
from copydesk_checker.without_judge import overlap, rule_without_judge


@dataclass
class _Outcome:
    """What has been found on one claim so far."""

    rules: RuleResult
    issues: list[CheckerIssue]
    score: float | None
    checked_by: list[str] = field(default_factory=lambda: ["rules"])
    arithmetic: tuple[str, ...] = ()
    unanswered: bool = False
    """The judge gave no usable ruling on it."""

    @property
    def passed(self) -> bool:
        return not self.unanswered and not any(issue.serious for issue in self.issues)


class _FactCheck:
    def __init__(self, job: ModelJob) -> None:
        self.job = job
        self.library = Library(job)
        self.general: list[CheckerIssue] = []
        """Issues that are on no single claim."""
        self.test: JudgeTest | None = None
        self._batches = 0

    async def by_meaning(
        self, check: CheckContext, outcomes: dict[str, _Outcome], others: dict[str, OtherPassages]
    ) -> None:
        """Has each claim that breaks no rule judged. With no judge, an audit needs exact matches."""
        sound = [check.claims[claim_id] for claim_id, outcome in outcomes.items() if not outcome.issues]
        if check.engine.judges:
            lacking = {
                claim.id: claim_rules.left_to_judge(check, outcomes[claim.id].rules) for claim in sound
            }
            await self._judge(
                Judge(self.job, check, others, lacking), [claim for claim in sound if claim.text], outcomes
            )
        elif check.work.mode == "audit":
            for claim in (claim for claim in sound if claim.kind == "fact"):
                outcome = outcomes[claim.id]
                ruled = await rule_without_judge(self.job, check, claim, outcome.rules)
                outcome.issues, outcome.arithmetic = ruled.issues, ruled.arithmetic
                outcome.score = outcome.score if ruled.score is None else ruled.score
                outcome.checked_by += ruled.checked_by

    async def _judge(self, judge: Judge, claims: list[Claim], outcomes: dict[str, _Outcome]) -> None:
        for batch in judge.batches(claims):
            self._batches += 1
            so_far = self.test or JudgeTest()
            try:
                issues, test = await judge.rule(batch, self._batches, judge.check.work.plant - so_far.planted)
            except Unusable as error:
                self.general.append(judge.check.synthetic(f"The fact judge failed. {error}"))
                for claim in batch:
                    outcomes[claim.id].unanswered = True
                continue
            self.test = so_far + test
            for claim in batch:
                outcomes[claim.id].issues = issues[claim.id]
                outcomes[claim.id].checked_by.append("judge")

    async def with_conflicts(
        self, check: CheckContext, outcomes: dict[str, _Outcome], others: dict[str, OtherPassages]
    ) -> None:
        # A person may have overridden a rule, and can contradict a choice of source all the same.
        contestable = [
            check.claims[claim_id]
            for claim_id, outcome in outcomes.items()
            if not outcome.issues or claim_id in check.work.vouched
        ]
        disputes = await conflicts.find(check, contestable, others, self.library)
        await self.by_meaning(check, outcomes, others)
        for claim_id, found_by_code in disputes.items():
            own = outcomes[claim_id].issues
            # What the editor can fix comes before what only a person can settle.
            if claim_id in check.work.vouched or not any(
                issue.serious and not issue.conflict for issue in own
            ):
                outcomes[claim_id].issues = conflicts.joined(found_by_code, own)

    async def correct_citations(self, check: CheckContext, outcomes: dict[str, _Outcome]) -> None:
        """Offers the right passage for a true figure that cites the wrong one, except in a person's words."""
        for claim_id, outcome in outcomes.items():
            claim, broken = check.claims[claim_id], outcome.rules.breaches
            plain = claim.kind == "fact" and not (
                claim.basis or claim.calculations or claim_id in check.work.vouched
            )
            only_lacks_values = broken and all(
                violation.missing and not violation.in_words for violation in broken
            )
            if plain and only_lacks_values and (sole := await sole_evidence(self.library, claim.text)):
                update = {"recite": (sole.id,), "suggested_fix": "Cite the passage that states it."}
                outcome.issues = [issue.model_copy(update=update) for issue in outcome.issues]

    async def audit_citations(self, check: CheckContext, outcomes: dict[str, _Outcome]) -> None:
        """Finds a document's citations that lead nowhere, and those for which another source is right."""
        catalogue = Catalogue(self.job.task.run_id)
        await catalogue.catch_up(self.job.bus)
        unbacked = []
        for claim_id in (claim_id for claim_id in outcomes if claim_id in check.work.citing):
            claim, outcome = check.claims[claim_id], outcomes[claim_id]
            if dead := [*citations.dead_ends(check, claim, check.work.citing[claim_id], catalogue)]:
                # What the other sources lack may well be in the one that could not be read.
                outcome.issues = dead + [
                    i for i in outcome.issues if i.finding not in ("not_found", "unjudged")
                ]
            elif citations.is_unbacked(outcome.issues, outcome.rules, outcome.score):
                unbacked.append(claim)
        other = await citations.elsewhere(check, unbacked, catalogue, self.library)
        second = await asyncio.to_thread(_by_rules, other, other.unsettled)
        await self.by_meaning(other, second, {claim_id: OtherPassages([], []) for claim_id in second})
        for claim_id in (claim_id for claim_id, outcome in second.items() if outcome.passed):
            own, backing = outcomes[claim_id].issues, other.cited(other.claims[claim_id])
            outcomes[claim_id].issues = [citations.miscited(check, check.claims[claim_id], own, backing)]


async def check_facts(job: ModelJob, work: CheckWork) -> CheckReport:
    run = _FactCheck(job)
    check = CheckContext(work, job.task.brief, {passage.id: passage for passage in work.inline})
    again = [check.claims[claim_id] for claim_id in work.passed if check.claims[claim_id].citations]
    needed = [
        passage for claim in (*check.unsettled, *again) for passage in check.contexts[claim.id].passages
    ]
    needed += [passage for pair in work.decided for passage in pair]
    check.excerpts |= await run.library.read(passage for passage in needed if passage not in check.excerpts)
    others: dict[str, OtherPassages] = {}
    for claim in (*check.unsettled, *again) if work.mode != "rules" else ():
        others[claim.id] = await other_sources.other_passages(check, claim, run.library)
    # A claim that has passed keeps its ruling unless a new source has something to say on it.
    claims = [*check.unsettled, *(claim for claim in again if others[claim.id].news)]
    outcomes = await asyncio.to_thread(_by_rules, check, claims)
    if work.mode != "rules":
        run.general += claim_rules.part_issues(check)
        for claim in (claim for claim in claims if not outcomes[claim.id].issues):
            outcomes[claim.id].issues = [
                *filter(None, [await challenge.superseded(check, claim, run.library)])
            ]
        await run.with_conflicts(check, outcomes, others)
    if work.mode == "full" and check.engine.judges:
        await run.correct_citations(check, outcomes)
    if work.mode == "audit" and work.citing:
        await run.audit_citations(check, outcomes)
    rulings = [
        check.ruling(
            check.claims[claim_id],
            outcome.passed,
            outcome.checked_by,
            outcome.score,
            judge=run.test.judge if run.test and "judge" in outcome.checked_by else "",
            arithmetic=outcome.arithmetic,
        )
        for claim_id, outcome in outcomes.items()
    ]
    issues = [*(issue for outcome in outcomes.values() for issue in outcome.issues), *run.general]
    return check.report(job.task.attempt, issues, rulings, run.test)


def _by_rules(check: CheckContext, claims: list[Claim]) -> dict[str, _Outcome]:
    outcomes = {}
    for claim in claims:
        result, cited = claim_rules.apply_rules(check, claim), check.cited(claim)
        outcomes[claim.id] = _Outcome(
            result,
            claim_rules.claim_issues(check, claim, result),
            overlap(claim.text, cited) if cited and not claim.quoted else None,
            arithmetic=() if claim.calculations else result.arithmetic,
        )
    return outcomes
