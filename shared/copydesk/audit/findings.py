"""What a check found, claim by claim. Every output is made from these."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal, get_args

from pydantic import Field

from copydesk.audit.layout import Layout
from copydesk.contracts.base import Contract
from copydesk.contracts.report import Citation, Report, ReportClaim
from copydesk.contracts.request import Statement
from copydesk.contracts.tables import sparse
from copydesk.contracts.verdict import AuditFinding
from copydesk.pipelines.engines import abilities_of
from copydesk.report.references import caveats, judge_record
from copydesk.runs.audit import claim_id
from copydesk.text import best_sentence, clip

GRAVEST_FIRST: tuple[AuditFinding, ...] = get_args(AuditFinding)
_NOT_JUDGED = (
    "Meaning was not judged: no model was used, so only figures, dates, quotations and wording were compared."
)


class Quote(Contract):
    source: str
    locator: str
    published: date | None
    quote: str
    passage: str = ""
    """Its id."""

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, self.locator, str(self.published or "")]))
        return f"{self.quote} ({place})"


class Checked(Contract):
    document: str
    position: int = Field(exclude=True)
    """Among the document's claims."""
    line: int | None
    locator: str
    """Where the file has no lines."""
    text: str
    finding: AuditFinding
    blocking: bool = False
    accepted: bool = False
    """The baseline has it."""
    problem: str = ""
    evidence: tuple[Quote, ...] = ()
    calculations: tuple[str, ...] = ()
    review: Literal["", "accepted", "reworded", "dropped"] = sparse("")
    """What a person has made of it since."""

    @property
    def is_open(self) -> bool:
        return bool(self.problem) and not self.accepted

    @property
    def fails(self) -> bool:
        return self.blocking and not self.accepted

    @property
    def label(self) -> str:
        return self.review or (
            f"{self.finding} (note)" if self.problem and not self.blocking else self.finding
        )


def findings(layout: Layout, report: Report) -> list[Checked]:
    """A sentence that asserts nothing has none."""
    items = {claim: item for item in (*report.suggestions, *report.review) for claim in item.claims}
    blocking = {claim for item in report.review for claim in item.claims}
    found = []
    for position, sentence in enumerate(layout.claims):
        claim, item = report.claim.get(claim_id(position)), items.get(claim_id(position))
        if claim is None:
            dropped: dict[str, object] = {"review": "dropped", "problem": "It was dropped in review."}
            found.append(_checked(layout, position, "could_not_check", dropped))
        elif claim.finding or item:
            shown = item.evidence if item else claim.citations
            told = {
                "blocking": claim.id in blocking,
                "problem": item.problem if item else "",
                "evidence": tuple(_quote(sentence.text, each, report) for each in shown),
                "calculations": claim.calculations,
            }
            if report.decisions and not item:
                told |= _reviewed(sentence.text, claim)
            found.append(_checked(layout, position, claim.finding or "could_not_check", told))
    return found


def _reviewed(written: str, claim: ReportClaim) -> dict[str, str]:
    """The document itself still has the old words, so a new wording stays a problem of it."""
    if claim.text.split() != written.split():
        return {"review": "reworded", "problem": f"In review it became: {claim.text}"}
    return {"review": "accepted"} if claim.status == "accepted" else {}


def notes_on(report: Report) -> list[str]:
    """How far the check went."""
    if not abilities_of(report.engine).judges:
        return [_NOT_JUDGED]
    return [*filter(None, [*caveats(report), judge_record(report)])]


def with_no_source(layout: Layout, statements: Sequence[Statement]) -> list[Checked]:
    """When nothing that the document cites could be read, and nothing else was given."""
    found = []
    for position, each in enumerate(statements):
        unread = (f"It cites {link}, which could not be read." for link in each.links)
        problem = " ".join([*each.broken, *unread]) or "There is no source to check it against."
        found.append(_checked(layout, position, "could_not_check", {"blocking": True, "problem": problem}))
    return found


def _checked(layout: Layout, position: int, finding: AuditFinding, told: dict[str, object]) -> Checked:
    where, text = layout.claims[position].where, layout.claims[position].text
    place = {"line": int(where), "locator": ""} if where.isdecimal() else {"line": None, "locator": where}
    known = {"document": layout.name, "position": position, "text": text}
    return Checked.model_validate({**known, **place, "finding": finding, **told})


def _quote(claim: str, citation: Citation, report: Report) -> Quote:
    source = report.source.get(citation.source)
    said = citation.quote if " | " in citation.quote else best_sentence(claim, citation.quote)
    return Quote(
        source=source.uri if source else "the request",
        locator=citation.locator,
        published=source.published if source else None,
        quote=clip(said, 400),
        passage=citation.passage,
    )


def gravest_first(claims: Iterable[Checked]) -> list[Checked]:
    return sorted(claims, key=lambda each: (not each.blocking, GRAVEST_FIRST.index(each.finding)))


def counts(claims: Iterable[Checked]) -> dict[AuditFinding, int]:
    counted = Counter(each.finding for each in claims)
    return {each: counted[each] for each in GRAVEST_FIRST}
