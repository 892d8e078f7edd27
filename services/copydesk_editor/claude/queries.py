"""The queries for a researcher's first look, where the plan brought none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from copydesk.contracts.base import Message
from copydesk.contracts.plan import Question
from copydesk.llm.agent import Form, Unusable
from copydesk.llm.briefing import briefing
from copydesk.llm.model import ModelJob
from copydesk.service.library import Library
from copydesk.text import clip
from copydesk_editor.claude.editor import editor

MOST_QUERIES = 4
_FEW_SOURCES, _FEW_PASSAGES = 20, 120
_TITLES_SHOWN = 12
_MAX_TOKENS = 4_000


class Wanted(Form):
    question: str
    """The question's id."""
    queries: list[str]


class FirstLook(Form):
    queries: Annotated[list[Wanted], Field(min_length=1)]


class _Written(Message):
    by_question: dict[str, tuple[str, ...]] = Field(default_factory=dict)


def usable(queries: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(clip(query, 300) for query in queries if query.strip()))[:MOST_QUERIES]


async def with_queries(job: ModelJob, questions: Sequence[Question]) -> list[Question]:
    """It costs one short request, which sources that are too few to hide an answer do not repay."""
    lacking = [question for question in questions if not question.queries]
    if not lacking:
        return [*questions]
    written = (await job.journal.once("queries", _Written, lambda: _write(job, lacking))).by_question
    return [
        question.model_copy(update={"queries": question.queries or written.get(question.id, ())})
        for question in questions
    ]


async def _write(job: ModelJob, questions: Sequence[Question]) -> _Written:
    library = Library(job)
    sources = (await library.catalogue()).sources.values()
    share = _FEW_PASSAGES // max(len(sources), 1)
    if len(sources) <= _FEW_SOURCES and not await library.read(
        source.passage_id(share) for source in sources
    ):
        return _Written()
    known = {
        **briefing(job.task.brief),
        "source_titles": [source.title for source in sources][:_TITLES_SHOWN],
        "questions": [{"id": question.id, "text": question.text} for question in questions],
    }
    agent = editor(job, "first-look", "queries")
    agent = replace(
        agent,
        journal=job.journal.within("queries"),
        max_tokens=min(agent.max_tokens, _MAX_TOKENS),
        second_chances=0,
    )
    try:
        return await agent.run(
            known,
            FirstLook,
            lambda form: _Written(by_question={each.question: usable(each.queries) for each in form.queries}),
            {"question": [question.id for question in questions]},
        )
    except Unusable:
        # The question's own words are still a query.
        return _Written()
