"""One model request, and its reply."""

import json
from dataclasses import dataclass
from typing import Any

from copydesk.bus.purse import Receipt
from copydesk.contracts.budget import Usage

# What the SDK and the provider add to our text: a preamble, and the tool's description and framing.
_OVERHEAD_TOKENS = 4_000


@dataclass(frozen=True)
class ModelRequest:
    model: str
    system: str
    prompt: str
    schema: dict[str, Any]
    max_tokens: int
    timeout_s: float
    idle_s: float

    @property
    def most(self) -> Usage:
        """No token is shorter than a byte, so this bounds the bill without the provider's tokenizer."""
        sent = json.dumps([self.system, self.prompt, self.schema], ensure_ascii=False).encode()
        return Usage(input_tokens=len(sent) + _OVERHEAD_TOKENS, output_tokens=self.max_tokens)


class ModelReply(Receipt):
    answer: dict[str, Any] | None
    """What the model gave as structured output, not yet validated."""
    refused: bool = False
    truncated: bool = False
