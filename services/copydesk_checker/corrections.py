"""Corrected wordings for a checked document's failed sentences. Each is checked like any claim."""

from dataclasses import replace

import structlog

from copydesk.contracts.draft import Claim
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport, Correction
from copydesk.llm.agent import Agent, Form, Text, Unusable, prompt_file
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool
from copydesk.llm.model import ModelJob
from copydesk.service.library import Library
from copydesk_checker.context import CheckContext
from copydesk_checker.facts import check_facts

log = structlog.get_logger()


class Wording(Form):
    id: str
    text: Text
    cites: list[str]
    """The ids of the passages that support it."""


class Wordings(Form):
    corrections: list[Wording]


async def with_corrections(job: ModelJob, work: CheckWork, report: CheckReport) -> CheckReport:
    """Give each failed sentence of a checked document a wording that passes, where one is found."""
    check = CheckContext(work, job.task.brief)
    failed = {
        issue.claim_id: issue
        for issue in report.verdict.issues
        if issue.claim_id
        and issue.finding in ("contradicted", "not_found")
        and (issue.source or check.claims[issue.claim_id].citations)
    }
    has_sound_judge = check.engine.judges and not (report.judge_test and report.judge_test.failed)
    if work.mode != "audit" or work.inline or not (failed and has_sound_judge):
        return report
    job = replace(job, journal=job.journal.within("corrections"))
    try:
        proposed = await _propose(job, check, failed)
    except Unusable as error:
        log.warning("check.no_corrections", run_id=job.task.run_id, error=str(error))
        return report
    passed = await _passing(job, work, proposed) if proposed else {}
    issues = tuple(
        issue.model_copy(update={"correction": passed.get(issue.claim_id or "")})
        for issue in report.verdict.issues
    )
    return report.model_copy(update={"verdict": report.verdict.model_copy(update={"issues": issues})})


async def _propose(job: ModelJob, check: CheckContext, failed: dict[str, CheckerIssue]) -> dict[str, Claim]:
    library = Library(job)
    pool = EvidencePool(library, job.settings.evidence_chars)
    shown = {
        key: [issue.source, *issue.passages] if issue.source else check.claims[key].citations
        for key, issue in failed.items()
    }
    pool.pin((await library.read(name for names in shown.values() for name in names)).values())

    def accept(form: Wordings) -> dict[str, Claim]:
        proposed = {}
        for wording in (wording for wording in form.corrections if wording.id in failed):
            claim = check.claims[wording.id]
            citations = tuple(found.id for alias in wording.cites if (found := pool.excerpt(alias)))
            if citations and wording.text != claim.text:
                proposed[claim.id] = claim.model_copy(update={"text": wording.text, "citations": citations})
        return proposed

    agent = Agent(
        job,
        role="checker",
        model=job.task.options.model or job.settings.checker_model,
        max_tokens=job.settings.checker_max_tokens,
        instructions=prompt_file(__package__, "corrections"),
        journal=job.journal,
        evidence=pool,
        is_side_job=True,
    )
    sentences = [
        {"id": key, "text": check.claims[key].text, "problem": issue.problem, "fix": issue.suggested_fix}
        for key, issue in failed.items()
    ]
    return await agent.run({**briefing(check.brief), "sentences": sentences}, Wordings, accept)


async def _passing(job: ModelJob, work: CheckWork, proposed: dict[str, Claim]) -> dict[str, Correction]:
    """Check the wordings in their places in the document, in a fresh context."""
    blocks = tuple(
        block.model_copy(update={"claims": tuple(proposed.get(claim.id, claim) for claim in block.claims)})
        for block in work.draft.blocks
    )
    changes = {
        "draft": work.draft.model_copy(update={"blocks": blocks}),
        "settled": tuple(key for key in work.draft.claims if key not in proposed),
        "citing": {},
        "passed": (),
        "plant": 0,
    }
    report = await check_facts(job, work.model_copy(update=changes))
    return {
        claim.id: Correction(text=claim.text, passages=claim.citations)
        for claim in (proposed[ruling.claim_id] for ruling in report.rulings if ruling.passed)
    }
