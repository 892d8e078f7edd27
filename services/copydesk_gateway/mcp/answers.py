"""What an agent is told about a run: small enough for its context, and plain about what comes next."""

from decimal import Decimal

from pydantic import Field

from copydesk.checking.findings import ClaimResult, counts, gravest_first, headline
from copydesk.contracts.base import Contract
from copydesk.contracts.events import RunStatus
from copydesk.contracts.report import Report, ReportItem
from copydesk.contracts.verdict import AuditFinding
from copydesk.contracts.view import PartView
from copydesk.pipelines.engines import abilities_of
from copydesk.text import best_sentence, clip
from copydesk.usecases import check
from copydesk_gateway.backend import Backend, Run

_ITEMS_SHOWN = 40


class Evidence(Contract):
    source: str
    locator: str
    quote: str


class Sentence(Contract):
    text: str
    line: int | None = None
    """Its line in the draft that was checked."""


class Finding(Contract):
    """An open item of a report."""

    kind: str
    blocking: bool
    problem: str
    sentences: tuple[Sentence, ...]
    evidence: tuple[Evidence, ...]


class DraftFinding(ClaimResult):
    """A checked claim, as `check --format json` gives it, plus the fields that every finding has here."""

    kind: str
    sentences: tuple[Sentence, ...]


class RunSummary(Contract):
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
    findings: tuple[DraftFinding | Finding, ...]
    """The most serious first. The report has any that are left out here."""
    unread: tuple[str, ...]
    """Sources that could not be read in full."""
    counts: dict[AuditFinding, int] = Field(default_factory=dict)
    """For a checked draft: how many claims have each finding."""
    notes: tuple[str, ...] = ()


async def summary_of(backend: Backend, run_id: str) -> RunSummary:
    run, state = await backend.run(run_id), await backend.client.state(run_id)
    report = await backend.client.report_of(state)
    summary = RunSummary(
        run_id=run_id,
        status=run.status,
        next=_next(run),
        stage=run.stage,
        parts=run.parts,
        cost_usd=run.cost_usd,
        budget_usd=run.budget_usd,
        claims=len(report.claims),
        open_items=len(report.review),
        findings=tuple(
            _finding(report, item) for item in [*report.review, *report.suggestions][:_ITEMS_SHOWN]
        ),
        unread=tuple(f"{problem.uri}: {problem.cause}" for problem in report.unread[:_ITEMS_SHOWN]),
    )
    result = await check.result_of(backend.client, state, report) if state.request.is_check else None
    if result is None or result.claims is None:
        return summary
    shown = gravest_first(claim for claim in result.claims if claim.is_open)
    rest = f" Only the first {_ITEMS_SHOWN} findings are listed." if len(shown) > _ITEMS_SHOWN else ""
    advice = " Correct or source the blocking ones, then check again." if shown and shown[0].fails else ""
    return summary.model_copy(
        update={
            "next": f"{headline(result.claims)}.{rest}{advice}",
            "open_items": sum(claim.fails for claim in shown),
            "findings": tuple(map(_draft_finding, shown[:_ITEMS_SHOWN])),
            "counts": counts(result.claims),
            "notes": tuple(result.notes),
        }
    )


def _draft_finding(claim: ClaimResult) -> DraftFinding:
    """Convert a claim's result. Whole passages are left out, to spare the agent's context."""
    quotes = tuple(quote.model_copy(update={"context": ""}) for quote in claim.evidence)
    sentence = Sentence(text=claim.text, line=claim.line)
    return DraftFinding(**dict(claim) | {"evidence": quotes}, kind=claim.finding, sentences=(sentence,))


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


def _finding(report: Report, item: ReportItem) -> Finding:
    sentences = tuple(Sentence(text=report.claim[claim].text) for claim in item.claims)
    about = sentences[0].text if sentences else item.problem
    return Finding(
        kind=item.kind,
        blocking=item in report.review,
        problem=item.problem,
        sentences=sentences,
        evidence=tuple(
            Evidence(
                source=report.source[citation.source].uri,
                locator=citation.locator,
                quote=clip(best_sentence(about, citation.quote), 400),
            )
            for citation in item.evidence
            if citation.source in report.source
        ),
    )
