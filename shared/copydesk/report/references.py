"""What every rendering says around the claims: reference numbers, marks and the account of the run."""

from collections import Counter
from typing import NamedTuple

from copydesk.contracts.report import Citation, Report, ReportClaim
from copydesk.contracts.sources import Source

_STATUS = {
    "verified": "Verified: every claim is supported by its sources or was accepted by a person.",
    "needs_review": "Needs review: do not publish this until the open items are settled.",
    "running": "Unfinished: the run is still going.",
    "paused": "Unfinished: the run is paused.",
    "failed": "Unfinished: the run failed.",
    "cancelled": "Unfinished: the run was cancelled.",
    "no_evidence": "No evidence: nothing was written.",
}
NO_MODEL = (
    "No model wrote or judged this report. Its sentences are quoted from the sources; code checked their "
    "wording, and their meaning was not judged."
)


class Reference(NamedTuple):
    number: int
    source: Source
    locator: str


class References:
    """One number for each place in a source, in the order of first use."""

    def __init__(self, report: Report) -> None:
        cited = [each for claim in report.claims for each in claim.citations]
        cited += [each for item in report.review for each in item.evidence]
        places = dict.fromkeys((each.source, each.locator) for each in cited if each.source in report.source)
        self._numbers = {place: number for number, place in enumerate(places, 1)}
        self.all = [
            Reference(n, report.source[source], locator) for (source, locator), n in self._numbers.items()
        ]

    def numbers(self, citations: tuple[Citation, ...]) -> list[int]:
        places = {(each.source, each.locator) for each in citations}
        return sorted(self._numbers[place] for place in places if place in self._numbers)


def mark(report: Report, claim: ReportClaim) -> str:
    """What must stand beside a claim that is in doubt, such as `DISPUTED: r1`."""
    if claim.status in ("supported", "accepted"):
        return ""
    items = [item.id for item in report.review if {claim.id, *claim.basis} & set(item.claims)]
    return claim.status.upper() + (f": {', '.join(items)}" if items else "")


def status_line(report: Report) -> str:
    at_rest = report.status in ("verified", "needs_review")
    return _STATUS[report.status] + ("" if at_rest else f" {report.reason}".rstrip())


def account(report: Report) -> str:
    """The run in figures."""
    counts = Counter(claim.status for claim in report.claims)
    originals = [each for each in report.sources if not each.copy_of]
    cited = {
        report.source[c.source].copy_of or report.source[c.source].sha256
        for claim in report.claims
        for c in claim.citations
        if c.source in report.source
    }
    copies = len(report.sources) - len(originals)
    return (
        f"Claims: {', '.join(f'{count} {status}' for status, count in counts.most_common()) or 'none'}. "
        f"Sources: {len(cited)} cited of {len(originals)} read"
        f"{f', not counting {copies} syndicated' if copies else ''}. Cost: ${report.cost_usd:.2f}."
    )


def describe(source: Source) -> str:
    """Its kind and dates."""
    published = f"published {source.published}" if source.published else ""
    copy = "syndicated copy" if source.copy_of else ""
    return ", ".join(filter(None, [source.kind, copy, published, f"retrieved {source.retrieved_at.date()}"]))
