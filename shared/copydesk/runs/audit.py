"""An audit is a run whose draft is someone else's sentences, in parts of a fixed size."""

from copydesk.contracts.plan import Part, Plan
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.contracts.sources import Excerpt, Passage, Source
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState

PART_SIZE = 40
_NO_SNAPSHOT = "0" * 64


def audit_plan(request: ResearchRequest) -> Plan:
    total = len(request.statements)
    return Plan(
        parts=tuple(
            Part(
                id=f"p{start // PART_SIZE + 1}",
                title=f"Claims {start + 1} to {min(start + PART_SIZE, total)}",
            )
            for start in range(0, total, PART_SIZE)
        ),
        subjects=request.subjects,
    )


def claim_id(position: int) -> str:
    """The claim that a request's statement becomes."""
    return f"p{position // PART_SIZE + 1}.c{position % PART_SIZE + 1}"


def inline_id(part: str, position: int) -> str:
    return f"given:{part}.{position}"


def statements_of(state: RunState, part: RunPart) -> tuple[Statement, ...]:
    if not state.request.statements:
        return ()
    start = (int(part.id.removeprefix("p")) - 1) * PART_SIZE
    return state.request.statements[start : start + PART_SIZE]


def citing(state: RunState, part: RunPart) -> dict[str, Statement]:
    """By claim, the statements that have citations of their own."""
    numbered = enumerate(statements_of(state, part), 1)
    return {f"{part.id}.c{number}": each for number, each in numbered if each.links or each.broken}


def inline_evidence(state: RunState, part: RunPart) -> tuple[Excerpt, ...]:
    source = Source(sha256=_NO_SNAPSHOT, uri="the request", title="", retrieved_at=state.started_at)
    return tuple(
        Excerpt(id=inline_id(part.id, position), passage=Passage(text=statement.evidence), source=source)
        for position, statement in enumerate(statements_of(state, part))
        if statement.evidence is not None
    )
