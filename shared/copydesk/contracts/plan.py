"""What a run decides and learns before anything is written."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from copydesk.contracts.base import Contract, Relayed
from copydesk.contracts.pipeline import Dimension

SUMMARY = "summary"
"""The id of the part that stitch writes."""


class Question(Contract):
    id: str
    text: Annotated[str, Field(min_length=1)]
    topic: str = ""
    required: bool = False
    subject: str = ""
    dimension: str = ""
    terms: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()


class Part(Contract):
    id: Annotated[str, Field(pattern=rf"^(p[0-9]+|{SUMMARY})$")]
    title: Annotated[str, Field(min_length=1)]
    goal: str = ""
    words: Annotated[int, Field(ge=0, le=20_000)] = 0
    subject: str = ""
    template: str = ""
    """The name of the pipeline's part that this was made from."""
    questions: tuple[Question, ...] = ()


class Plan(Contract):
    output: Literal["plan"] = "plan"
    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    subjects: tuple[str, ...] = ()
    dimensions: tuple[Relayed[Dimension], ...] = ()
    scenario: str = ""
    """The one workload that every subject is priced for."""
    estimate_usd: Decimal | None = None

    @property
    def wording(self) -> set[str]:
        """Each text in it that a claim could take a figure or a name from."""
        asked = (text for part in self.parts for each in part.questions for text in (each.text, each.topic))
        rows = (f"{each.name} {each.unit}" for each in self.dimensions)
        return {self.scenario, *self.subjects, *rows, *(part.title for part in self.parts), *asked}

    @model_validator(mode="after")
    def _ids_are_distinct(self) -> Self:
        ids = [
            SUMMARY,
            *(part.id for part in self.parts),
            *(q.id for part in self.parts for q in part.questions),
        ]
        if len(set(ids)) < len(ids):
            raise ValueError("two parts or questions have the same id")
        return self


class Finding(Contract):
    text: str
    citations: tuple[str, ...]


class Answer(Contract):
    """What research has on one question."""

    question: str
    findings: tuple[Finding, ...] = ()
    confidence: Literal["high", "medium", "low"] = "low"
    next_actions: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()
    """Recorded by code as they ran."""


class Research(Contract):
    output: Literal["research"] = "research"
    answers: tuple[Answer, ...]


class Notes(Contract):
    output: Literal["notes"] = "notes"
    text: str


class OutlineEntry(Contract):
    part: str
    heading: str
    covers: str = ""


class Outline(Contract):
    output: Literal["outline"] = "outline"
    abstract: str
    entries: tuple[OutlineEntry, ...]
