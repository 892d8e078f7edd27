"""The stages of a run, with a barrier after each."""

from copydesk.contracts.events import (
    NotesWritten,
    OutlineFixed,
    PlanMade,
    ResearchFinished,
    RunStopped,
)
from copydesk.contracts.pipeline import Stage
from copydesk.contracts.plan import Notes, Outline, Plan, Question, Research
from copydesk.contracts.tasks import NotesWork, PlanWork, ResearchWork, StructureWork
from copydesk.runs.audit import audit_plan
from copydesk.runs.log import Stamp
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk.text import clip
from copydesk_orchestrator.core import attempts, drafting, ingesting, polish, refreshing, rounds
from copydesk_orchestrator.core.handoff import editor_options, stage_name
from copydesk_orchestrator.core.moves import Due, Move


def moves(state: RunState, stamp: Stamp) -> list[Move]:
    """Everything that stands between the run and its next barrier. Nothing, once the run is done."""
    if state.inheritance and not state.refreshed:
        return [refreshing.compare(state, state.inheritance)]
    if state.composed:
        return [*ingesting.moves(state), *rounds.moves(state, stamp)]
    return ingesting.moves(state) or _plan(state, stamp) or _prepare(state, stamp) or _compose(state, stamp)


def _plan(state: RunState, stamp: Stamp) -> list[Move]:
    request = state.request
    if state.plan:
        if request.approve_plan and not state.approved:
            return [
                RunStopped(**stamp, status="paused", cause="plan", reason="The plan is waiting for approval.")
            ]
        return []
    # Where all of a document's links are dead, that is the audit's finding.
    cites = any(each.links for each in request.statements)
    if request.sources and not (state.source_count or request.web or request.mcp or cites):
        tried = "; ".join(f"{problem.uri}: {problem.cause}" for problem in state.problems[:10])
        return [RunStopped(**stamp, status="no_evidence", reason=f"No source could be read. {tried}".strip())]
    if request.statements:
        return [PlanMade(**stamp, plan=audit_plan(request))]
    return [
        Due(
            step="plan",
            stage=stage_name(state, "plan"),
            options=editor_options(state, state.pipeline.stage("plan")),
            work=lambda: PlanWork(pipeline=state.pipeline),
            expects=Plan,
            record=lambda plan, stamp: PlanMade(**stamp, plan=plan),
        )
    ]


def _prepare(state: RunState, stamp: Stamp) -> list[Move]:
    if state.request.is_check:
        return []
    if research := [
        _research(state, part, asked) for part in state.body if (asked := _to_research(state, part))
    ]:
        return [*research]
    answers = [answer for part in state.body for answer in part.answers.values()]
    if not any(answer.findings for answer in answers):
        tried = clip("; ".join(dict.fromkeys(each for answer in answers for each in answer.searches)), 1_500)
        reason = f"The sources answer none of the questions. Searched for: {tried}"
        return [RunStopped(**stamp, status="no_evidence", reason=reason)]
    for stage in state.pipeline.stages_of("summarize", "notes"):
        if notes := [_notes(state, part, stage) for part in state.body if stage.name not in part.notes]:
            return [*notes]
    if (structure := state.pipeline.stage("structure")) and state.outline is None:
        return [_structure(state, structure)]
    return []


def _compose(state: RunState, stamp: Stamp) -> list[Move]:
    if state.pipeline.check == "final":
        unwritten: list[Move] = [drafting.write(state, part) for part in state.body if part.draft is None]
        if before_checking := unwritten or polish.moves(state, stamp):
            return before_checking
    if parts := [move for part in _in_hand(state) for move in attempts.advance(state, part, stamp)]:
        return parts
    summary = state.summary
    can_stitch = summary and (summary.draft or ClaimStatuses(state).usable())
    return (attempts.advance(state, summary, stamp) if summary and can_stitch else []) or polish.moves(
        state, stamp
    )


def _in_hand(state: RunState) -> list[RunPart]:
    """The unfinished parts, less those that could not be started yet, of which an audit has hundreds."""
    unfinished = [part for part in state.body if not part.current.outcome]
    begun = {step.part for step in state.steps.values() if step.status != "done"}
    waiting = [part.id for part in unfinished if part.id not in begun and not part.draft]
    later = set(waiting[state.pipeline.parts_at_once :])
    return [part for part in unfinished if part.id not in later]


def _to_research(state: RunState, part: RunPart) -> tuple[Question, ...]:
    """All questions at first, then those that are unanswered, answered in part or weakly sourced."""
    if part.research_rounds == 0:
        return part.part.questions
    if part.research_rounds > state.pipeline.follow_ups:
        return ()
    return tuple(
        question
        for question in part.part.questions
        if not (answer := part.answers.get(question.id))
        or not answer.findings
        or answer.confidence == "low"
        or answer.partial
    )


def _research(state: RunState, part: RunPart, questions: tuple[Question, ...]) -> Due:
    earlier = tuple(part.answers[each.id] for each in questions if each.id in part.answers)
    return Due(
        step=f"research.{part.id}.{part.research_rounds + 1}",
        stage=stage_name(state, "research"),
        part=part.id,
        options=editor_options(state, state.pipeline.stage("research"), part),
        work=lambda: ResearchWork(
            part=part.part, questions=questions, earlier=earlier, groundwork=state.groundwork
        ),
        expects=Research,
        record=lambda research, stamp: ResearchFinished(**stamp, part=part.id, answers=research.answers),
    )


def _notes(state: RunState, part: RunPart, stage: Stage) -> Due:
    return Due(
        step=f"notes.{stage.name}.{part.id}",
        stage=stage.name,
        part=part.id,
        options=editor_options(state, stage),
        work=lambda: NotesWork(
            kind="summarize" if stage.kind == "summarize" else "notes",
            part=part.part,
            answers=tuple(part.answers.values()),
        ),
        expects=Notes,
        record=lambda notes, stamp: NotesWritten(**stamp, part=part.id, stage=stage.name, text=notes.text),
    )


def _structure(state: RunState, stage: Stage) -> Due:
    def summary(part: RunPart) -> str:
        findings = (finding.text for answer in part.answers.values() for finding in answer.findings)
        return part.notes.get(stage_name(state, "summarize")) or clip(" ".join(findings), 2_000)

    return Due(
        step="structure",
        stage=stage.name,
        options=editor_options(state, stage),
        work=lambda: StructureWork(
            parts=tuple(part.part for part in state.body),
            summaries={part.id: summary(part) for part in state.body},
        ),
        expects=Outline,
        record=lambda outline, stamp: OutlineFixed(**stamp, outline=outline),
    )
