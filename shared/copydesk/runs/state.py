"""What a run's log adds up to."""

from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from copydesk.contracts.context import Ground, InContext, Marks, in_context
from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.events import (
    Background,
    DecisionUndone,
    Inheritance,
    PauseCause,
    ReviewDecided,
    RunRefreshed,
    RunStatus,
    SourcesAdded,
    SourcesIngested,
)
from copydesk.contracts.pipeline import FACTS, Domain, PartTemplate, Pipeline
from copydesk.contracts.plan import SUMMARY, Groundwork, Outline, Plan
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.sources import SourceProblem
from copydesk.contracts.tasks import Failure
from copydesk.contracts.verdict import JudgeTest, Ruling
from copydesk.pipelines.engines import Abilities, abilities_of
from copydesk.runs.part import RunPart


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
    undone: bool = False
    """What it made was taken back, so it can be due again."""


def task_id_for(run_id: str, step: str, try_number: int) -> str:
    return f"{run_id}.{step}.t{try_number}"


def step_of(task_id: str) -> str:
    """The step that `task_id_for` made this id from."""
    return task_id.partition(".")[2].rpartition(".")[0]


@dataclass
class Rest:
    """The report as it last came to rest, with people's own changes since. A cancel goes back to it."""

    parts: dict[str, RunPart]
    passed: dict[tuple[str, str], Ruling]
    accepted: set[str]
    vouched: dict[str, str]
    own_words: set[str]
    item_ids: dict[str, str]
    dismissed: set[str]
    offered: set[str]
    decisions: list[ReviewDecided]
    added: list[str] = field(default_factory=list)
    """The sources that have been read since."""


class Before(NamedTuple):
    """What an undo of one decision goes back to."""

    decided: ReviewDecided
    report: Rest
    busy: frozenset[str]
    """The parts that were in a round."""
    rest: Rest | None
    paused: bool


class Superseded(NamedTuple):
    draft: Draft
    by: str
    """Who changed it."""


@dataclass
class Intake:
    """Sources that were added to the finished report."""

    added: SourcesAdded
    read: SourcesIngested | None = None
    known: bool = False
    """The run had them all already."""
    decisions: int = 0
    """How many had been made when they were read."""
    before: dict[str, str] = field(default_factory=dict)
    """Each claim's text at that moment."""
    after: dict[str, str] | None = None
    """And when the run next came to rest."""
    items: list[str] = field(default_factory=list)
    cancelled: bool = False


class _Reading(NamedTuple):
    draft: Draft | None
    basis: tuple[Ground | None, ...]
    contexts: dict[str, InContext]
    marks: dict[str, Marks]


@dataclass
class RunState:
    run_id: str
    request: ResearchRequest
    pipeline: Pipeline
    domains: dict[str, Domain]
    budget_usd: Decimal
    started_at: datetime
    updated_at: datetime
    undo_depth: int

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
    parts: dict[str, RunPart] = field(default_factory=dict)
    """In reading order, with the stitched part last."""
    offered: set[str] = field(default_factory=set)
    """The claims that stitch could build on in its last round."""
    polish: dict[str, dict[str, Draft]] = field(default_factory=dict)
    """By stage, once it has answered: the proposed drafts that are not yet settled."""

    passed: dict[tuple[str, str], Ruling] = field(default_factory=dict)
    """By domain, and by fingerprint for facts or by wording for the panel."""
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

    given: list[str] = field(default_factory=list)
    """What a person wrote into the plan."""
    vouched: dict[str, str] = field(default_factory=dict)
    """By claim: who accepted or edited it. Only a person may change it, whatever changes around it."""
    own_words: set[str] = field(default_factory=set)
    """Those of them that a person worded, or accepted against a rule."""
    judge_tests: dict[str, JudgeTest] = field(default_factory=dict)
    """By model."""
    rest: Rest | None = None
    withdrawn: set[str] = field(default_factory=set)
    """Sources that were added, and whose check was cancelled."""
    groundwork: Groundwork | None = None
    undoable: list[Before] = field(default_factory=list)
    """The last decision comes last."""
    undone: list[DecisionUndone] = field(default_factory=list)
    superseded: list[Superseded] = field(default_factory=list)
    """The drafts that people may have seen since the report was whole, oldest first."""
    additions: list[Intake] = field(default_factory=list)
    sources_read: set[str] = field(default_factory=set)
    _readings: dict[str, _Reading] = field(default_factory=dict, compare=False, repr=False, kw_only=True)

    @property
    def engine(self) -> Abilities:
        return abilities_of(self.request.engine)

    @property
    def judge_test(self) -> JudgeTest | None:
        """A refresh that has needed no judge rests on the earlier run's."""
        earlier = self.inheritance.judge_test if self.inheritance else None
        if not self.judge_tests:
            return earlier
        return sum(self.judge_tests.values(), JudgeTest(off=bool(earlier and earlier.off)))

    @property
    def body(self) -> list[RunPart]:
        return [part for part in self.parts.values() if part.id != SUMMARY]

    @property
    def summary(self) -> RunPart | None:
        return self.parts.get(SUMMARY)

    @property
    def claims(self) -> dict[str, Claim]:
        return {key: claim for part in self.parts.values() for key, claim in part.claims.items()}

    @property
    def drops(self) -> list[Background]:
        """What people have taken out of the text."""
        dropped = (each for each in self.decisions if each.decision.action == "drop" and not each.dismisses)
        return [each.background for each in dropped if each.background]

    def contexts(self) -> dict[str, InContext]:
        return {key: each for part in self.parts.values() for key, each in self._read(part).contexts.items()}

    def marks(self, part: RunPart | None = None) -> dict[str, Marks]:
        """The hashes of every claim, or of one part's, by claim id."""
        if part is None:
            return {key: each for one in self.parts.values() for key, each in self.marks(one).items()}
        return self._read(part).marks

    def fingerprints(self) -> dict[str, str]:
        return {key: each.fingerprint for key, each in self.marks().items()}

    def arrange(self, body: list[RunPart]) -> None:
        """Make these the report's parts, and so the plan's."""
        self.parts = {part.id: part for part in [*body, *filter(None, [self.summary])]}
        if self.plan:
            self.plan = self.plan.model_copy(update={"parts": tuple(each.part for each in body)})

    def part_of(self, claim_id: str) -> RunPart:
        return self.parts[claim_id.partition(".")[0]]

    def with_draft(self, draft: Draft) -> Self:
        """The state as it would be with this draft, to read and not to change."""
        other = copy(self)
        other.parts = {**self.parts, draft.part: replace(self.parts[draft.part], draft=draft)}
        other._readings = dict(self._readings)
        return other

    def _read(self, part: RunPart) -> _Reading:
        """A part's claims in context, worked out again only when it or its basis has changed."""
        if (draft := part.draft) is None:
            return _Reading(None, (), {}, {})
        basis: tuple[Ground | None, ...] = ()
        if part.id == SUMMARY:
            body = {key: each for other in self.body for key, each in self._read(other).contexts.items()}
            named = (each for claim in draft.claims.values() for each in claim.basis)
            basis = tuple(body[each].as_ground() if each in body else None for each in named)
        known = self._readings.get(part.id)
        if known is None or known.draft is not draft or known.basis != basis:
            contexts = in_context(draft, {each.id: each for each in basis if each})
            marks = {key: each.marks() for key, each in contexts.items()}
            known = self._readings[part.id] = _Reading(draft, basis, contexts, marks)
        return known

    def template(self, part: RunPart) -> PartTemplate | None:
        return next((each for each in self.pipeline.parts if each.name == part.part.template), None)

    def domains_of(self, part: RunPart) -> list[str]:
        """The part's checker domains that have something to do for this request."""
        template = self.template(part)
        names = (template and template.domains) or self.pipeline.domains

        def applies(domain: Domain) -> bool:
            if domain.counts_keywords:
                return bool(self.request.keywords)
            return domain.name == FACTS or self.engine.judges

        return [name for name in dict.fromkeys(names) if applies(self.domains[name])]
