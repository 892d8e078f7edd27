"""The agent loop, run by code: one billed request a turn, ended by limits, by the agent or by validation."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import Annotated, Any, Generic, TypeVar

import structlog
from pydantic import BaseModel, ConfigDict, Field

from copydesk.contracts.base import explain
from copydesk.contracts.tasks import CheckWork
from copydesk.llm.billing import BudgetClient
from copydesk.llm.evidence import EvidencePool, Lookups
from copydesk.llm.model import ModelJob, ModelReply, ModelRequest
from copydesk.llm.schema import Bounds, schema_of
from copydesk.service.job import TaskFailure
from copydesk.service.journal import Journal
from copydesk.text import clip

log = structlog.get_logger()

_LOOKUPS_A_TURN = 4
_compact = partial(json.dumps, ensure_ascii=False, default=str, separators=(",", ":"))


class Form(BaseModel):
    """What a model fills in. Field docstrings become the schema's descriptions."""

    model_config = ConfigDict(use_attribute_docstrings=True, str_strip_whitespace=True, defer_build=True)


Text = Annotated[str, Field(min_length=1, max_length=2_000)]
F = TypeVar("F", bound=Form)
R = TypeVar("R")


class Turn(Form, Generic[F]):
    searches: list[str] = []
    """Keyword searches to run before you answer, at most 4."""
    reads: list[str] = []
    """At most 4 of: a passage id, a URL, `sources`, or a source's id and `outline`, a page or a heading."""
    keep: list[str] = []
    """With searches or reads: the ids of the passages that you will need, so that they stay in view."""
    result: F | None = None
    """Your finished work. Leave it out to have the searches and reads run first."""


class Unusable(Exception):
    """The agent ended with no answer that meets its contract."""


@cache
def prompt_file(package: str, name: str) -> str:
    return (files(package) / "prompts" / f"{name}.md").read_text("utf-8").strip()


@dataclass
class Agent:
    job: ModelJob
    role: str
    model: str
    max_tokens: int
    instructions: str
    journal: Journal
    evidence: EvidencePool | None = None
    may_search: bool = False
    second_chances: int = 0
    """How many invalid answers are sent back with their error."""

    @property
    def can_search(self) -> bool:
        """Whether its role may search, and the operator has not turned lookups off."""
        return self.may_search and self.job.settings.agent_lookups

    async def run(
        self, known: dict[str, Any], form: type[F], accept: Callable[[F], R], bounds: Bounds | None = None
    ) -> R:
        """Ask the model to fill in `form`, running its lookups between turns, and return `accept` of it.

        `accept` raises `ValueError` to send an answer back. Raises `Unusable` if no answer is accepted.
        """
        settings = self.job.settings
        refusal = ""
        chances, error = self.second_chances, ""
        for number in range(1, settings.max_turns + 1):
            turns_left = settings.max_turns - number
            searching = self.can_search and turns_left > 0
            shape: type[Form] = Turn[form] if searching else form  # type: ignore[valid-type]
            schema = schema_of(
                shape, {"cites": self.evidence.aliases if self.evidence else (), **(bounds or {})}
            )
            prompt = self._prompt(known, error, turns_left if searching else None)
            try:
                reply = await self._ask(number, prompt, schema, searching)
            except TaskFailure as failure:
                if refusal and failure.failure.kind == "setup":
                    raise Unusable(f"{refusal} Its fallback failed. {failure}") from failure
                raise
            if reply.refused:
                category = f" ({reply.refusal_category})" if reply.refusal_category else ""
                refusal = f"{refusal} {self.model} refused the task{category}.".strip()
                if not (turns_left and self._fall_back()):
                    raise Unusable(refusal)
                continue
            try:
                filled = shape.model_validate(self._answer(reply))
                if isinstance(filled, Turn) and filled.result is None:
                    await self._look_up(number, filled)
                    error = ""
                    continue
                return accept(filled.result if isinstance(filled, Turn) else filled)  # type: ignore[arg-type]
            except ValueError as invalid:
                error = clip(explain(invalid), 1_000)
                # The SDK loses the stop reason of a reply whose end arrives in one burst.
                if reply.truncated or reply.usage.output_tokens >= self.max_tokens:
                    setting = f"COPYDESK_{self.role.upper()}_MAX_TOKENS"
                    error = (
                        f"the answer was cut off at the limit of {self.max_tokens} output tokens ({setting})"
                    )
                    error += ", so it must be shorter"
                if not chances:
                    break
                chances -= 1
        raise Unusable(f"{self.model} gave no usable answer: {error}")

    def _fall_back(self) -> bool:
        """Switch to the fallback model after a refusal, if there is one.

        A judge never switches to a writer.
        """
        other, work = self.job.settings.fallback_of(self.role), self.job.task.work
        if other in (None, self.model, *(work.writers if isinstance(work, CheckWork) else ())):
            return False
        log.warning("model.refused", model=self.model, fallback=other)
        self.model = str(other)
        return True

    def _answer(self, reply: ModelReply) -> dict[str, Any]:
        if reply.truncated or reply.answer is None:
            raise ValueError("the answer was prose, where a call of the StructuredOutput tool is needed")
        return reply.answer

    async def _look_up(self, number: int, turn: Turn[Any]) -> None:
        evidence, task = self.evidence, self.job.task
        if evidence is None or not (turn.searches or turn.reads):
            raise ValueError("the answer has no result, and asks for no search or read")

        async def look() -> Lookups:
            searched = [await evidence.search(clip(each, 300)) for each in turn.searches[:_LOOKUPS_A_TURN]]
            goal = " ".join([*turn.searches, task.brief.question])
            return Lookups(
                lookups=(
                    *searched,
                    *[await evidence.read(each, goal) for each in turn.reads[:_LOOKUPS_A_TURN]],
                )
            )

        evidence.lay_out(await self.journal.once(f"lookups{number}", Lookups, look))
        evidence.keep(turn.keep)

    def _prompt(self, known: dict[str, Any], error: str, turns_left: int | None) -> str:
        """Build a turn's prompt as one JSON object, so that no outside text can leave its string."""
        task = self.job.task
        sections = {
            "sources": self.evidence.shown() if self.evidence else None,
            "outlines": self.evidence.outlines if self.evidence else None,
            # A small model copies the ids of this list, which it has no use for if it cannot search.
            "lookups_so_far": self.evidence.history if self.evidence and self.can_search else None,
            **known,
            "task": task.handoff.model_dump(),
            "turns_left_for_lookups": turns_left,
            "a_source_failed_earlier": task.failed_before,
            "your_last_answer_was_rejected": error,
        }
        lines = [f"{json.dumps(name)}: {_compact(value)}" for name, value in sections.items() if value]
        return "{\n" + ",\n".join(lines) + "\n}"

    async def _ask(self, number: int, prompt: str, schema: dict[str, Any], searching: bool) -> ModelReply:
        job = self.job
        await job.model.prepare()
        protocol = [
            prompt_file(__package__, "protocol"),
            prompt_file(__package__, "lookups") if searching else "",
        ]
        request = ModelRequest(
            model=self.model,
            system="\n\n".join(filter(None, [self.instructions, job.task.options.prompt, *protocol])),
            prompt=prompt,
            schema=schema,
            max_tokens=self.max_tokens,
            timeout_s=job.task.options.timeout_s or job.settings.time_for(self.max_tokens),
            idle_s=job.settings.stream_idle_s,
            effort=job.settings.effort,
        )
        budget = BudgetClient(job.bus, job.settings, job.spender(self.role, self.model), job.ensure_lease)
        return await budget.buy(
            self.journal,
            f"reply{number}",
            ModelReply,
            partial(job.model.send, request),
            most=request.most,
            timeout_s=request.timeout_s,
        )
