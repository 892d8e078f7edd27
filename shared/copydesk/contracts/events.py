"""A run's log, on `copydesk.events.<run>`. Only the orchestrator writes it."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from copydesk.contracts.base import Contract, Message, Relayed
from copydesk.contracts.commands import Decide
from copydesk.contracts.draft import Draft
from copydesk.contracts.pipeline import Domain, Pipeline
from copydesk.contracts.plan import Answer, FollowUpContext, Outline, Part, Plan
from copydesk.contracts.refresh import SourceComparison
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.contracts.review import ItemKind, ReviewItem
from copydesk.contracts.sources import SourceProblem
from copydesk.contracts.tables import sparse
from copydesk.contracts.tasks import Failure
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport, JudgeTest, Ruling

RestStatus = Literal["verified", "needs_review", "paused", "failed", "cancelled", "no_evidence"]
RunStatus = Literal["running"] | RestStatus
PauseCause = Literal["budget", "setup", "escalation", "plan", "interrupt"]


def is_finished(status: RunStatus) -> bool:
    """Whether a run with this status has a whole report and no work left to do."""
    return status in ("verified", "needs_review")


def is_abandoned(status: RunStatus) -> bool:
    """Whether a run with this status has ended for good without a report."""
    return status in ("cancelled", "failed", "no_evidence")


class BaseEvent(Message):
    run_id: str
    at: datetime
    task_id: str | None = None
    """The task that this event starts or ends."""
    command_id: str | None = None
    """The command that this event answers."""
    log_version: int = 1
    """The format that it was written in. Only `copydesk.runs.log` sets or reads it."""


class RequestRejected(BaseEvent):
    type: Literal["request.rejected"] = "request.rejected"
    reason: str


class RunStopped(BaseEvent):
    """The run has finished, paused or ended."""

    type: Literal["run.stopped"] = "run.stopped"
    status: RestStatus
    reason: str = ""
    cause: PauseCause | None = None
    by: str | None = None


class RunResumed(BaseEvent):
    type: Literal["run.resumed"] = "run.resumed"
    budget_usd: Decimal
    plan: Plan | None = None
    by: str
    approves: bool = False
    """The run was waiting for its plan to be approved."""


class RoundsCancelled(BaseEvent):
    """The work under way on a finished report is given up, and the report goes back to where it stood."""

    type: Literal["rounds.cancelled"] = "rounds.cancelled"
    by: str


class CommandRefused(BaseEvent):
    type: Literal["command.refused"] = "command.refused"
    reason: str
    rules: tuple[str, ...] = ()
    """The rules that an edit broke, which a decision's `override` can name."""


class MessageDead(BaseEvent):
    type: Literal["message.dead"] = "message.dead"
    subject: str
    reason: str


class TaskScheduled(BaseEvent):
    type: Literal["task.scheduled"] = "task.scheduled"
    step: str
    stage: str
    part: str | None = None
    attempt: int | None = None
    not_before: datetime | None = None
    offered: tuple[str, ...] | None = None
    """For the summary's first draft: the claims that it can build on."""


class TaskFailed(BaseEvent):
    type: Literal["task.failed"] = "task.failed"
    step: str
    failure: Failure
    response: Literal["retry", "escalate", "pause"]
    retry_at: datetime | None = None


class TaskDeferred(BaseEvent):
    """A task was put off without failing, and will be scheduled again."""

    type: Literal["task.deferred"] = "task.deferred"
    step: str


class SourcesAdded(BaseEvent):
    type: Literal["sources.added"] = "sources.added"
    sources: tuple[Relayed[SourceRef], ...]
    by: str


class AnswerAdded(BaseEvent):
    """The answer to a further question becomes the report's last part, and is yet to be checked there."""

    type: Literal["answer.added"] = "answer.added"
    part: str
    planned: Part
    answers: tuple[Answer, ...]
    draft: Draft
    by: str


class SourcesIngested(BaseEvent):
    type: Literal["sources.ingested"] = "sources.ingested"
    sources: tuple[str, ...]
    problems: tuple[SourceProblem, ...] = ()
    guidance: dict[str, tuple[CheckerIssue, ...]] | None = sparse(None)
    """For sources added to a finished report: what is new in them for the editor, by part."""


class PlanMade(BaseEvent):
    type: Literal["plan.made"] = "plan.made"
    plan: Plan


class ResearchFinished(BaseEvent):
    type: Literal["research.finished"] = "research.finished"
    part: str
    answers: tuple[Answer, ...]


class NotesWritten(BaseEvent):
    type: Literal["notes.written"] = "notes.written"
    part: str
    stage: str
    text: str


class OutlineFixed(BaseEvent):
    type: Literal["outline.fixed"] = "outline.fixed"
    outline: Outline


class DraftWritten(BaseEvent):
    type: Literal["draft.written"] = "draft.written"
    part: str
    draft: Draft
    whole: Part | None = sparse(None)
    """If an author wrote the whole report: the one part that now stands for all that were researched."""


class DraftRevised(BaseEvent):
    type: Literal["draft.revised"] = "draft.revised"
    part: str
    attempt: int
    draft: Draft
    changed: tuple[str, ...]
    refused: tuple[str, ...] = ()
    """Edits that went beyond what was flagged."""


class CheckFinished(BaseEvent):
    type: Literal["check.finished"] = "check.finished"
    part: str
    report: CheckReport
    voids: str | None = None
    """A judge that has now failed its test, and whose passes in this run no longer count."""


class CheckRepeated(BaseEvent):
    """An attempt is spent on the same draft, since these domains gave no usable answer."""

    type: Literal["check.repeated"] = "check.repeated"
    part: str
    attempt: int
    domains: tuple[str, ...]


class VerdictReached(BaseEvent):
    type: Literal["verdict.reached"] = "verdict.reached"
    part: str
    verdict: CheckerVerdict


class PartClosed(BaseEvent):
    type: Literal["part.closed"] = "part.closed"
    part: str
    outcome: Literal["passed", "escalated"]


class RoundOpened(BaseEvent):
    """A person's command gives a part new attempts."""

    type: Literal["round.opened"] = "round.opened"
    part: str
    guidance: tuple[CheckerIssue, ...] = ()
    """What to revise first. With none, the round starts by checking what changed."""
    left_open: tuple[str, ...] = ()
    """Questions that had no answer when it opened. The editor is not failed for leaving them."""
    offered: tuple[str, ...] | None = None
    """For the summary: the claims that it can build on."""
    pending: tuple[ReviewItem, ...] = sparse(())
    """The part's open items, which wait for the round to end."""


class PolishProposed(BaseEvent):
    """The editor has proposed optional edits: a polish, or fixes for minor issues."""

    type: Literal["polish.proposed"] = "polish.proposed"
    stage: str
    """The polish stage's name or, for minor fixes, `mend.<part>.r<round>`."""
    drafts: tuple[Draft, ...]
    """The parts that it would change, as they would then read."""


class PolishApplied(BaseEvent):
    """The proposed edits to one part have been checked, and those that passed are kept."""

    type: Literal["polish.applied"] = "polish.applied"
    stage: str
    part: str
    draft: Draft
    kept: tuple[str, ...]
    discarded: tuple[str, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    issues: tuple[CheckerIssue, ...] = sparse(())
    """What this check found against claims that no edit changed. It stands, whatever is discarded."""
    judge_test: JudgeTest | None = None
    voids: str | None = None


class ReviewOpened(BaseEvent):
    type: Literal["review.opened"] = "review.opened"
    item: str
    cause: str
    kind: ItemKind
    part: str
    claims: tuple[str, ...]
    problem: str


class EditProposed(BaseEvent):
    """A person has edited a claim. Its part takes no other decision until the rules have seen the edit."""

    type: Literal["review.proposed"] = "review.proposed"
    part: str
    decision: Relayed[Decide]
    draft: Draft


class DecisionContext(Contract):
    """What a decision was about, kept so that it can be shown after the text has changed."""

    sentences: dict[str, str]
    """Its claims' text before the decision, by id."""
    problem: str = ""
    questions: tuple[str, ...] = ()
    """For a drop: the questions that lost an answer."""
    chosen: str = ""
    """For a conflict: the source that won."""
    rejected: tuple[str, ...] = ()


class ReviewDecided(BaseEvent):
    type: Literal["review.decided"] = "review.decided"
    decision: Relayed[Decide]
    item: ReviewItem | None = None
    drafts: tuple[Draft, ...] = ()
    """The parts that it changed, as they now read."""
    accepted: tuple[str, ...] = ()
    ruling: tuple[str, str] | None = None
    """For a conflict: the passage that was chosen, and the one that lost."""
    overrode: tuple[str, ...] = ()
    """The message of each rule that the person overrode."""
    guidance: dict[str, tuple[CheckerIssue, ...]] = Field(default_factory=dict)
    """By part: what the editor is to change in a new round."""
    also_lost: tuple[str, ...] = ()
    """The other passages that lost, where a conflict had more than two sides."""
    rules: tuple[str, ...] = ()
    """For each message in `overrode`, the name of its rule."""
    own_words: tuple[str, ...] = ()
    """Accepted claims that stand on the person's word, until a check finds their sources to agree."""
    released: tuple[str, ...] = ()
    """Accepted claims that the person hands back to the editor."""
    cleared: tuple[CheckerIssue, ...] = ()
    """Issues that no longer stand."""
    recheck: tuple[str, ...] = ()
    """Claims to hold against the chosen passage."""
    dismisses: bool = False
    """The item is closed with no change to the text."""
    background: DecisionContext | None = sparse(None)

    @property
    def sides(self) -> tuple[str, ...]:
        """A settled conflict's passages, with the chosen one first."""
        return (*self.ruling, *self.also_lost) if self.ruling else ()

    def described(self, sentences: dict[str, str]) -> DecisionContext:
        """What this decision is about, given its claims' text. Its item supplies the rest."""
        sides = self.item.conflict.sides if self.item and self.item.conflict else ()
        uris = [side.source.uri for side in sides]
        # A source that disagrees with itself is named with the place.
        names = {
            side.id: f"{uri} ({side.passage.locator})"
            if uris.count(uri) > 1 and side.passage.locator
            else uri
            for side, uri in zip(sides, uris, strict=True)
        }
        # Where even the place is the same, its words tell the sides apart.
        places = [*names.values()]
        for side in sides:
            if places.count(names[side.id]) > 1:
                names[side.id] += f": “{side.passage.text[:200]}{'…' * (len(side.passage.text) > 200)}”"
        chosen, *rejected = [names.get(side, side) for side in self.sides] or [""]
        return DecisionContext(
            sentences=sentences,
            problem=self.item.problem if self.item else "",
            chosen=chosen,
            rejected=tuple(dict.fromkeys(rejected)),
        )


class DecisionUndone(BaseEvent):
    """The report goes back to how it stood before its last decision."""

    type: Literal["review.undone"] = "review.undone"
    decided: ReviewDecided
    """The event that is taken back, less its drafts and guidance."""
    by: str
    reason: str = ""


class InheritedPart(Contract):
    id: str
    round: int
    draft: Draft | None
    outcome: Literal["passed", "escalated"] | None
    answers: tuple[Answer, ...]
    raised: tuple[tuple[CheckerIssue, str | None], ...]
    """Its open issues, each with the hash of its claim."""
    checked: dict[str, str]


class RefreshBaseline(Contract):
    """A copy of all that a refresh needs from the earlier run, so that the new log stands alone."""

    run_id: str
    as_of: date
    plan: Plan
    outline: Outline | None
    parts: tuple[InheritedPart, ...]
    passed: tuple[tuple[str, Ruling], ...]
    """The passing rulings, each with its domain. The other fields are as in `runs.state.ReviewState`."""
    accepted: tuple[str, ...]
    dismissed: tuple[str, ...]
    offered: tuple[str, ...]
    decisions: tuple[ReviewDecided, ...]
    given: tuple[str, ...] = ()
    vouched: dict[str, str] = Field(default_factory=dict)
    own_words: tuple[str, ...] = ()
    judge_test: JudgeTest | None = None


class RunAccepted(BaseEvent):
    """The first event of a run. It fixes the request, the pipeline and the checker domains."""

    type: Literal["run.accepted"] = "run.accepted"
    request: Relayed[ResearchRequest]
    pipeline: Relayed[Pipeline]
    domains: dict[str, Relayed[Domain]]
    budget_usd: Decimal
    inheritance: RefreshBaseline | None = None
    groundwork: FollowUpContext | None = sparse(None)
    undo_depth: int = sparse(20)
    """How many decisions in a row can be undone. It is logged because replaying an undo depends on it."""


class RunRefreshed(BaseEvent):
    """A refresh has read the sources again."""

    type: Literal["run.refreshed"] = "run.refreshed"
    comparison: SourceComparison
    drafts: tuple[Draft, ...]
    """The drafts, with every citation moved to where its passage now is."""
    affected: dict[str, str]
    """By claim: why its verdict no longer holds."""
    flags: tuple[CheckerIssue, ...]
    """Issues on claims whose source is gone or too old."""
    guidance: dict[str, tuple[CheckerIssue, ...]]
    """By part: what is new for the editor to take in."""


Event = (
    RunAccepted | RequestRejected | RunStopped | RunResumed | CommandRefused | MessageDead | TaskScheduled
    | TaskFailed | TaskDeferred | SourcesAdded | SourcesIngested | PlanMade | ResearchFinished | NotesWritten
    | OutlineFixed | DraftWritten | DraftRevised | CheckFinished | CheckRepeated | VerdictReached | PartClosed
    | RoundOpened | PolishProposed | PolishApplied | ReviewOpened | EditProposed | ReviewDecided
    | RunRefreshed | RoundsCancelled | AnswerAdded | DecisionUndone
)  # fmt: skip
TaggedEvent = Annotated[Event, Field(discriminator="type")]
