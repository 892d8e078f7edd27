"""What an agent is told about a run: small enough for its context, and plain about what comes next."""

from collections.abc import Mapping
from decimal import Decimal

from copydesk.contracts.base import Contract
from copydesk.contracts.events import RunStatus
from copydesk.contracts.report import Report, ReportItem
from copydesk.contracts.view import PartView
from copydesk.pipelines.engines import abilities_of
from copydesk.text import best_sentence, clip
from copydesk_gateway.backend import Backend, Run

_ITEMS_SHOWN = 40


class Evidence(Contract):
    source: str
    locator: str
    quote: str


class Sentence(Contract):
    text: str
    line: int | None = None
    """In the draft that was checked."""


class Finding(Contract):
    kind: str
    blocking: bool
    problem: str
    sentences: tuple[Sentence, ...]
    evidence: tuple[Evidence, ...]


class Standing(Contract):
    run_id: str
    status: RunStatus
    next: str
    """What to do now."""
    stage: str
    parts: tuple[PartView, ...]
    cost_usd: Decimal
    budget_usd: Decimal
    claims: int
    open_items: int
    findings: tuple[Finding, ...]
    """The most serious first. The report has any that are left out here."""
    unread: tuple[str, ...]
    """Sources that could not be read in full."""


async def standing_of(backend: Backend, run_id: str, lines: Mapping[str, int] | None = None) -> Standing:
    run, report = await backend.run(run_id), await backend.client.report(run_id)
    items = [*report.review, *report.suggestions][:_ITEMS_SHOWN]
    return Standing(
        run_id=run_id,
        status=run.status,
        next=_next(run),
        stage=run.stage,
        parts=run.parts,
        cost_usd=run.cost_usd,
        budget_usd=run.budget_usd,
        claims=len(report.claims),
        open_items=len(report.review),
        findings=tuple(_finding(report, item, lines or {}) for item in items),
        unread=tuple(f"{each.uri}: {each.cause}" for each in report.unread[:_ITEMS_SHOWN]),
    )


def _next(run: Run) -> str:
    unjudged = " No model was used, so wording was compared and meaning was not judged."
    caveat = "" if abilities_of(run.engine).judges else unjudged
    match run.status:
        case "running":
            return "Call follow_run."
        case "verified":
            return f"No claim is left in doubt. read_report has the text and its references.{caveat}"
        case "needs_review":
            settle = f"A person can settle them with `copydesk review {run.run_id}`."
            return f"Not safe to publish while the blocking findings stand. {settle}{caveat}"
        case "paused":
            return f"{run.reason} Only a person can go on, with `copydesk resume {run.run_id}`."
        case _:
            return f"The run is over. {run.reason}"


def _finding(report: Report, item: ReportItem, lines: Mapping[str, int]) -> Finding:
    sentences = tuple(Sentence(text=report.claim[each].text, line=lines.get(each)) for each in item.claims)
    about = sentences[0].text if sentences else item.problem
    return Finding(
        kind=item.kind,
        blocking=item in report.review,
        problem=item.problem,
        sentences=sentences,
        evidence=tuple(
            Evidence(
                source=report.source[each.source].uri,
                locator=each.locator,
                quote=clip(best_sentence(about, each.quote), 400),
            )
            for each in item.evidence
            if each.source in report.source
        ),
    )
