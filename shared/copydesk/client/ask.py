"""Further questions: each is a small run of its own, on the sources of the run that it follows."""

from copydesk.contracts.ask import ASK, ASK_BUDGET_USD, Ask, Reply, ReplyCitation, ReplySentence
from copydesk.contracts.report import Report, ReportBlock, ReportClaim
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.report.labels import Labels
from copydesk.report.references import attribution, caveats
from copydesk.runs.state import RunState


def request_for(followed: RunState, ask: Ask) -> ResearchRequest:
    """Build the request that answers a further question on a run."""
    earlier = followed.request
    return ResearchRequest(
        id=ask.id,
        question=ask.question,
        pipeline=ASK,
        urgent=True,
        follows=followed.run_id,
        sources=(SourceRef(run=followed.run_id),),
        subjects=(followed.plan.subjects if followed.plan else earlier.subjects)[:8],
        language=earlier.language,
        audience=earlier.audience,
        voice=earlier.voice,
        nli=earlier.nli,
        engine=ask.engine or earlier.engine,
        budget_usd=ask.budget_usd or ASK_BUDGET_USD,
        within_default_budget=ask.budget_usd is None,
    )


def _lines(report: Report, block: ReportBlock) -> list[ReportClaim]:
    """A block's claims. A table gives its filled cells, each after the names of its row and column."""
    claims = [report.claim[key] for key in block.claims]
    if not block.columns:
        return claims
    lines = []
    for at, cell in enumerate(claims[block.columns :], block.columns):
        if (column := at % block.columns) and cell.kind != "prose":
            names = ", ".join(name.text for name in (claims[at - column], claims[column]) if name.text != "—")
            text = ": ".join(filter(None, [names, cell.text]))
            lines.append(cell.model_copy(update={"text": text, "quoted": False}))
    return lines


def reply_of(report: Report) -> Reply:
    """Turn the report of a further question into its short answer."""
    claims = (claim for block in report.blocks if block.level in (0, 3) for claim in _lines(report, block))
    say = Labels(report.language)
    return Reply(
        run_id=report.run_id,
        question=report.question,
        status=report.status,
        reason=report.reason,
        sentences=tuple(
            ReplySentence(
                text=f"{claim.text} ({attribution(claim, say)})" if claim.reviewers_word else claim.text,
                kind=claim.kind,
                status=claim.status,
                quoted=claim.quoted,
                citations=tuple(
                    ReplyCitation(
                        source=report.source[citation.source].address,
                        locator=citation.locator,
                        quote=citation.quote,
                        passage=citation.passage,
                    )
                    for citation in claim.citations
                ),
            )
            for claim in claims
        ),
        gaps=report.gaps,
        caveats=tuple(caveats(report)) if report.claims else (),
        cost_usd=report.cost_usd,
    )
