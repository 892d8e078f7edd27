"""The researcher, and the stages that condense its findings."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Annotated, Any, Literal

from pydantic import Field

from copydesk.contracts.plan import Answer, Finding, FollowUpContext, Notes, Question, Research
from copydesk.contracts.tasks import Brief, NotesWork, ResearchWork
from copydesk.contracts.web import host_of
from copydesk.llm.agent import Form
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookup, Lookups
from copydesk.llm.lookups import search, search_web, with_shared
from copydesk.llm.model import ModelJob
from copydesk.llm.schema import Bounds, exactly
from copydesk.text import clip, mentions, terms
from copydesk_editor.claude.editor import editor, new_pool, show_findings
from copydesk_editor.claude.queries import with_queries
from copydesk_editor.claude.sentences import unmarked

_FIRST_HITS, _HITS_AMONG_SEVERAL = 12, 6
_OUTSIDE_QUERIES = 2
_FIRST_WEB_SEARCHES = 8
_WEB_ROUNDS, _WORDS_A_FURTHER_ROUND = 3, 600
_ESTABLISHED_SHOWN = 8
_MOST_UNKNOWN = 3
_LEAST_FINDINGS, _MAX_FINDINGS = 12, 30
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
    unknown: list[str] = []
    """Each thing that the question asks and your findings leave open, as a question."""
    next_searches: list[str] = []
    """If the answer is missing, partial or weak: what to try next."""


class Findings(Form):
    answers: list[Reported]


class Written(Form):
    text: Annotated[str, Field(min_length=1)]


async def research(job: ModelJob, work: ResearchWork) -> Research:
    pool = new_pool(job)
    earlier = {answer.question: answer for answer in work.earlier}
    on_the_web = job.task.brief.web
    asked = work.questions if earlier or on_the_web else await with_queries(job, work.questions)
    # Each query to an outside service is paid for.
    most = _OUTSIDE_QUERIES if pool.library.services else None
    queries = {question.id: _queries(question, earlier.get(question.id))[:most] for question in asked}

    async def look(question: Question, query: str) -> Lookup:
        if question.id in earlier:
            return await search(pool, query, limit=_FIRST_HITS)
        return await search(
            pool,
            query,
            subject=question.subject,
            kinds=question.kinds,
            hints="" if query in question.queries else " ".join(question.terms),
            limit=_HITS_AMONG_SEVERAL if len(queries[question.id]) > 1 else _FIRST_HITS,
        )

    async def first_look() -> Lookups:
        lookups = await search_web(pool, _web_queries(asked, queries)) if on_the_web else []
        if not on_the_web or await _has_more_than_the_web(pool):
            lookups += [await look(question, query) for question in asked for query in queries[question.id]]
        return await with_shared(pool, lookups)

    pool.lay_out(await job.journal.once("first-look", Lookups, first_look))
    seeded = len(pool.searches)

    def accept(form: Findings) -> Research:
        given = {each.question: each for each in form.answers}
        if missing := [question.id for question in work.questions if question.id not in given]:
            raise ValueError(f"answers: there is none for {', '.join(missing)}")
        own = pool.searches[seeded:]
        return Research(
            answers=tuple(
                _answer(
                    question,
                    given[question.id],
                    [_named(question, query) if on_the_web else query for query in queries[question.id]],
                    own,
                    pool,
                )
                for question in work.questions
            )
        )

    known = {
        **briefing(job.task.brief),
        "part": {"title": work.part.title, "goal": work.part.goal, "words": work.part.words},
        "questions": [{"id": question.id, "text": question.text} for question in work.questions],
        "already_found": show_findings(work.questions, work.earlier),
        **(await _groundwork(pool, work.groundwork, job.task.brief) if work.groundwork else {}),
    }
    wanted = work.part.words // len(work.part.questions) // _WORDS_A_FINDING
    bounds: Bounds = {
        "question": [question.id for question in work.questions],
        "answers": exactly(len(work.questions)),
        "findings": range(min(_MAX_FINDINGS, _LEAST_FINDINGS + wanted)),
    }
    agent = editor(job, "research", pool=pool, may_search=True)
    agent.rounds = _WEB_ROUNDS + min(work.part.words // _WORDS_A_FURTHER_ROUND, 3) if on_the_web else None
    return await agent.run(known, Findings, accept, bounds)


def _web_queries(questions: Sequence[Question], queries: Mapping[str, list[str]]) -> list[str]:
    """Each question's first query, and second ones while there is room."""
    own = [[_named(question, query) for query in queries[question.id]] for question in questions]
    ordered = [query for turn in zip_longest(*own) for query in turn if query]
    return ordered[: max(_FIRST_WEB_SEARCHES, len(questions))]


def _named(question: Question, query: str) -> str:
    """The query with its subject's name, without which a search engine would give a rival's pages."""
    is_named = not question.subject or "site:" in query or mentions(query, question.subject)
    return query if is_named else f"{question.subject} {query}"


async def _has_more_than_the_web(pool: EvidencePool) -> bool:
    """Whether the run has MCP services, or sources that it did not find by searching."""
    catalogue = await pool.library.catalogue()
    found = catalogue.hosts_found
    return len(pool.library.services) > 1 or any(
        host_of(source.uri) not in found for source in catalogue.sources.values()
    )


def _queries(question: Question, earlier: Answer | None) -> list[str]:
    if earlier is None:
        return list(dict.fromkeys([*question.queries, clip(question.text, 300)]))
    fallback = " ".join([question.subject, *(question.terms or [question.text])])
    return [clip(each, 300) for each in (earlier.next_actions or earlier.unknown)[:2] or [fallback]]


async def _groundwork(pool: EvidencePool, report: FollowUpContext, brief: Brief) -> dict[str, Any]:
    """The report's claims that share most words with the question, and their passages."""
    wanted = {each for each in terms(brief.question) if not each.isdigit()} - set(
        terms(" ".join(brief.subjects))
    )
    shared = {finding: len(wanted.intersection(terms(finding.text))) for finding in report.claims}
    near = sorted(filter(shared.get, shared), key=lambda finding: -shared[finding])[:_ESTABLISHED_SHOWN]
    pool.pin((await pool.library.read(passage for finding in near for passage in finding.citations)).values())
    rejected = [pool.alias(loser) for _, loser in report.decided]
    return {
        "established": [
            {"text": finding.text, "cites": [*map(pool.alias, finding.citations)]} for finding in near
        ],
        "rejected_by_a_person": [each for each in rejected if pool.excerpt(each)],
    }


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
    next_actions = tuple(each for each in reported.next_searches if each and not pool.excerpt(each))
    left_open = tuple(clip(each, 300) for each in reported.unknown if each and findings)[:_MOST_UNKNOWN]
    return Answer(
        question=question.id,
        findings=tuple(dict.fromkeys(findings)),
        confidence=reported.confidence,
        next_actions=next_actions,
        partial=bool(left_open or (next_actions and reported.confidence != "high")),
        unknown=left_open,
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


async def notes(job: ModelJob, work: NotesWork) -> Notes:
    known = {
        **briefing(job.task.brief),
        "part": {"title": work.part.title, "goal": work.part.goal},
        "research": show_findings(work.part.questions, work.answers),
    }
    agent = editor(job, work.kind)
    return await agent.run(known, Written, lambda form: Notes(text=clip(form.text, _MAX_NOTES_CHARS)))
