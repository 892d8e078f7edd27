"""`check --claims`: a claim with its own evidence on each line, and an answer to each."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from copydesk.contracts.base import explain
from copydesk.runs.audit import claim_id
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_cli.console.terminal import BadInput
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


def print_answers(rows: Sequence[Row], state: RunState) -> None:
    statuses = ClaimStatuses(state)
    rulings = {
        ruling.claim_id: ruling
        for part in state.body
        for report in part.current.reports.values()
        for ruling in report.rulings
    }
    for position, row in enumerate(rows):
        ruling = rulings[claim_id(position)]
        issues = statuses.issues(ruling.claim_id)
        broken = list(dict.fromkeys(each.rule for each in issues if each.rule))
        answer = {
            "id": row.id,
            "supported": ruling.passed and not broken,
            "score": ruling.score or 0.0,
            "rules": [each for each in broken if each != "support"],
            "status": statuses.status(ruling.claim_id),
            "problems": [each.problem for each in issues],
        }
        print(json.dumps(answer, ensure_ascii=False))
