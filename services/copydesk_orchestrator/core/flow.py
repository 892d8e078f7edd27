"""The stages of a run, in order. Every part finishes one stage before any starts the next."""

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
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk.text import clip
from copydesk_orchestrator.core import attempts, authoring, drafting, optional_edits, rounds, sources
from copydesk_orchestrator.core.tasks import NextAction, PendingTask, editor_options, stage_name


def next_actions(state: RunState, header: EventHeader) -> list[NextAction]:
    """All the events and tasks that the run's present stage needs. Empty once the run is done."""
    if state.baseline and not state.refreshed:
        return [sources.read_again(state, state.baseline)]
    if state.has_full_draft:
        return [*sources.ingest(state), *rounds.next_actions(state, header)]
    return sources.ingest(state) or _plan(state, header) or _prepare(state, header) or _compose(state, header)


def _plan(state: RunState, header: EventHeader) -> list[NextAction]:
    """Get a plan and its approval, or stop if no source could be read."""
    request = state.request
    if state.plan:
        if request.approve_plan and not state.approved:
            return [
                RunStopped(
                    **header, status="paused", cause="plan", reason="The plan is waiting for approval."
                )
            ]
        return []
    # Where all of a document's links are dead, that is the audit's finding.
    cites = any(statement.links for statement in request.statements)
    if request.sources and not (state.source_count or request.web or request.mcp or cites):
        tried = "; ".join(f"{problem.uri}: {problem.cause}" for problem in state.problems[:10])
        return [
            RunStopped(**header, status="no_evidence", reason=f"No source could be read. {tried}".strip())
        ]
    if request.is_check:
        return [PlanMade(**header, plan=audit_plan(request))]
    return [
        PendingTask(
            step="plan",
            stage=stage_name(state, "plan"),
            options=editor_options(state, state.pipeline.stage("plan")),
            work=lambda: PlanWork(pipeline=state.pipeline),
            expects=Plan,
            record=lambda plan, header: PlanMade(**header, plan=plan),
        )
    ]


def _prepare(state: RunState, header: EventHeader) -> list[NextAction]:
    """Research each part, or stop if nothing was found. Then write notes, an outline and any whole draft."""
    if state.request.is_check or state.body[0].part.authored:
        return []
    if research := [
        _research(state, part, asked) for part in state.body if (asked := _to_research(state, part))
    ]:
        return [*research]
    answers = [answer for part in state.body for answer in part.answers.values()]
    if not any(answer.findings for answer in answers):
        tried = clip(
            "; ".join(dict.fromkeys(search for answer in answers for search in answer.searches)), 1_500
        )
        reason = f"The sources answer none of the questions. Searched for: {tried}"
        return [RunStopped(**header, status="no_evidence", reason=reason)]
    for stage in state.pipeline.stages_of("summarize", "notes"):
        if notes := [_notes(state, part, stage) for part in state.body if stage.name not in part.notes]:
            return [*notes]
    if (structure := state.pipeline.stage("structure")) and state.outline is None:
        return [_structure(state, structure)]
    author = state.pipeline.stage("author")
    return authoring.next_actions(state, author) if author else []


def _compose(state: RunState, header: EventHeader) -> list[NextAction]:
    """Write and check the parts, then the summary, and then polish the whole."""
    if state.pipeline.check == "final":
        unwritten: list[NextAction] = [
            drafting.write(state, part) for part in state.body if part.draft is None
        ]
        if before_checking := unwritten or optional_edits.polish(state, header):
            return before_checking
    if parts := [
        action for part in _parts_to_work_on(state) for action in attempts.advance(state, part, header)
    ]:
        return parts
    summary = state.summary
    can_stitch = summary and (summary.draft or ClaimStatuses(state).usable())
    return (
        attempts.advance(state, summary, header) if summary and can_stitch else []
    ) or optional_edits.polish(state, header)


def _parts_to_work_on(state: RunState) -> list[RunPart]:
    """The unfinished parts that have started or can start next. A long check has hundreds more."""
    unfinished = [part for part in state.body if not part.current.outcome]
    begun = {step.part for step in state.steps.values() if step.status != "done"}
    waiting = [part.id for part in unfinished if part.id not in begun and not part.draft]
    later = set(waiting[state.pipeline.parts_at_once :])
    return [part for part in unfinished if part.id not in later]


def _to_research(state: RunState, part: RunPart) -> tuple[Question, ...]:
    """The questions for the part's next research round: all at first, then those with weak or no answers."""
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


def _research(state: RunState, part: RunPart, questions: tuple[Question, ...]) -> PendingTask:
    """The task that researches these questions, told what earlier rounds found."""
    earlier = tuple(part.answers[question.id] for question in questions if question.id in part.answers)
    return PendingTask(
        step=f"research.{part.id}.{part.research_rounds + 1}",
        stage=stage_name(state, "research"),
        part=part.id,
        options=editor_options(state, state.pipeline.stage("research"), part),
        work=lambda: ResearchWork(
            part=part.part, questions=questions, earlier=earlier, groundwork=state.follow_up
        ),
        expects=Research,
        record=lambda research, header: ResearchFinished(**header, part=part.id, answers=research.answers),
    )


def _notes(state: RunState, part: RunPart, stage: Stage) -> PendingTask:
    """The task that summarises a part's findings, or writes notes for its writer."""
    return PendingTask(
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
        record=lambda notes, header: NotesWritten(**header, part=part.id, stage=stage.name, text=notes.text),
    )


def _structure(state: RunState, stage: Stage) -> PendingTask:
    """The task that fixes the report's outline from the parts' summaries."""

    def summary(part: RunPart) -> str:
        findings = (finding.text for answer in part.answers.values() for finding in answer.findings)
        return part.notes.get(stage_name(state, "summarize")) or clip(" ".join(findings), 2_000)

    return PendingTask(
        step="structure",
        stage=stage.name,
        options=editor_options(state, stage),
        work=lambda: StructureWork(
            parts=tuple(part.part for part in state.body),
            summaries={part.id: summary(part) for part in state.body},
        ),
        expects=Outline,
        record=lambda outline, header: OutlineFixed(**header, outline=outline),
    )
