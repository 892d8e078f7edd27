"""Reads a report against the pages that it cites, for what is true to its passage and still misleads."""

from collections.abc import Iterable
from itertools import accumulate
from math import ceil

from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.llm.agent import Form, Text, Unusable
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool
from copydesk.llm.model import ModelJob
from copydesk.service.library import Library
from copydesk_checker.context import CheckContext, with_issues
from copydesk_checker.side_agent import side_agent

_PASSAGES_AROUND = 10
_PAGES_SIZE = 3
"""For one request, in multiples of the setting `evidence_chars`."""


class Omission(Form):
    sentence: str
    """Its id."""
    passage: str
    """The id of the passage that shows what it leaves out."""
    problem: Text
    """What a reader would believe, beside what the sources say. It has no ids."""
    fix: Text


class Omissions(Form):
    misleading: list[Omission]


async def with_omissions(job: ModelJob, work: CheckWork, report: CheckReport) -> CheckReport:
    """An authored report is read once, at its first check. The judge rules on the corrections."""
    check = CheckContext(work, job.task.brief)
    if not (work.part.authored and work.mode == "full" and check.engine.judges) or work.settled:
        return report
    cited = (passage for claim in check.unsettled for passage in claim.citations)
    pages = await Library(job).read(cited, around=_PASSAGES_AROUND)
    batches = _batches(pages.values(), _PAGES_SIZE * job.settings.evidence_chars)
    # It would add two fifths to the cost of a long report on the user's own documents.
    if len(batches) > 1 and not check.brief.web:
        return report
    issues: dict[str, CheckerIssue] = {}
    try:
        for number, some in enumerate(batches):
            issues = await _read(job, check, some, number) | issues
    except Unusable as error:
        # If any claim passed, the reading would never be made.
        cause = check.synthetic(f"The reading against the cited pages failed. {error}")
        return with_issues(report, [*issues.values(), cause], check.placed)
    return with_issues(report, [*issues.values()], issues)


def _batches(passages: Iterable[Excerpt], chars: int) -> list[list[Excerpt]]:
    """By source, in the fewest batches of equal size that each have about `chars` at most."""
    ordered = sorted(passages, key=lambda excerpt: excerpt.source.sha256)
    *starts, total = accumulate((len(excerpt.passage.text) for excerpt in ordered), initial=0)
    batches: list[list[Excerpt]] = [[] for _ in range(ceil(total / chars))]
    for start, excerpt in zip(starts, ordered, strict=True):
        batches[start * len(batches) // (total + 1)].append(excerpt)
    return batches


async def _read(
    job: ModelJob, check: CheckContext, pages: list[Excerpt], number: int
) -> dict[str, CheckerIssue]:
    """By claim, what misleads in the light of these pages."""
    pool = EvidencePool(Library(job), job.settings.evidence_chars)
    pool.pin(pages)
    shown = {excerpt.id for excerpt in pages}
    sentences = {}
    for claim in check.unsettled:
        text = ": ".join(filter(None, [check.contexts[claim.id].label, claim.text]))
        cites = ", ".join(pool.alias(passage) for passage in claim.citations if passage in shown)
        sentences[claim.id] = f"{text} [{cites}]" if cites else text

    def issue(found: Omission) -> CheckerIssue:
        passage = pool.excerpt(found.passage)
        if found.sentence not in sentences or passage is None:
            raise ValueError("each entry needs the ids of a sentence and of a passage")
        return check.on_claim(
            check.claims[found.sentence], "major", found.problem, found.fix, source=passage.id
        )

    agent = side_agent(job, "omissions", f"omissions{number}", pool)
    agent.rounds = 1
    known = {**briefing(check.brief), "report": sentences}
    return await agent.run(
        known, Omissions, lambda form: {each.sentence: issue(each) for each in form.misleading}
    )
