"""The writer of a part, and the stitcher of the summary, the table and the conclusion."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from copydesk.agents.briefing import briefing
from copydesk.agents.loop import Form, Text
from copydesk.agents.schema import exactly
from copydesk.bus.job import Job
from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.plan import Question
from copydesk.contracts.tasks import Brief, StitchWork, WriteWork
from copydesk.text import mentions
from copydesk_editor.claude.editor import (
    editor,
    lay_out_findings,
    new_pool,
    show_established,
    show_findings,
)
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.layout import Layout, prose


class Paragraph(Form):
    subheading: str = ""
    """Only where a new topic starts."""
    layout: Literal["paragraph", "list"] = "paragraph"
    sentences: Annotated[list[Sentence], Field(min_length=1)]


_Paragraphs = Annotated[list[Paragraph], Field(min_length=1)]


class Section(Form):
    heading: Text
    paragraphs: _Paragraphs


class TableRow(Form):
    dimension: Text
    cells: list[Sentence]
    """One for each subject, in the request's order."""


class Table(Form):
    heading: Text
    first_column: Text = "Dimension"
    """Its header, in the report's language."""
    rows: list[TableRow]
    """One for each dimension, in the request's order."""


class Stitched(Form):
    title: Text
    summary: Section
    conclusion: Section


class StitchedWithTable(Stitched):
    table: Table


async def write(job: Job, work: WriteWork) -> Draft:
    pool = new_pool(job)
    await lay_out_findings(pool, work.answers)
    part = work.part

    def accept(form: Section) -> Draft:
        layout = Layout(part.id)
        headed = [each for each in part.questions if each.topic not in ("", job.task.brief.question)]
        _lay_out(
            layout,
            form,
            Claims(_sentences(form), pool, work.answers),
            headed if len(part.questions) > 1 else (),
        )
        return layout.draft()

    known = {
        **briefing(job.task.brief, voice=True),
        "abstract": work.outline.abstract,
        "outline": [entry.model_dump(exclude_defaults=True) for entry in work.outline.entries],
        "previous_part_summary": work.previous_summary,
        "next_part_summary": work.next_summary,
        "part": {"id": part.id, "goal": part.goal, "words": part.words},
        "research": show_findings(part.questions, work.answers, pool),
        "notes": work.notes,
    }
    return await editor(job, "write", "claims", pool=pool).run(
        known, Section, accept, _room(part.words, len(part.questions))
    )


async def stitch(job: Job, work: StitchWork) -> Draft:
    brief = job.task.brief

    def accept(form: Stitched) -> Draft:
        if named := [each for each in brief.left_out if each in form.title and mentions(form.title, each)]:
            raise ValueError(f"title: {named[0]} is left out of this report")
        table = form.table if isinstance(form, StitchedWithTable) else None
        cells = [cell for row in table.rows for cell in row.cells] if table else []
        claims = Claims([*_sentences(form.summary), *cells, *_sentences(form.conclusion)])
        layout = Layout(work.part.id)
        layout.heading(form.title, 1)
        _lay_out(layout, form.summary, claims)
        layout.closing = True
        if table:
            layout.heading(table.heading, 2)
            layout.add("table", _cells(table, brief, claims), columns=len(brief.subjects) + 1)
        _lay_out(layout, form.conclusion, claims)
        return layout.draft()

    known = {
        **briefing(brief, voice=True),
        "abstract": work.outline.abstract,
        "established": show_established(work.established),
        "unanswered": show_findings(work.questions, [each for each in work.answers if not each.findings]),
        "unknown": {each.question: each.unknown for each in work.answers if each.unknown},
        "the_readers_questions": [each.text for each in work.questions if each.typed],
        "left_out": brief.left_out,
        "questions": {each.id: each.text for each in work.questions if work.table and each.dimension},
        "words": work.part.words,
    }
    agent = editor(job, "stitch", *(["table"] if work.table else []), "claims")
    return await agent.run(
        known,
        StitchedWithTable if work.table else Stitched,
        accept,
        {
            "rows": exactly(len(brief.dimensions)),
            "cells": exactly(len(brief.subjects)),
            "rests_on": [each.claim.id for each in work.established],
            **_room(work.part.words, 1),
        },
    )


def _room(words: int, topics: int) -> dict[str, range]:
    """Far more than a good writer needs. Without it, a small model repeats itself until it is cut off."""
    return {
        "paragraphs": range(1, max(2 * topics, words // 40) + 1),
        "sentences": range(1, max(4, words // 20) + 1),
    }


def _sentences(section: Section) -> list[Sentence]:
    return [sentence for paragraph in section.paragraphs for sentence in paragraph.sentences]


def _lay_out(layout: Layout, section: Section, claims: Claims, questions: Sequence[Question] = ()) -> None:
    """Where its writer gave none, the answer to a typed question gets a heading, as does what follows."""
    layout.heading(section.heading, 2)
    current, above = section.heading, None
    for paragraph in section.paragraphs:
        said = [*map(claims.of, paragraph.sentences)]
        about = [each for each in questions if any(each.id in claim.questions for claim in said)]
        own = about[0] if len(about) == 1 else None
        moves_on = own and own != above and (own.typed or (above and above.typed))
        subheading = paragraph.subheading or (own.topic if own and moves_on else "")
        if subheading not in ("", current, section.heading):
            layout.heading(current := subheading, 3)
        above = own or above
        layout.add(paragraph.layout, said)


def _cells(table: Table, brief: Brief, claims: Claims) -> Iterator[Claim]:
    if len(table.rows) != len(brief.dimensions):
        raise ValueError(f"table.rows: give {len(brief.dimensions)}, one for each dimension")
    yield from map(prose, [table.first_column, *brief.subjects])
    for row in table.rows:
        if len(row.cells) != len(brief.subjects):
            raise ValueError(
                f"table.rows: {row.dimension} needs {len(brief.subjects)} cells, one for each subject"
            )
        yield prose(row.dimension)
        yield from map(claims.of, row.cells)
