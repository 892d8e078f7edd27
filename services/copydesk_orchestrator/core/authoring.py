"""From research to the report's first draft, where one author owns it: a draft, a critic, one rewrite."""

from copydesk.contracts.draft import Draft
from copydesk.contracts.events import DraftWritten, Event, NotesWritten
from copydesk.contracts.pipeline import AgentOptions, Stage
from copydesk.contracts.plan import Notes, Part, part_id_for
from copydesk.contracts.tasks import AuthorWork, CritiqueWork
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import drafting
from copydesk_orchestrator.core.tasks import NextAction, PendingTask, editor_options

_WHOLE = part_id_for(1)


def next_actions(state: RunState, author: Stage) -> list[NextAction]:
    """Until its last step the text is Markdown, which the log keeps among the notes of the first part."""
    write, critic, first = state.pipeline.stage("write"), state.pipeline.stage("critic"), state.body[0]
    if write and (unwritten := [part for part in _with_findings(state) if write.name not in part.notes]):
        return [_draft_part(state, part, write) for part in unwritten]
    drafts = tuple(part.notes[write.name] for part in _with_findings(state)) if write else ()
    if author.name not in first.notes:
        return [_author(state, author, "author", drafts, final=critic is None)]
    assert critic
    if critic.name not in first.notes:
        return [
            PendingTask(
                step="critique",
                stage=critic.name,
                options=AgentOptions(prompt=critic.prompt, model=critic.model, timeout_s=critic.timeout_s),
                work=lambda: CritiqueWork(markdown=first.notes[author.name], findings=_research_notes(state)),
                expects=Notes,
                record=lambda notes, header: NotesWritten(
                    **header, part=first.id, stage=critic.name, text=notes.text
                ),
            )
        ]
    return [_author(state, author, "rewrite", (first.notes[author.name],), critique=first.notes[critic.name])]


def _research_notes(state: RunState) -> tuple[str, ...]:
    """The parts' summaries or, if there are none, their findings."""
    if summarize := state.pipeline.stage("summarize"):
        return tuple(filter(None, (part.notes.get(summarize.name) for part in state.body)))
    answers = (answer for part in state.body for answer in part.answers.values())
    return tuple(finding.text for answer in answers for finding in answer.findings)


def _with_findings(state: RunState) -> list[RunPart]:
    """A part on which nothing was found gets no draft. The author decides whether that gap matters."""
    return [part for part in state.body if any(answer.findings for answer in part.answers.values())]


def _with_required_gap(state: RunState, part: RunPart) -> Part:
    """The part as planned. If it is one subject's and nothing was found, a person must see that gap."""
    template = state.template(part)
    if not (template and template.for_each and part.part.questions) or part in _with_findings(state):
        return part.part
    first, *others = part.part.questions
    return part.part.model_copy(update={"questions": (first.model_copy(update={"required": True}), *others)})


def _draft_part(state: RunState, part: RunPart, stage: Stage) -> PendingTask:
    return PendingTask(
        step=f"write.{part.id}",
        stage=stage.name,
        part=part.id,
        options=editor_options(state, stage, part),
        work=lambda: drafting.first_draft(state, part),
        expects=Notes,
        record=lambda notes, header: NotesWritten(**header, part=part.id, stage=stage.name, text=notes.text),
    )


def _author(
    state: RunState,
    stage: Stage,
    step: str,
    drafts: tuple[str, ...],
    *,
    final: bool = True,
    critique: str | None = None,
) -> PendingTask:
    pipeline, body = state.pipeline, state.body
    checklist = tuple(_with_required_gap(state, part) for part in body)

    def record(written: Draft | Notes, header: EventHeader) -> Event:
        if isinstance(written, Notes):
            return NotesWritten(**header, part=body[0].id, stage=stage.name, text=written.text)
        whole = Part(
            id=_WHOLE,
            title=written.blocks[0].claims[0].text,
            goal=state.request.question,
            words=state.request.words or pipeline.words,
            questions=tuple(question for part in checklist for question in part.questions),
            authored=True,
        )
        return DraftWritten(**header, part=_WHOLE, draft=written, whole=whole)

    options = editor_options(state, stage)
    weighing = pipeline.weighing and f"The report must weigh this: {pipeline.weighing}"
    for_writers = () if pipeline.stage("write") else (template.writing for template in pipeline.parts)
    return PendingTask(
        step=step,
        stage=stage.name,
        options=options.model_copy(
            update={"prompt": "\n\n".join(filter(None, [options.prompt, weighing, *for_writers]))}
        ),
        work=lambda: AuthorWork(
            part=_WHOLE,
            parts=checklist,
            answers=tuple(answer for part in body for answer in part.answers.values()),
            notes={
                f"{notes.name}: {part.part.title}": part.notes[notes.name]
                for notes in pipeline.stages_of("notes")
                for part in body
            },
            drafts=drafts,
            is_rewrite=critique is not None,
            critique=critique or "",
            final=final,
        ),
        expects=Draft if final else Notes,
        record=record,
    )
