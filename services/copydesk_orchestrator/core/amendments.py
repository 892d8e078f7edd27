"""A plan as a person has edited it, less whatever was chosen for the words that they replaced."""

from copydesk.contracts.plan import Part, Plan, Question
from copydesk.pipelines.questions import subject_named
from copydesk.pipelines.subjects import subjects_of
from copydesk_orchestrator.core.decisions import Refusal


def amended(proposed: Plan, edited: Plan) -> Plan:
    before = {each.id: each for part in proposed.parts for each in part.questions}
    known = tuple(dict.fromkeys([*edited.subjects, *proposed.subjects]))
    unlisted = set(proposed.subjects) - set(edited.subjects)
    gone = unlisted | (_with_a_part(proposed) - _with_a_part(edited))
    parts = []
    for part in edited.parts:
        questions = [
            each if _is_kept(each, before) else _as_typed(each, before.get(each.id), part, known)
            for each in part.questions
            if each.typed or not (_is_kept(each, before) and gone & {each.subject, part.subject})
        ]
        if questions:
            parts.append(part.model_copy(update={"questions": tuple(questions)}))
    if not parts:
        raise Refusal("Without those subjects the plan has no question left.")
    asked = {each.subject for part in parts for each in part.questions}
    if unasked := [each for each in edited.subjects if each not in (*proposed.subjects, *asked)]:
        raise Refusal(f"{unasked[0]} is a new subject, and no question names it. Add one that does.")
    emptied = _rows(proposed.parts) - _rows(tuple(parts))
    return edited.model_copy(
        update={
            "parts": tuple(parts),
            "subjects": tuple(each for each in edited.subjects if each not in gone),
            "dimensions": tuple(each for each in edited.dimensions if each.name not in emptied),
            "left_out": tuple(each for each in proposed.subjects if each in gone),
        }
    )


def _is_kept(question: Question, before: dict[str, Question]) -> bool:
    return question.id in before and before[question.id].text.split() == question.text.split()


def _as_typed(question: Question, old: Question | None, part: Part, subjects: tuple[str, ...]) -> Question:
    """A field that the person changed along with the wording stands."""
    names_another = bool(subjects_of(question.text))
    fresh = Question(
        id=question.id,
        text=question.text,
        topic=question.text,
        required=question.required,
        subject=subject_named(question.text, subjects) or ("" if names_another else part.subject),
        typed=True,
    )
    was = dict(old or Question(id=question.id, text=question.text))
    return fresh.model_copy(update={name: value for name, value in question if value != was[name]})


def _with_a_part(plan: Plan) -> set[str]:
    return {part.subject for part in plan.parts} & set(plan.subjects)


def _rows(parts: tuple[Part, ...]) -> set[str]:
    return {each.dimension for part in parts for each in part.questions}
