"""What a check found, claim by claim. Every output is made from these results."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, get_args

from pydantic import Field

from copydesk.checking import differences
from copydesk.checking.blocks import scaled
from copydesk.checking.differences import Piece
from copydesk.checking.document import CheckedDocument
from copydesk.contracts.base import Contract
from copydesk.contracts.report import Report, ReportClaim, ReportItem
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import sparse
from copydesk.contracts.verdict import AuditFinding, CheckerIssue
from copydesk.runs.audit import claim_id
from copydesk.text import clip, counted

MEANINGS: dict[AuditFinding, str] = {
    "contradicted": "A source, or the document itself, says otherwise.",
    "miscited": "Another source says it, and not the one that is cited.",
    "could_not_check": "What it cites is missing or cannot be read.",
    "not_found": "No source was found that says it.",
    "unjudged": "It breaks no rule, but nothing that can judge its meaning has passed it.",
    "supported": "A source says it.",
}
_GRAVEST_FIRST: tuple[AuditFinding, ...] = get_args(AuditFinding)
_QUOTE_CHARS = 1_000


class Quote(Contract):
    source: str
    locator: str
    published: date | None
    quote: str
    """The passage's sentence that is closest to the claim, or a whole table row."""
    passage: str = ""
    """The passage's id."""
    context: str = sparse("")
    """The whole passage, where `quote` is only a part of it."""
    cells: tuple[tuple[str, str], ...] = sparse(())
    """For a table row: each column's name with its cell, starting with the row's label."""

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.source, self.locator, str(self.published or "")]))

    def __str__(self) -> str:
        return f"{self.quote} ({self.place})"


class Differences(Contract):
    """The words in which a claim and its closest passage differ."""

    claim: tuple[str, ...]
    source: tuple[str, ...]

    def __str__(self) -> str:
        sides = {"the claim": self.claim, "the source": self.source}
        said = (f"{side} has “{'”, “'.join(words)}”" for side, words in sides.items() if words)
        return "; ".join(said) or "no word"


class ClaimResult(Contract):
    document: str
    position: int = Field(default=0, exclude=True)
    """Its index among the document's claims. A finding on the whole document has a negative one."""
    line: int | None
    locator: str
    """Its place, in a file that has no lines."""
    text: str
    finding: AuditFinding
    blocking: bool = False
    """Its finding counts as a problem, and not as a note."""
    accepted: bool = False
    """The baseline has it."""
    problem: str = ""
    evidence: tuple[Quote, ...] = ()
    """For an unjudged claim: the closest passages, closest first."""
    correction: str = sparse("")
    """A wording that has passed the check. Its passages are among the evidence."""
    differences: Differences | None = sparse(None)
    """Only for an unjudged claim."""
    score: float | None = sparse(None)
    """From 0 to 1, for ranking: the lower, the more doubtful."""
    calculations: tuple[str, ...] = ()
    review: Literal["", "accepted", "reworded", "dropped"] = sparse("")
    """What a reviewer has done with it since."""

    @property
    def is_open(self) -> bool:
        """Whether it is shown, as a problem or as a note."""
        return bool(self.problem) and not self.accepted

    @property
    def fails(self) -> bool:
        return self.blocking and not self.accepted

    @property
    def label(self) -> str:
        return self.review or (
            f"{self.finding} (note)" if self.problem and not self.blocking else self.finding
        )

    @property
    def marked(self) -> tuple[list[Piece], list[Piece]]:
        """The claim and its first quote, each split where it differs from the other."""
        closest = self.evidence[0]
        if not closest.cells:
            return differences.compare(self.text, closest.quote)
        row = " ".join([closest.quote, *(cell for _, cell in closest.cells)])
        return differences.missing_from(self.text, row), [Piece(closest.quote, differs=False)]

    @property
    def evidence_lines(self) -> list[str]:
        """Its evidence as plain text, for an output that has no markup."""
        if self.differences:
            return [f"Closest passage: {self.evidence[0]}", f"Differs: {self.differences}"]
        corrected = [f"Correction: {self.correction}"] if self.correction else []
        return [*(f"Evidence: {quote}" for quote in self.evidence), *corrected]


def results_of(
    document: CheckedDocument,
    report: Report,
    issues: Mapping[str, Sequence[CheckerIssue]],
    excerpts: Mapping[str, Excerpt],
) -> list[ClaimResult]:
    """List the result of each claim, in reading order. A sentence that asserts nothing has none.

    `issues` has what the checker said of each claim, by the claim's id.
    """
    items = {key: item for item in (*report.suggestions, *report.review) for key in item.claims}
    results = []
    for position, written in enumerate(document.claims):
        key = claim_id(position)
        claim, item = report.claim.get(key), items.get(key)
        if claim is None:
            dropped = _result(document, position, "could_not_check", problem="It was dropped in review.")
            results.append(dropped.model_copy(update={"review": "dropped", "blocking": False}))
        elif claim.finding or item:
            problem, passages = _explanation(claim, item, issues.get(key, ()))
            correction = next((issue.correction for issue in issues.get(key, ()) if issue.correction), None)
            passages = [*dict.fromkeys([*passages, *(correction.passages if correction else ())])]
            result = _result(
                document,
                position,
                claim.finding or "could_not_check",
                problem=problem,
                evidence=[_quote(written.text, excerpts[name]) for name in passages if name in excerpts],
                calculations=claim.calculations,
                score=claim.score,
                correction=correction.text if correction else "",
            )
            if report.decisions and not item:
                result = _after_review(result, claim)
            results.append(_with_differences(result))
    return [*results, *_gaps(document)]


def results_with_no_source(document: CheckedDocument) -> list[ClaimResult]:
    """List the results of a document for which no source could be read."""
    results = []
    for position, claim in enumerate(document.claims):
        unread = (f"It cites {link}, which could not be read." for link in claim.links)
        problem = " ".join([*claim.broken, *unread]) or "There is no source to check it against."
        results.append(_result(document, position, "could_not_check", problem=problem))
    return [*results, *_gaps(document)]


def _gaps(document: CheckedDocument) -> list[ClaimResult]:
    return [
        ClaimResult(
            document=document.name,
            position=-number,
            line=None,
            locator="",
            text="(the whole document)",
            finding="could_not_check",
            blocking="could_not_check" in document.fail_on,
            problem=gap,
        )
        for number, gap in enumerate(document.gaps, 1)
    ]


def _explanation(
    claim: ReportClaim, item: ReportItem | None, issues: Sequence[CheckerIssue]
) -> tuple[str, list[str]]:
    """Say what is wrong with a claim, and choose the passages to show beside it."""
    deciding = [issue for issue in issues if issue.finding and issue.finding == claim.finding]
    named = [name for issue in deciding for name in (issue.source, *issue.passages) if name]
    cited = [citation.passage for citation in (item and item.evidence) or claim.citations]
    passages = cited if (item and item.kind == "conflict") or not named else [*dict.fromkeys(named)]
    if deciding and claim.finding == "unjudged":
        return deciding[0].problem, passages
    if item:
        return item.problem, passages
    return "" if claim.finding in (None, "supported") else MEANINGS[claim.finding], passages


def _result(document: CheckedDocument, position: int, finding: AuditFinding, **fields: object) -> ClaimResult:
    claim = document.claims[position]
    has_line = claim.where.isdecimal()
    return ClaimResult.model_validate(
        {
            "document": document.name,
            "position": position,
            "line": int(claim.where) if has_line else None,
            "locator": "" if has_line else claim.where,
            "text": claim.text,
            "finding": finding,
            "blocking": finding in document.fail_on,
            **fields,
        }
    )


def _after_review(result: ClaimResult, claim: ReportClaim) -> ClaimResult:
    """Record a reviewer's decision. A reworded claim stays a note, since the file still has the old words."""
    if claim.text.split() != result.text.split():
        review, problem = "reworded", f"In review it became: {claim.text}"
    elif claim.status == "accepted":
        review, problem = "accepted", ""
    else:
        return result
    return result.model_copy(update={"review": review, "problem": problem, "blocking": False})


def _with_differences(result: ClaimResult) -> ClaimResult:
    if result.finding != "unjudged" or not result.evidence:
        return result
    claim, source = (tuple(piece.text for piece in side if piece.differs) for side in result.marked)
    return result.model_copy(update={"differences": Differences(claim=claim, source=source)})


def _quote(claim: str, excerpt: Excerpt) -> Quote:
    passage = excerpt.passage
    cells: tuple[tuple[str, str], ...] = ()
    if passage.table and passage.row:
        columns = passage.table.columns
        label = ", ".join(filter(None, passage.row.path))
        cells = (("", label), *((columns[cell.column].name, scaled(cell)) for cell in passage.row.cells))
    quote = passage.text if cells else clip(differences.closest_sentences(claim, passage.text), _QUOTE_CHARS)
    return Quote(
        source=excerpt.source.uri,
        locator=passage.locator,
        published=excerpt.source.published,
        quote=quote,
        passage=excerpt.id,
        context="" if quote == passage.text else passage.text,
        cells=cells,
    )


def gravest_first(results: Iterable[ClaimResult]) -> list[ClaimResult]:
    """Sort problems before notes, then by finding. Unjudged claims go by score, lowest first."""

    def rank(result: ClaimResult) -> tuple[bool, int, float]:
        score = (result.score or 0) if result.finding == "unjudged" else 0
        return not result.blocking, _GRAVEST_FIRST.index(result.finding), score

    return sorted(results, key=rank)


def counts(results: Iterable[ClaimResult]) -> dict[AuditFinding, int]:
    found = Counter(result.finding for result in results)
    return {finding: found[finding] for finding in _GRAVEST_FIRST}


def headline(results: Sequence[ClaimResult]) -> str:
    """Sum a check up, as in `6 claims checked: 2 problems and 1 note`."""
    problems = sum(result.fails for result in results)
    notes = sum(result.is_open and not result.fails for result in results)
    claims = sum(result.position >= 0 for result in results)
    more = f" and {counted(notes, 'note')}" if notes else ""
    return f"{counted(claims, 'claim')} checked: {counted(problems, 'problem')}{more}"
