"""What can be due in a run: an event to record, or a task to have done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from copydesk.contracts.base import Contract
from copydesk.contracts.events import Event
from copydesk.contracts.pipeline import AgentOptions
from copydesk.contracts.tasks import Work
from copydesk.runs.log import Stamp


@dataclass(frozen=True)
class Due:
    step: str
    """Names the work, whichever try does it."""
    stage: str
    work: Callable[[], Work]
    expects: type[Contract]
    record: Callable[[Any, Stamp], Event]
    """Turns the expected output into the event that ends the step."""
    part: str | None = None
    attempt: int | None = None
    options: AgentOptions = field(default_factory=AgentOptions)


Move = Event | Due
