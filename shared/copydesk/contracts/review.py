"""What is left for a person to settle."""

from typing import Literal

from copydesk.contracts.base import Contract
from copydesk.contracts.verdict import CheckerIssue, Conflict, Severity

ItemKind = Literal["conflict", "unsupported", "unchecked", "stale", "gap", "suggestion"]


class ReviewItem(Contract):
    """One thing for a person to decide. Claims that are open for the same reason share an item."""

    id: str
    cause: str
    """The item's key, which stays the same while the same text is open for the same reason."""
    kind: ItemKind
    severity: Severity
    part: str
    problem: str
    claims: tuple[str, ...] = ()
    issues: tuple[CheckerIssue, ...] = ()
    conflict: Conflict | None = None
    question: str | None = None

    @property
    def blocking(self) -> bool:
        """Whether it keeps the run from `verified`."""
        return self.kind != "suggestion"
