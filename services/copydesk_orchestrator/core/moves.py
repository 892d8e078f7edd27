"""What can be due in a run: an event to record, or a task to have done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NotRequired, TypedDict

from copydesk.contracts.base import LOG_VERSION, Contract
from copydesk.contracts.events import Event
from copydesk.contracts.pipeline import AgentOptions
from copydesk.contracts.tasks import Work


class Stamp(TypedDict):
    """The fields that every event of one moment shares."""

    run_id: str
    at: datetime
    log_version: int
    task_id: NotRequired[str]
    command_id: NotRequired[str]


def stamp_of(run_id: str, at: datetime) -> Stamp:
    return {"run_id": run_id, "at": at, "log_version": LOG_VERSION}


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
