"""The facts domain: rules, then the support score and the search for conflicts, then the judge."""

import asyncio
import threading
from functools import cache

from copydesk.agents.loop import Unusable
from copydesk.bus.job import Job, TaskFailure
from copydesk.bus.library import Library
from copydesk.contracts.draft import Claim
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport, Severity
from copydesk_checker import conflicts, judge, rulebook
from copydesk_checker.case import Case
from copydesk_checker.support import DEFAULT_NLI_MODEL, THRESHOLD, NliUnavailable, Scorer

_one_at_a_time = threading.Lock()


async def check(job: Job, work: CheckWork) -> CheckReport:
    library = Library(job)
    case = Case(work, job.task.brief, {each.id: each for each in work.inline})
    again = [case.claims[each] for each in work.passed if case.claims[each].citations]
    claims = [*case.unsettled, *again]
    case.excerpts |= await library.read(
        each for claim in claims for each in claim.citations if each not in case.excerpts
    )
    issues = await asyncio.to_thread(
        lambda: {claim.id: rulebook.claim_issues(case, claim) for claim in claims}
    )
    by = {claim.id: ["rules"] for claim in claims}
    if work.mode == "rules":
        rulings = [case.ruling(claim, not issues[claim.id], by[claim.id]) for claim in claims]
        return case.report(job.task.attempt, [each for found in issues.values() for each in found], rulings)

    scores = await asyncio.to_thread(_scores, job, case, claims)
    sound = [claim for claim in claims if not issues[claim.id]]
    rivals = {claim.id: await conflicts.rivals_of(case, claim, library) for claim in sound}
    disputes = await asyncio.to_thread(
        lambda: {c.id: conflicts.by_figures(case, c, rivals[c.id]) for c in sound}
    )
    general = list(rulebook.part_issues(case))
    # A claim that has passed keeps its ruling unless a new source has something to say on it.
    kept = {claim.id for claim in again if not (issues[claim.id] or rivals[claim.id])}
    sound = [claim for claim in sound if claim.id not in kept]
    if job.task.brief.engine == "claude":
        for number, batch in enumerate(judge.batches(case, sound, job.settings), 1):
            try:
                for claim_id, found in (await judge.rule(job, case, batch, rivals, scores, number)).items():
                    issues[claim_id] = found
                    by[claim_id].append("judge")
            except Unusable as error:
                general.append(case.synthetic(f"The fact judge failed. {error}"))
        unruled = {claim.id for claim in sound if "judge" not in by[claim.id]}
    else:
        unruled = set()
        for claim in sound if work.mode == "audit" else ():
            if claim.id in scores:
                issues[claim.id] = _weakly_supported(case, claim, scores[claim.id])
                by[claim.id].append("score")
    for claim_id, found in issues.items():
        # What the editor can fix comes before what only a person can settle.
        if (dispute := disputes.get(claim_id)) and not any(
            each.serious and not each.conflict for each in found
        ):
            issues[claim_id] = [dispute]
    rulings = [
        case.ruling(
            claim,
            claim.id not in unruled and not any(each.serious for each in issues[claim.id]),
            by[claim.id],
            scores.get(claim.id),
        )
        for claim in claims
        if claim.id not in kept
    ]
    return case.report(
        job.task.attempt, [*(each for found in issues.values() for each in found), *general], rulings
    )


def _scores(job: Job, case: Case, claims: list[Claim]) -> dict[str, float]:
    model = job.settings.nli_model or (DEFAULT_NLI_MODEL if job.task.brief.nli else None)
    with _one_at_a_time:
        try:
            scorer = _scorer(model)
        except NliUnavailable as error:
            raise TaskFailure("setup", str(error)) from error
        return {
            claim.id: round(
                scorer.score(claim.text, [f"{each.context}\n{each.passage.text}".strip() for each in cited]),
                4,
            )
            for claim in claims
            if (cited := case.cited(claim)) and not claim.quoted
        }


@cache
def _scorer(model: str | None) -> Scorer:
    return Scorer(model)


def _weakly_supported(case: Case, claim: Claim, score: float) -> list[CheckerIssue]:
    """The score is often wrong near its threshold, so only a far lower one is serious."""
    if score >= THRESHOLD:
        return []
    severity: Severity = "major" if score < THRESHOLD / 2 else "minor"
    problem = f"The closest passages give it little support (score {score:.2f})."
    fix = "Check it against the source, or cite another."
    return [case.on_claim(claim, severity, problem, fix, rule="support", source=claim.citations[0])]
