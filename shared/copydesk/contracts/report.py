"""A report as data. This is `report.json`, and every other rendering is made from it alone."""

from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Literal

from pydantic import computed_field

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.draft import BlockKind, ChartForm, ClaimKind, ClaimStatus
from copydesk.contracts.events import RunStatus
from copydesk.contracts.refresh import SourceChange
from copydesk.contracts.request import Engine
from copydesk.contracts.review import ItemKind
from copydesk.contracts.sources import Source, SourceProblem
from copydesk.contracts.tables import sparse
from copydesk.contracts.verdict import AuditFinding, JudgeTest, Severity

Outcome = Literal[
    "accepted", "acknowledged", "dropped", "edited", "chose", "sent_back", "applied", "dismissed"
]


class Citation(Contract):
    source: str
    quote: str
    """A whole passage of the snapshot, verbatim."""
    locator: str
    passage: str
    """Its id."""
    recognised: bool = sparse(False)
    """Whether the quote was read from a picture by OCR. Its locator then says so too."""
    indirect: bool = sparse(False)
    """Whether it is cited only by a claim that this one rests on."""


class ReportClaim(Contract):
    id: str
    part: str
    kind: ClaimKind
    text: str
    status: ClaimStatus
    checked_by: tuple[str, ...]
    """Of `rules`, `exact`, `nli`, `judge` and `person`. Old runs also have `score`."""
    citations: tuple[Citation, ...]
    """Its own, and those of the claims that it rests on."""
    basis: tuple[str, ...] = ()
    calculations: tuple[str, ...] = ()
    quoted: bool = False
    score: float | None = None
    finding: AuditFinding | None = sparse(None)
    """Only a checked document's claims have one."""
    reviewers_word: bool = sparse(False)
    """No check has found that a source backs it. Any citations are the reviewer's own reading."""
    bold: str = sparse("")
    """The words of its text that are set in bold."""
    continues: bool = sparse(False)
    """In a list: it is a further sentence of the item before it."""
    unmarked: bool = sparse(False)
    """Its writer cited nothing, so it was checked against the passages of its paragraph or row."""

    @property
    def direct_citations(self) -> list[Citation]:
        return [citation for citation in self.citations if not citation.indirect]


class ReportBlock(Contract):
    kind: BlockKind | Literal["worksheet"]
    """A `worksheet` is a table with cells that were worked out."""
    claims: tuple[str, ...]
    """A table's cells come row by row, starting with the header row."""
    level: int = 0
    columns: int = 0
    ordered: bool = sparse(False)
    form: ChartForm | None = sparse(None)
    values: tuple[float | None, ...] = sparse(())
    """What a chart draws, for each cell that is no label. Its title is the `caption` block before it."""


class Gap(Contract):
    question: str
    searches: tuple[str, ...]
    required: bool
    dropped: bool = sparse(False)
    """The sources answer it, and a person dropped the answer."""
    stated: bool = sparse(False)
    """Whether to state it was the author's choice, so the rendered report does not list it again."""


class AttemptRecord(Contract):
    """What one attempt said, and what its check found."""

    round: int
    attempt: int
    text: str
    problems: tuple[str, ...]


class ReportItem(Contract):
    id: str
    kind: ItemKind
    claims: tuple[str, ...]
    part: str
    severity: Severity
    problem: str
    fix: str = ""
    evidence: tuple[Citation, ...] = ()
    """For a conflict, every side."""
    tries: tuple[AttemptRecord, ...] = ()
    waiting: bool = sparse(False)
    """Its part is in a round. It can be decided when that ends, if it is still open."""


class SentenceChange(Contract):
    """What became of a sentence."""

    claim: str
    old: str
    """Empty if it was added."""
    new: str
    """Empty if it was removed."""


class Decision(Contract):
    item: str | None
    action: str
    claims: tuple[str, ...]
    text: str
    reason: str
    by: str
    at: datetime
    overrode: tuple[str, ...] = ()
    """Each rule that it overrode, by name and with its message."""
    id: str = sparse("")
    """What an undo names."""
    undoable: bool = sparse(False)
    outcome: Outcome
    problem: str = sparse("")
    sentences: tuple[SentenceChange, ...] = sparse(())
    chosen: str = sparse("")
    """For a conflict: the source that won."""
    rejected: tuple[str, ...] = sparse(())
    cited: tuple[str, ...] = sparse(())
    """For an edit: where the passages stand that the person chose for it."""


class Undone(Contract):
    decision: Decision
    by: str
    at: datetime
    reason: str


class Addition(Contract):
    """What came of adding sources to the finished report."""

    by: str
    at: datetime
    names: tuple[str, ...]
    changes: tuple[SentenceChange, ...]
    items: tuple[str, ...]
    """The review items that it opened."""
    why_nothing: str
    """Empty if it changed the text or opened an item."""


class ClaimChange(Contract):
    claim: str
    change: Literal["changed", "added", "removed", "flagged"]
    old: str
    new: str
    cause: str


class Changes(Contract):
    """What a refresh found, against the run that it started from."""

    since_run: str
    since: date
    sources: tuple[SourceChange, ...]
    claims: tuple[ClaimChange, ...]
    unchanged: int
    """How many claims kept their text and their verdict."""


class Report(Message):
    run_id: str
    status: RunStatus
    reason: str
    cost_usd: Decimal
    title: str
    """The question, unless the first block is a title."""
    question: str
    pipeline: str
    engine: Engine
    language: str
    as_of: date
    blocks: tuple[ReportBlock, ...]
    claims: tuple[ReportClaim, ...]
    sources: tuple[Source, ...]
    unread: tuple[SourceProblem, ...]
    gaps: tuple[str, ...]
    gap_details: tuple[Gap, ...]
    review: tuple[ReportItem, ...]
    """The open items that block `verified`, most serious first."""
    suggestions: tuple[ReportItem, ...]
    decisions: tuple[Decision, ...]
    drafts: dict[str, str]
    """Each part's version, which a decision on a single claim must name."""
    changes: Changes | None = None
    assumption: str = ""
    """The workload that was priced, which is no source's statement."""
    judge_test: JudgeTest | None = None
    """None if no judge was tested."""
    undone: tuple[Undone, ...] = sparse(())
    """Decisions that were taken back. They are not among `decisions`."""
    additions: tuple[Addition, ...] = sparse(())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def preview(self) -> bool:
        """The extractive engine wrote it, so it offers the closest passages, not answers."""
        return self.engine == "extractive" and self.pipeline != "audit"

    @cached_property
    def claim(self) -> dict[str, ReportClaim]:
        """The claims by id."""
        return {claim.id: claim for claim in self.claims}

    @cached_property
    def source(self) -> dict[str, Source]:
        """The sources by id."""
        return {source.id: source for source in self.sources}
