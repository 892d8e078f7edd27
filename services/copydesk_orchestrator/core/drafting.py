"""The editor's tasks in the write and check loop, and exactly what each is told."""

from copydesk.contracts.draft import Draft, Patch
from copydesk.contracts.events import DraftRevised, DraftWritten, Event
from copydesk.contracts.pipeline import AgentOptions, StageKind
from copydesk.contracts.plan import ANSWERS, SUMMARY, Answer, Outline, OutlineEntry
from copydesk.contracts.tasks import (
    CheckedClaim,
    CiteWork,
    ReviseWork,
    StitchWork,
    Work,
    WriteWork,
)
from copydesk.contracts.verdict import CheckerIssue
from copydesk.runs.audit import statements_of
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk.text import mentions
from copydesk_orchestrator.core import draft_changes
from copydesk_orchestrator.core.patches import flagged
from copydesk_orchestrator.core.tasks import PendingTask, checked_claims, editor_options, stage_name


def write(state: RunState, part: RunPart) -> PendingTask:
    """The task that writes a part's first draft."""
    kind = _kind(part)
    return PendingTask(
        step=f"write.{part.id}",
        stage=stage_name(state, kind),
        part=part.id,
        attempt=1,
        options=editor_options(state, state.pipeline.stage(kind), part),
        work=lambda: first_draft(state, part),
        expects=Draft,
        record=lambda draft, header: DraftWritten(**header, part=part.id, draft=draft),
    )


def revise(state: RunState, part: RunPart, draft: Draft, issues: tuple[CheckerIssue, ...]) -> PendingTask:
    """The task that fixes these issues. Its patch may change only what they flag."""
    attempt = part.current.attempt + 1
    sent_back = {str(issue.claim_id) for issue in issues if issue.conflict}

    def record(patch: Patch, header: EventHeader) -> Event:
        revised, changed, refused = draft_changes.change(
            state, draft, patch, flagged(draft, issues), sent_back=sent_back
        )
        return DraftRevised(
            **header, part=part.id, attempt=attempt, draft=revised, changed=changed, refused=refused
        )

    return PendingTask(
        step=f"revise.{part.id}.r{part.current.number}.a{attempt}",
        stage="revise",
        part=part.id,
        attempt=attempt,
        options=reviser_options(state, part),
        work=lambda: revision(state, part, draft, issues),
        expects=Patch,
        record=record,
    )


def revision(state: RunState, part: RunPart, draft: Draft, issues: tuple[CheckerIssue, ...]) -> ReviseWork:
    """A revision's input: the current draft and these issues, with no earlier draft or verdict."""
    named = {issue.question_id for issue in issues}
    return ReviseWork(
        part=part.part,
        draft=draft,
        issues=issues,
        instructions={issue.domain: state.domains[issue.domain].revision for issue in issues},
        established=_for_revision(state, part, draft, issues),
        answers=tuple(answer for answer in part.answers.values() if answer.question in named),
    )


def reviser_options(state: RunState, part: RunPart) -> AgentOptions:
    """The writer's model and time limit, without its instructions, which ask for a whole part."""
    options = editor_options(state, state.pipeline.stage(_kind(part)), part)
    return options.model_copy(update={"prompt": state.pipeline.prompt})


def coverage(state: RunState, draft: Draft) -> set[str]:
    """The questions that a draft answers and the keywords that it uses. An optional edit must keep them."""
    claims = draft.claims.values()
    text = " ".join(claim.text for claim in claims)
    answers = {question for claim in claims for question in claim.answers}
    return answers | {keyword for keyword in state.request.keywords if mentions(text, keyword)}


def _kind(part: RunPart) -> StageKind:
    return "author" if part.part.authored else "stitch" if part.id == SUMMARY else "write"


def first_draft(state: RunState, part: RunPart) -> Work:
    """The input for writing a part."""
    if state.request.is_check:
        return CiteWork(part=part.part, statements=statements_of(state, part))
    body = state.body
    outline = state.outline or Outline(
        abstract="", entries=tuple(OutlineEntry(part=part.id, heading=part.part.title) for part in body)
    )
    if part.id == SUMMARY:
        return StitchWork(
            part=part.part,
            outline=outline,
            questions=tuple(question for part in body for question in part.part.questions),
            established=checked_claims(state, part),
            answers=tuple(answer for part in body for answer in _own_answers(state, part)),
            table=bool(state.plan and state.plan.dimensions and state.pipeline.dimensions),
            weighing=state.pipeline.weighing,
        )
    summaries = ["", *(part.notes.get(stage_name(state, "summarize"), "") for part in body), ""]
    position = body.index(part) + 1
    return WriteWork(
        part=part.part,
        answers=_own_answers(state, part),
        outline=outline,
        previous_summary=summaries[position - 1],
        next_summary=summaries[position + 1],
        notes={stage.name: part.notes[stage.name] for stage in state.pipeline.stages_of("notes")},
        stitched=state.summary is not None,
        for_author=state.pipeline.stage("author") is not None,
    )


def _own_answers(state: RunState, part: RunPart) -> tuple[Answer, ...]:
    """A part's answers, without findings that an earlier part already has word for word.

    An answer is kept whole if a person typed its question, or if nothing would be left of it.
    """
    earlier = state.body[: state.body.index(part)]
    asked = {question.id: question for question in part.part.questions}

    def own(answer: Answer) -> Answer:
        question = asked[answer.question]
        others = (part for part in earlier if not (question.dimension and part.id == ANSWERS))
        taken = {found.text for part in others for other in part.answers.values() for found in other.findings}
        left = tuple(finding for finding in answer.findings if question.typed or finding.text not in taken)
        return answer.model_copy(update={"findings": left or answer.findings})

    return tuple(map(own, part.answers.values()))


def _for_revision(
    state: RunState, part: RunPart, draft: Draft, issues: tuple[CheckerIssue, ...]
) -> tuple[CheckedClaim, ...]:
    """The claims that a revision of the summary may rest on.

    The first revision of a later round gets only those on the same questions as the flagged claims.
    """
    offered = checked_claims(state, part)
    bases = [draft.claims[issue.claim_id].basis if issue.claim_id else () for issue in issues]
    beneath = {each for basis in bases for each in basis}
    found = [claim.claim for claim in offered if claim.claim.id in beneath]
    if part.current.number == 1 or part.current.attempt != 1 or not all(bases) or len(found) < len(beneath):
        return offered
    questions = {question for claim in found for question in claim.questions}
    return tuple(claim for claim in offered if claim.claim in found or questions & set(claim.claim.questions))
