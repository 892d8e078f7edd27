"""The run behind `copydesk check`, whose draft is someone else's sentences, in parts of a fixed size."""

from itertools import accumulate

from copydesk.contracts.draft import claim_id_in
from copydesk.contracts.plan import Part, Plan, part_id_for, part_number
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.contracts.sources import Excerpt, Passage, Source
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState

PART_SIZE = 40
_EARLIER_CHARS = 40_000
_NO_SNAPSHOT = "0" * 64


def audit_plan(request: ResearchRequest) -> Plan:
    """Split a request's statements into parts."""
    total = len(request.statements)
    return Plan(
        parts=tuple(
            Part(
                id=part_id_for(start // PART_SIZE + 1),
                title=f"Claims {start + 1} to {min(start + PART_SIZE, total)}",
            )
            for start in range(0, total, PART_SIZE)
        ),
        subjects=request.subjects,
    )


def claim_id(position: int) -> str:
    """The id of the claim that is made from the request's statement at this position."""
    return claim_id_in(part_id_for(position // PART_SIZE + 1), position % PART_SIZE + 1)


def inline_id(part: str, position: int) -> str:
    """The passage id of evidence that came with a statement."""
    return f"given:{part}.{position}"


def statements_of(state: RunState, part: RunPart) -> tuple[Statement, ...]:
    """The request's statements that belong to this part."""
    if not state.request.is_check:
        return ()
    start = (part_number(part.id) - 1) * PART_SIZE
    return state.request.statements[start : start + PART_SIZE]


def by_claim(state: RunState, part: RunPart) -> dict[str, Statement]:
    """The part's statements by claim id, less those that came with their own evidence."""
    numbered = enumerate(statements_of(state, part), 1)
    return {
        claim_id_in(part.id, number): statement
        for number, statement in numbered
        if statement.evidence is None
    }


def citing(state: RunState, part: RunPart) -> dict[str, Statement]:
    """The part's statements that have citations of their own, by claim id."""
    numbered = enumerate(statements_of(state, part), 1)
    return {
        claim_id_in(part.id, number): statement
        for number, statement in numbered
        if statement.links or statement.broken
    }


def earlier_sentences(state: RunState, part: RunPart) -> tuple[str, ...]:
    """The sentences before this part, under their headings.

    Of a long document it gives those closest in words to the part's own, so that a part's cost is bounded.
    """
    words = {word for statement in by_claim(state, part).values() for word in statement.text.lower().split()}
    before = state.request.statements[: (part_number(part.id) - 1) * PART_SIZE] if words else ()
    texts = [
        f"{statement.about}: {statement.text}" if statement.about else statement.text for statement in before
    ]

    def shared(at: int) -> float:
        return sum(len(word) for word in texts[at].lower().split() if word in words) / len(texts[at])

    closest = sorted(range(len(texts)), key=shared, reverse=True)
    sizes = accumulate(len(texts[at]) for at in closest)
    kept = [at for at, size in zip(closest, sizes, strict=True) if size <= _EARLIER_CHARS]
    return tuple(texts[at] for at in sorted(kept))


def inline_evidence(state: RunState, part: RunPart) -> tuple[Excerpt, ...]:
    """The evidence that came with the part's statements, as passages of a made-up source."""
    source = Source(sha256=_NO_SNAPSHOT, uri="the request", title="", retrieved_at=state.started_at)
    return tuple(
        Excerpt(id=inline_id(part.id, position), passage=Passage(text=statement.evidence), source=source)
        for position, statement in enumerate(statements_of(state, part))
        if statement.evidence is not None
    )
