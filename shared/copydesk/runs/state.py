"""The state that a run's log adds up to."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from copydesk.contracts.context import ClaimContext, ClaimHashes, SupportingClaim, in_context
from copydesk.contracts.draft import Claim, Draft, part_of
from copydesk.contracts.events import (
    DecisionContext,
    DecisionUndone,
    PauseCause,
    RefreshBaseline,
    ReviewDecided,
    RunRefreshed,
    RunStatus,
    SourcesAdded,
    SourcesIngested,
)
from copydesk.contracts.pipeline import FACTS, Domain, PartTemplate, Pipeline
from copydesk.contracts.plan import SUMMARY, FollowUpContext, Outline, Plan
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.sources import SourceProblem
from copydesk.contracts.tasks import Failure
from copydesk.contracts.verdict import JudgeTest, Ruling
from copydesk.pipelines.engines import Abilities, abilities_of
from copydesk.runs.part import RunPart


@dataclass
class Step:
    """One piece of work, across all the tasks that have tried it."""

    task_id: str
    stage: str
    part: str | None
    status: Literal["open", "waiting", "blocked", "done"] = "open"
    tries: int = 1
    journal_number: int = 1
    """Tries with the same number share their stored model replies, so that none is paid for twice."""
    not_before: datetime | None = None
    failures: list[Failure] = field(default_factory=list)
    """Its failures since the run was last resumed."""
    resumed: bool = False
    """The run was resumed during this try, so a budget or key failure from it may be out of date."""
    undone: bool = False
    """Its result was taken back by an undo, so it can be scheduled again."""


def task_id_for(run_id: str, step: str, try_number: int) -> str:
    return f"{run_id}.{step}.t{try_number}"


def step_of(task_id: str) -> str:
    """The step that `task_id_for` made this id from."""
    return task_id.partition(".")[2].rpartition(".")[0]


def step_kind(step: str) -> str:
    """What sort of work a step is: `write` for `write.p1`."""
    return step.partition(".")[0]


@dataclass(frozen=True)
class ReviewState:
    """What checkers and people have ruled so far. It never changes in place, so saving it is free."""

    passed: Mapping[tuple[str, str], Ruling] = field(default_factory=dict)
    """Passing rulings, by domain and hash: the fingerprint for facts, and else the hash of the text."""
    accepted: frozenset[str] = frozenset()
    """The fingerprints of claims that a person has accepted."""
    accepted_by: Mapping[str, str] = field(default_factory=dict)
    """Who accepted or edited each claim, by id. Only a person may change it, whatever changes around it."""
    human_written: frozenset[str] = frozenset()
    """The ids of accepted claims that a person worded, or accepted against a rule."""
    dismissed: frozenset[str] = frozenset()
    """The keys of review items that a person has closed without changing the text."""
    summary_inputs: frozenset[str] = frozenset()
    """The ids of the claims that the summary could build on in its last round."""
    decisions: tuple[ReviewDecided, ...] = ()


@dataclass(frozen=True)
class Checkpoint:
    """A report at one moment: its text, its rulings and the ids of its review items."""

    parts: Mapping[str, RunPart]
    review: ReviewState
    item_ids: Mapping[str, str]
    sources_since: tuple[str, ...] = ()
    """The sources that have been read since that moment."""


class UndoPoint(NamedTuple):
    """What undoing one decision goes back to."""

    decided: ReviewDecided
    report: Checkpoint
    busy_parts: frozenset[str]
    """The parts that were in the middle of a round."""
    cancel_point: Checkpoint | None
    paused: bool


class Superseded(NamedTuple):
    """A draft that has been replaced."""

    draft: Draft
    by: str
    """Who replaced it."""


@dataclass
class AddedSources:
    """One batch of sources that was added to the finished report, and what came of it."""

    added: SourcesAdded
    read: SourcesIngested | None = None
    fresh: tuple[str, ...] = ()
    """The hashes of those that the run did not have before."""
    decisions: int = 0
    """How many decisions had been made when they were read."""
    before: dict[str, str] = field(default_factory=dict)
    """Each claim's text when they were read."""
    after: dict[str, str] | None = None
    """Each claim's text when the run next finished."""
    items: list[str] = field(default_factory=list)
    cancelled: bool = False


class _PartCache(NamedTuple):
    draft: Draft | None
    basis: tuple[SupportingClaim | None, ...]
    contexts: dict[str, ClaimContext]
    hashes: dict[str, ClaimHashes]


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
    has_full_draft: bool = False
    """The report has been complete at least once, so people can review it."""
    steps: dict[str, Step] = field(default_factory=dict)
    commands: set[str] = field(default_factory=set)
    """The ids of the commands that have been answered."""

    source_batches: list[tuple[SourceRef, ...]] = field(default_factory=list)
    """The sources that it was given, in batches: the request's, and then each addition."""
    ingested: int = 0
    """How many of those batches have been read."""
    source_count: int = 0
    problems: list[SourceProblem] = field(default_factory=list)
    sources_read: set[str] = field(default_factory=set)
    additions: list[AddedSources] = field(default_factory=list)
    withdrawn: set[str] = field(default_factory=set)
    """Sources that were added, and whose check was cancelled."""

    plan: Plan | None = None
    approved: bool = False
    outline: Outline | None = None
    parts: dict[str, RunPart] = field(default_factory=dict)
    """In reading order, with the summary last."""
    optional_edits: dict[str, dict[str, Draft]] = field(default_factory=dict)
    """Drafts proposed by a polish or a minor fix and not yet checked, by the proposal's name and by part."""
    user_wording: list[str] = field(default_factory=list)
    """What a person wrote into the plan. A claim may repeat it without a source."""
    judge_tests: dict[str, JudgeTest] = field(default_factory=dict)
    """By model."""

    review: ReviewState = ReviewState()
    item_ids: dict[str, str] = field(default_factory=dict)
    """The id of each review item that has been announced, by its key."""
    items_opened: int = 0
    cancel_point: Checkpoint | None = None
    """The report as it last finished, with people's own changes since. A cancel goes back to it."""
    undo_points: list[UndoPoint] = field(default_factory=list)
    """One for each decision that can be undone, oldest first."""
    undone: list[DecisionUndone] = field(default_factory=list)
    superseded: list[Superseded] = field(default_factory=list)
    """The earlier drafts that reviewers may have seen, oldest first."""

    baseline: RefreshBaseline | None = None
    """For a refresh: the run that it starts from."""
    refreshed: RunRefreshed | None = None
    """For a refresh: what reading the sources again found."""
    follow_up: FollowUpContext | None = None
    """For a further question: what the report that it follows has settled."""

    _cache: dict[str, _PartCache] = field(default_factory=dict, compare=False, repr=False, kw_only=True)

    @property
    def engine(self) -> Abilities:
        return abilities_of(self.request.engine)

    @property
    def judge_test(self) -> JudgeTest | None:
        """All judges' results on planted claims. A refresh that needed no judge has the earlier run's."""
        earlier = self.baseline.judge_test if self.baseline else None
        if not self.judge_tests:
            return earlier
        return sum(self.judge_tests.values(), JudgeTest(off=bool(earlier and earlier.off)))

    @property
    def body(self) -> list[RunPart]:
        """Every part but the summary."""
        return [part for part in self.parts.values() if part.id != SUMMARY]

    @property
    def summary(self) -> RunPart | None:
        return self.parts.get(SUMMARY)

    @property
    def claims(self) -> dict[str, Claim]:
        return {key: claim for part in self.parts.values() for key, claim in part.claims.items()}

    @property
    def drops(self) -> list[DecisionContext]:
        """What people have taken out of the text."""
        drops = (event for event in self.review.decisions if event.decision.action == "drop")
        return [event.background for event in drops if event.background and not event.dismisses]

    @property
    def failed_judges(self) -> set[str]:
        """The models that passed too many planted false claims."""
        return {model for model, test in self.judge_tests.items() if test.failed}

    def void_passes(self, judges: set[str]) -> None:
        """Drop every pass that one of these models gave."""
        passed = {key: ruling for key, ruling in self.review.passed.items() if ruling.judge not in judges}
        self.review = replace(self.review, passed=passed)

    def set_running(self) -> None:
        self.status, self.reason, self.cause = "running", "", None

    def contexts(self) -> dict[str, ClaimContext]:
        """Every claim with its context, by id."""
        return {
            key: context
            for part in self.parts.values()
            for key, context in self._cached(part).contexts.items()
        }

    def hashes(self, part: RunPart | None = None) -> dict[str, ClaimHashes]:
        """The hashes of every claim, or of one part's, by claim id."""
        if part is None:
            return {key: hashes for one in self.parts.values() for key, hashes in self.hashes(one).items()}
        return self._cached(part).hashes

    def fingerprints(self) -> dict[str, str]:
        return {key: hashes.fingerprint for key, hashes in self.hashes().items()}

    def set_body(self, body: list[RunPart]) -> None:
        """Make these the report's parts, and the plan's. The summary stays."""
        self.parts = {part.id: part for part in [*body, *filter(None, [self.summary])]}
        if self.plan:
            self.plan = self.plan.model_copy(update={"parts": tuple(part.part for part in body)})

    def part_of(self, claim_id: str) -> RunPart:
        return self.parts[part_of(claim_id)]

    def with_draft(self, draft: Draft) -> Self:
        """A read-only view of the state as it would be with this draft."""
        other = copy(self)
        other.parts = {**self.parts, draft.part: replace(self.parts[draft.part], draft=draft)}
        other._cache = dict(self._cache)
        return other

    def _cached(self, part: RunPart) -> _PartCache:
        """A part's claims in context, with their hashes. Recomputed only if it or its basis has changed."""
        if (draft := part.draft) is None:
            return _PartCache(None, (), {}, {})
        basis: tuple[SupportingClaim | None, ...] = ()
        if part.id == SUMMARY:
            body = {
                key: context for other in self.body for key, context in self._cached(other).contexts.items()
            }
            named = (each for claim in draft.claims.values() for each in claim.basis)
            basis = tuple(body[each].as_support() if each in body else None for each in named)
        known = self._cache.get(part.id)
        if known is None or known.draft is not draft or known.basis != basis:
            contexts = in_context(draft, {each.id: each for each in basis if each})
            hashes = {key: context.hashes() for key, context in contexts.items()}
            known = self._cache[part.id] = _PartCache(draft, basis, contexts, hashes)
        return known

    def template(self, part: RunPart) -> PartTemplate | None:
        """The pipeline's definition of this part, unless the planner made it up."""
        return next(
            (template for template in self.pipeline.parts if template.name == part.part.template), None
        )

    def domains_of(self, part: RunPart) -> list[str]:
        """The part's checker domains that have something to do for this request."""
        template = self.template(part)
        names = (template and template.domains) or self.pipeline.domains
        if part.part.authored:
            names = (*names, *sorted(self.pipeline.all_domains))

        def applies(domain: Domain) -> bool:
            if domain.counts_keywords:
                return bool(self.request.keywords)
            return domain.name == FACTS or self.engine.judges

        return [name for name in dict.fromkeys(names) if applies(self.domains[name])]
