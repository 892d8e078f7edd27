"""What a worker may ask of a model, and the reply that it stores."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from copydesk.contracts.budget import Usage
from copydesk.contracts.tasks import Output
from copydesk.llm.billing import Receipt
from copydesk.providers import REGIONAL
from copydesk.service.job import Job

# What the SDK and the provider add to our text: a preamble, and the tool's description and framing.
_OVERHEAD_TOKENS = 4_000


@dataclass(frozen=True)
class ModelRequest:
    model: str
    system: str
    blocks: tuple[str, ...]
    """The prompt. A later turn of a conversation repeats these, and adds one."""
    schema: dict[str, Any]
    max_tokens: int
    timeout_s: float
    idle_s: float
    effort: str | None = None
    cached: tuple[int, ...] = ()
    """The blocks, by position, at whose end the provider is to look in its prompt cache and write to it."""

    @property
    def content(self) -> list[dict[str, Any]]:
        """The prompt as the Messages API takes it."""
        return [
            {
                "type": "text",
                "text": text,
                **({"cache_control": {"type": "ephemeral"}} if at in self.cached else {}),
            }
            for at, text in enumerate(self.blocks)
        ]

    @property
    def most(self) -> Usage:
        """The most that it can use.

        No token is shorter than a byte, so this needs no provider's tokenizer.
        """
        sent = json.dumps([self.system, self.blocks, self.schema], ensure_ascii=False).encode()
        return Usage(
            input_tokens=len(sent) + _OVERHEAD_TOKENS, output_tokens=self.max_tokens, surcharge=REGIONAL
        )


class ModelReply(Receipt):
    answer: dict[str, Any] | None
    """What the model gave as structured output, not yet validated."""
    refused: bool = False
    truncated: bool = False
    refusal_category: str = ""


class Model(Protocol):
    """Where a worker's model calls go. A service's wiring chooses one."""

    async def prepare(self, model: str) -> None:
        """Get ready for this model, before any money is reserved. Raises `TaskFailure` if it has no key."""

    async def send(self, request: ModelRequest) -> ModelReply:
        """Make exactly one billed request. Raises `RequestFailed`. Cancelling it ends the request at once."""


@dataclass(frozen=True)
class ModelJob(Job):
    """A job of the editor or the checker, with the model that its agents call."""

    model: Model


def with_model(
    model: Model, perform: Callable[[ModelJob], Awaitable[Output]]
) -> Callable[[Job], Awaitable[Output]]:
    """Adapt work that needs a model to the plain jobs that a `Worker` hands out."""
    return lambda job: perform(ModelJob(**vars(job), model=model))
