"""Making a plan of a pipeline's parts, whichever engine chose the subjects and dimensions."""

import re
from collections.abc import Iterator, Sequence

from copydesk.contracts.pipeline import MAX_PARTS, Dimension, PartTemplate, Pipeline
from copydesk.contracts.plan import Part, Plan, Question
from copydesk.contracts.tasks import Brief

_SUMMARY_SHARE = 0.15

Weighted = tuple[Part, float]
"""A part with no ids or word count yet, and its share of the words."""


def templated(
    pipeline: Pipeline, brief: Brief, subjects: Sequence[str], dimensions: Sequence[Dimension]
) -> list[Weighted]:
    parts = []
    for template in pipeline.parts:
        for about in [(each,) for each in subjects] if template.for_each else [tuple(subjects)]:
            names = {"question": brief.question, "subject": " and ".join(about)}
            part = Part(
                id="p0",
                title=_filled(template.title, names),
                goal=_filled(template.goal, names),
                subject=about[0] if len(about) == 1 else "",
                template=template.name,
                questions=tuple(_questions(template, brief.question, about, dimensions)),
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
) -> Plan:
    """Give the parts and their questions ids, and share out the words."""
    if len(parts) > MAX_PARTS:
        raise ValueError(f"a report has at most {MAX_PARTS} parts, and this plan has {len(parts)}")
    words = brief.words * (1 - _SUMMARY_SHARE if pipeline.stage("stitch") else 1)
    total = sum(share for _, share in parts)
    numbered = []
    for number, (part, share) in enumerate(parts, 1):
        questions = [q.model_copy(update={"id": f"p{number}.q{n}"}) for n, q in enumerate(part.questions, 1)]
        update = {"id": f"p{number}", "words": round(words * share / total), "questions": tuple(questions)}
        numbered.append(part.model_copy(update=update))
    return Plan(
        parts=tuple(numbered), subjects=tuple(subjects), dimensions=tuple(dimensions), scenario=scenario
    )


def _questions(
    template: PartTemplate, asked: str, subjects: Sequence[str], dimensions: Sequence[Dimension]
) -> Iterator[Question]:
    """A dimension that the pipeline's questions do not repeat for is left to the writer's brief."""
    for each in template.questions:
        for about in [(one,) for one in subjects] if each.for_each == "subject" else [subjects]:
            for dimension in dimensions if each.for_each == "dimension" else [Dimension(name="")]:
                names = {"question": asked, "subject": " and ".join(about), "dimension": dimension.name}
                yield Question(
                    id="",
                    text=_filled(each.text, names),
                    topic=_filled(each.topic, names),
                    required=each.required,
                    subject=about[0] if len(about) == 1 else "",
                    dimension=dimension.name,
                    terms=(*each.terms, *dimension.terms),
                    kinds=each.kinds,
                )


def _filled(template: str, names: dict[str, str]) -> str:
    """In one pass, so that braces in a user's text stay text."""
    return re.sub(r"\{(\w+)\}", lambda match: names.get(match[1], match[0]), template).strip()
