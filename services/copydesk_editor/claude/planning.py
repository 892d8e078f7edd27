"""The planner and the structure stage."""

from functools import partial
from typing import Annotated

from pydantic import Field

from copydesk.contracts.pipeline import Dimension, Pipeline
from copydesk.contracts.plan import Outline, OutlineEntry, Part, Plan, Question
from copydesk.contracts.tasks import Brief, StructureWork
from copydesk.contracts.web import domain_of
from copydesk.llm.agent import Form, Text
from copydesk.llm.briefing import briefing
from copydesk.llm.evidence import EvidencePool, Lookups
from copydesk.llm.lookups import search_web
from copydesk.llm.model import ModelJob
from copydesk.llm.schema import Bounds, exactly
from copydesk.pipelines.questions import subjects_of, typed_questions
from copydesk.service.job import TaskFailure
from copydesk.sources.owners import named_in
from copydesk.text import clip, mentions
from copydesk_editor.claude.editor import editor, new_pool
from copydesk_editor.claude.estimate import estimate
from copydesk_editor.claude.queries import usable
from copydesk_editor.plans import plan_of, templated, worded
from copydesk_editor.typed import orders_the_report, own_questions

_SAMPLE_PASSAGES = 10
_SCOUTING_ROUNDS = 2
_Terms = Annotated[list[str], Field(max_length=12)]


class PlannedQuestion(Form):
    text: Text
    """One question that a document could answer, understandable by itself."""
    terms: _Terms = []
    """Words that a source would use in its answer."""
    queries: list[str] = []


class PlannedPart(Form):
    title: Text
    goal: str
    share: Annotated[float, Field(ge=0.1, le=100)] = 1
    """Its length, relative to the other parts."""
    questions: Annotated[list[PlannedQuestion], Field(min_length=1, max_length=8)]


class Site(Form):
    subject: Text
    domains: Annotated[list[str], Field(max_length=10)]
    """Such as `example.com`, with no path."""
    version: str = ""
    """Its current release, if a page that you saw states it."""


class Orientation(Form):
    """What the planner works out before it plans."""

    priorities: Annotated[list[Text], Field(max_length=8)] = []
    sites: Annotated[list[Site], Field(max_length=12)] = []
    """Only if you have searched the web."""


class Parts(Orientation):
    parts: list[PlannedPart]
    queries: dict[str, list[str]] = {}
    """For each of `need_queries`, by its id."""


class Row(Form):
    name: Text
    unit: str = ""
    """The unit in which every subject is to be given, if this is measured."""
    terms: _Terms = []
    """Words that sources use for it."""
    queries: dict[str, list[str]] = {}
    """By subject, in the words of that subject's own documents."""


class Framing(Orientation):
    subjects: Annotated[list[Text], Field(max_length=8)]
    """The products or companies that the report is about."""
    dimensions: Annotated[list[Row], Field(max_length=10)] = []
    scenario: str = ""
    """Only if `scenario_wanted`: the one workload, in figures, for which every subject is priced."""
    extra_questions: dict[str, Annotated[list[PlannedQuestion], Field(max_length=3)]] = {}
    """By the name of a part: what this request needs that the part's own questions miss."""
    queries: dict[str, list[str]] = {}
    """For each of `need_queries`, by its id."""


async def plan(job: ModelJob, pipeline: Pipeline) -> Plan:
    brief = job.task.brief
    # Even a pipeline that needs no planner must learn which sites are its subjects' own.
    if not (pipeline.stage("plan") or (brief.web and not brief.official_sites)):
        subjects = brief.subjects or (subjects_of(brief.question) if pipeline.min_subjects else ())
        dimensions = brief.dimensions or pipeline.dimensions
        try:
            made = plan_of(
                templated(pipeline, brief, subjects, dimensions), pipeline, brief, subjects, dimensions
            )
        except ValueError as error:
            raise TaskFailure("logic", str(error)) from error
    else:
        pool = new_pool(job)
        pool.pin(
            await pool.library.search(" ".join([brief.question, *brief.subjects]), limit=_SAMPLE_PASSAGES)
        )
        if brief.web:
            pool.lay_out(await job.journal.once("first-look", Lookups, partial(_first_look, pool, brief)))
        prompts = ["frame" if pipeline.parts else "plan", "queries", *["scout"] * brief.web]
        agent = editor(job, *prompts, pool=pool, may_search=brief.web)
        agent.rounds = _SCOUTING_ROUNDS
        known = {**briefing(brief), "need_queries": _needing_queries(pipeline, brief)}
        if pipeline.parts:
            known["parts"] = {
                part.name: [template.text for template in part.questions] for part in pipeline.parts
            }
            known["suggested_dimensions"] = [dimension.name for dimension in pipeline.dimensions]
            # An author states its own assumptions.
            known["scenario_wanted"] = not pipeline.stage("author")
            made = await agent.run(known, Framing, lambda form: _framed(form, pipeline, brief))
        else:
            known["number_of_parts"] = {"least": pipeline.min_parts, "most": pipeline.max_parts}
            made = await agent.run(
                known,
                Parts,
                lambda form: _split(form, pipeline, brief),
                {"parts": range(pipeline.min_parts, pipeline.max_parts + 1)},
            )
    return made.model_copy(update={"estimate_usd": await estimate(job, pipeline, made)})


async def _first_look(pool: EvidencePool, brief: Brief) -> Lookups:
    """Search the web for each subject or, if none is known yet, for the question."""
    queries = [query for subject in brief.subjects for query in (subject, f"{subject} release notes")]
    return Lookups(lookups=tuple(await search_web(pool, queries or [brief.question])))


def _oriented(made: Plan, form: Orientation) -> Plan:
    """The plan with the reader's priorities, and with each subject's sites and current version."""
    sites: dict[str, tuple[str, ...]] = {}
    versions: dict[str, str] = {}
    for site in form.sites:
        subject = next(iter(named_in(site.subject, made.subjects)), site.subject)
        try:
            domains = [domain for domain in map(domain_of, site.domains) if "." in domain]
        except ValueError as error:
            raise ValueError(f"sites: {error}; leave out a site that {subject} shares with others") from error
        sites[subject] = tuple(dict.fromkeys([*sites.get(subject, ()), *domains]))
        versions |= {subject: clip(site.version, 60)} if site.version else {}
    return made.model_copy(
        update={"priorities": tuple(form.priorities), "official_sites": sites, "versions": versions}
    )


def _split(form: Parts, pipeline: Pipeline, brief: Brief) -> Plan:
    if not pipeline.min_parts <= len(form.parts) <= pipeline.max_parts:
        raise ValueError(f"parts: give {pipeline.min_parts} to {pipeline.max_parts}, not {len(form.parts)}")
    parts = [
        (Part(id="p0", title=part.title, goal=part.goal, questions=_questions(part.questions)), part.share)
        for part in form.parts
    ]
    own, *others = own_questions(brief, brief.subjects)
    # The whole report is on a lone question, which a part to itself would only answer twice.
    if not others and not orders_the_report(own, pipeline, brief.subjects, brief.dimensions):
        first, share = parts[0]
        same = [question for question in first.questions if question.text == own.text]
        own = own.model_copy(update={"queries": same[0].queries, "terms": same[0].terms}) if same else own
        rest = (question for question in first.questions if question not in same)
        parts[0] = first.model_copy(update={"questions": (own, *rest)}), share
    made = plan_of(parts, pipeline, brief, brief.subjects, brief.dimensions, grid=bool(brief.dimensions))
    return _with_queries(_oriented(made, form), form.queries, [], pipeline, brief)


def _framed(form: Framing, pipeline: Pipeline, brief: Brief) -> Plan:
    """The request's own subjects and dimensions stand, whatever the planner made of them."""
    subjects = brief.subjects or tuple(dict.fromkeys(form.subjects))
    if len(subjects) < pipeline.min_subjects:
        raise ValueError(f"subjects: name at least {pipeline.min_subjects} (a user can, with --subject)")
    rows = {
        row.name.casefold(): Dimension(name=row.name, unit=row.unit, terms=tuple(row.terms))
        for row in form.dimensions
    }
    dimensions = tuple(
        rows.get(dimension.name.casefold(), dimension).model_copy(update={"name": dimension.name})
        for dimension in brief.dimensions
    )
    if pipeline.dimensions:
        dimensions = dimensions or tuple(rows.values()) or pipeline.dimensions
    parts = []
    for part, share in templated(pipeline, brief, subjects, dimensions):
        extra = _questions(form.extra_questions.get(part.template, []), part.subject)
        parts.append((part.model_copy(update={"questions": part.questions + extra}), share))
    # It is published unjudged, as an assumption, so it may say nothing about what is compared.
    if named := [
        subject for subject in subjects if subject in form.scenario and mentions(form.scenario, subject)
    ]:
        raise ValueError(f"scenario: describe only the workload, without naming {named[0]}")
    scenario = "" if pipeline.stage("author") else form.scenario
    made = plan_of(parts, pipeline, brief, subjects, dimensions, scenario)
    return _with_queries(_oriented(made, form), form.queries, form.dimensions, pipeline, brief)


def _needing_queries(pipeline: Pipeline, brief: Brief) -> dict[str, str]:
    """The questions that the planner does not write itself, by an id."""
    fixed = (
        template for part in pipeline.parts for template in part.questions if template.for_each != "dimension"
    )
    texts = [
        *typed_questions(brief.question),
        *(template.text for template in fixed if template.text != "{question}"),
    ]
    return {f"q{number}": text for number, text in enumerate(dict.fromkeys(texts), 1)}


def _with_queries(
    made: Plan, given: dict[str, list[str]], rows: list[Row], pipeline: Pipeline, brief: Brief
) -> Plan:
    cells = {
        (row.name.casefold(), subject.casefold()): queries
        for row in rows
        for subject, queries in row.queries.items()
    }
    by_text = {
        worded(text, {"question": brief.question, "subject": subject}): queries
        for key, text in _needing_queries(pipeline, brief).items()
        for subject in (" and ".join(made.subjects), *made.subjects)
        if (queries := given.get(key))
    }

    def equipped(question: Question) -> Question:
        cell = cells.get((question.dimension.casefold(), question.subject.casefold()))
        queries = question.queries or cell or by_text.get(question.text, [])
        subject = question.subject or " ".join(made.subjects)
        return question.model_copy(
            update={"queries": usable([query.replace("{subject}", subject) for query in queries])}
        )

    parts = (
        part.model_copy(update={"questions": tuple(map(equipped, part.questions))}) for part in made.parts
    )
    return made.model_copy(update={"parts": tuple(parts)})


def _questions(planned: list[PlannedQuestion], subject: str = "") -> tuple[Question, ...]:
    return tuple(
        Question(
            id="",
            text=question.text.replace("{subject}", subject) if subject else question.text,
            subject=subject,
            terms=tuple(question.terms),
            queries=usable(question.queries),
        )
        for question in planned
    )


class Entry(Form):
    part: str
    """The part's id."""
    heading: Text
    covers: str
    """What this part says, and what it leaves to others."""


class Structure(Form):
    abstract: Text
    """The report's answer and line of argument, in at most 120 words."""
    outline: list[Entry]


async def structure(job: ModelJob, work: StructureWork) -> Outline:
    def accept(form: Structure) -> Outline:
        given = {entry.part: OutlineEntry(**entry.model_dump()) for entry in form.outline}
        if missing := [part.id for part in work.parts if part.id not in given]:
            raise ValueError(f"outline: there is no entry for {', '.join(missing)}")
        return Outline(abstract=form.abstract, entries=tuple(given[part.id] for part in work.parts))

    parts = [
        {"id": part.id, "title": part.title, "goal": part.goal, "summary": work.summaries[part.id]}
        for part in work.parts
    ]
    bounds: Bounds = {"part": [part.id for part in work.parts], "outline": exactly(len(parts))}
    return await editor(job, "structure").run(
        {**briefing(job.task.brief), "parts": parts}, Structure, accept, bounds
    )
