"""What became of each claim of a checked document."""

from typing import get_args

from copydesk.contracts.draft import is_sound
from copydesk.contracts.verdict import AuditFinding, CheckerIssue
from copydesk.runs.standing import ClaimStatuses


def finding_of(statuses: ClaimStatuses, claim_id: str) -> AuditFinding | None:
    """The most serious finding among the claim's issues. None for a sentence that asserts nothing."""
    found = {each for issue in statuses.issues(claim_id) if (each := _finding(issue))}
    if found:
        return min(found, key=get_args(AuditFinding).index)
    if statuses.claims[claim_id].kind == "prose":
        return None
    return "supported" if is_sound(statuses.status(claim_id)) else "could_not_check"


def _finding(issue: CheckerIssue) -> AuditFinding | None:
    if issue.finding:
        return issue.finding
    if issue.conflict:
        return "contradicted"
    return "not_found" if issue.blocking or issue.rule == "support" else None
