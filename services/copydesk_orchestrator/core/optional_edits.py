"""Optional edits to a draft that has passed: fixes for minor issues, and the final polish.

Each change is checked, and discarded if any claim that it touches fails. None of this uses an attempt.
"""

from collections.abc import Collection

from copydesk.contracts.draft import Draft, Edit, Patch, part_of
from copydesk.contracts.events import Event, PolishApplied, PolishProposed
from copydesk.contracts.pipeline import FACTS, Stage
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.tasks import CheckWork, PolishWork
from copydesk.contracts.verdict import CheckerIssue, CheckReport
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.log import EventHeader
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import checks, draft_changes, drafting
from copydesk_orchestrator.core.patches import Scope
from copydesk_orchestrator.core.tasks import NextAction, PendingTask, editor_options

MINOR_FIX_STAGE = "mend"


def fix_minor_issues(state: RunState, part: RunPart, draft: Draft, header: EventHeader) -> list[NextAction]:
    """Ask for one patch of the round's minor issues, and then check it. Empty once that is done."""
    name = f"{MINOR_FIX_STAGE}.{part.id}.r{part.current.number}"
    if name in state.optional_edits:
        return [
            _check_proposal(state, name, MINOR_FIX_STAGE, part, draft, header)
            for draft in state.optional_edits[name].values()
        ]
    if state.request.is_check or not (issues := _minor_issues(state, part)):
        return []

    def record(patch: Patch, header: EventHeader) -> Event:
        flagged = {str(issue.claim_id) for issue in issues}
        edits = tuple(edit for edit in patch.edits if edit.op == "replace" and len(edit.claims) == 1)
        mended = draft_changes.change(state, draft, Patch(edits=edits), Scope(replace=flagged)).draft
        holds = mended != draft and drafting.coverage(state, mended) >= drafting.coverage(state, draft)
        return PolishProposed(**header, stage=name, drafts=(mended,) if holds else ())

    return [
        PendingTask(
            step=name,
            stage=MINOR_FIX_STAGE,
            part=part.id,
            options=drafting.reviser_options(state, part),
            work=lambda: drafting.revision(state, part, draft, issues).model_copy(update={"mend": True}),
            expects=Patch,
            record=record,
        )
    ]


def _minor_issues(state: RunState, part: RunPart) -> tuple[CheckerIssue, ...]:
    """The issues of this round that block nothing. Older ones are now suggestions for a person."""
    statuses = ClaimStatuses(state, part)
    rounds = [(attempt.round, issue) for attempt in part.history for issue in attempt.verdict.issues]
    new = {issue for number, issue in rounds if number == part.current.number}
    new -= {issue for number, issue in rounds if number < part.current.number}
    supported = (each for each in part.claims if statuses.own(each) == "supported")
    issues = (issue for each in supported for issue in statuses.issues(each))
    return tuple(issue for issue in issues if issue in new and not (issue.domain == FACTS and issue.serious))


def polish(state: RunState, header: EventHeader) -> list[NextAction]:
    """Have the editor read the whole report for each polish stage, and then check its changes."""
    for stage in state.pipeline.stages_of("polish"):
        if stage.name not in state.optional_edits:
            if f"polish.{stage.name}" not in state.steps and not _editable(state):
                return [PolishProposed(**header, stage=stage.name, drafts=())]
            return [_polish_task(state, stage)]
        if proposed := state.optional_edits[stage.name]:
            # A part's trial judges the summary as it stands, so the summary changes last.
            first = [each for each in proposed if each != SUMMARY]
            return [
                _check_proposal(state, stage.name, stage.name, state.parts[part], proposed[part], header)
                for part in first or proposed
            ]
    return []


def _editable(state: RunState) -> list[str]:
    """The ids of the claims that a polish may change: sentences and headings that are not in doubt."""
    statuses = ClaimStatuses(state)
    return [
        placed.claim.id
        for part in state.parts.values()
        if part.draft
        for placed in part.draft.placed()
        if placed.block in ("heading", "paragraph", "list")
        and (state.pipeline.check == "final" or statuses.status(placed.claim.id) == "supported")
    ]


def _polish_task(state: RunState, stage: Stage) -> PendingTask:
    """The task that reads the whole report and proposes changes of wording."""

    def record(patch: Patch, header: EventHeader) -> Event:
        editable = set(_editable(state))
        proposed = [
            (part.draft, _polished(state, part.draft, patch, editable))
            for part in state.parts.values()
            if part.draft
        ]
        return PolishProposed(
            **header, stage=stage.name, drafts=tuple(new for old, new in proposed if new != old)
        )

    return PendingTask(
        step=f"polish.{stage.name}",
        stage=stage.name,
        options=editor_options(state, stage),
        work=lambda: PolishWork(
            drafts=tuple(part.draft for part in state.parts.values() if part.draft),
            editable=tuple(_editable(state)),
        ),
        expects=Patch,
        record=record,
    )


def _polished(state: RunState, draft: Draft, patch: Patch, editable: set[str]) -> Draft:
    """The draft with the polish's edits that are allowed. They change only wording.

    An edit is skipped if it loses an answer or a keyword, deletes a claim that others rest on, or changes the
    context or basis of a claim that is in doubt.
    """
    if draft.claims.keys().isdisjoint(edit.target for edit in patch.edits):
        return draft
    statuses = ClaimStatuses(state)
    in_doubt = statuses.unsound() if state.pipeline.check == "each" else []
    load_bearing = {each for claim in statuses.claims.values() for each in claim.basis}
    scope = Scope(replace=editable, delete=editable - load_bearing)

    def doubted_hashes(of: Draft) -> list[str]:
        hashes = state.with_draft(of).hashes()
        return [
            hashes[key].content_hash if part_of(key) == of.part else hashes[key].fingerprint
            for key in in_doubt
        ]

    coverage, others = drafting.coverage(state, draft), doubted_hashes(draft)
    for edit in patch.edits:
        if old := draft.claims.get(edit.target):
            reworded = tuple(old.model_copy(update={"text": claim.text}) for claim in edit.claims[:1])
            one = Patch(edits=(edit.model_copy(update={"claims": reworded}),))
            candidate = draft_changes.change(state, draft, one, scope).draft
            if drafting.coverage(state, candidate) >= coverage and doubted_hashes(candidate) == others:
                draft = candidate
    return draft


def _check_proposal(
    state: RunState, name: str, stage: str, part: RunPart, proposed: Draft, header: EventHeader
) -> NextAction:
    """Check a proposed draft, and keep the changes that pass. A proposal only rewords or deletes claims."""
    changed = [key for key, claim in part.claims.items() if claim != proposed.claims.get(key)]
    exposed = _needing_recheck(state, part, proposed) if part.current.verdict else set()
    if not exposed:
        return PolishApplied(**header, stage=name, part=part.id, draft=proposed, kept=tuple(changed))

    def record(answer: CheckReport, header: EventHeader) -> Event:
        report, voids = checks.to_log(state, proposed, answer)
        statuses = ClaimStatuses(state, part)
        known = {
            issue for each in part.claims if each not in changed for issue in statuses.minor_issues(each)
        }
        faulted = {issue.claim_id for issue in report.verdict.issues if issue not in known}
        clean = {
            ruling.fingerprint: ruling
            for ruling in report.rulings
            if ruling.passed and ruling.claim_id not in faulted
        }
        kept = _changes_that_pass(state, part, proposed, changed, clean)
        draft = _with_changes(state, part, proposed, kept)
        published = set(state.with_draft(draft).fingerprints().values())
        return PolishApplied(
            **header,
            stage=name,
            part=part.id,
            draft=draft,
            kept=tuple(kept),
            discarded=tuple(each for each in changed if each not in kept),
            rulings=tuple(ruling for mark, ruling in clean.items() if mark in published),
            issues=_new_evidence(state.with_draft(draft), report, changed),
            judge_test=report.judge_test,
            voids=voids,
        )

    return PendingTask(
        step=f"polish.{name}.{part.id}",
        stage=stage,
        part=part.id,
        options=checks.checker_options(state, FACTS),
        work=lambda: _check_work(state, part, proposed, exposed),
        expects=CheckReport,
        record=record,
    )


def _new_evidence(state: RunState, report: CheckReport, changed: Collection[str]) -> tuple[CheckerIssue, ...]:
    """The failures of unchanged claims that rest on a passage which they do not cite.

    An edit cannot have caused those, so discarding it does not answer them.
    """
    statuses = ClaimStatuses(state)
    return tuple(
        issue.model_copy(update={"mark": issue.hash_among(statuses.hashes[claim.id])})
        for issue in report.verdict.issues
        if issue.blocking
        and (claim := statuses.claims.get(issue.claim_id or ""))
        and claim.id not in changed
        and issue not in statuses.issues(claim.id)
        and (issue.conflict or (issue.source and issue.source not in statuses.citations(claim.id)))
    )


def _check_work(state: RunState, part: RunPart, proposed: Draft, exposed: set[str]) -> CheckWork:
    """The fact check of a proposal. It includes the summary's claims that rest on a changed one."""
    summary = state.summary
    if not (summary and summary.draft and exposed - set(proposed.claims)):
        return checks.check_of(state, part, proposed, FACTS, exposed)
    # The summary opens with the title, so each claim has the context that it has in its own part.
    both = proposed.model_copy(update={"blocks": (*proposed.blocks, *summary.draft.blocks)})
    work = checks.check_of(state.with_draft(proposed), summary, both, FACTS, exposed)
    return work.model_copy(update={"part": part.part})


def _needing_recheck(state: RunState, part: RunPart, draft: Draft) -> set[str]:
    """The supported claims that would lose their pass with this draft, in its part or in the summary."""
    before, after = ClaimStatuses(state), ClaimStatuses(state.with_draft(draft))
    # A part that is mended after a review has its summary checked in that part's own next round.
    above = state.summary.claims if state.summary and not state.has_full_draft else {}
    kept = (each for each in (*draft.claims, *above) if each in after.claims)
    return {each for each in kept if before.own(each) == "supported" and after.own(each) != "supported"}


def _changes_that_pass(
    state: RunState, part: RunPart, proposed: Draft, changed: list[str], passed: Collection[str]
) -> list[str]:
    """The changes that can be kept, given the fingerprints that passed.

    Discarding one change alters its neighbours' context, so others may have to go with it.
    """
    kept = changed
    while kept:
        draft = _with_changes(state, part, proposed, kept)
        hashes = state.with_draft(draft).fingerprints()
        unproven = {each for each in _needing_recheck(state, part, draft) if hashes[each] not in passed}
        if not unproven:
            break
        blamed = unproven.intersection(kept)
        for key in () if blamed else kept:
            without = state.with_draft(_with_changes(state, part, proposed, set(kept) - {key})).fingerprints()
            blamed |= {key} if any(without[each] != hashes[each] for each in unproven) else set()
        kept = [each for each in kept if blamed and each not in blamed]
    return kept


def _with_changes(state: RunState, part: RunPart, proposed: Draft, changes: Collection[str]) -> Draft:
    """The part's draft with only these claims changed as proposed."""
    new = proposed.claims
    edits = [
        Edit(op="replace", target=key, claims=(new[key],)) if key in new else Edit(op="delete", target=key)
        for key in changes
    ]
    scope = Scope(replace=set(changes), delete=set(changes))
    return draft_changes.change(state, part.draft or proposed, Patch(edits=tuple(edits)), scope).draft
