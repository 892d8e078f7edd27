"""Adding the answer to a further question to a finished report."""

from dataclasses import replace

from copydesk.contracts.commands import AddAnswer
from copydesk.contracts.draft import Block, Claim, Draft, Edit, Patch
from copydesk.contracts.events import AnswerAdded
from copydesk.contracts.plan import SUMMARY, Part
from copydesk.runs.log import Stamp
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import gate
from copydesk_orchestrator.core.decisions import Refusal
from copydesk_orchestrator.core.patches import Scope


def add_answer(state: RunState, command: AddAnswer, asked: RunState | None, stamp: Stamp) -> AnswerAdded:
    """Its rulings stay behind: they cover its sentences where they stood, under other headings."""
    asked = _addable(state, command.answer, asked)
    part_id = _unused_id(state)
    questions = [each for part in asked.body for each in part.part.questions]
    ids = {each.id: f"{part_id}.q{number}" for number, each in enumerate(questions, 1)}
    part = Part(
        id=part_id,
        title=" ".join(asked.request.question.split()),
        goal="Answer the question directly.",
        questions=tuple(each.model_copy(update={"id": ids[each.id]}) for each in questions),
        answered_in=asked.run_id,
    )
    heading = Claim(id=f"{part_id}.c1", kind="prose", text=part.title)
    opened = Draft(part=part_id, blocks=(Block(kind="heading", claims=(heading,), level=2),), issued=1)
    paragraphs = [
        Edit(op="insert_paragraph", target=heading.id, claims=tuple(_moved(c, ids) for c in block.claims))
        for each in asked.body
        for block in (each.draft.blocks if each.draft else ())
        if block.kind != "heading"
    ]
    widened = replace(state, parts={**state.parts, part_id: RunPart(part)}, _cache={})
    draft = gate.change(widened, opened, Patch(edits=tuple(paragraphs)), Scope(insert={heading.id})).draft
    answers = (answer for each in asked.body for answer in each.answers.values())
    return AnswerAdded(
        **stamp,
        part=part_id,
        planned=part,
        answers=tuple(each.model_copy(update={"question": ids[each.question]}) for each in answers),
        draft=draft,
        by=command.by,
    )


def _addable(state: RunState, name: str, asked: RunState | None) -> RunState:
    if state.request.is_check:
        raise Refusal(f"Run {state.run_id} checks someone else's document, to which nothing is added.")
    if asked is None or asked.request.follows != state.run_id:
        raise Refusal(f"There is no answer {name} to a question on {state.run_id}. Ask one: copydesk ask")
    if any(each.part.answered_in == name for each in state.body):
        raise Refusal(f"The answer {name} is already in the report.")
    if asked.status != "verified":
        raise Refusal(f"The answer {name} is {asked.status}, and only a verified one can be added.")
    if asked.review.accepted_by:
        raise Refusal(
            f"A person has edited or accepted a sentence of {name}, which the report's editor could reword. "
            "Ask again, add that answer, and edit it in the report."
        )
    if asked.engine.writes == "prose" and not state.engine.judges:
        raise Refusal(f"A model wrote {name}, and this report has no judge to check more than a quotation.")
    return asked


def _unused_id(state: RunState) -> str:
    """A part that was cancelled has left its steps' names behind."""
    used = {*state.parts, *(step.part for step in state.steps.values() if step.part)} - {SUMMARY}
    return f"p{max(int(each[1:]) for each in used) + 1}"


def _moved(claim: Claim, questions: dict[str, str]) -> Claim:
    return claim.model_copy(
        update={
            "id": f"new:{claim.id}",
            "basis": tuple(f"new:{each}" for each in claim.basis),
            "questions": tuple(questions[each] for each in claim.questions if each in questions),
        }
    )
