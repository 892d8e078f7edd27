"""What became of each claim of a checked document."""

from typing import get_args

from copydesk.contracts.verdict import AuditFinding, CheckerIssue
from copydesk.runs.standing import SOUND, ClaimStatuses


def finding_of(statuses: ClaimStatuses, claim_id: str) -> AuditFinding | None:
    """The gravest that an issue gives it. A sentence that asserts nothing has none."""
    found = {each for issue in statuses.issues(claim_id) if (each := _finding(issue))}
    if found:
        return min(found, key=get_args(AuditFinding).index)
    if statuses.claims[claim_id].kind == "prose":
        return None
    return "supported" if statuses.status(claim_id) in SOUND else "could_not_check"


def _finding(issue: CheckerIssue) -> AuditFinding | None:
    if issue.finding:
        return issue.finding
    if issue.conflict:
        return "contradicted"
    return "not_found" if issue.blocking or issue.rule == "support" else None
