"""`check --claims`: a claim with its own evidence on each line, and an answer to each."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from copydesk.client import BadInput
from copydesk.contracts.base import explain
from copydesk.contracts.report import Report
from copydesk.contracts.verdict import AuditFinding
from copydesk.runs.audit import claim_id
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_cli.inputs.requests import read_text


class Row(BaseModel):
    id: str | int
    claim: Annotated[str, Field(max_length=4_000, pattern=r"\S")]
    source: str


def read_rows(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            rows += [Row.model_validate_json(line)] if line.strip() else []
        except ValueError as error:
            raise BadInput(f"{path}, line {number}: {explain(error)}") from error
    if not rows:
        raise BadInput(f"{path} has no claims.")
    return rows


def print_answers(rows: Sequence[Row], state: RunState, report: Report) -> set[AuditFinding]:
    """Print a JSON line for each row, and return the findings that occur."""
    statuses, found = ClaimStatuses(state), set[AuditFinding]()
    for position, row in enumerate(rows):
        claim = report.claim[claim_id(position)]
        issues = statuses.issues(claim.id)
        broken = dict.fromkeys(issue.rule for issue in issues if issue.rule and issue.finding != "unjudged")
        # A line that asserts nothing has no finding, and nothing has passed it.
        found.add(finding := claim.finding or "unjudged")
        answer = {
            "id": row.id,
            "supported": finding == "supported",
            "finding": finding,
            "score": claim.score or 0.0,
            "rules": [rule for rule in broken if rule != "support"],
            "status": claim.status,
            "problems": [issue.problem for issue in issues],
        }
        print(json.dumps(answer, ensure_ascii=False))
    return found
