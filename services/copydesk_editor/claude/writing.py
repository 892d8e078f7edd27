"""The writer of one part, and the writer of the summary that rests on checked parts."""

from typing import Annotated

from pydantic import Field

from copydesk.contracts.draft import Draft, part_of
from copydesk.contracts.plan import Notes
from copydesk.contracts.tasks import Brief, StitchWork, WriteWork
from copydesk.llm.agent import Form
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.model import ModelJob
from copydesk.text import mentions
from copydesk_editor.claude.editor import editor, lay_out_findings, new_pool, show_established, show_findings
from copydesk_editor.claude.markdown import read_draft
from copydesk_editor.claude.marks import with_passages
from copydesk_editor.claude.sentences import Claims


class Written(Form):
    markdown: Annotated[str, Field(min_length=1)]


async def write(job: ModelJob, work: WriteWork) -> Draft | Notes:
    """Writes a part. One that an author will take over stays Markdown."""
    pool, part, brief = new_pool(job), work.part, job.task.brief
    await lay_out_findings(pool, work.answers)

    def accept(form: Written) -> Draft | Notes:
        claims = Claims([], pool, work.answers, [question.id for question in part.questions])
        draft = read_draft(form.markdown, part.id, claims, brief.language)
        if draft.blocks[0].level != 2 or any(block.level == 1 or block.closing for block in draft.blocks):
            raise ValueError("markdown: a part opens with a ## heading, and has no # title and no --- line")
        return Notes(text=with_passages(form.markdown, pool.passage_id)) if work.for_author else draft

    known = {
        **briefing(brief, voice=True),
        "abstract": work.outline.abstract,
        "outline": [entry.model_dump(exclude_defaults=True) for entry in work.outline.entries],
        "previous_part_summary": work.previous_summary,
        "next_part_summary": work.next_summary,
        "part": {"id": part.id, "goal": part.goal, "words": part.words},
        "research": show_findings(part.questions, work.answers, pool),
        "notes": work.notes,
    }
    agent = editor(job, "write", "draft" if work.for_author else "markdown", pool=pool)
    return await agent.run(known, Written, accept)


async def stitch(job: ModelJob, work: StitchWork) -> Draft:
    brief = job.task.brief
    pool = await _passages_beneath(job, work) if work.weighing else None

    def accept(form: Written) -> Draft:
        claims = Claims([], pool, questions=[question.id for question in work.questions], restates=True)
        draft = read_draft(form.markdown, work.part.id, claims, brief.language)
        check_title(draft, brief)
        return draft

    known = {
        **briefing(brief, voice=True),
        "abstract": work.outline.abstract,
        "established": show_established(work.established),
        "unanswered": show_findings(
            work.questions, [answer for answer in work.answers if not answer.findings]
        ),
        "unknown": {answer.question: answer.unknown for answer in work.answers if answer.unknown},
        "the_readers_questions": [question.text for question in work.questions if question.typed],
        "left_out": brief.left_out,
        "questions": {
            question.id: question.text for question in work.questions if work.table and question.dimension
        },
        "weigh": work.weighing,
        "words": work.part.words,
    }
    agent = editor(job, "stitch", "markdown", pool=pool, may_search=pool is not None)
    return await agent.run(known, Written, accept)


def check_title(draft: Draft, brief: Brief) -> None:
    """Raises `ValueError` unless the draft opens with a title that names no subject that was left out."""
    title = draft.blocks[0].claims[0].text
    if draft.blocks[0].level != 1 or any(block.level == 1 for block in draft.blocks[1:]):
        raise ValueError("markdown: the report opens with its # title, and has only that one")
    if named := [subject for subject in brief.left_out if subject in title and mentions(title, subject)]:
        raise ValueError(f"markdown: the title names {named[0]}, which is left out of this report")


async def _passages_beneath(job: ModelJob, work: StitchWork) -> EvidencePool:
    """Each part's in turn, so that no subject's evidence crowds out another's."""
    pool = new_pool(job)
    by_part: dict[str, list[str]] = {}
    for claim in work.established:
        by_part.setdefault(part_of(claim.claim.id), []).extend(claim.claim.citations)
    found = await pool.library.read(each for ids in by_part.values() for each in ids)
    lookups = (
        Lookup(asked=part, excerpts=tuple(found[each] for each in dict.fromkeys(ids) if each in found))
        for part, ids in by_part.items()
    )
    pool.lay_out(Lookups(lookups=tuple(lookups)))
    pool.history.clear()
    return pool
