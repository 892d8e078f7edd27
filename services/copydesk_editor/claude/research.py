"""The researcher, and the stages that condense its findings."""

import re
from typing import Annotated, Literal

from pydantic import Field

from copydesk.agents.briefing import briefing
from copydesk.agents.evidence import EvidencePool, Lookups
from copydesk.agents.loop import Form
from copydesk.agents.schema import Bounds, exactly
from copydesk.bus.job import Job
from copydesk.contracts.plan import Answer, Finding, Notes, Question, Research
from copydesk.contracts.tasks import NotesWork, ResearchWork
from copydesk.text import clip, terms
from copydesk_editor.claude.editor import editor, new_pool, show_findings
from copydesk_editor.claude.sentences import unmarked

_FIRST_HITS = 12
_MAX_FINDINGS = 30
_WORDS_A_FINDING = 20
_MAX_NOTES_CHARS = 6_000
_ONLY_IDS = re.compile(r"(?:P\d+|\W)+")


class Found(Form):
    text: Annotated[str, Field(min_length=8, max_length=1_000)]
    """A whole sentence that makes one point, with its figures and conditions as the source has them."""
    cites: Annotated[list[str], Field(min_length=1, max_length=6)]
    """Ids of the passages that state it."""


class Reported(Form):
    question: str
    """The question's id."""
    findings: list[Found]
    confidence: Literal["high", "medium", "low"]
    next_searches: list[str] = []
    """If the answer is missing or weak: what to try next."""


class Findings(Form):
    answers: list[Reported]


class Written(Form):
    text: Annotated[str, Field(min_length=1)]


async def research(job: Job, work: ResearchWork) -> Research:
    pool = new_pool(job)
    earlier = {answer.question: answer for answer in work.earlier}
    queries = {question.id: _queries(question, earlier.get(question.id)) for question in work.questions}

    async def first_look() -> Lookups:
        lookups = [
            await pool.search(query, limit=_FIRST_HITS)
            if question.id in earlier
            else await pool.search(
                query,
                subject=question.subject,
                kinds=question.kinds,
                hints=" ".join(question.terms),
                limit=_FIRST_HITS,
            )
            for question in work.questions
            for query in queries[question.id]
        ]
        return Lookups(lookups=tuple(lookups))

    pool.lay_out(await job.journal.once("first-look", Lookups, first_look))
    seeded = len(pool.history)

    def accept(form: Findings) -> Research:
        given = {each.question: each for each in form.answers}
        if missing := [question.id for question in work.questions if question.id not in given]:
            raise ValueError(f"answers: there is none for {', '.join(missing)}")
        own = [str(lookup["asked"]) for lookup in pool.history[seeded:]]
        return Research(
            answers=tuple(
                _answer(each, given[each.id], queries[each.id], own, pool) for each in work.questions
            )
        )

    known = {
        **briefing(job.task.brief),
        "part": {"title": work.part.title, "goal": work.part.goal, "words": work.part.words},
        "questions": [{"id": question.id, "text": question.text} for question in work.questions],
        "already_found": show_findings(work.questions, work.earlier),
    }
    wanted = work.part.words // len(work.part.questions) // _WORDS_A_FINDING
    bounds: Bounds = {
        "question": [question.id for question in work.questions],
        "answers": exactly(len(work.questions)),
        "findings": range(min(_MAX_FINDINGS, 4 + wanted)),
    }
    return await editor(job, "research", pool=pool, may_search=True).run(known, Findings, accept, bounds)


def _queries(question: Question, earlier: Answer | None) -> list[str]:
    if earlier is None:
        return [clip(question.text, 300)]
    fallback = " ".join([question.subject, *(question.terms or [question.text])])
    return [clip(each, 300) for each in earlier.next_actions[:2] or [fallback]]


def _answer(
    question: Question, reported: Reported, first: list[str], own: list[str], pool: EvidencePool
) -> Answer:
    findings = []
    for found in reported.findings[:_MAX_FINDINGS]:
        if unknown := [alias for alias in found.cites if pool.excerpt(alias) is None]:
            raise ValueError(f"cites: {clip(unknown[0], 40)} is not the id of a passage that you were shown")
        text = unmarked(found.text, found.cites)
        if _ONLY_IDS.fullmatch(text):
            raise ValueError("text: a finding is a sentence that says what the passage says, not its id")
        cites = _sources_of(text, found.cites, pool)
        findings.append(Finding(text=text, citations=tuple(map(pool.passage_id, cites))))
    # An agent does not say which question a search is for, so it counts where they share a word.
    words = set(terms(" ".join([question.text, *question.terms]))) - set(terms(question.subject))
    return Answer(
        question=question.id,
        findings=tuple(dict.fromkeys(findings)),
        confidence=reported.confidence,
        next_actions=tuple(each for each in reported.next_searches if each and not pool.excerpt(each)),
        searches=(*first, *(query for query in own if words & set(terms(query)))),
    )


def _sources_of(text: str, named: list[str], pool: EvidencePool) -> list[str]:
    """A passage's own sentence belongs to it, and to no named passage that shares few of its words."""
    verbatim = pool.containing(text)
    if not set(verbatim) & set(named):
        return verbatim[:1] or named
    words = set(terms(text))
    said = {each: set(terms(found.passage.text)) for each in named if (found := pool.excerpt(each))}
    return [each for each in said if each in verbatim or 2 * len(words & said[each]) >= len(words)]


async def notes(job: Job, work: NotesWork) -> Notes:
    known = {
        **briefing(job.task.brief),
        "part": {"title": work.part.title, "goal": work.part.goal},
        "research": show_findings(work.part.questions, work.answers),
    }
    agent = editor(job, work.kind)
    return await agent.run(known, Written, lambda form: Notes(text=clip(form.text, _MAX_NOTES_CHARS)))
