"""What a run's log adds up to."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.events import (
    EditProposed,
    Inheritance,
    PauseCause,
    ReviewDecided,
    RunRefreshed,
    RunStatus,
)
from copydesk.contracts.pipeline import FACTS, Domain, PartTemplate, Pipeline
from copydesk.contracts.plan import SUMMARY, Answer, Outline, Part, Plan
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.sources import SourceProblem
from copydesk.contracts.tasks import Failure
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport, Ruling


@dataclass
class Step:
    """One piece of work, across its tries."""

    task_id: str
    stage: str
    part: str | None
    status: Literal["open", "waiting", "blocked", "done"] = "open"
    tries: int = 1
    memo: int = 1
    not_before: datetime | None = None
    failures: list[Failure] = field(default_factory=list)
    """Since the run was last resumed."""
    resumed: bool = False
    """The run was resumed while this try was out, so its news of a cap or a key may be old."""


class Attempt(NamedTuple):
    round: int
    draft: Draft
    verdict: CheckerVerdict


class Raised(NamedTuple):
    """An issue, which stands for as long as its claim keeps this fingerprint."""

    issue: CheckerIssue
    fingerprint: str | None


@dataclass
class PartState:
    part: Part
    answers: dict[str, Answer] = field(default_factory=dict)
    research_rounds: int = 0
    notes: dict[str, str] = field(default_factory=dict)

    draft: Draft | None = None
    round: int = 1
    attempt: int = 0
    reports: dict[str, CheckReport] = field(default_factory=dict)
    """The answers so far in this attempt, by domain."""
    verdict: CheckerVerdict | None = None
    outcome: Literal["passed", "escalated"] | None = None
    history: list[Attempt] = field(default_factory=list)
    raised: list[Raised] = field(default_factory=list)
    checked: dict[str, str] = field(default_factory=dict)
    """Each claim's fingerprint when its facts were last checked, whatever the outcome."""

    touched: bool = False
    """A person's command has changed it, or what it rests on, since its last round opened."""
    due: bool = False
    """A refresh has left it claims to check."""
    requested: tuple[CheckerIssue, ...] = ()
    """What people have asked for, waiting for a round."""
    guidance: tuple[CheckerIssue, ...] = ()
    """What this round's first revision is to do."""
    left_open: frozenset[str] = frozenset()
    """Questions that had no answer when this round opened. A person's cuts are not the editor's to undo."""
    new_sources: tuple[str, ...] = ()
    retry_gaps: bool = False
    against: tuple[str, ...] = ()
    proposal: EditProposed | None = None
    edits: int = 0
    _fingerprinted: tuple[Draft | None, dict[str, str]] = field(default=(None, {}), compare=False)

    @property
    def id(self) -> str:
        return self.part.id

    @property
    def claims(self) -> dict[str, Claim]:
        return self.draft.claims if self.draft else {}

    @property
    def fingerprints(self) -> dict[str, str]:
        """Of a part that rests on no other."""
        if self.draft and self.draft is not self._fingerprinted[0]:
            self._fingerprinted = (self.draft, self.draft.fingerprints())
        return self._fingerprinted[1]


@dataclass
class RunState:
    run_id: str
    request: ResearchRequest
    pipeline: Pipeline
    domains: dict[str, Domain]
    budget_usd: Decimal
    started_at: datetime
    updated_at: datetime

    status: RunStatus = "running"
    reason: str = ""
    cause: PauseCause | None = None
    composed: bool = False
    """The report has been whole once, so people can work on it."""
    steps: dict[str, Step] = field(default_factory=dict)
    commands: set[str] = field(default_factory=set)

    intake: list[tuple[SourceRef, ...]] = field(default_factory=list)
    ingested: int = 0
    source_count: int = 0
    problems: list[SourceProblem] = field(default_factory=list)

    plan: Plan | None = None
    approved: bool = False
    outline: Outline | None = None
    parts: dict[str, PartState] = field(default_factory=dict)
    """In reading order, with the stitched part last."""
    offered: set[str] = field(default_factory=set)
    """The claims that stitch could build on in its last round."""
    polish: dict[str, dict[str, Draft]] = field(default_factory=dict)
    """By stage, once it has answered: the proposed drafts that are not yet settled."""

    passed: dict[tuple[str, str], Ruling] = field(default_factory=dict)
    """By domain and fingerprint."""
    accepted: set[str] = field(default_factory=set)
    """Fingerprints of claims that a person has taken on themselves."""
    item_ids: dict[str, str] = field(default_factory=dict)
    """By cause."""
    items_opened: int = 0
    dismissed: set[str] = field(default_factory=set)
    """Causes that a person has closed without a change to the text."""
    decisions: list[ReviewDecided] = field(default_factory=list)

    inheritance: Inheritance | None = None
    refreshed: RunRefreshed | None = None

    @property
    def body(self) -> list[PartState]:
        return [part for part in self.parts.values() if part.id != SUMMARY]

    @property
    def summary(self) -> PartState | None:
        return self.parts.get(SUMMARY)

    @property
    def claims(self) -> dict[str, Claim]:
        return {key: claim for part in self.parts.values() for key, claim in part.claims.items()}

    def fingerprints(self) -> dict[str, str]:
        found = {key: each for part in self.body for key, each in part.fingerprints.items()}
        return (
            found | self.summary.draft.fingerprints(found) if self.summary and self.summary.draft else found
        )

    def template(self, part: PartState) -> PartTemplate | None:
        return next((each for each in self.pipeline.parts if each.name == part.part.template), None)

    def domains_of(self, part: PartState) -> list[str]:
        """The part's checker domains that have something to do for this request."""
        template = self.template(part)
        names = (template and template.domains) or self.pipeline.domains

        def applies(domain: Domain) -> bool:
            if domain.counts_keywords:
                return bool(self.request.keywords)
            return domain.name == FACTS or self.request.engine != "extractive"

        return [name for name in dict.fromkeys(names) if applies(self.domains[name])]
