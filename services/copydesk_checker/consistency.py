"""Finds where a document disagrees with itself, which a judge of single claims cannot see."""

from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.llm.agent import Form, Text, Unusable
from copydesk.llm.briefing import briefing
from copydesk.llm.model import ModelJob
from copydesk.service.library import Library
from copydesk.text import clip
from copydesk_checker.context import CheckContext, with_issues
from copydesk_checker.side_agent import side_agent

_RULE = "consistency"


class Pair(Form):
    first: str
    """A sentence's id."""
    second: str
    problem: Text
    """Why they cannot both be true, in one sentence that has no ids."""


class Contradictions(Form):
    pairs: list[Pair]


async def with_contradictions(job: ModelJob, work: CheckWork, report: CheckReport) -> CheckReport:
    """Add the totals that do not add up and, with a judge, the sentences that cannot both be true."""
    check = CheckContext(work, job.task.brief)
    issues = [
        check.on_claim(claim, "major", problem, "Correct the table.", rule=_RULE, finding="contradicted")
        for claim in check.unsettled
        if (statement := work.statements.get(claim.id)) and (problem := statement.miscounted)
    ]
    if await _needs_reading(job, check):
        try:
            issues += await _read(
                job, check, {ruling.claim_id for ruling in report.rulings if not ruling.passed}
            )
        except Unusable as error:
            # Claims that passed would not be looked at again, and the reading would never be made.
            cause = check.synthetic(f"The reading for contradictions failed. {error}")
            return with_issues(report, [*issues, cause], {claim.id for claim in check.unsettled})
    return with_issues(report, issues, {str(issue.claim_id) for issue in issues})


async def _needs_reading(job: ModelJob, check: CheckContext) -> bool:
    """A checked document needs it, and a report that is too long for the judge to see at once."""
    work, claims = check.work, check.work.draft.claims
    if not (check.engine.judges and check.unsettled) or work.mode == "rules" or work.inline:
        return False
    if work.mode == "audit":
        return len(claims) + len(work.earlier) > 1
    if len(claims) > job.settings.judge_batch:
        return True
    cited = await Library(job).read(passage for claim in claims.values() for passage in claim.citations)
    return sum(len(excerpt.passage.text) for excerpt in cited.values()) > job.settings.evidence_chars


async def _read(job: ModelJob, check: CheckContext, failed: set[str]) -> list[CheckerIssue]:
    work = check.work
    texts = {f"earlier-{number}": text for number, text in enumerate(work.earlier, 1)}
    for claim in work.draft.claims.values():
        statement = work.statements.get(claim.id)
        under = statement.about if statement else check.under(check.contexts[claim.id].under)
        texts[claim.id] = f"{under}: {claim.text}" if under else claim.text
    asked = {claim.id: claim for claim in check.unsettled}
    order = {key: at for at, key in enumerate(texts)}

    def accept(form: Contradictions) -> list[CheckerIssue]:
        issues = []
        for pair in form.pairs:
            if pair.first == pair.second or not {pair.first, pair.second} <= texts.keys():
                raise ValueError("a pair needs the ids of two different sentences")
            # The one that its sources have failed is at fault. Otherwise the later one is flagged.
            other, flagged = sorted(
                (pair.first, pair.second), key=lambda key: (key in asked, key in failed, order[key])
            )
            if flagged in asked:
                problem = f"The document also says “{clip(texts[other], 300)}” {pair.problem}"
                fix = "Correct it, or say how the two differ."
                issues.append(
                    check.on_claim(asked[flagged], "major", problem, fix, rule=_RULE, finding="contradicted")
                )
        return issues

    agent = side_agent(job, "consistency", "consistency")
    known = {
        **briefing(check.brief),
        "other_sentences": {key: text for key, text in texts.items() if key not in asked},
        "sentences": {key: texts[key] for key in asked},
    }
    return await agent.run(known, Contradictions, accept)
