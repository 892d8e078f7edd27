"""Planning a report with no model, from the pipeline's parts and the request's own words."""

import re

from copydesk.contracts.pipeline import Dimension, Pipeline
from copydesk.contracts.plan import Part, Plan, Question
from copydesk.contracts.tasks import Brief
from copydesk.pipelines.questions import subjects_of
from copydesk.service.job import TaskFailure
from copydesk.text import mentions, terms
from copydesk_editor.plans import Weighted, plan_of, templated
from copydesk_editor.typed import own_questions

_LIST = re.compile(
    r"\b(on|in terms of|regarding|with respect to|across|about|for|by|in)\s+(?=([^.?!:;]+))", re.I
)
_COMPARING = re.compile(r"\b(compar|differ)", re.I)
_MAX_DIMENSIONS = 10


def plan(pipeline: Pipeline, brief: Brief) -> Plan:
    subjects = brief.subjects or (subjects_of(brief.question) if pipeline.min_subjects else ())
    names = [dimension.name for dimension in brief.dimensions] or _listed(brief.question, subjects)
    dimensions = [_described(name, pipeline) for name in names] or list(pipeline.dimensions)
    parts = templated(pipeline, brief, subjects, dimensions) or _split(brief, subjects, dimensions)
    try:
        return plan_of(parts, pipeline, brief, subjects, dimensions)
    except ValueError as error:
        raise TaskFailure("logic", str(error)) from error


def _listed(question: str, subjects: tuple[str, ...]) -> list[str]:
    """The topics of a question such as "How do they compare on price, speed and support?"."""
    for match in _LIST.finditer(question):
        items = [each.strip() for each in re.split(r",\s*(?:and\s+)?|\s+and\s+", match[2])]
        topics = all(0 < len(each.split()) <= 3 and not each.istitle() for each in items)
        compared = match[1].lower() in ("on", "in terms of") and _COMPARING.search(question, 0, match.start())
        if (
            topics
            and (len(items) > 1 or compared)
            and not any(mentions(match[2], subject) for subject in subjects)
        ):
            return [each[0].upper() + each[1:] for each in dict.fromkeys(items)][:_MAX_DIMENSIONS]
    return []


def _described(name: str, pipeline: Pipeline) -> Dimension:
    """The dimension, with the pipeline's keywords for it if it has any."""
    own = [
        word
        for dimension in pipeline.dimensions
        if terms(dimension.name) == terms(name)
        for word in dimension.terms
    ]
    return Dimension(name=name, terms=tuple(own))


def _split(brief: Brief, subjects: tuple[str, ...], dimensions: list[Dimension]) -> list[Weighted]:
    """Make parts for a pipeline that defines none: one for each dimension, or else for each subject."""
    own = own_questions(brief, subjects)
    if not dimensions and (len(subjects) < 2 or len(own) > 1 or own[0].subject):
        return [(Part(id="p0", title="Findings", questions=tuple(own)), 1)]

    def ask(subject: str, dimension: Dimension | None, topic: str) -> Question:
        text = ": ".join(filter(None, [subject, dimension.name if dimension else own[0].text]))
        return Question(
            id="",
            text=text,
            topic=topic,
            required=dimension is None,
            subject=subject,
            dimension=dimension.name if dimension else "",
            terms=dimension.terms if dimension else (),
            typed=dimension is None,
        )

    asked = {row.name: [ask(each, row, each) for each in subjects or [""]] for row in dimensions}
    asked = asked or {subject: [ask(subject, None, "")] for subject in subjects}
    return [(Part(id="p0", title=title, questions=tuple(questions)), 1) for title, questions in asked.items()]
