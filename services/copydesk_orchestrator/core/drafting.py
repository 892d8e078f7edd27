"""The tasks of the write and check loop, and exactly what each is told."""

from copydesk.contracts.draft import Draft, Patch
from copydesk.contracts.events import CheckFinished, DraftRevised, DraftWritten, Event
from copydesk.contracts.pipeline import FACTS, AgentOptions, StageKind
from copydesk.contracts.plan import SUMMARY, Answer, Outline, OutlineEntry
from copydesk.contracts.tasks import (
    CheckWork,
    CiteWork,
    Established,
    ReviseWork,
    StitchWork,
    Work,
    WriteWork,
)
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.runs.audit import inline_evidence, statements_of
from copydesk.runs.standing import SOUND, Standings
from copydesk.runs.state import PartState, RunState
from copydesk_orchestrator.core.handoff import editor_options, stage_name
from copydesk_orchestrator.core.moves import Due, Stamp
from copydesk_orchestrator.core.patches import apply_patch, flagged

SHORTFALL_ALLOWED = 0.2


def write(state: RunState, part: PartState) -> Due:
    kind = _kind(part)
    return Due(
        step=f"write.{part.id}",
        stage=stage_name(state, kind),
        part=part.id,
        attempt=1,
        options=editor_options(state, state.pipeline.stage(kind), part),
        work=lambda: _first_draft(state, part),
        expects=Draft,
        record=lambda draft, stamp: DraftWritten(**stamp, part=part.id, draft=draft),
    )


def revise(state: RunState, part: PartState, draft: Draft, issues: tuple[CheckerIssue, ...]) -> Due:
    """The editor gets the current draft and these issues. No earlier draft or verdict goes with them."""
    attempt = part.attempt + 1

    def work() -> ReviseWork:
        named = {issue.question_id for issue in issues}
        wants_more = any(issue.rule == "length" for issue in issues)
        return ReviseWork(
            part=part.part,
            draft=draft,
            issues=issues,
            instructions={issue.domain: state.domains[issue.domain].revision for issue in issues},
            established=_for_revision(state, part, draft, issues),
            answers=tuple(each for each in part.answers.values() if wants_more or each.question in named),
        )

    def record(patch: Patch, stamp: Stamp) -> Event:
        revised, changed, refused = apply_patch(
            draft, patch, flagged(draft, issues, Standings(state).locked(part))
        )
        return DraftRevised(
            **stamp, part=part.id, attempt=attempt, draft=revised, changed=changed, refused=refused
        )

    return Due(
        step=f"revise.{part.id}.r{part.round}.a{attempt}",
        stage="revise",
        part=part.id,
        attempt=attempt,
        # The writer's model and time limit, but not its instructions, which ask for a whole part.
        options=editor_options(state, state.pipeline.stage(_kind(part)), part).model_copy(
            update={"prompt": state.pipeline.prompt}
        ),
        work=work,
        expects=Patch,
        record=record,
    )


def check(state: RunState, part: PartState, draft: Draft, domain: str) -> Due:
    return Due(
        step=f"check.{part.id}.r{part.round}.a{part.attempt}.{domain}",
        stage="check",
        part=part.id,
        attempt=part.attempt,
        options=checker_options(state, domain),
        work=lambda: _attempt_check(state, part, draft, domain),
        expects=CheckReport,
        record=lambda report, stamp: CheckFinished(
            **stamp, part=part.id, report=report.model_copy(update={"domain": domain})
        ),
    )


def checker_options(state: RunState, name: str) -> AgentOptions:
    domain = state.domains[name]
    prompt = "\n\n".join(filter(None, [domain.prompt, state.pipeline.checks if name == FACTS else ""]))
    return AgentOptions(prompt=prompt, model=domain.model, timeout_s=domain.timeout_s)


def check_of(state: RunState, part: PartState, draft: Draft, domain: str, claims: set[str]) -> CheckWork:
    """A check of these claims of a draft, and of nothing else in it."""
    rested_on = {each for claim in draft.claims.values() for each in claim.basis}
    parts = state.body if part.id == SUMMARY else [part]
    return CheckWork(
        domain=state.domains[domain],
        part=part.part,
        draft=draft,
        established=_established(state, part, rested_on),
        searches={answer.question: answer.searches for each in parts for answer in each.answers.values()},
        settled=tuple(each for each in draft.claims if each not in claims),
        decided=tuple(decision.ruling for decision in state.decisions if decision.ruling),
        inline=inline_evidence(state, part),
        mode="audit" if state.request.statements else "full",
        stale_after_days=state.pipeline.stale_after_days,
    )


def _attempt_check(state: RunState, part: PartState, draft: Draft, domain: str) -> CheckWork:
    standings = Standings(state)
    locked = standings.locked(part)
    unsettled = {each for each in draft.claims if each not in locked and not standings.ruling(each, domain)}
    if domain != FACTS and part.round > 1 and part.attempt == 1:
        # A suggestion that a person has left alone is not argued again.
        unsettled = {each for each in unsettled if all(i.domain != domain for i in standings.issues(each))}
    work = check_of(state, part, draft, domain, unsettled)
    if domain != FACTS:
        return work
    answered = [answer.question for answer in part.answers.values() if answer.findings]
    min_words = 0
    if (
        part.round == 1
        and state.request.words
        and state.request.engine != "extractive"
        and part.part.questions
    ):
        share = len(answered) / len(part.part.questions)
        min_words = int(part.part.words * share * (1 - SHORTFALL_ALLOWED))
    answered = [question for question in answered if question not in part.left_open]
    return work.model_copy(
        update={
            "answered": tuple(answered),
            "min_words": min_words,
            "against": part.against,
            "passed": tuple(each for each in work.settled if part.against and each not in locked),
        }
    )


def _kind(part: PartState) -> StageKind:
    return "stitch" if part.id == SUMMARY else "write"


def _first_draft(state: RunState, part: PartState) -> Work:
    if state.request.statements:
        return CiteWork(part=part.part, statements=statements_of(state, part))
    body = state.body
    outline = state.outline or Outline(
        abstract="", entries=tuple(OutlineEntry(part=each.id, heading=each.part.title) for each in body)
    )
    if part.id == SUMMARY:
        return StitchWork(
            part=part.part,
            outline=outline,
            questions=tuple(question for each in body for question in each.part.questions),
            established=_established(state, part),
            answers=tuple(answer for each in body for answer in _own_answers(state, each)),
            table=bool(state.plan and state.plan.dimensions and state.pipeline.dimensions),
        )
    summaries = ["", *(each.notes.get(stage_name(state, "summarize"), "") for each in body), ""]
    position = body.index(part) + 1
    return WriteWork(
        part=part.part,
        answers=_own_answers(state, part),
        outline=outline,
        previous_summary=summaries[position - 1],
        next_summary=summaries[position + 1],
        notes={stage.name: part.notes[stage.name] for stage in state.pipeline.stages_of("notes")},
        stitched=state.summary is not None,
    )


def _own_answers(state: RunState, part: PartState) -> tuple[Answer, ...]:
    """A part's findings, less those that an earlier part has word for word, unless they are all it has."""
    earlier = state.body[: state.body.index(part)]
    taken = {
        finding.text for each in earlier for answer in each.answers.values() for finding in answer.findings
    }
    return tuple(
        answer.model_copy(
            update={"findings": tuple(f for f in answer.findings if f.text not in taken) or answer.findings}
        )
        for answer in part.answers.values()
    )


def _for_revision(
    state: RunState, part: PartState, draft: Draft, issues: tuple[CheckerIssue, ...]
) -> tuple[Established, ...]:
    """Claims that passed in an earlier round get one try with only the answers that they rest on."""
    established = _established(state, part)
    bases = [draft.claims[issue.claim_id].basis if issue.claim_id else () for issue in issues]
    beneath = {each for basis in bases for each in basis}
    found = [each.claim for each in established if each.claim.id in beneath]
    if part.round == 1 or part.attempt != 1 or not all(bases) or len(found) < len(beneath):
        return established
    questions = {question for claim in found for question in claim.questions}
    return tuple(each for each in established if each.claim in found or questions & set(each.claim.questions))


def _established(state: RunState, part: PartState, named: set[str] | None = None) -> tuple[Established, ...]:
    """What the stitched part may rest on or, for its checker, the claims that it does rest on."""
    if part.id != SUMMARY:
        return ()
    standings = Standings(state)
    found = []
    for placed in (each for other in state.body if other.draft for each in other.draft.placed()):
        claim, status = placed.claim, standings.status(placed.claim.id)
        offered = claim.kind != "prose" and status in (*SOUND, "disputed")
        if offered if named is None else claim.id in named:
            found.append(
                Established(
                    claim=claim.model_copy(update={"citations": tuple(standings.citations(claim.id))}),
                    status=status,
                    fingerprint=standings.fingerprints[claim.id],
                    section=" > ".join(heading.text for heading in placed.headings),
                    label=placed.label,
                    dispute=" ".join(
                        i.problem for i in standings.issues(claim.id) if i.conflict and status == "disputed"
                    ),
                )
            )
    return tuple(found)
