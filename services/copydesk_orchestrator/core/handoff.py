"""Making up a task: the typed handoff, the brief and the agent's options."""

from copydesk.contracts.pipeline import AgentOptions, Stage, StageKind
from copydesk.contracts.tasks import Handoff, Task
from copydesk.runs.brief import brief_of
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_orchestrator.core.moves import Due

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


def task_for(state: RunState, due: Due) -> Task:
    step = state.steps[due.step]
    work = due.work()
    goal, done_when, on_failure = _HANDOFFS[work.kind]
    return Task(
        id=step.task_id,
        run_id=state.run_id,
        step=due.step,
        memo=f"{state.run_id}.{due.step}.m{step.journal_number}",
        stage=due.stage,
        part=due.part,
        attempt=due.attempt,
        not_before=step.not_before,
        failed_before=next((each.message for each in reversed(step.failures) if each.kind == "tool"), ""),
        options=due.options,
        brief=brief_of(state, due.part),
        handoff=Handoff(goal=goal, done_when=done_when, on_failure=on_failure),
        work=work,
    )


def stage_name(state: RunState, kind: StageKind) -> str:
    stage = state.pipeline.stage(kind)
    return stage.name if stage else kind


def editor_options(state: RunState, stage: Stage | None, part: RunPart | None = None) -> AgentOptions:
    """The prompts of the pipeline, the stage and the part add up. The part's model and time limit win."""
    layers: list[AgentOptions] = [each for each in (stage, part and state.template(part)) if each]
    template = state.template(part) if part and stage and stage.kind == "write" else None
    prompts = [state.pipeline.prompt, *(each.prompt for each in layers), template.writing if template else ""]
    return AgentOptions(
        prompt="\n\n".join(filter(None, prompts)),
        model=next((each.model for each in reversed(layers) if each.model), None),
        timeout_s=next((each.timeout_s for each in reversed(layers) if each.timeout_s), None),
    )
