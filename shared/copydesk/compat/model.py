"""In release 0.1.0 nobody gave a job its model, and it was always Claude's."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from copydesk.bus.model import Model


def unwired() -> "Model":
    from copydesk.agents.claude import ClaudeModel

    return ClaudeModel()
