"""One part of a run, and the phases that it goes through."""

from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import Literal, NamedTuple, Self

from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.events import EditProposed
from copydesk.contracts.plan import Answer, Part
from copydesk.contracts.review import ReviewItem
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport


class Phase(Enum):
    """UNWRITTEN → CHECKING ⇄ JUDGED → SETTLED is a part's first round.

    From SETTLED, a person's command leads to EDIT_HELD, CHANGED or DUE. The last two end in a new round,
    which starts as DIRECTED if it has guidance and as CHECKING if not.
    """

    UNWRITTEN = auto()
    DIRECTED = auto()
    """The editor is to revise it as a person asked."""
    CHECKING = auto()
    JUDGED = auto()
    """The attempt has its verdict."""
    SETTLED = auto()
    EDIT_HELD = auto()
    """A person's edit is being checked by the rules."""
    CHANGED = auto()
    """The part, or what it rests on, has changed. It is checked once its other items are closed."""
    DUE = auto()
    """A round opens as soon as it can."""


class Need(IntEnum):
    """How soon a part is to have its next round."""

    NONE = 0
    AFTER_REVIEW = 1
    NOW = 2


class Attempt(NamedTuple):
    round: int
    draft: Draft
    verdict: CheckerVerdict


class OpenIssue(NamedTuple):
    """An issue, which applies for as long as `claim_hash` is one of its claim's hashes."""

    issue: CheckerIssue
    claim_hash: str | None


@dataclass(frozen=True)
class Agenda:
    """What a round is to do, beyond checking what has changed."""

    guidance: tuple[CheckerIssue, ...] = ()
    """What the editor is to change in the round's first revision."""
    sources: tuple[str, ...] = ()
    """New sources and passages in which to look for conflicts with the part's claims."""
    recheck: tuple[str, ...] = ()
    """Claims to compare with the source that a person chose."""
    retry_gaps: bool = False

    def __add__(self, more: "Agenda") -> "Agenda":
        return Agenda(
            self.guidance + more.guidance,
            self.sources + more.sources,
            self.recheck + more.recheck,
            self.retry_gaps or more.retry_gaps,
        )


@dataclass
class Round:
    """Up to three attempts at one part."""

    number: int = 1
    agenda: Agenda = Agenda()
    left_open: frozenset[str] = frozenset()
    """Questions that had no answer when it opened."""
    attempt: int = 0
    reports: dict[str, CheckReport] = field(default_factory=dict)
    """The answers so far in this attempt, by domain."""
    verdict: CheckerVerdict | None = None
    outcome: Literal["passed", "escalated"] | None = None
    pending: tuple[ReviewItem, ...] = ()
    """The part's items that were open when it opened."""


@dataclass
class RunPart:
    """A planned part with its research, its draft and its checks."""

    part: Part
    answers: dict[str, Answer] = field(default_factory=dict)
    research_rounds: int = 0
    notes: dict[str, str] = field(default_factory=dict)

    draft: Draft | None = None
    history: list[Attempt] = field(default_factory=list)
    open_issues: list[OpenIssue] = field(default_factory=list)
    checked: dict[str, str] = field(default_factory=dict)
    """Each claim's fingerprint when its facts were last checked, whatever the outcome."""

    current: Round = field(default_factory=Round)
    need: Need = Need.NONE
    waiting: Agenda = Agenda()
    """What its next round is to do."""
    proposal: EditProposed | None = None
    """A person's edit that the rules have not yet seen."""
    rounds: int = 1
    edits: int = 0
    """This and `rounds` count what was cancelled too, so that no step's name is used twice."""

    @property
    def id(self) -> str:
        return self.part.id

    @property
    def claims(self) -> dict[str, Claim]:
        return self.draft.claims if self.draft else {}

    @property
    def phase(self) -> Phase:
        if self.proposal:
            return Phase.EDIT_HELD
        if self.current.outcome:
            return {Need.NONE: Phase.SETTLED, Need.AFTER_REVIEW: Phase.CHANGED, Need.NOW: Phase.DUE}[
                self.need
            ]
        if self.draft is None:
            return Phase.UNWRITTEN
        if self.current.attempt == 0:
            return Phase.DIRECTED
        return Phase.JUDGED if self.current.verdict else Phase.CHECKING

    @property
    def idle(self) -> bool:
        """Whether it has no round under way and no edit being checked."""
        return self.phase in (Phase.SETTLED, Phase.CHANGED, Phase.DUE)

    def needs(self, need: Need, agenda: Agenda | None = None) -> None:
        """Ask for another round, at least this soon, and add to what that round is to do."""
        self.need = max(self.need, need)
        self.waiting += agenda or Agenda()

    def copy(self) -> Self:
        """A copy that later events will not change."""
        current = replace(self.current, reports=dict(self.current.reports))
        return replace(
            self,
            answers=dict(self.answers),
            notes=dict(self.notes),
            history=[*self.history],
            open_issues=[*self.open_issues],
            checked=dict(self.checked),
            current=current,
        )
