"""The extractive engine: a preview that needs no model, and quotes the passages closest to each question."""

from copydesk.contracts import tasks as t
from copydesk.contracts.draft import Patch
from copydesk.contracts.plan import Notes, Outline, OutlineEntry
from copydesk.service.job import Job, TaskFailure
from copydesk.text import clip
from copydesk_editor.extractive import planning, research, revising, summary, writing


async def perform(job: Job) -> t.Output:
    work = job.task.work
    match work:
        case t.PlanWork():
            return planning.plan(work.pipeline, job.task.brief)
        case t.ResearchWork():
            return await research.research(job, work)
        case t.NotesWork():
            return Notes(text=clip(" ".join(a.findings[0].text for a in work.answers if a.findings), 1_000))
        case t.StructureWork():
            entries = (
                OutlineEntry(part=part.id, heading=part.title, covers=part.goal) for part in work.parts
            )
            return Outline(abstract="", entries=tuple(entries))
        case t.WriteWork():
            return await writing.write(job, work)
        case t.StitchWork():
            return await summary.write_summary(job, work)
        case t.ReviseWork():
            return await revising.revise(job, work)
        case t.PolishWork():
            # A quotation cannot be reworded.
            return Patch(edits=())
    raise TaskFailure("logic", f"The editor cannot do {work.kind} work.")
