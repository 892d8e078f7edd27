"""Describing work that a run needs, and making the task message for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from copydesk.contracts.base import Contract
from copydesk.contracts.draft import UNCITABLE_KINDS, is_sound
from copydesk.contracts.events import Event
from copydesk.contracts.pipeline import AgentOptions, Stage, StageKind
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import CheckedClaim, Handoff, Task, Work
from copydesk.runs.brief import brief_of
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState


@dataclass(frozen=True)
class PendingTask:
    """Work that a run needs done, and how to record its result."""

    step: str
    """Names the work. It stays the same across retries."""
    stage: str
    work: Callable[[], Work]
    """Builds the task's input. It is called only when the task is published."""
    expects: type[Contract]
    record: Callable[[Any, EventHeader], Event]
    """Turns the expected output into the event that ends the step."""
    part: str | None = None
    attempt: int | None = None
    options: AgentOptions = field(default_factory=AgentOptions)


NextAction = Event | PendingTask


_SAY_SO = (
    "If the material does not support something, leave it out or say that it was not found. Never guess."
)

# By kind of work: the goal, the definition of done, and the failure policy.
_HANDOFFS = {
    "ingest": ("Store the sources.", "Each is stored, or named with its cause.", "Go on with the rest."),
    "reread": ("Read the sources again.", "Each cited passage is traced.", "Keep a lost source's snapshot."),
    "cite": ("Find each sentence's evidence.", "Each cites its best passages.", "Leave it uncited."),
    "plan": (
        "Plan a report that answers the question.",
        "The plan is complete, and each of its questions can be answered from documents.",
        "If the question is vague, plan for its most likely reading.",
    ),
    "research": (
        "Find what the sources say on each question.",
        "Every question has its findings with their passages, or none after a real search.",
        "Report no findings for a question that the sources do not answer. Never fill it from memory.",
    ),
    "summarize": (
        "Condense this part's findings.",
        "A colleague could tell what the part will say.",
        _SAY_SO,
    ),
    "notes": ("Write notes for this part's writer.", "The notes do what your instructions ask.", _SAY_SO),
    "structure": (
        "Fix the report's argument and outline.",
        "There is an abstract, and a heading and a scope for every part.",
        _SAY_SO,
    ),
    "write": (
        "Write this part.",
        "Every question with findings is answered, and every fact is cited.",
        _SAY_SO,
    ),
    "author": (
        "Write the report that this reader needs.",
        "It leads with the answer, answers each of their questions once, and cites every fact.",
        _SAY_SO,
    ),
    "critique": (
        "Say how the report could serve its reader better.",
        "Each remark names a place and a change.",
        "If nothing would, give no remarks.",
    ),
    "stitch": (
        "Write what the reader decides by: the title, the summary, any weighing, and the conclusion.",
        "They answer the question, and every fact rests on established claims or cites a passage.",
        _SAY_SO,
    ),
    "revise": (
        "Fix the issues.",
        "Every issue has an edit, and nothing else is changed.",
        "If a claim cannot be supported, cut it back to what can be, or delete it.",
    ),
    "polish": (
        "Make the assembled report read as one piece.",
        "Repetition is gone, terms agree and no meaning has changed.",
        "If in doubt, leave a sentence as it is.",
    ),
    "check": (
        "Audit this draft.",
        "You have ruled on everything that you were given.",
        "Never pass what you could not check.",
    ),
}


def task_for(state: RunState, pending: PendingTask) -> Task:
    """The message for a worker, once the step has been scheduled."""
    step = state.steps[pending.step]
    work = pending.work()
    goal, done_when, on_failure = _HANDOFFS[work.kind]
    return Task(
        id=step.task_id,
        run_id=state.run_id,
        step=pending.step,
        memo=f"{state.run_id}.{pending.step}.m{step.journal_number}",
        stage=pending.stage,
        part=pending.part,
        attempt=pending.attempt,
        not_before=step.not_before,
        failed_before=next(
            (failure.message for failure in reversed(step.failures) if failure.kind == "tool"), ""
        ),
        options=pending.options,
        brief=brief_of(state, pending.part),
        handoff=Handoff(goal=goal, done_when=done_when, on_failure=on_failure),
        work=work,
    )


def stage_name(state: RunState, kind: StageKind) -> str:
    """What the run's pipeline calls its stage of this kind."""
    stage = state.pipeline.stage(kind)
    return stage.name if stage else kind


def editor_options(state: RunState, stage: Stage | None, part: RunPart | None = None) -> AgentOptions:
    """An editor's options. The pipeline's, stage's and part's prompts add up, and the part's limits win."""
    layers: list[AgentOptions] = [each for each in (stage, part and state.template(part)) if each]
    template = state.template(part) if part and stage and stage.kind == "write" else None
    prompts = [
        state.pipeline.prompt,
        *(options.prompt for options in layers),
        template.writing if template else "",
    ]
    return AgentOptions(
        prompt="\n\n".join(filter(None, prompts)),
        model=next((options.model for options in reversed(layers) if options.model), None),
        timeout_s=next((options.timeout_s for options in reversed(layers) if options.timeout_s), None),
    )


def checked_claims(state: RunState, part: RunPart, named: set[str] | None = None) -> tuple[CheckedClaim, ...]:
    """The claims that the summary may rest on, or just those in `named`. Empty for any other part."""
    if part.id != SUMMARY:
        return ()
    statuses, contexts = ClaimStatuses(state), state.contexts()
    found = []
    for key in (each for other in state.body for each in other.claims):
        context, status = contexts[key], statuses.status(key)
        offered = context.claim.kind not in UNCITABLE_KINDS and (is_sound(status) or status == "disputed")
        if offered if named is None else key in named:
            cited = () if statuses.unsourced(key) else tuple(statuses.citations(key))
            disputes = [issue.problem for issue in statuses.issues(key) if issue.conflict]
            found.append(
                CheckedClaim(
                    claim=context.claim.model_copy(update={"citations": cited}),
                    status=status,
                    section=" > ".join(context.headings),
                    label=context.label,
                    dispute=" ".join(disputes) if status == "disputed" else "",
                    ground=context.as_support(),
                    caution=" ".join(issue.problem for issue in statuses.minor_issues(key)),
                )
            )
    return tuple(found)
