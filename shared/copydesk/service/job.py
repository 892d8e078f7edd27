"""A task with what a worker needs to do it, and the errors that end it early."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from copydesk.bus.connection import Bus
from copydesk.contracts.budget import Spender
from copydesk.contracts.tasks import Failure, FailureKind, Task
from copydesk.service.journal import Journal
from copydesk.settings import Settings


class TaskFailure(Exception):
    """The task cannot finish. The orchestrator decides what follows from the kind."""

    def __init__(self, kind: FailureKind, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.failure = Failure(kind=kind, message=message, retry_after_s=retry_after_s)


class RunHasStopped(Exception):
    """The run is paused or over, so nothing more may be spent on it."""


class Superseded(Exception):
    """A later delivery has taken the task over."""


class ShuttingDown(Exception):
    """The worker has been told to stop, so it begins no new request."""


@dataclass(frozen=True)
class Job:
    task: Task
    bus: Bus
    settings: Settings
    journal: Journal
    ensure_lease: Callable[[], Awaitable[None]]
    """Raises `Superseded` or `ShuttingDown`."""

    def spender(self, role: str, model: str) -> Spender:
        task = self.task
        return Spender(
            run_id=task.run_id, step=task.step, stage=task.stage, part=task.part, role=role, model=model
        )
