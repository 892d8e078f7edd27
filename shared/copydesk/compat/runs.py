"""A run's state in the shape that 0.1.0 gave it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import EditProposed
from copydesk.contracts.plan import Answer, Part
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict, CheckReport
from copydesk.runs.part import Agenda, Attempt, Need, Raised, Round, RunPart
from copydesk.runs.state import RunState


class _AnyPart(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, RunPart)


touched = property(lambda part: part.need is Need.AFTER_REVIEW)
due = property(lambda part: part.need is Need.NOW)
fingerprints = property(lambda part: part.draft.fingerprints() if part.draft else {})


class PartState(metaclass=_AnyPart):
    """Makes a `RunPart`."""

    id, claims, fingerprints = RunPart.id, RunPart.claims, fingerprints

    def __new__(
        cls,
        part: Part,
        answers: dict[str, Answer] | None = None,
        research_rounds: int = 0,
        notes: dict[str, str] | None = None,
        draft: Draft | None = None,
        round: int = 1,
        attempt: int = 0,
        reports: dict[str, CheckReport] | None = None,
        verdict: CheckerVerdict | None = None,
        outcome: Literal["passed", "escalated"] | None = None,
        history: list[Attempt] | None = None,
        raised: list[Raised] | None = None,
        checked: dict[str, str] | None = None,
        touched: bool = False,
        due: bool = False,
        requested: tuple[CheckerIssue, ...] = (),
        guidance: tuple[CheckerIssue, ...] = (),
        left_open: frozenset[str] = frozenset(),
        new_sources: tuple[str, ...] = (),
        retry_gaps: bool = False,
        against: tuple[str, ...] = (),
        proposal: EditProposed | None = None,
        edits: int = 0,
        _fingerprinted: object = None,
    ) -> Any:
        now = due or requested or new_sources
        return RunPart(
            *(
                part,
                answers or {},
                research_rounds,
                notes or {},
                draft,
                history or [],
                raised or [],
                checked or {},
            ),
            current=Round(
                round, Agenda(guidance, against), left_open, attempt, reports or {}, verdict, outcome
            ),
            need=Need.NOW if now else Need.AFTER_REVIEW if touched else Need.NONE,
            waiting=Agenda(requested, new_sources, retry_gaps=retry_gaps),
            proposal=proposal,
            rounds=round,
            edits=edits,
        )


@contextmanager
def wording_stands(state: RunState) -> Iterator[None]:
    """The panel's passes go by a claim's wording, so they outlive any other change unaided."""
    yield
