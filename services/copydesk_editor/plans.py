"""Making a plan of a pipeline's parts, whichever engine chose the subjects and dimensions."""

import re
from collections.abc import Iterator, Sequence

from copydesk.contracts.pipeline import MAX_PARTS, Dimension, PartTemplate, Pipeline
from copydesk.contracts.plan import ANSWERS, Part, Plan, Question, part_id_for
from copydesk.contracts.tasks import Brief
from copydesk.pipelines.engines import abilities_of
from copydesk.pipelines.questions import typed_questions
from copydesk_editor.typed import orders_the_report, own_questions

_SUMMARY_SHARE = 0.15
_WITH_WEIGHING = 0.43
"""A tenth for the summary, and a third for comparison and recommendation."""
_WORDS_AN_ANSWER = 80
_MOST_FOR_ANSWERS = 0.4

Weighted = tuple[Part, float]
"""A part with no ids or word count yet, and its share of the words."""


def templated(
    pipeline: Pipeline, brief: Brief, subjects: Sequence[str], dimensions: Sequence[Dimension]
) -> list[Weighted]:
    parts = []
    for template in pipeline.parts:
        for about in [(subject,) for subject in subjects] if template.for_each else [tuple(subjects)]:
            names = {"question": brief.question, "subject": " and ".join(about)}
            part = Part(
                id="p0",
                title=_filled(template.title, names),
                goal=_filled(template.goal, names),
                subject=about[0] if len(about) == 1 else "",
                template=template.name,
                questions=tuple(_questions(template, brief, about, dimensions)),
            )
            parts.append((part, template.share))
    return parts


def plan_of(
    parts: Sequence[Weighted],
    pipeline: Pipeline,
    brief: Brief,
    subjects: Sequence[str],
    dimensions: Sequence[Dimension],
    scenario: str = "",
    *,
    grid: bool = False,
) -> Plan:
    """Give the parts and their questions ids, and share out the words. The user's questions come first.

    `grid` says that the parts cover the dimensions, though no question is marked with one.
    """
    if len(parts) > MAX_PARTS:
        raise ValueError(f"a report has at most {MAX_PARTS} parts, and this plan has {len(parts)}")
    weighs = bool(pipeline.weighing) and abilities_of(brief.engine).writes == "prose"
    stitched = (_WITH_WEIGHING if weighs else _SUMMARY_SHARE) if pipeline.stage("stitch") else 0
    stitched = _SUMMARY_SHARE if pipeline.stage("author") else stitched
    words = brief.words * (1 - stitched)
    typed = [question for part, _ in parts for question in part.questions if question.typed]
    placed = {
        text
        for question in typed
        for text in (question.text, question.text.removeprefix(f"{question.subject}: "))
    }
    grid = grid or any(question.dimension for part, _ in parts for question in part.questions)
    rows = dimensions if grid else ()
    asked = [
        question
        for question in own_questions(brief, subjects)
        if question.text not in placed and not orders_the_report(question, pipeline, subjects, rows)
    ]
    numbered = []
    if asked:
        own = round(min(_WORDS_AN_ANSWER * len(asked), words * _MOST_FOR_ANSWERS))
        goal = "Answer each of the reader's own questions directly and briefly, under its own subheading."
        numbered.append(_numbered(Part(id=ANSWERS, title="Answers", goal=goal, words=own), asked))
        words -= own
    total = sum(share for _, share in parts)
    for number, (part, share) in enumerate(parts, 1):
        update = {"id": part_id_for(number), "words": round(words * share / total)}
        numbered.append(_numbered(part.model_copy(update=update), part.questions))
    return Plan(
        parts=tuple(numbered), subjects=tuple(subjects), dimensions=tuple(dimensions), scenario=scenario
    )


def _numbered(part: Part, questions: Sequence[Question]) -> Part:
    numbered = [
        question.model_copy(update={"id": f"{part.id}.q{n}"}) for n, question in enumerate(questions, 1)
    ]
    return part.model_copy(update={"questions": tuple(numbered)})


def _questions(
    template: PartTemplate, brief: Brief, subjects: Sequence[str], dimensions: Sequence[Dimension]
) -> Iterator[Question]:
    """A dimension that the pipeline's questions do not repeat for is left to the writer's brief."""
    for each in template.questions:
        if each.text == "{question}" and not (each.for_each or template.for_each):
            hints = {"terms": each.terms, "kinds": each.kinds}
            yield from (own.model_copy(update=hints) for own in own_questions(brief, subjects))
            continue
        for about in [(one,) for one in subjects] if each.for_each == "subject" else [subjects]:
            for dimension in dimensions if each.for_each == "dimension" else [Dimension(name="")]:
                names = {
                    "question": brief.question,
                    "subject": " and ".join(about),
                    "dimension": dimension.name,
                }
                yield Question(
                    id="",
                    text=worded(each.text, names),
                    topic=_filled(each.topic, names),
                    required=each.required,
                    subject=about[0] if len(about) == 1 else "",
                    dimension=dimension.name,
                    terms=(*each.terms, *dimension.terms),
                    kinds=each.kinds,
                )


def worded(question: str, names: dict[str, str]) -> str:
    """Several typed questions are no context for another: its gap would seem to be theirs."""
    several = len(typed_questions(names["question"])) > 1
    return _filled(question.replace("? {question}", "?") if several else question, names)


def _filled(template: str, names: dict[str, str]) -> str:
    """In one pass, so that braces in a user's text stay text."""
    return re.sub(r"\{(\w+)\}", lambda match: names.get(match[1], match[0]), template).strip()
