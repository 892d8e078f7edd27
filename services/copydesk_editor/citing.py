"""Finding the evidence for sentences that someone else wrote. No model is involved."""

from copydesk.bus.library import Catalogue
from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.tasks import CiteWork
from copydesk.rules.find_evidence import evidence_for
from copydesk.rules.names import proper_names
from copydesk.runs.audit import inline_id
from copydesk.service.job import Job
from copydesk.service.library import Library
from copydesk.text import terms
from copydesk_editor.layout import Layout


async def cite(job: Job, work: CiteWork) -> Draft:
    library = Library(job)
    catalogue = Catalogue(job.task.run_id)
    await catalogue.catch_up(job.bus)
    layout = Layout(work.part.id)
    for position, statement in enumerate(work.statements):
        if statement.evidence is not None:
            claim = Claim(
                id="", kind="fact", text=statement.text, citations=(inline_id(work.part.id, position),)
            )
        else:
            cites, only = bool(statement.links or statement.broken), catalogue.named(statement.links)
            # A sentence whose citations all lead nowhere borrows no other evidence.
            searched = only or not cites
            found = (
                await evidence_for(library, statement.text, about=statement.about, only=only)
                if searched
                else []
            )
            asserts = cites or _asserts(statement.text, bool(found))
            cited = tuple(excerpt.id for excerpt in found)
            claim = Claim(id="", kind="fact" if asserts else "prose", text=statement.text, citations=cited)
        layout.add("paragraph", [claim])
    return layout.draft()


def _asserts(text: str, has_evidence: bool) -> bool:
    if any(map(str.isdigit, text)):
        return True
    return not text.endswith(("?", ":")) and (
        has_evidence or bool(proper_names(text)) or len(terms(text)) > 3
    )
