"""The evidence panel that `report.html` shows when a claim is selected."""

from collections.abc import Iterator
from dataclasses import replace

from copydesk.contracts.draft import is_sound
from copydesk.contracts.report import Citation, ReportClaim
from copydesk.report.highlights import highlighted
from copydesk.report.page import Block, Span, line, with_code_and_bold
from copydesk.report.publishing import is_public
from copydesk.report.references import cite, items_on, place_in
from copydesk.report.view import ReportView

_CHECKS = ("rules", "exact", "score", "nli", "judge", "person")


def panels(view: ReportView) -> dict[str, list[Block]]:
    """Each claim's panel, by id. Prose has none, nor has a published claim with only private sources."""
    make = _published if view.publish else _working
    return {claim.id: blocks for claim in view.report.claims if (blocks := list(make(view, claim)))}


def _published(view: ReportView, claim: ReportClaim) -> Iterator[Block]:
    """A claim's panel in the published version: only its passages from public sources."""
    sources = view.report.source
    public = [
        citation
        for citation in claim.citations
        if citation.source in sources and is_public(sources[citation.source])
    ]
    if public:
        yield Block("paragraph", (line(view.wording(claim)),))
        yield from _passages(view, claim, public)


def _working(view: ReportView, claim: ReportClaim) -> Iterator[Block]:
    """A claim's panel in the working version: status, open items, passages, basis and checks."""
    report, say = view.report, view.labels
    if claim.kind == "prose" and claim.status == "supported":
        return
    advised = claim.kind == "judgement" and claim.status == "supported"
    standing = say("advice_checked") if advised else say(claim.status).capitalize()
    status = line(Span(standing, "strong"), Span(claim.id, "quiet"))
    yield Block("notice", (status,), tone="good" if is_sound(claim.status) else "bad")
    said = Span(view.wording(claim))
    yield Block("paragraph", (line(with_code_and_bold(said)),))
    items = [*items_on(report, claim), *(item for item in report.suggestions if claim.id in item.claims)]
    for item in map(view.item, items):
        yield replace(item, lines=item.lines[:1], anchor="")
    item_evidence = [side for item in items if claim.id in item.claims for side in item.evidence]
    yield from _passages(view, claim, list(dict.fromkeys([*claim.citations, *item_evidence])))
    beneath = [report.claim[each] for each in claim.basis if each in report.claim]
    lists = {
        "rests_on": [
            line(Span(f"{claim.id}:", "quiet", f"#claim-{claim.id}"), claim.text) for claim in beneath
        ],
        "calculation": [line(calculation) for calculation in claim.calculations],
        "checks": [line(say(f"by_{check}")) for check in _CHECKS if check in claim.checked_by],
    }
    for name, lines in lists.items():
        if lines:
            yield Block("heading", (line(say(name)),), level=3)
            yield Block("list", tuple(lines), tone="good" if name == "checks" else "")
    if claim.status == "supported" and not {"judge", "nli"} & set(claim.checked_by):
        yield Block("paragraph", (line(Span(say("not_judged"), "quiet")),))


def _passages(view: ReportView, claim: ReportClaim, citations: list[Citation]) -> Iterator[Block]:
    """The cited passages, each with the claim's words highlighted and with its reference."""
    report = view.report
    if citations:
        yield Block("heading", (line(view.labels("evidence")),), level=3)
    beneath = [report.claim[each] for each in claim.basis if each in report.claim]
    for citation in citations:
        # A claim that reasons from others shares few words with their passages; those others share more.
        users = [claim.text for claim in beneath if citation in claim.citations] or [claim.text]
        lines = [highlighted(citation.quote, users)]
        if source := report.source.get(citation.source):
            place = place_in(source, citation.locator)
            lines.append(cite(report, source, place, view.labels, publish=view.publish))
        yield Block("passage", tuple(lines))
