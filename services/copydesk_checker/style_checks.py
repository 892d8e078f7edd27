"""Checks grammar, style, SEO and any other domain but facts: a judge, and a count of keywords by code."""

from collections.abc import Iterator
from typing import Any, Literal

from copydesk.contracts.draft import Block
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport, Severity
from copydesk.llm.agent import Agent, Form, Text, Unusable, prompt_file
from copydesk.llm.briefing import briefing
from copydesk.llm.model import ModelJob
from copydesk.text import count_mentions, count_words
from copydesk_checker.context import CheckContext

_STUFFING_SHARE = 0.04
_USES_ALWAYS_ALLOWED = 4


class Remark(Form):
    claim: str = ""
    """The claim's id; empty for an issue with the part as a whole."""
    severity: Severity
    problem: Text
    fix: str = ""


class Opinion(Form):
    issues: list[Remark]
    status: Literal["pass", "fail"]


async def check_style(job: ModelJob, work: CheckWork) -> CheckReport:
    check = CheckContext(work, job.task.brief)
    issues = list(_keyword_issues(check)) if work.domain.counts_keywords else []
    judged: list[CheckerIssue] = []
    has_subject = check.brief.keywords or not work.domain.counts_keywords
    by = ["rules"]
    if check.engine.judges and check.unsettled and has_subject:
        by = ["judge"]
        try:
            judged = await _judge(job, check)
        except Unusable as error:
            judged = [check.synthetic(f"The {work.domain.name} judge failed. {error}")]
    # An issue with the whole part fails every claim, so that the judge reads it all again.
    failed = {issue.claim_id for issue in judged if issue.serious}
    rulings = [check.ruling(claim, not failed & {claim.id, None}, by) for claim in check.unsettled]
    return check.report(job.task.attempt, [*issues, *judged], rulings)


def _keyword_issues(check: CheckContext) -> Iterator[CheckerIssue]:
    text = "\n".join(claim.text for claim in check.work.draft.claims.values())
    for keyword in check.brief.keywords:
        uses = count_mentions(text, keyword)
        if not uses:
            problem, fix = (
                f"The keyword “{keyword}” is missing.",
                "Use it once, where it is the natural term.",
            )
            yield check.on_part("major", problem, fix, rule="keyword", current_text=keyword)
        elif uses > max(_USES_ALWAYS_ALLOWED, _STUFFING_SHARE * count_words(text)):
            problem = f"The keyword “{keyword}” is used {uses} times."
            yield check.on_part("minor", problem, "Use it less often.", rule="stuffing")


async def _judge(job: ModelJob, check: CheckContext) -> list[CheckerIssue]:
    asked = {claim.id: claim for claim in check.unsettled}

    def accept(form: Opinion) -> list[CheckerIssue]:
        if unknown := [
            remark.claim for remark in form.issues if remark.claim and remark.claim not in check.placed
        ]:
            raise ValueError(f"there is no claim {unknown[0]}")
        issues = [
            check.on_claim(check.claims[remark.claim], remark.severity, remark.problem, remark.fix)
            if remark.claim
            else check.on_part(remark.severity, remark.problem, remark.fix)
            for remark in form.issues
        ]
        verdict = CheckerVerdict(status=form.status, attempt=1, summary="", issues=tuple(issues))
        return [issue for issue in verdict.issues if issue.claim_id is None or issue.claim_id in asked]

    def shown(block: Block) -> list[Any]:
        texts = [{c.id: c.text} if c.id in asked else c.text for c in block.claims]
        width = block.columns
        return [texts[at : at + width] for at in range(0, len(texts), width)] if width else texts

    draft = [
        {block.kind: shown(block)}
        for block in check.work.draft.blocks
        if any(claim.id in asked for claim in block.claims)
    ]
    settings = job.settings
    agent = Agent(
        job,
        role="checker",
        model=job.task.options.model or settings.model_of_the_panel,
        max_tokens=settings.checker_max_tokens,
        instructions=prompt_file(__package__, "panel"),
        journal=job.journal,
    )
    known = {**briefing(check.brief, voice=True), "domain": check.work.domain.name, "draft": draft}
    return await agent.run(known, Opinion, accept, {"claim": [*asked, ""]})
