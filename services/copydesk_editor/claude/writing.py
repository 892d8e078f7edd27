"""The writer of a part, and the stitcher of the summary, the table and the conclusion."""

from collections.abc import Iterator

from copydesk.contracts.draft import Claim, Draft, part_of
from copydesk.contracts.tasks import Brief, StitchWork, WriteWork
from copydesk.llm.agent import Form, Text
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.model import ModelJob
from copydesk.llm.schema import exactly
from copydesk.text import mentions
from copydesk_editor.claude.editor import (
    editor,
    lay_out_findings,
    new_pool,
    show_established,
    show_findings,
)
from copydesk_editor.claude.sections import Section, lay_out, room, sentences_of
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.layout import Layout, prose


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
    weighing: Section | None = None
    """Only if you are told what to `weigh`."""
    conclusion: Section


class StitchedWithTable(Stitched):
    table: Table


async def write(job: ModelJob, work: WriteWork) -> Draft:
    pool = new_pool(job)
    await lay_out_findings(pool, work.answers)
    part = work.part

    def accept(form: Section) -> Draft:
        layout = Layout(part.id)
        headed = [each for each in part.questions if each.topic not in ("", job.task.brief.question)]
        claims = Claims(sentences_of(form), pool, work.answers)
        lay_out(layout, form, claims, headed if len(part.questions) > 1 else ())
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
    return await editor(job, "write", "claims", "exhibits", pool=pool).run(
        known, Section, accept, room(part.words, len(part.questions))
    )


async def stitch(job: ModelJob, work: StitchWork) -> Draft:
    brief = job.task.brief
    pool = await _passages_beneath(job, work) if work.weighing else None

    def accept(form: Stitched) -> Draft:
        if named := [each for each in brief.left_out if each in form.title and mentions(form.title, each)]:
            raise ValueError(f"title: {named[0]} is left out of this report")
        table = form.table if isinstance(form, StitchedWithTable) else None
        cells = [cell for row in table.rows for cell in row.cells] if table else []
        if form.summary.paragraphs[0].sentences[0].kind == "judgement":
            raise ValueError("summary: its first sentence is the answer, an analysis that rests on facts")
        sections = (form.summary, form.weighing, form.conclusion)
        claims = Claims([*cells, *(s for each in sections for s in sentences_of(each))], pool, restates=True)
        layout = Layout(work.part.id)
        layout.heading(form.title, 1)
        lay_out(layout, form.summary, claims)
        layout.closing = True
        if table:
            layout.heading(table.heading, 2)
            layout.add("table", _cells(table, brief, claims), columns=len(brief.subjects) + 1)
        for section in filter(None, [form.weighing, form.conclusion]):
            lay_out(layout, section, claims)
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
        "weigh": work.weighing,
        "words": work.part.words,
    }
    prompts = [
        "stitch",
        *(["table"] if work.table else []),
        *(["weigh"] if pool else []),
        "claims",
        "exhibits",
    ]
    agent = editor(job, *prompts, pool=pool, may_search=pool is not None)
    return await agent.run(
        known,
        StitchedWithTable if work.table else Stitched,
        accept,
        {
            "rows": exactly(len(brief.dimensions)),
            "cells": exactly(len(brief.subjects)),
            # The weighing has facts of its own, which its analyses name by their labels.
            "rests_on": [] if pool else [each.claim.id for each in work.established],
            **room(work.part.words, 1),
        },
    )


async def _passages_beneath(job: ModelJob, work: StitchWork) -> EvidencePool:
    """Each part's in turn, so that no subject's evidence crowds out another's."""
    pool = new_pool(job)
    by_part: dict[str, list[str]] = {}
    for each in work.established:
        by_part.setdefault(part_of(each.claim.id), []).extend(each.claim.citations)
    found = await pool.library.read(each for ids in by_part.values() for each in ids)
    lookups = (
        Lookup(asked=part, excerpts=tuple(found[each] for each in dict.fromkeys(ids) if each in found))
        for part, ids in by_part.items()
    )
    pool.lay_out(Lookups(lookups=tuple(lookups)))
    pool.history.clear()
    return pool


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
