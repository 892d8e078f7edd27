"""What a check found, claim by claim. Every output is made from these."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import get_args

from pydantic import Field

from copydesk.contracts.base import Contract
from copydesk.contracts.report import Citation, Report
from copydesk.contracts.request import Statement
from copydesk.contracts.verdict import AuditFinding
from copydesk.runs.audit import claim_id
from copydesk.text import best_sentence, clip
from copydesk_cli.audit.documents import Manuscript

GRAVEST_FIRST: tuple[AuditFinding, ...] = get_args(AuditFinding)


class Quote(Contract):
    source: str
    locator: str
    published: date | None
    quote: str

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

    @property
    def is_open(self) -> bool:
        return bool(self.problem) and not self.accepted

    @property
    def fails(self) -> bool:
        return self.blocking and not self.accepted

    @property
    def label(self) -> str:
        return self.finding if self.blocking else f"{self.finding} (note)"


def findings(manuscript: Manuscript, report: Report) -> list[Checked]:
    """A sentence that asserts nothing has none."""
    items = {claim: item for item in (*report.suggestions, *report.review) for claim in item.claims}
    blocking = {claim for item in report.review for claim in item.claims}
    found = []
    for position, claimed in enumerate(manuscript.claims):
        claim, item = report.claim[claim_id(position)], items.get(claim_id(position))
        if claim.finding or item:
            shown = item.evidence if item else claim.citations
            told = {
                "blocking": claim.id in blocking,
                "problem": item.problem if item else "",
                "evidence": tuple(_quote(claimed.found.statement.text, each, report) for each in shown),
                "calculations": claim.calculations,
            }
            found.append(_checked(manuscript, position, claim.finding or "could_not_check", told))
    return found


def with_no_source(manuscript: Manuscript, statements: Sequence[Statement]) -> list[Checked]:
    """When nothing that the document cites could be read, and nothing else was given."""
    found = []
    for position, each in enumerate(statements):
        unread = (f"It cites {link}, which could not be read." for link in each.links)
        problem = " ".join([*each.broken, *unread]) or "There is no source to check it against."
        found.append(
            _checked(manuscript, position, "could_not_check", {"blocking": True, "problem": problem})
        )
    return found


def _checked(
    manuscript: Manuscript, position: int, finding: AuditFinding, told: dict[str, object]
) -> Checked:
    where, statement = manuscript.claims[position].found
    place = {"line": int(where), "locator": ""} if where.isdecimal() else {"line": None, "locator": where}
    known = {"document": str(manuscript.path), "position": position, "text": statement.text}
    return Checked.model_validate({**known, **place, "finding": finding, **told})


def _quote(claim: str, citation: Citation, report: Report) -> Quote:
    source = report.source[citation.source]
    said = citation.quote if " | " in citation.quote else best_sentence(claim, citation.quote)
    return Quote(
        source=source.uri, locator=citation.locator, published=source.published, quote=clip(said, 400)
    )


def gravest_first(claims: Iterable[Checked]) -> list[Checked]:
    return sorted(claims, key=lambda each: (not each.blocking, GRAVEST_FIRST.index(each.finding)))


def counts(claims: Iterable[Checked]) -> dict[AuditFinding, int]:
    counted = Counter(each.finding for each in claims)
    return {each: counted[each] for each in GRAVEST_FIRST}
