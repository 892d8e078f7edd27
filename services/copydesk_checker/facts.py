"""The facts domain: rules, then the support score and the search for conflicts, then the judge."""

import asyncio
from dataclasses import dataclass, field

from copydesk.agents.loop import Unusable
from copydesk.bus.job import Job
from copydesk.bus.library import Library
from copydesk.contracts.draft import Claim
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport, JudgeTest
from copydesk_checker import conflicts, rivals, rulebook
from copydesk_checker.case import Case
from copydesk_checker.judge import Judge
from copydesk_checker.scoring import Scores


@dataclass
class _Findings:
    issues: dict[str, list[CheckerIssue]]
    by: dict[str, list[str]]
    general: list[CheckerIssue] = field(default_factory=list)
    unruled: set[str] = field(default_factory=set)
    test: JudgeTest | None = None


async def check(job: Job, work: CheckWork) -> CheckReport:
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
    found = _Findings(
        await asyncio.to_thread(lambda: {claim.id: rulebook.claim_issues(case, claim) for claim in claims}),
        {claim.id: ["rules"] for claim in claims},
    )
    scores = Scores(job, case)
    if work.mode != "rules":
        found.general += rulebook.part_issues(case)
        await _weigh(job, case, claims, others, scores, found)
    rulings = [
        case.ruling(
            claim,
            claim.id not in found.unruled and not any(each.serious for each in found.issues[claim.id]),
            found.by[claim.id],
            scores.known.get(claim.id),
            judge=found.test.judge if found.test and "judge" in found.by[claim.id] else "",
        )
        for claim in claims
    ]
    issues = [*(each for own in found.issues.values() for each in own), *found.general]
    return case.report(job.task.attempt, issues, rulings, found.test)


async def _weigh(
    job: Job,
    case: Case,
    claims: list[Claim],
    others: dict[str, rivals.Rivals],
    scores: Scores,
    found: _Findings,
) -> None:
    await scores.of(claims)
    sound = [claim for claim in claims if not found.issues[claim.id]]
    # A person may have overridden a rule, and can contradict a choice of source all the same.
    contestable = [each for each in claims if not found.issues[each.id] or each.id in case.work.vouched]
    disputes = await _disputes(case, contestable, others, Library(job))
    if case.engine.judges:
        await _judge(Judge(job, case, others, scores.of), sound, found)
    elif case.work.mode == "audit":
        for claim in (each for each in sound if each.id in scores.known):
            found.issues[claim.id] = scores.issues(claim)
            found.by[claim.id].append("score")
    for claim_id, by_figures in disputes.items():
        own = found.issues[claim_id]
        # What the editor can fix comes before what only a person can settle.
        if claim_id in case.work.vouched or not any(each.serious and not each.conflict for each in own):
            found.issues[claim_id] = conflicts.joined(by_figures, own)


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
    for number, batch in enumerate(judge.batches(claims), 1):
        so_far = found.test or JudgeTest()
        try:
            issues, test = await judge.rule(batch, number, judge.case.work.plant - so_far.planted)
        except Unusable as error:
            found.general.append(judge.case.synthetic(f"The fact judge failed. {error}"))
            found.unruled |= {claim.id for claim in batch}
            continue
        found.issues |= issues
        found.test = so_far + test
        for claim in batch:
            found.by[claim.id].append("judge")
