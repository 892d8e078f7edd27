"""A step as a person would name it."""

from copydesk.runs.state import RunState, Step

_WORK = {
    "ingest": "reading of the sources",
    "plan": "planning",
    "summarize": "summing up",
    "structure": "outline",
    "write": "writing",
    "stitch": "writing",
    "revise": "revision",
    "mend": "revision",
    "review": "check of an edit",
}


def named(state: RunState, step: Step) -> str:
    part = state.parts.get(step.part or "")
    return f"The {_WORK.get(step.stage, step.stage)}" + (f" of “{part.part.title}”" if part else "")
