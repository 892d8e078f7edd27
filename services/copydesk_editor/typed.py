"""Giving each question that the user typed its place in a plan, whatever the pipeline and the engine."""

import re
from collections.abc import Sequence

from copydesk.contracts.pipeline import Dimension, Pipeline
from copydesk.contracts.plan import Question
from copydesk.contracts.tasks import Brief
from copydesk.pipelines.questions import subject_named, typed_questions
from copydesk.text import terms

_FOR_A_CHOICE = re.compile(
    r"""\b(which|what)\b.*\b(suits?|fits?|choose|pick|recommend|(best|better|right)\ (for|choice|fit)
    |should\ \w+\ (use|buy|adopt))\b|\bshould\b.*\b(choose|pick|use|buy|adopt)\b.*\bor\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PRICE = frozenset(terms("price cost"))
_FOR_A_REPORT = frozenset(
    terms(
        """compare comparison differ difference versus vs terms regarding respect across write report brief
        briefing review assess assessment evaluate analyse analyze analysis overview research please run"""
    )
)


def own_questions(brief: Brief, subjects: Sequence[str]) -> list[Question]:
    only = subjects[0] if len(subjects) == 1 else ""
    return [
        Question(
            id="",
            text=text,
            topic=text,
            required=True,
            subject=only or subject_named(text, subjects),
            typed=True,
        )
        for text in typed_questions(brief.question)
    ]


def orders_the_report(
    question: Question, pipeline: Pipeline, subjects: Sequence[str], rows: Sequence[Dimension]
) -> bool:
    """Whether it asks for just what the grid, the verdict or the parts give. Their questions are its own."""
    if rows and len(subjects) > 1 and _FOR_A_CHOICE.search(question.text):
        return True
    verdict = [pipeline.description, "really use"] if pipeline.grades else []
    covered = [dimension.name for dimension in rows]
    if _PRICE.intersection(terms(" ".join(covered))):
        covered.append("price cost cheap cheaper cheapest expensive")
    planned = " ".join([pipeline.name, *subjects, *verdict, *covered])
    return set(terms(question.text)) <= {*terms(planned), *_FOR_A_REPORT}
