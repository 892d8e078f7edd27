"""The work that the orchestrator hands out, and what comes back."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from copydesk.contracts.base import Contract, Message, Relayed
from copydesk.contracts.context import SupportingClaim
from copydesk.contracts.draft import Claim, ClaimStatus, Draft, Patch
from copydesk.contracts.pipeline import AgentOptions, Dimension, Domain, Grade, Pipeline
from copydesk.contracts.plan import Answer, FollowUpContext, Notes, Outline, Part, Plan, Question, Research
from copydesk.contracts.refresh import Reread, SourceComparison
from copydesk.contracts.request import Engine, SourceRef, Statement
from copydesk.contracts.sources import Excerpt, SourceProblem
from copydesk.contracts.tables import sparse
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.contracts.web import OfficialSites, WebFilters


class Brief(Contract):
    """What every stage knows of the request and the plan."""

    question: str
    engine: Engine
    today: date
    language: str = "en"
    audience: str = ""
    words: int
    subjects: tuple[str, ...] = ()
    dimensions: tuple[Relayed[Dimension], ...] = ()
    scenario: str = ""
    grades: tuple[Relayed[Grade], ...] = ()
    keywords: tuple[str, ...] = ()
    """Those that this task's part must use."""
    voice: str = ""
    priorities: tuple[str, ...] = sparse(())
    official_sites: OfficialSites = sparse({})
    versions: dict[str, str] = sparse({})
    web: bool = False
    filters: WebFilters = sparse(WebFilters())
    mcp: tuple[str, ...] = ()
    nli: bool = False
    given: tuple[str, ...] | None = None
    """What people wrote in the request, the pipeline and the plan. Nothing here is the planner's."""
    left_out: tuple[str, ...] = ()
    """Subjects that a person has taken out of the plan."""


class Handoff(Contract):
    """What an agent is to do. What is known is in the task's brief and work."""

    goal: str
    done_when: str
    on_failure: str


class CheckedClaim(Contract):
    """A checked claim of another part, which the summary can rest on."""

    claim: Claim
    status: ClaimStatus
    section: str = ""
    label: str = ""
    dispute: str = ""
    ground: SupportingClaim
    """The claim as it is shown to the judge of one that rests on it."""
    caution: str = ""
    """A minor factual issue that still stands against it."""


class IngestWork(Contract):
    kind: Literal["ingest"] = "ingest"
    sources: tuple[Relayed[SourceRef], ...]
    questions: tuple[Question, ...] = sparse(())
    """Those of a finished report, to match against what is read."""


class RereadWork(Contract):
    kind: Literal["reread"] = "reread"
    reread: Reread


class PlanWork(Contract):
    kind: Literal["plan"] = "plan"
    pipeline: Relayed[Pipeline]


class ResearchWork(Contract):
    kind: Literal["research"] = "research"
    part: Part
    questions: tuple[Question, ...]
    earlier: tuple[Answer, ...] = ()
    """In a follow-up round, what is already known of these questions."""
    groundwork: FollowUpContext | None = None


class NotesWork(Contract):
    kind: Literal["summarize", "notes"]
    part: Part
    answers: tuple[Answer, ...]


class StructureWork(Contract):
    kind: Literal["structure"] = "structure"
    parts: tuple[Part, ...]
    summaries: dict[str, str]


class WriteWork(Contract):
    kind: Literal["write"] = "write"
    part: Part
    answers: tuple[Answer, ...]
    outline: Outline
    previous_summary: str = ""
    next_summary: str = ""
    notes: dict[str, str] = Field(default_factory=dict)
    stitched: bool = False
    """Whether the report gets a summary of its own."""
    for_author: bool = False
    """An author takes the draft over before it is checked, so the result is Markdown."""


class AuthorWork(Contract):
    """Write the whole report, or rewrite it."""

    kind: Literal["author"] = "author"
    part: str
    """The id that the report's claims start with."""
    parts: tuple[Part, ...]
    """What was researched."""
    answers: tuple[Answer, ...]
    notes: dict[str, str] = Field(default_factory=dict)
    drafts: tuple[str, ...] = ()
    """In Markdown: the parts of a long report or, for a rewrite, the author's own first draft."""
    is_rewrite: bool = False
    critique: str = ""
    final: bool = True
    """It goes to the check next. If not, the result is Markdown, for the critic."""


class CritiqueWork(Contract):
    kind: Literal["critique"] = "critique"
    markdown: str
    findings: tuple[str, ...] = ()
    """What the research found, whether or not the draft uses it."""


class CiteWork(Contract):
    """Find the evidence for someone else's sentences."""

    kind: Literal["cite"] = "cite"
    part: Part
    statements: tuple[Relayed[Statement], ...]


class StitchWork(Contract):
    """Write the summary part: the title, the answer first, any comparison table, and the conclusion."""

    kind: Literal["stitch"] = "stitch"
    part: Part
    outline: Outline
    questions: tuple[Question, ...]
    established: tuple[CheckedClaim, ...]
    answers: tuple[Answer, ...]
    table: bool
    weighing: str = ""


class ReviseWork(Contract):
    kind: Literal["revise"] = "revise"
    part: Part
    draft: Draft
    issues: tuple[CheckerIssue, ...]
    instructions: dict[str, str]
    """By domain, for the domains that have issues."""
    established: tuple[CheckedClaim, ...] = ()
    answers: tuple[Answer, ...] = ()
    """The findings on the questions that the issues name."""
    mend: bool = False
    """These are minor fixes to a draft that has passed. Each claim may be replaced by one other, or left."""


class PolishWork(Contract):
    kind: Literal["polish"] = "polish"
    drafts: tuple[Draft, ...]
    editable: tuple[str, ...]


class CheckWork(Contract):
    """A draft and its assignment. Nothing of the editor's reasoning is here."""

    kind: Literal["check"] = "check"
    domain: Relayed[Domain]
    part: Part
    draft: Draft
    established: tuple[CheckedClaim, ...] = ()
    searches: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By question: the searches that research ran."""
    answered: tuple[str, ...] = ()
    """The questions that the draft must answer, since research found something on them."""
    max_words: int = 0
    """The length that the draft must keep to, if it has a limit."""
    settled: tuple[str, ...] = ()
    """Claims that need no check: they have a passing ruling, or are a person's to settle."""
    decided: tuple[tuple[str, str], ...] = ()
    """Conflicts that a person has settled: the chosen passage, and one that lost."""
    against: tuple[str, ...] = ()
    """New sources by SHA-256, and new passages by id, in which to look for conflicts with passed claims."""
    passed: tuple[str, ...] = ()
    """Settled claims that a new source, or a person's choice of source, can still dispute."""
    inline: tuple[Excerpt, ...] = ()
    """Evidence that came with the request instead of from the librarian."""
    citing: dict[str, Relayed[Statement]] = Field(default_factory=dict)
    """By claim: a checked document's sentences that cite something themselves."""
    statements: dict[str, Relayed[Statement]] = Field(default_factory=dict)
    """By claim: all of the part's sentences of a checked document."""
    earlier: tuple[str, ...] = ()
    """The sentences of a checked document's earlier parts, which this part's must not contradict."""
    mode: Literal["full", "rules", "audit"] = "full"
    """`rules` checks a person's edit. An `audit` checks someone else's document."""
    stale_after_days: int = 365
    vouched: tuple[str, ...] = ()
    """The ids of claims that a person has accepted, in the draft or in `established`."""
    unsourced: tuple[str, ...] = ()
    """The ids of those accepted claims that no passage has been found to support."""
    plant: int = 0
    """How many more false claims must be planted for the run's judge to have been tested."""
    writers: tuple[str, ...] = ()
    """The models that the pipeline names for its editors, to which no judge may fall back."""


Work = (
    IngestWork | PlanWork | ResearchWork | NotesWork | StructureWork | WriteWork | CiteWork | StitchWork
    | ReviseWork | PolishWork | CheckWork | RereadWork | AuthorWork | CritiqueWork
)  # fmt: skip


class Task(Message):
    id: str
    """It is new for every retry and resume."""
    run_id: str
    step: str
    memo: str
    """The key under which its model replies are stored. Tries that share it repeat no call."""
    stage: str
    part: str | None = None
    attempt: int | None = None
    not_before: datetime | None = None
    failed_before: str = ""
    """On a retry after a search service failed: what went wrong."""
    options: Relayed[AgentOptions]
    brief: Brief
    handoff: Handoff
    work: Annotated[Work, Field(discriminator="kind")]


class Ingested(Contract):
    output: Literal["ingested"] = "ingested"
    sources: tuple[str, ...]
    """The SHA-256 of each snapshot."""
    problems: tuple[SourceProblem, ...] = ()
    news: dict[str, str] = sparse({})
    """By question: a passage of these sources that bears on it."""


FailureKind = Literal["transient", "tool", "logic", "setup", "budget", "dead"]


class Failure(Contract):
    output: Literal["failure"] = "failure"
    kind: FailureKind
    message: str
    retry_after_s: float | None = sparse(None)
    """How long the provider asked to be left alone."""


class Deferred(Contract):
    """The run had stopped, so the task spent nothing more."""

    output: Literal["deferred"] = "deferred"


Output = (
    Ingested
    | SourceComparison
    | Plan
    | Research
    | Notes
    | Outline
    | Draft
    | Patch
    | CheckReport
    | Failure
    | Deferred
)


class TaskResult(Message):
    task_id: str
    run_id: str
    result: Annotated[Output, Field(discriminator="output")]


class DeadLetter(Message):
    """A message that could not be handled, kept whole in the object store."""

    subject: str
    reason: str
    payload: str
    """The SHA-256 of its bytes."""
    run_id: str | None = None
