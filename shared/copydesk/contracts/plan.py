"""What a run decides and learns before anything is written."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from copydesk.contracts.base import Contract, Relayed
from copydesk.contracts.pipeline import Dimension
from copydesk.contracts.tables import sparse
from copydesk.contracts.web import OfficialSites

SUMMARY = "summary"
"""The id of the part that has the report's title, summary and conclusion. The `stitch` stage writes it."""
ANSWERS = "p0"
"""The id of the part that opens a report with the user's own questions."""


def part_id_for(number: int) -> str:
    return f"p{number}"


def part_number(part_id: str) -> int:
    """The number that `part_id_for` made this id from."""
    return int(part_id.removeprefix("p"))


class Question(Contract):
    id: str
    text: Annotated[str, Field(min_length=1)]
    topic: str = ""
    required: bool = False
    subject: str = ""
    dimension: str = ""
    terms: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    queries: tuple[str, ...] = sparse(())
    """Searches for it: one for each table or section that it needs, in the words that the source would use.
    """
    typed: bool = sparse(False)
    """The user wrote this question, not the planner, so it is answered as it is worded."""


class Part(Contract):
    id: Annotated[str, Field(pattern=rf"^(p[0-9]+|{SUMMARY})$")]
    title: Annotated[str, Field(min_length=1)]
    goal: str = ""
    words: Annotated[int, Field(ge=0, le=20_000)] = 0
    subject: str = ""
    template: str = ""
    """The name of the pipeline's part that this was made from."""
    questions: tuple[Question, ...] = ()
    answered_in: str = sparse("")
    """For an answer that was added to a finished report: the run that gave it."""
    authored: bool = sparse(False)
    """It is the whole report, by one author. Its questions were a checklist, and few need an answer."""


class Plan(Contract):
    output: Literal["plan"] = "plan"
    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    subjects: tuple[str, ...] = ()
    dimensions: tuple[Relayed[Dimension], ...] = ()
    scenario: str = ""
    """The one workload that every subject is priced for."""
    priorities: tuple[str, ...] = sparse(())
    """What the reader's situation makes important, as the planner sees it."""
    official_sites: OfficialSites = sparse({})
    versions: dict[str, str] = sparse({})
    """By subject, its current release, as the planner found it."""
    estimate_usd: Decimal | None = None
    left_out: tuple[str, ...] = sparse(())
    """Subjects that a person has taken out of it."""

    @property
    def wording(self) -> set[str]:
        """Each text in it that a claim could take a figure or a name from."""
        asked = (
            text
            for part in self.parts
            for question in part.questions
            for text in (question.text, question.topic)
        )
        rows = (f"{dimension.name} {dimension.unit}" for dimension in self.dimensions)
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
    """One thing that research found, with the ids of its passages."""

    text: str
    citations: tuple[str, ...]
    listed: bool = sparse(False)
    """It is an item of a list that an earlier finding opens."""


class FollowUpContext(Contract):
    """What a report has settled, for a further question on it."""

    claims: tuple[Finding, ...] = ()
    """Its supported facts, each with its passages."""
    decided: tuple[tuple[str, str], ...] = ()
    """Conflicts that a person has settled: the chosen passage, and one that lost."""


class Answer(Contract):
    """What research has on one question."""

    question: str
    findings: tuple[Finding, ...] = ()
    confidence: Literal["high", "medium", "low"] = "low"
    next_actions: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()
    """Recorded by code as they ran."""
    partial: bool = sparse(False)
    """Another round may find more."""
    unknown: tuple[str, ...] = sparse(())
    """What the question asks and its findings leave open, each as a question."""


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
