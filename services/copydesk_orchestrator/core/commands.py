"""Carrying out a person's command, or refusing it. Review decisions are in `decisions.py`."""

from dataclasses import replace
from typing import assert_never

from copydesk.contracts import commands as c
from copydesk.contracts.draft import Block, Claim, Draft, Edit, Patch, claim_id_in
from copydesk.contracts.events import (
    AnswerAdded,
    DecisionUndone,
    Event,
    ReviewDecided,
    RoundsCancelled,
    RunResumed,
    RunStopped,
    SourcesAdded,
    is_abandoned,
    is_finished,
)
from copydesk.contracts.pipeline import MAX_PARTS
from copydesk.contracts.plan import ANSWERS, SUMMARY, Part, Plan, Question, part_id_for, part_number
from copydesk.pipelines.questions import subject_named, subjects_of
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk.text import clip
from copydesk_orchestrator.core import decisions, draft_changes
from copydesk_orchestrator.core.decisions import Refusal
from copydesk_orchestrator.core.patches import NEW_CLAIM, Scope

UNDO_DEPTH = 20
"""How many decisions in a row a new run can undo. Each keeps a checkpoint of the report in memory."""


def carry_out(state: RunState, command: c.Command, header: EventHeader, asked: RunState | None) -> Event:
    """The event that a command leads to. Raises `Refusal`."""
    finished = is_finished(state.status)
    if is_abandoned(state.status) or (finished and isinstance(command, c.Resume | c.Pause | c.Cancel)):
        raise Refusal(f"The run has already ended as {state.status}.")
    if (
        isinstance(command, c.Decide | c.AcceptSuggestions | c.AddSources | c.AddAnswer)
        and not state.has_full_draft
    ):
        raise Refusal("The report is still being written. Review can start once it is whole.")
    match command:
        case c.Resume():
            return _resume(state, command, header)
        case c.Pause():
            if state.status == "paused":
                raise Refusal("The run is already paused.")
            return RunStopped(
                **header, status="paused", cause="interrupt", reason=f"Paused by {command.by}.", by=command.by
            )
        case c.Cancel() if state.cancel_point:
            return RoundsCancelled(**header, by=command.by)
        case c.Cancel():
            return RunStopped(
                **header, status="cancelled", reason=f"Cancelled by {command.by}.", by=command.by
            )
        case c.Decide():
            return decisions.decide(state, command, header)
        case c.Undo():
            return _undo(state, command, header)
        case c.AcceptSuggestions():
            return decisions.accept_suggestions(state, command, header)
        case c.AddSources():
            return SourcesAdded(**header, sources=command.sources, by=command.by)
        case c.AddAnswer():
            return _add_answer(state, command, asked, header)
        case _:
            assert_never(command)


def _resume(state: RunState, command: c.Resume, header: EventHeader) -> RunResumed:
    """Continue a paused run, with a new budget or an edited plan if the command has one."""
    if command.plan and state.cause != "plan":
        raise Refusal("A plan can be changed only while it waits for approval.")
    if command.plan and not (
        sum(p.id != ANSWERS for p in command.plan.parts) <= MAX_PARTS
        and all(p.questions for p in command.plan.parts)
    ):
        raise Refusal(f"A plan has at most {MAX_PARTS} parts, each with at least one question.")
    budget = command.budget_usd or state.budget_usd
    plan = _edited_plan(state.plan, command.plan) if state.plan and command.plan else None
    return RunResumed(**header, budget_usd=budget, plan=plan, by=command.by, approves=state.cause == "plan")


def _undo(state: RunState, command: c.Undo, header: EventHeader) -> DecisionUndone:
    """Take back the last decision, if it is the one that the command names."""
    for earlier in state.undone:
        if earlier.decided.decision.id == command.decision:
            raise Refusal(f"That decision was already undone by {earlier.by}.")
    if not state.review.decisions:
        raise Refusal("There is no decision to undo.")
    if not state.undo_points:
        raise Refusal(
            "The last decision can no longer be undone: since then a source or an answer was added, work was "
            f"cancelled, the report was refreshed or {state.undo_depth} others were undone. "
            "Edit the text instead."
        )
    last = state.undo_points[-1].decided
    if command.decision != last.decision.id:
        raise Refusal(f"Only the last decision can be undone, and that is now {_describe(last)}")
    for part in state.parts.values():
        if part.proposal:
            raise Refusal(f"An edit by {part.proposal.decision.by} is being checked. Look at that first.")
    decided = last.model_copy(update={"drafts": (), "guidance": {}})
    return DecisionUndone(**header, decided=decided, by=command.by, reason=command.reason)


def _describe(event: ReviewDecided) -> str:
    about = [*event.background.sentences.values(), event.background.problem] if event.background else [""]
    return f"{event.decision.by}'s, on “{clip(about[0], 200)}”"


def _edited_plan(proposed: Plan, edited: Plan) -> Plan:
    """The plan as a person edited it, less the questions, rows and search terms that no longer apply."""
    before = {question.id: question for part in proposed.parts for question in part.questions}
    known = tuple(dict.fromkeys([*edited.subjects, *proposed.subjects]))
    unlisted = set(proposed.subjects) - set(edited.subjects)
    gone = unlisted | (_subjects_with_a_part(proposed) - _subjects_with_a_part(edited))
    parts = []
    for part in edited.parts:
        questions = [
            question
            if _is_unchanged(question, before)
            else _reworded(question, before.get(question.id), part, known)
            for question in part.questions
            if question.typed
            or not (_is_unchanged(question, before) and gone & {question.subject, part.subject})
        ]
        if questions:
            parts.append(part.model_copy(update={"questions": tuple(questions)}))
    if not parts:
        raise Refusal("Without those subjects the plan has no question left.")
    asked = {question.subject for part in parts for question in part.questions}
    if unasked := [subject for subject in edited.subjects if subject not in (*proposed.subjects, *asked)]:
        raise Refusal(f"{unasked[0]} is a new subject, and no question names it. Add one that does.")
    emptied = _dimensions(proposed.parts) - _dimensions(tuple(parts))
    return edited.model_copy(
        update={
            "parts": tuple(parts),
            "subjects": tuple(subject for subject in edited.subjects if subject not in gone),
            "dimensions": tuple(
                dimension for dimension in edited.dimensions if dimension.name not in emptied
            ),
            "left_out": tuple(subject for subject in proposed.subjects if subject in gone),
        }
    )


def _is_unchanged(question: Question, before: dict[str, Question]) -> bool:
    return question.id in before and before[question.id].text.split() == question.text.split()


def _reworded(question: Question, old: Question | None, part: Part, subjects: tuple[str, ...]) -> Question:
    """A question that a person wrote or reworded. It keeps only the other fields that they changed."""
    names_another = bool(subjects_of(question.text))
    fresh = Question(
        id=question.id,
        text=question.text,
        topic=question.text,
        required=question.required,
        subject=subject_named(question.text, subjects) or ("" if names_another else part.subject),
        typed=True,
    )
    # It still fills its cell of the table, unless it now asks about another subject.
    if (
        old
        and old.dimension
        and fresh.subject in ("", old.subject)
        and not (names_another and not fresh.subject)
    ):
        fresh = fresh.model_copy(update={"subject": old.subject, "dimension": old.dimension})
    was = dict(old or Question(id=question.id, text=question.text))
    return fresh.model_copy(update={name: value for name, value in question if value != was[name]})


def _subjects_with_a_part(plan: Plan) -> set[str]:
    return {part.subject for part in plan.parts} & set(plan.subjects)


def _dimensions(parts: tuple[Part, ...]) -> set[str]:
    return {question.dimension for part in parts for question in part.questions}


def _add_answer(
    state: RunState, command: c.AddAnswer, asked: RunState | None, header: EventHeader
) -> AnswerAdded:
    """Make a further question's answer the report's last part. It is checked again, under its new heading."""
    asked = _addable(state, command.answer, asked)
    part_id = _unused_part_id(state)
    questions = [question for part in asked.body for question in part.part.questions]
    ids = {question.id: f"{part_id}.q{number}" for number, question in enumerate(questions, 1)}
    part = Part(
        id=part_id,
        title=" ".join(asked.request.question.split()),
        goal="Answer the question directly.",
        questions=tuple(question.model_copy(update={"id": ids[question.id]}) for question in questions),
        answered_in=asked.run_id,
    )
    heading = Claim(id=claim_id_in(part_id, 1), kind="prose", text=part.title)
    opened = Draft(part=part_id, blocks=(Block(kind="heading", claims=(heading,), level=2),), issued=1)
    paragraphs = [
        Edit(
            op="insert_paragraph",
            target=heading.id,
            claims=tuple(_relabelled(claim, ids) for claim in block.claims),
        )
        for part in asked.body
        for block in (part.draft.blocks if part.draft else ())
        if block.kind != "heading"
    ]
    widened = replace(state, parts={**state.parts, part_id: RunPart(part)}, _cache={})
    draft = draft_changes.change(
        widened, opened, Patch(edits=tuple(paragraphs)), Scope(insert={heading.id})
    ).draft
    answers = (answer for part in asked.body for answer in part.answers.values())
    return AnswerAdded(
        **header,
        part=part_id,
        planned=part,
        answers=tuple(answer.model_copy(update={"question": ids[answer.question]}) for answer in answers),
        draft=draft,
        by=command.by,
    )


def _addable(state: RunState, name: str, asked: RunState | None) -> RunState:
    """The run that gave the answer, if it can be added to this report. Raises `Refusal`."""
    if state.request.is_check:
        raise Refusal(f"Run {state.run_id} checks someone else's document, to which nothing is added.")
    if asked is None or asked.request.follows != state.run_id:
        raise Refusal(f"There is no answer {name} to a question on {state.run_id}. Ask one: copydesk ask")
    if any(part.part.answered_in == name for part in state.body):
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


def _unused_part_id(state: RunState) -> str:
    """The next part id that has never been used. A cancelled part's id is still in its steps' names."""
    used = {*state.parts, *(step.part for step in state.steps.values() if step.part)} - {SUMMARY}
    return part_id_for(max(map(part_number, used)) + 1)


def _relabelled(claim: Claim, questions: dict[str, str]) -> Claim:
    """The claim with a temporary id for a patch, and with this report's question ids."""
    return claim.model_copy(
        update={
            "id": f"{NEW_CLAIM}{claim.id}",
            "basis": tuple(f"{NEW_CLAIM}{each}" for each in claim.basis),
            "questions": tuple(questions[question] for question in claim.questions if question in questions),
        }
    )
