"""Pipelines and checker domains, as their data files define them."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from copydesk.contracts.base import Name, Strict
from copydesk.contracts.tables import sparse

MAX_ATTEMPTS = 3
MAX_PARTS = 12
FACTS = "facts"

StageKind = Literal[
    "plan", "research", "summarize", "notes", "structure", "write", "author", "critic", "stitch", "polish"
]  # fmt: skip
_ORDER: tuple[StageKind, ...] = get_args(StageKind)
_SHORT_WORDS = 2_500
"""Up to this length, a report's parts have too few findings to need summaries."""
_REPEATABLE = ("notes", "polish")


class AgentOptions(Strict):
    """How one agent is prompted and bounded."""

    prompt: Annotated[str, Field(max_length=20_000)] = ""
    """Added to the built-in instructions of the agent's role."""
    model: str | None = None
    timeout_s: Annotated[float, Field(gt=0, le=7_200)] | None = None


class Stage(AgentOptions):
    name: Name
    kind: StageKind

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: object) -> object:
        """`- research` is short for a stage of that name and kind."""
        if isinstance(value, str):
            return {"name": value, "kind": value}
        if isinstance(value, dict) and "name" in value:
            return {"kind": value["name"], **value}
        return value


class Domain(AgentOptions):
    """One member of the checker panel. Its `prompt` tells its judge what to look for."""

    name: Name
    description: str
    revision: str
    """What the editor is told when it fixes this domain's issues."""
    counts_keywords: bool = False
    """Code counts the request's keywords, and the domain is skipped when there are none."""


class Dimension(Strict):
    """A row of the comparison grid."""

    name: str
    unit: str = ""
    """The unit that every cell of the row uses."""
    terms: tuple[str, ...] = ()
    """Words that sources use for it."""


class Grade(Strict):
    """A rung of a pipeline's scale of evidence."""

    name: str
    meaning: str
    kinds: tuple[str, ...] = ()
    """The kinds of source that can earn it; any, if empty."""
    terms: tuple[str, ...] = ()
    """With no model to judge, a sentence earns it only with one of these words, if there are any."""
    unless: tuple[str, ...] = ()
    """And with none of these."""


class QuestionTemplate(Strict):
    text: str
    """May hold `{question}`, `{subject}` and `{dimension}`."""
    topic: str = ""
    """A short heading for the answer."""
    for_each: Literal["subject", "dimension"] | None = None
    required: bool = False
    """A gap on a required question goes to a person."""
    terms: tuple[str, ...] = ()
    """Words that an answer is likely to use."""
    kinds: tuple[str, ...] = ()
    """The kinds of source that can answer it; any, if empty."""


class PartTemplate(AgentOptions):
    """A part that every report of the pipeline has. Its `prompt` goes to its researcher and writer."""

    name: Name
    title: str
    goal: str
    for_each: Literal["subject"] | None = None
    writing: Annotated[str, Field(max_length=20_000)] = ""
    """For its writer alone."""
    introduces: bool = sparse(False)
    """It only introduces the subjects, which an author does with no research of its own."""
    share: Annotated[float, Field(gt=0, le=100)] = 1
    questions: Annotated[tuple[QuestionTemplate, ...], Field(min_length=1, max_length=12)]
    domains: tuple[Name, ...] | None = None


class Pipeline(Strict):
    name: Name
    description: str
    prompt: Annotated[str, Field(max_length=20_000)] = ""
    """Given to the editor at every stage."""
    checks: Annotated[str, Field(max_length=20_000)] = ""
    """What the fact judge looks for in this field, beyond its own instructions."""
    weighing: Annotated[str, Field(max_length=20_000)] = ""
    """What the section that weighs the parts' findings is to decide. With none, there is no such section."""
    stages: tuple[Stage, ...]
    parts: Annotated[tuple[PartTemplate, ...], Field(max_length=MAX_PARTS)] = ()
    """With none, the planner splits the question."""
    min_parts: Annotated[int, Field(ge=1, le=MAX_PARTS)] = 3
    max_parts: Annotated[int, Field(ge=1, le=MAX_PARTS)] = 5
    min_subjects: Annotated[int, Field(ge=0, le=8)] = 0
    dimensions: Annotated[tuple[Dimension, ...], Field(max_length=10)] = ()
    """The grid's rows when the request names none. A pipeline that has some ends with a table."""
    grades: tuple[Grade, ...] = ()
    """The scale of the report's verdict, strongest first."""
    words: Annotated[int, Field(ge=50, le=20_000)] = 2_000
    domains: tuple[Name, ...] = (FACTS,)
    attempts: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS)] = MAX_ATTEMPTS
    check: Literal["each", "final"] = "each"
    """`final` leaves all checking until after the polish."""
    follow_ups: Annotated[int, Field(ge=0, le=2)] = 2
    parts_at_once: Annotated[int, Field(ge=1, le=MAX_PARTS)] = 3
    stale_after_days: Annotated[int, Field(ge=1)] = 365
    """A price or other dated claim from an older source is flagged."""

    def stages_of(self, *kinds: StageKind) -> tuple[Stage, ...]:
        return tuple(stage for stage in self.stages if stage.kind in kinds)

    def stage(self, kind: StageKind) -> Stage | None:
        return next(iter(self.stages_of(kind)), None)

    def fitted(self, words: int | None, *, writes_prose: bool, words_an_answer: int = 0) -> Self:
        """The pipeline with just the stages that this report goes through.

        An engine that only quotes has no author: it quotes part by part, and adds a summary. An author
        who is given the parts' drafts follows them and writes a worse report, so it gets them only for one
        that is longer than `words_an_answer`.
        """
        if not self.stage("author"):
            return self
        if not writes_prose:
            kept = [stage for stage in self.stages if stage.kind not in ("write", "author", "critic")]
            added = [Stage(name="write", kind="write"), Stage(name="stitch", kind="stitch")]
            stages = sorted([*kept, *added], key=lambda stage: _ORDER.index(stage.kind))
            return self.model_copy(update={"stages": tuple(stages)})
        length = words or self.words
        skipped = ["structure", "write"] if length <= max(words_an_answer, _SHORT_WORDS) else []
        skipped += ["summarize"] if length <= _SHORT_WORDS else []
        return self.model_copy(
            update={
                "stages": tuple(stage for stage in self.stages if stage.kind not in skipped),
                "parts": tuple(part for part in self.parts if not part.introduces) or self.parts,
            }
        )

    @property
    def all_domains(self) -> set[str]:
        return {*self.domains, *(name for part in self.parts for name in part.domains or ())}

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        kinds = [stage.kind for stage in self.stages]
        if kinds != sorted(kinds, key=_ORDER.index):
            raise ValueError(f"stages: the kinds must come in the order {', '.join(_ORDER)}")
        if len({stage.name for stage in self.stages}) < len(kinds):
            raise ValueError("stages: two have the same name")
        if twice := [kind for kind in kinds if kinds.count(kind) > 1 and kind not in _REPEATABLE]:
            raise ValueError(f"stages: only notes and polish can come twice, not {twice[0]}")
        if "research" not in kinds or not {"write", "author"}.intersection(kinds):
            raise ValueError("stages: research is needed, and so is write or author")
        if "author" in kinds and ("stitch" in kinds or self.check == "final"):
            raise ValueError(
                "stages: an author writes the summary too, so it cannot go with stitch or a final check"
            )
        if "critic" in kinds and "author" not in kinds:
            raise ValueError("stages: a critic needs an author")
        if "plan" not in kinds and not self.parts:
            raise ValueError("parts: a pipeline with no plan stage must list its parts")
        if "stitch" in kinds and self.check == "final":
            raise ValueError("check: stitch builds on checked claims, so it cannot go with a final check")
        if any(FACTS not in names for names in (self.domains, *(p.domains or (FACTS,) for p in self.parts))):
            raise ValueError("domains: facts cannot be left out")
        if self.min_parts > self.max_parts:
            raise ValueError("min_parts: is above max_parts")
        repeats = [template.for_each for part in self.parts for template in part.questions]
        if not self.min_subjects and "subject" in (*repeats, *(part.for_each for part in self.parts)):
            raise ValueError("min_subjects: must be at least 1 when something repeats for each subject")
        return self
