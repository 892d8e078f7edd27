"""What follows when a task fails: a retry, a pause or an escalation. No failure uses an attempt."""

from datetime import timedelta
from typing import assert_never

from copydesk.contracts.events import Event, TaskDeferred, TaskFailed
from copydesk.contracts.tasks import Failure
from copydesk.runs.log import EventHeader
from copydesk.runs.state import RunState, Step

RETRIES = 3


def respond(name: str, step: Step, failure: Failure, retry_base_s: float, header: EventHeader) -> Event:
    """The event that records a failure, with the response that its kind calls for."""
    earlier = [each for each in step.failures if each.kind == failure.kind]
    failed = TaskFailed(**header, step=name, failure=failure, response="escalate")
    match failure.kind:
        case "transient":
            if len(earlier) >= RETRIES:
                return failed
            wait_s = max(retry_base_s * 2 ** len(earlier), failure.retry_after_s or 0)
            retry_at = header["at"] + timedelta(seconds=wait_s)
            return failed.model_copy(update={"response": "retry", "retry_at": retry_at})
        case "tool":
            if failure in earlier or len(earlier) >= RETRIES:
                return failed
            return failed.model_copy(update={"response": "retry"})
        case "logic" | "dead":
            return failed
        case "setup" | "budget":
            if step.resumed:
                return TaskDeferred(**header, step=name)
            return failed.model_copy(update={"response": "pause"})
        case _:
            assert_never(failure.kind)


_STAGE_WORDS = {
    "ingest": "reading of the sources",
    "plan": "planning",
    "summarize": "summing up",
    "structure": "outline",
    "write": "writing",
    "stitch": "writing",
    "author": "writing",
    "critic": "critic's reading",
    "revise": "revision",
    "mend": "revision",
    "review": "check of an edit",
}


def describe_step(state: RunState, step: Step) -> str:
    """A step in words, such as: The revision of “Pricing”."""
    part = state.parts.get(step.part or "")
    return f"The {_STAGE_WORDS.get(step.stage, step.stage)}" + (f" of “{part.part.title}”" if part else "")
