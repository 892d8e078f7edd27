"""Finding the closest passages for each question."""

import re

from copydesk.contracts.plan import Answer, Finding, FollowUpContext, Question, Research
from copydesk.contracts.tasks import ResearchWork
from copydesk.contracts.versions import names_version
from copydesk.service.job import Job
from copydesk.service.library import UNSEEN_PAGES, Library
from copydesk.text import clip, mentions
from copydesk_editor.extractive.ranking import Quotation, Ranker, is_clean

_HITS = 200
_WORDS_A_SENTENCE = 28
_FEWEST, _MOST = 3, 7
_MOST_ITEMS = 15
_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\) ")


async def research(job: Job, work: ResearchWork) -> Research:
    count = max(_FEWEST, min(work.part.words // len(work.part.questions) // _WORDS_A_SENTENCE, _MOST))
    already_quoted: set[str] = set()
    answers = []
    for question in work.questions:
        answers.append(await answer(job, question, count, already_quoted, work.groundwork))
        already_quoted |= {finding.text for finding in answers[-1].findings}
    return Research(answers=tuple(answers))


async def answer(
    job: Job,
    question: Question,
    count: int,
    already_quoted: set[str],
    followed_up: FollowUpContext | None = None,
) -> Answer:
    """Ask the search services that the run allows, then quote the closest of all its sources."""
    library, brief = Library(job), job.task.brief
    searches = [clip(question.text, 300)] if library.services else []
    for service in library.services:
        await library.discover(service, searches[0], UNSEEN_PAGES)
    subjects = (*brief.subjects, *brief.left_out)
    named = [name for name in brief.subjects if question.typed and mentions(question.text, name)]
    # A question on several subjects is asked of each, so that one with many pages does not fill the answer.
    asked_of = named if len(named) > 1 and not question.subject else [question.subject]
    overruled = {loser for _, loser in followed_up.decided} if followed_up else set()
    findings = []
    for subject in asked_of:
        ranker = Ranker(question.model_copy(update={"subject": subject}), subjects)
        found = {
            hit.id: hit
            for query in ranker.queries
            for hit in await library.search(query, limit=_HITS, subject=subject, kinds=question.kinds)
        }
        hits = [
            hit
            for hit in found.values()
            if hit.id not in overruled
            and (not hit.source.superseded_by or names_version(brief.question, hit.source))
        ]
        for best in ranker.best(
            hits, max(1, count // len(asked_of)), () if question.typed else already_quoted
        ):
            findings.append(Finding(text=best.text, citations=(best.excerpt.id,)))
            findings += await _list_after(best, library) if question.typed else []
        where = f" (in sources of the kind {' or '.join(question.kinds)})" if question.kinds else ""
        lead = "" if mentions(ranker.queries[0], subject) else subject
        searches.append(clip(f"{lead} {ranker.queries[0]}", 300) + where)
    return Answer(
        question=question.id,
        findings=tuple({(finding.text, finding.citations): finding for finding in findings}.values()),
        confidence="medium" if findings else "low",
        searches=tuple(dict.fromkeys(searches)),
    )


async def _list_after(lead_in: Quotation, library: Library) -> list[Finding]:
    """The items that follow a sentence ending in a colon: all of them or none, as half a list misleads."""
    first = lead_in.excerpt
    if first.passage.kind != "prose" or not lead_in.text.endswith(":"):
        return []
    lines = [(line, first.id) for line in first.passage.text.partition(lead_in.text)[2].splitlines()]
    ids = [first.source.passage_id(first.position + step) for step in range(1, _MOST_ITEMS + 2)]
    following = await library.read(ids)
    for excerpt in filter(None, map(following.get, ids)):
        if excerpt.passage.locator != first.passage.locator or not _ITEM_NUMBER.match(excerpt.passage.text):
            break
        lines += [(line, excerpt.id) for line in excerpt.passage.text.splitlines()]
    items = [
        Finding(text=line.strip(), citations=(cited,), listed=True) for line, cited in lines if line.strip()
    ]
    return items if len(items) <= _MOST_ITEMS and all(is_clean(item.text) for item in items) else []
