"""What checkers say about a draft."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import model_validator

from copydesk.contracts.base import Contract
from copydesk.contracts.context import ClaimHashes
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tables import sparse

Severity = Literal["critical", "major", "minor"]
SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor")
AuditFinding = Literal["contradicted", "miscited", "could_not_check", "not_found", "unjudged", "supported"]
"""What became of a claim of a checked document, the gravest first."""


class Conflict(Contract):
    """Sources that disagree about one thing."""

    cited: Excerpt
    other: Excerpt
    more: tuple[Excerpt, ...] = ()
    """Any further sides."""
    reopens: bool = False
    """It came up after a person accepted the claim, so their acceptance does not settle it."""

    @property
    def sides(self) -> tuple[Excerpt, ...]:
        return (self.cited, self.other, *self.more)

    def with_sides(self, sides: Iterable[Excerpt]) -> Self:
        known = {excerpt.id for excerpt in self.sides}
        new = {excerpt.id: excerpt for excerpt in sides if excerpt.id not in known}
        return self.model_copy(update={"more": (*self.more, *new.values())})


class Correction(Contract):
    """A wording for a failed sentence of a checked document, which has itself passed the check."""

    text: str
    passages: tuple[str, ...]


class CheckerIssue(Contract):
    """A problem with a claim, a section or a planned question. A synthetic issue is about none of them."""

    severity: Severity
    section: str
    current_text: str
    problem: str
    suggested_fix: str
    source: str | None = None
    """The id of the passage that shows the problem."""
    passages: tuple[str, ...] = sparse(())
    """The ids of any others that the judge spoke of."""
    claim_id: str | None = None
    section_id: str | None = None
    """The id of the section's heading."""
    question_id: str | None = None
    domain: str = FACTS
    rule: str | None = None
    """The rule in code that raised it; none if a judge or a person did."""
    synthetic: bool = False
    """The checker gave no usable answer, so there is nothing for an editor to fix."""
    conflict: Conflict | None = None
    mark: str | None = None
    """The hash of its claim. The issue applies for as long as the claim has it."""
    finding: AuditFinding | None = sparse(None)
    """The finding that it gives a claim of a checked document."""
    recite: tuple[str, ...] = sparse(())
    """Passages that do state the claim. Code cites them in place of its present citations."""
    correction: Correction | None = sparse(None)

    def hash_among(self, hashes: ClaimHashes) -> str:
        """Which of a claim's hashes this issue is tied to."""
        return hashes.text_hash if self.conflict or self.domain != FACTS else hashes.content_hash

    @property
    def serious(self) -> bool:
        return self.severity != "minor"

    @property
    def source_is_stale(self) -> bool:
        """Whether a refresh found the claim's source gone or too old, which no editor can fix."""
        return self.rule in ("stale", "vanished")

    @property
    def unjudged(self) -> bool:
        """Whether it only says that nothing was able to judge the claim."""
        return self.finding == "unjudged"

    @property
    def blocking(self) -> bool:
        """Whether it keeps a run from `verified` when it outlasts the attempts."""
        return self.serious and self.domain == FACTS and self.rule != "length"


class CheckerVerdict(Contract):
    status: Literal["pass", "fail"]
    attempt: int
    summary: str
    issues: tuple[CheckerIssue, ...] = ()

    @model_validator(mode="after")
    def _agrees_with_its_issues(self) -> Self:
        if self.status == "pass" and any(issue.serious for issue in self.issues):
            raise ValueError("a pass cannot have a critical or major issue")
        if self.status == "fail" and not self.issues:
            raise ValueError("a fail needs at least one issue")
        return self

    @classmethod
    def of(cls, attempt: int, summary: str, issues: Iterable[CheckerIssue]) -> Self:
        """The verdict that these issues amount to: minor ones alone pass."""
        ranked = tuple(sorted(issues, key=lambda issue: SEVERITIES.index(issue.severity)))
        status: Literal["pass", "fail"] = "fail" if any(issue.serious for issue in ranked) else "pass"
        return cls(status=status, attempt=attempt, summary=summary, issues=ranked)


class Ruling(Contract):
    """The result of checking one claim. It holds for as long as the claim has this fingerprint."""

    claim_id: str
    fingerprint: str
    passed: bool
    checked_by: tuple[str, ...]
    score: float | None = None
    judge: str = ""
    """The model that ruled, if one did."""
    restates: tuple[str, ...] = ()
    """The ids of the claims in its basis whose words it repeats."""
    arithmetic: tuple[str, ...] = sparse(())
    """What code worked out for figures that no passage states."""


class JudgeTest(Contract):
    """How a judge did on the false claims that code slipped in among the real ones."""

    judge: str = ""
    planted: int = 0
    caught: int = 0
    off: bool = False
    """Some claims were judged with the test turned off."""

    @property
    def failed(self) -> bool:
        return self.planted > 0 and 2 * self.caught <= self.planted

    def __add__(self, other: "JudgeTest") -> "JudgeTest":
        return JudgeTest(
            judge=other.judge,
            planted=self.planted + other.planted,
            caught=self.caught + other.caught,
            off=self.off or other.off,
        )


class CheckReport(Contract):
    """One domain's answer on one draft."""

    output: Literal["check"] = "check"
    domain: str
    verdict: CheckerVerdict
    rulings: tuple[Ruling, ...] = ()
    judge_test: JudgeTest | None = None
    """None if no judge ruled."""
