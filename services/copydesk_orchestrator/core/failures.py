"""What follows when a task fails. No failure uses an attempt."""

from datetime import timedelta
from typing import assert_never

from copydesk.contracts.events import Event, TaskDeferred, TaskFailed
from copydesk.contracts.tasks import Failure
from copydesk.runs.log import Stamp
from copydesk.runs.state import Step

RETRIES = 3


def respond(name: str, step: Step, failure: Failure, retry_base_s: float, stamp: Stamp) -> Event:
    earlier = [each for each in step.failures if each.kind == failure.kind]
    failed = TaskFailed(**stamp, step=name, failure=failure, response="escalate")
    match failure.kind:
        case "transient":
            if len(earlier) >= RETRIES:
                return failed
            wait_s = max(retry_base_s * 2 ** len(earlier), failure.retry_after_s or 0)
            retry_at = stamp["at"] + timedelta(seconds=wait_s)
            return failed.model_copy(update={"response": "retry", "retry_at": retry_at})
        case "tool":
            if failure in earlier or len(earlier) >= RETRIES:
                return failed
            return failed.model_copy(update={"response": "retry"})
        case "logic" | "dead":
            return failed
        case "setup" | "budget":
            if step.resumed:
                return TaskDeferred(**stamp, step=name)
            return failed.model_copy(update={"response": "pause"})
        case _:
            assert_never(failure.kind)
