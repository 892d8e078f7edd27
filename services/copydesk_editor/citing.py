"""Finding the evidence for sentences that someone else wrote. No model is involved."""

from copydesk.bus.job import Job
from copydesk.bus.library import Catalogue, Library
from copydesk.contracts.draft import Claim, Draft
from copydesk.contracts.request import Statement
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.tasks import CiteWork
from copydesk.rules.names import proper_names
from copydesk.runs.audit import inline_id
from copydesk.text import terms
from copydesk_editor.layout import Layout

_CANDIDATES = 12
_MOST_CITED = 3


async def cite(job: Job, work: CiteWork) -> Draft:
    library = Library(job)
    catalogue = Catalogue(job.task.run_id)
    await catalogue.catch_up(job.bus)
    readable = {source.uri for source in catalogue.sources.values()}
    layout = Layout(work.part.id)
    for position, statement in enumerate(work.statements):
        if statement.evidence is not None:
            claim = Claim(
                id="", kind="fact", text=statement.text, citations=(inline_id(work.part.id, position),)
            )
        else:
            query = f"{statement.text} {statement.about}"
            hits = await library.search(query, limit=_CANDIDATES, only=readable.intersection(statement.links))
            cited = _covering(statement, hits)
            asserts = statement.links or _asserts(statement.text, bool(cited))
            claim = Claim(id="", kind="fact" if asserts else "prose", text=statement.text, citations=cited)
        layout.add("paragraph", [claim])
    return layout.draft()


def _asserts(text: str, has_evidence: bool) -> bool:
    if any(map(str.isdigit, text)):
        return True
    return not text.endswith(("?", ":")) and (
        has_evidence or bool(proper_names(text)) or len(terms(text)) > 3
    )


def _covering(statement: Statement, hits: tuple[Excerpt, ...]) -> tuple[str, ...]:
    """The fewest passages that cover the sentence's words.

    Its figures choose nothing, or a wrong figure would fetch whichever passage happens to contain it.
    """
    wanted = {term for term in terms(statement.text) if not term.isdigit()}
    about = set(terms(statement.about))
    said = {each.id: set(terms(each.passage.text)) for each in hits}
    around = {each.id: set(terms(f"{each.source.uri} {each.context}")) for each in hits}
    chosen: list[str] = []

    def gain(passage: str) -> float:
        implied = around[passage] - said[passage]
        return len(wanted & said[passage]) + 0.9 * len(wanted & implied) + 0.3 * len(about & around[passage])

    while said and len(chosen) < _MOST_CITED:
        best = max(said, key=gain)
        if len(wanted & said[best]) < (2 if chosen else 1):
            break
        chosen.append(best)
        wanted -= said.pop(best) | around[best]
    return tuple(chosen)
