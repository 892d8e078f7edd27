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
from copydesk.llm.conversation import Conversation
from copydesk.llm.evidence import EvidencePool, Lookups
from copydesk.llm.lookups import look_up
from copydesk.llm.model import ModelJob, ModelReply, ModelRequest
from copydesk.llm.schema import Bounds, in_words, schema_of
from copydesk.providers import provider_of
from copydesk.service.job import TaskFailure
from copydesk.service.journal import Journal
from copydesk.text import clip

log = structlog.get_logger()

_LOOKUPS_A_TURN = 8
_ROUNDS_ON_THE_WEB = 2
_TURN_SIZE, _CONVERSATION_SIZE = 2, 4
"""The most that one round of lookups, and all the rounds of a conversation, take of `evidence_chars`."""


class Form(BaseModel):
    """What a model fills in. Field docstrings become the schema's descriptions."""

    model_config = ConfigDict(use_attribute_docstrings=True, str_strip_whitespace=True, defer_build=True)


Text = Annotated[str, Field(min_length=1, max_length=2_000)]
F = TypeVar("F", bound=Form)
R = TypeVar("R")


class Turn(Form, Generic[F]):
    note: str = ""
    """With lookups: what you have concluded so far, in a few lines. You will be shown it again."""
    web_searches: list[str] = []
    """At most 8 queries for a search engine, if the request has `web`."""
    searches: list[str] = []
    """At most 8 keyword searches of the sources that the run already has."""
    reads: list[str] = []
    """At most 8 of: a URL, a source's id, a passage id, or a URL or a source's id and a place in it."""
    result: F | None = None
    """Your finished work. Leave it out to have the searches and reads run first."""


class Unusable(Exception):
    """The agent ended with no answer that meets its contract."""


@cache
def prompt_file(package: str, name: str) -> str:
    return (files(package) / "prompts" / f"{name}.md").read_text("utf-8").strip()


def how_to_answer(model: str, schema: dict[str, Any]) -> str:
    """The instruction for the answer's form. Not every server shows its model a schema that it enforces."""
    if provider_of(model):
        written = json.dumps(schema, ensure_ascii=False)
        return f"Answer with one JSON object and nothing else. Its schema: {written}"
    return "Answer by calling the StructuredOutput tool once. Nothing else that you write is read."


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
    rounds: int | None = None
    """How many rounds of lookups it may make on the web, if looking things up is its job."""
    is_side_job: bool = False
    """It does something other than its task's main work, so the pipeline's prompt is not for it."""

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
        rounds = settings.max_turns - 1 if self.can_search else 0
        if self.job.task.brief.web:
            rounds = min(rounds, _ROUNDS_ON_THE_WEB if self.rounds is None else self.rounds)
        conversation = self._opening(known, bounds or {}, rounds)
        for number in range(1, settings.max_turns + 1):
            turns_left = settings.max_turns - number
            schema = self._schema(form, bounds or {}, rounds)
            marks = conversation.cache_marks(goes_on=rounds > 0 and (number > 1 or self.rounds is not None))
            try:
                reply = await self._ask(number, conversation, marks, schema)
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
                turn = self._turn(reply, form)
                if turn.result is not None:
                    return accept(turn.result)
                if not (rounds and turns_left):
                    raise ValueError("no lookups are left, so the answer must have its `result`")
                rounds = await self._look_up(number, turn, conversation, min(rounds, turns_left) - 1)
            except ValueError as invalid:
                error = clip(explain(invalid), 1_000)
                if reply.truncated:
                    setting = f"COPYDESK_{self.role.upper()}_MAX_TOKENS"
                    error = (
                        f"the answer was cut off at the limit of {self.max_tokens} output tokens ({setting})"
                    )
                    error += ", so it must be shorter"
                if not chances:
                    break
                chances -= 1
                rounds = min(rounds, max(turns_left - 1, 0))
                conversation.append(
                    your_last_answer=reply.answer, your_last_answer_was_rejected=error, **self._next(rounds)
                )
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

    @property
    def _is_claude(self) -> bool:
        return "claude" in self.model and not provider_of(self.model)

    def _schema(self, form: type[Form], bounds: Bounds, rounds: int) -> dict[str, Any]:
        """Claude gets one schema for a role, since a changed tool voids the prompt cache.

        Any other model may be a small one, which needs a schema that allows only right ids.
        """
        shape = Turn[form] if self.can_search and (rounds or self._is_claude) else form  # type: ignore[valid-type]
        narrowed = {"cites": self.evidence.aliases if self.evidence else (), **bounds}
        return schema_of(shape, {} if self._is_claude else narrowed)

    def _turn(self, reply: ModelReply, form: type[F]) -> Turn[F]:
        """Validate a reply. A form that comes without its `result` wrapper is taken as the result."""
        answer = reply.answer
        if reply.truncated or answer is None:
            raise ValueError("the answer was prose, where structured output is needed")
        shape: type[Turn[F]] = Turn[form]  # type: ignore[valid-type]
        if self.can_search and answer.keys().isdisjoint(form.model_fields):
            return shape.model_validate(answer)
        return shape(result=form.model_validate(answer))

    def _opening(self, known: dict[str, Any], bounds: Bounds, rounds: int) -> Conversation:
        task, conversation = self.job.task, Conversation()
        known = dict(known)
        conversation.append(
            request=known.pop("request", None),
            task=None if self.is_side_job else task.handoff.model_dump(),
            a_source_failed_earlier=task.failed_before,
        )
        if self.evidence:
            # A small model copies the ids of the lookups, which it has no use for if it cannot search.
            conversation.append(**self.evidence.take_new(with_lookups=self.can_search))
        conversation.append(
            **known, allowed=in_words(bounds) if self._is_claude else {}, **self._next(rounds)
        )
        return conversation

    def _next(self, rounds: int) -> dict[str, Any]:
        if rounds or not self.can_search:
            return {"turns_left_for_lookups": rounds}
        return {"next": "No lookups are left. Give your `result` now."}

    async def _look_up(self, number: int, turn: Turn[Any], conversation: Conversation, rounds: int) -> int:
        """Run a turn's lookups and append what they found. Returns how many rounds are then left."""
        pool, limit = self.evidence, self.job.settings.evidence_chars
        asked = [each[:_LOOKUPS_A_TURN] for each in (turn.web_searches, turn.searches, turn.reads)]
        if pool is None or not any(asked):
            raise ValueError("the answer has no result, and asks for no search or read")
        most = pool.opening_chars + _CONVERSATION_SIZE * limit
        room = max(min(_TURN_SIZE * limit, most - pool.shown_chars), limit // 4)
        pool.lay_out(
            await self.journal.once(f"lookups{number}", Lookups, partial(look_up, pool, *asked, room=room))
        )
        found = pool.take_new()
        rounds = rounds if pool.shown_chars < most else 0
        conversation.append(your_note=clip(turn.note, 2_000), **found, **self._next(rounds))
        return rounds

    async def _ask(
        self, number: int, conversation: Conversation, marks: tuple[int, ...], schema: dict[str, Any]
    ) -> ModelReply:
        job = self.job
        await job.model.prepare(self.model)
        shared = [
            "protocol",
            *["lookups"] * self.can_search,
            *["web"] * (self.can_search and job.task.brief.web),
        ]
        protocol = [prompt_file(__package__, name) for name in shared]
        protocol.insert(1, how_to_answer(self.model, schema))
        pipelines = "" if self.is_side_job else job.task.options.prompt
        request = ModelRequest(
            model=self.model,
            system="\n\n".join(filter(None, [self.instructions, pipelines, *protocol])),
            blocks=tuple(conversation.blocks),
            cached=marks,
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
