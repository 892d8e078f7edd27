"""The claude engine: each kind of work is one agent, with its own prompt and form."""

from copydesk.contracts import tasks as t
from copydesk.contracts.draft import Patch
from copydesk.llm.agent import Unusable
from copydesk.llm.model import ModelJob
from copydesk.service.job import TaskFailure
from copydesk_editor import reciting
from copydesk_editor.claude import author, planning, research, revising, writing


async def perform(job: ModelJob) -> t.Output:
    work = job.task.work
    try:
        match work:
            case t.PlanWork():
                return await planning.plan(job, work.pipeline)
            case t.ResearchWork():
                return await research.research(job, work)
            case t.NotesWork():
                return await research.notes(job, work)
            case t.StructureWork():
                return await planning.structure(job, work)
            case t.WriteWork():
                return await writing.write(job, work)
            case t.AuthorWork():
                return await author.author(job, work)
            case t.CritiqueWork():
                return await author.critique(job, work)
            case t.StitchWork():
                return await writing.stitch(job, work)
            case t.ReviseWork():
                return await reciting.revise(job, work, revising.revise)
            case t.PolishWork():
                return await revising.polish(job, work)
    except Unusable as error:
        if isinstance(work, t.PolishWork) or (isinstance(work, t.ReviseWork) and work.mend):
            # The text is whole and checked without it.
            return Patch(edits=())
        raise TaskFailure("logic", str(error)) from error
    raise TaskFailure("logic", f"The editor cannot do {work.kind} work.")
