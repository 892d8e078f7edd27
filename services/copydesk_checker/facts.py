"""The facts domain: rules, then the support score and the search for conflicts, then the judge."""

import asyncio
from dataclasses import dataclass, field

from copydesk.bus.library import Catalogue
from copydesk.contracts.draft import Claim
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport, JudgeTest
from copydesk.llm.agent import Unusable
from copydesk.llm.model import ModelJob
from copydesk.rules import Examination
from copydesk.rules.find_evidence import sole_evidence
from copydesk.service.library import Library
from copydesk_checker import citations, conflicts, rivals, rulebook
from copydesk_checker.case import Case
from copydesk_checker.judge import Judge
from copydesk_checker.scoring import Scores

_CLEAR_LEAD = 0.25


@dataclass
class _Findings:
    examined: dict[str, Examination]
    issues: dict[str, list[CheckerIssue]]
    by: dict[str, list[str]]
    general: list[CheckerIssue] = field(default_factory=list)
    unruled: set[str] = field(default_factory=set)
    test: JudgeTest | None = None
    batches: int = 0


async def check(job: ModelJob, work: CheckWork) -> CheckReport:
    library = Library(job)
    case = Case(work, job.task.brief, {each.id: each for each in work.inline})
    again = [case.claims[each] for each in work.passed if case.claims[each].citations]
    needed = [each for claim in (*case.unsettled, *again) for each in case.contexts[claim.id].passages]
    needed += [each for pair in work.decided for each in pair]
    case.excerpts |= await library.read(each for each in needed if each not in case.excerpts)
    others: dict[str, rivals.Rivals] = {}
    for claim in (*case.unsettled, *again) if work.mode != "rules" else ():
        others[claim.id] = await rivals.rivals_of(case, claim, library)
    # A claim that has passed keeps its ruling unless a new source has something to say on it.
    claims = [*case.unsettled, *(each for each in again if others[each.id].news)]
    found = await asyncio.to_thread(_by_rules, case, claims)
    scores = Scores(job, case)
    if work.mode != "rules":
        found.general += rulebook.part_issues(case)
        await _weigh(job, case, claims, others, scores, found)
    if work.mode == "full" and case.engine.judges:
        await _offer_mends(case, claims, library, found)
    if work.mode == "audit" and work.citing:
        await _audit_citations(job, case, [c for c in claims if c.id in work.citing], scores, found)
    rulings = [
        case.ruling(
            claim,
            claim.id not in found.unruled and not any(each.serious for each in found.issues[claim.id]),
            found.by[claim.id],
            scores.known.get(claim.id),
            judge=found.test.judge if found.test and "judge" in found.by[claim.id] else "",
            arithmetic=() if claim.calculations else found.examined[claim.id].arithmetic,
        )
        for claim in claims
    ]
    issues = [*(each for own in found.issues.values() for each in own), *found.general]
    return case.report(job.task.attempt, issues, rulings, found.test)


def _by_rules(case: Case, claims: list[Claim]) -> _Findings:
    examined = {claim.id: rulebook.examination(case, claim) for claim in claims}
    issues = {claim.id: rulebook.claim_issues(case, claim, examined[claim.id]) for claim in claims}
    return _Findings(examined, issues, {claim.id: ["rules"] for claim in claims})


async def _weigh(
    job: ModelJob,
    case: Case,
    claims: list[Claim],
    others: dict[str, rivals.Rivals],
    scores: Scores,
    found: _Findings,
) -> None:
    # A person may have overridden a rule, and can contradict a choice of source all the same.
    contestable = [each for each in claims if not found.issues[each.id] or each.id in case.work.vouched]
    disputes = await _disputes(case, contestable, others, Library(job))
    await _by_meaning(job, case, claims, others, scores, found)
    for claim_id, by_figures in disputes.items():
        own = found.issues[claim_id]
        # What the editor can fix comes before what only a person can settle.
        if claim_id in case.work.vouched or not any(each.serious and not each.conflict for each in own):
            found.issues[claim_id] = conflicts.joined(by_figures, own)


async def _by_meaning(
    job: ModelJob,
    case: Case,
    claims: list[Claim],
    others: dict[str, rivals.Rivals],
    scores: Scores,
    found: _Findings,
) -> None:
    """The judge on each claim that breaks no rule or, with no judge, the doubts and the score."""
    await scores.of(claims)
    sound = [claim for claim in claims if not found.issues[claim.id]]
    if case.engine.judges:
        doubts = {key: each.doubts for key, each in found.examined.items()}
        await _judge(Judge(job, case, others, scores.of, doubts), sound, found)
        return
    for claim in sound:
        examined = found.examined[claim.id]
        found.issues[claim.id] = rulebook.notes(case, claim, examined)
        # Shared words say less than a figure that is tied to its cell, or a doubt that names its cause.
        if case.work.mode == "audit" and claim.id in scores.known and not (examined.bound or examined.doubts):
            found.issues[claim.id] = scores.issues(claim)
            found.by[claim.id].append("score")


async def _offer_mends(case: Case, claims: list[Claim], library: Library, found: _Findings) -> None:
    """A true figure may only cite the wrong passage. A person's words are never cited anew."""
    for claim in claims:
        breaches = found.examined[claim.id].breaches
        plain = claim.kind == "fact" and not (
            claim.basis or claim.calculations or claim.id in case.work.vouched
        )
        lacks_values = breaches and all(each.value for each in breaches)
        if plain and lacks_values and (sole := await sole_evidence(library, claim.text)):
            mend = {
                "recite": tuple(each.id for each in sole),
                "suggested_fix": "Cite the passage that states it.",
            }
            found.issues[claim.id] = [each.model_copy(update=mend) for each in found.issues[claim.id]]


async def _audit_citations(
    job: ModelJob, case: Case, claims: list[Claim], scores: Scores, found: _Findings
) -> None:
    catalogue = Catalogue(job.task.run_id)
    await catalogue.catch_up(job.bus)
    unbacked = []
    for claim in claims:
        own = found.issues[claim.id]
        if dead := [*citations.dead_ends(case, claim, case.work.citing[claim.id], catalogue)]:
            # What the other sources lack may well be in the one that could not be read.
            found.issues[claim.id] = dead + [each for each in own if each.finding != "not_found"]
        elif citations.is_unbacked(own):
            unbacked.append(claim)
    other = await citations.elsewhere(case, unbacked, catalogue, Library(job))
    second, rescored = await asyncio.to_thread(_by_rules, other, other.unsettled), Scores(job, other)
    second.test, second.batches = found.test, found.batches
    alone = {each.id: rivals.Rivals([], []) for each in other.unsettled}
    await _by_meaning(job, other, other.unsettled, alone, rescored, second)
    found.test = second.test
    for claim in other.unsettled:
        own, theirs = found.issues[claim.id], second.issues[claim.id]
        if claim.id in second.unruled or any(each.serious or each.finding for each in theirs):
            continue
        # The score is too rough to call a citation wrong for a small difference.
        lead = rescored.known.get(claim.id, 1) - scores.known.get(claim.id, 0)
        if any(each.serious for each in own) or second.examined[claim.id].bound or lead > _CLEAR_LEAD:
            found.issues[claim.id] = [
                citations.miscited(case, case.claims[claim.id], own, other.cited(claim))
            ]


async def _disputes(
    case: Case, claims: list[Claim], others: dict[str, rivals.Rivals], library: Library
) -> dict[str, list[CheckerIssue]]:
    """Once one source differs, the search is widened, so that a person is offered every value."""
    nearest = {each.id: [*others[each.id].news, *others[each.id].others] for each in claims}
    disputed = await asyncio.to_thread(
        lambda: [c for c in claims if conflicts.by_figures(case, c, nearest[c.id])]
    )
    found = {}
    for claim in disputed:
        wider = await rivals.search(case, claim, library, rivals.EVERY_SIDE)
        found[claim.id] = await asyncio.to_thread(
            conflicts.by_figures, case, claim, nearest[claim.id] + wider
        )
    return found


async def _judge(judge: Judge, claims: list[Claim], found: _Findings) -> None:
    for batch in judge.batches(claims):
        found.batches += 1
        so_far = found.test or JudgeTest()
        try:
            issues, test = await judge.rule(batch, found.batches, judge.case.work.plant - so_far.planted)
        except Unusable as error:
            found.general.append(judge.case.synthetic(f"The fact judge failed. {error}"))
            found.unruled |= {claim.id for claim in batch}
            continue
        found.issues |= issues
        found.test = so_far + test
        for claim in batch:
            found.by[claim.id].append("judge")
