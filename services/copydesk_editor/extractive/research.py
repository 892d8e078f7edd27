"""Answering each question with the best whole sentences of the sources."""

from copydesk.contracts.plan import Answer, Finding, Groundwork, Question, Research
from copydesk.contracts.tasks import ResearchWork
from copydesk.service.job import Job
from copydesk.service.library import Library
from copydesk.text import clip
from copydesk_editor.extractive.ranking import Ranking
from copydesk_editor.extractive.typed import TypedQuestion

_HITS, _FEW_HITS = 200, 40
_WORDS_A_SENTENCE = 28
_FEWEST, _MOST, _MOST_IF_ALONE = 3, 7, 20


async def research(job: Job, work: ResearchWork) -> Research:
    asked = len(work.part.questions)
    count = max(
        _FEWEST, min(work.part.words // asked // _WORDS_A_SENTENCE, _MOST if asked > 2 else _MOST_IF_ALONE)
    )
    taken: set[str] = set()
    answers = []
    for question in work.questions:
        answers.append(await answer(job, question, count, taken, work.groundwork))
        taken |= {finding.text for finding in answers[-1].findings}
    return Research(answers=tuple(answers))


async def answer(
    job: Job, question: Question, count: int, taken: set[str], report: Groundwork | None = None
) -> Answer:
    """The findings come best first."""
    library = Library(job)
    asked = [clip(question.text, 300)] if library.services else []
    for service in library.services:
        await library.discover(service, asked[0])
    subjects = (*job.task.brief.subjects, *job.task.brief.left_out)
    if question.typed:
        direct = await TypedQuestion(library, question, subjects, report, job.task.brief.question).answer(
            count
        )
        return direct.model_copy(update={"searches": (*asked, *direct.searches)})
    ranking = Ranking(question, subjects)
    found = {
        hit.id: hit
        for number, query in enumerate(ranking.queries)
        for hit in await library.search(
            query, limit=_FEW_HITS if number else _HITS, subject=question.subject, kinds=question.kinds
        )
    }
    hits = [*found.values()]
    findings = [
        Finding(text=each.text, citations=(each.excerpt.id,)) for each in ranking.best(hits, count, taken)
    ]
    where = f" (in sources of the kind {' or '.join(question.kinds)})" if question.kinds else ""
    return Answer(
        question=question.id,
        findings=tuple(findings),
        confidence="medium" if findings else "low",
        searches=(*asked, clip(f"{question.subject} {ranking.queries[0]}".strip(), 300) + where),
    )
