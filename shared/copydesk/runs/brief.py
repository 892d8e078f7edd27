"""The brief: what every task is told of the request and the plan."""

from copydesk.contracts.pipeline import Dimension
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import Brief
from copydesk.contracts.web import OfficialSites, WebFilters
from copydesk.runs.state import RunState


def brief_of(state: RunState, part_id: str | None) -> Brief:
    """The brief for a task on one part, or on the whole run if `part_id` is None."""
    request, plan = state.request, state.plan
    keywords = request.keywords
    if part_id == SUMMARY:
        keywords = keywords[:1]
    elif part_id and keywords:
        # Shared out in turn, since every keyword in every part would be stuffing.
        planned = [part.id for part in state.body if not part.part.answered_in]
        keywords = keywords[planned.index(part_id) :: len(planned)] if part_id in planned else ()
    return Brief(
        question=request.question,
        engine=request.engine,
        today=state.started_at.date(),
        language=request.language,
        audience=request.audience,
        words=request.words or state.pipeline.words,
        subjects=plan.subjects if plan else request.subjects,
        dimensions=plan.dimensions if plan else tuple(Dimension(name=name) for name in request.dimensions),
        scenario=plan.scenario if plan else "",
        grades=state.pipeline.grades,
        keywords=keywords,
        voice=request.voice,
        priorities=plan.priorities if plan else (),
        official_sites=official_sites(state),
        versions=plan.versions if plan else {},
        web=request.web,
        filters=WebFilters(sites=request.sites, exclude_sites=request.exclude_sites, since=request.since),
        mcp=request.mcp,
        nli=request.nli,
        given=_given(state, part_id),
        left_out=plan.left_out if plan else (),
    )


def official_sites(state: RunState) -> OfficialSites:
    """The domains that speak for each subject: the user's, then those that the planner found."""
    plan, given = state.plan, state.request.official_sites
    spelt = {name.casefold(): name for name in (plan.subjects if plan else state.request.subjects)}
    taken = {domain for domains in given.values() for domain in domains}
    planned = plan.official_sites if plan else {}
    sites = {
        name: tuple(domain for domain in domains if domain not in taken) for name, domains in planned.items()
    }
    for typed, domains in given.items():
        name = spelt.get(typed.casefold(), typed)
        sites[name] = (*domains, *sites.get(name, ()))
    return sites


def _given(state: RunState, part_id: str | None) -> tuple[str, ...]:
    """Everything that people wrote in the request, the pipeline and the plan. It needs no source."""
    request, pipeline = state.request, state.pipeline
    template = state.template(state.parts[part_id]) if part_id else None
    fixed = [template.title, *(f"{q.topic} {q.text}" for q in template.questions)] if template else []
    return (
        *(request.question, request.audience, *request.subjects, *request.dimensions, *request.keywords),
        *(f"{dimension.name} {dimension.unit}" for dimension in pipeline.dimensions),
        *(grade.name for grade in pipeline.grades),
        *fixed,
        *state.user_wording,
    )
