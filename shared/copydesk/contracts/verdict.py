"""What checkers say about a draft."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import model_validator

from copydesk.contracts.base import Contract
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.sources import Excerpt

Severity = Literal["critical", "major", "minor"]
SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor")


class Conflict(Contract):
    """Two sources that disagree about one thing."""

    cited: Excerpt
    other: Excerpt


class CheckerIssue(Contract):
    """Its target is a claim, a section or a planned question. A synthetic issue has none."""

    severity: Severity
    section: str
    current_text: str
    problem: str
    suggested_fix: str
    source: str | None = None
    """The id of the passage that shows the problem."""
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

    @property
    def serious(self) -> bool:
        return self.severity != "minor"

    @property
    def aged(self) -> bool:
        """A refresh found its source gone or too old, which no editor can mend."""
        return self.rule in ("stale", "vanished")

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
    """The fact check of one claim, good for as long as the claim has this fingerprint."""

    claim_id: str
    fingerprint: str
    passed: bool
    checked_by: tuple[str, ...]
    score: float | None = None


class CheckReport(Contract):
    """One domain's answer on one draft."""

    output: Literal["check"] = "check"
    domain: str
    verdict: CheckerVerdict
    rulings: tuple[Ruling, ...] = ()
