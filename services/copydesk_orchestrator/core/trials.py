"""Changes to a draft that has passed. They stand only if all that they touch passes the fact check again."""

from collections.abc import Collection

from copydesk.contracts.draft import Draft, Edit, Patch
from copydesk.contracts.events import Event, PolishApplied
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckReport
from copydesk.runs.log import Stamp
from copydesk.runs.part import RunPart
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState
from copydesk_orchestrator.core import checks, gate
from copydesk_orchestrator.core.moves import Due, Move
from copydesk_orchestrator.core.patches import Scope


def settle(state: RunState, name: str, stage: str, part: RunPart, proposed: Draft, stamp: Stamp) -> Move:
    """`name` is that of the proposal, whose claims are reworded or deleted and never added or moved."""
    changed = [key for key, claim in part.claims.items() if claim != proposed.claims.get(key)]
    exposed = _exposed(state, part, proposed) if part.current.verdict else set()
    if not exposed:
        return PolishApplied(**stamp, stage=name, part=part.id, draft=proposed, kept=tuple(changed))

    def record(answer: CheckReport, stamp: Stamp) -> Event:
        report, voids = checks.recorded(state, proposed, answer)
        statuses = ClaimStatuses(state, part)
        known = {issue for each in part.claims if each not in changed for issue in statuses.cautions(each)}
        faulted = {each.claim_id for each in report.verdict.issues if each not in known}
        clean = {
            each.fingerprint: each for each in report.rulings if each.passed and each.claim_id not in faulted
        }
        kept = _what_holds(state, part, proposed, changed, clean)
        draft = _with(state, part, proposed, kept)
        published = set(state.with_draft(draft).fingerprints().values())
        return PolishApplied(
            **stamp,
            stage=name,
            part=part.id,
            draft=draft,
            kept=tuple(kept),
            discarded=tuple(each for each in changed if each not in kept),
            rulings=tuple(ruling for mark, ruling in clean.items() if mark in published),
            judge_test=report.judge_test,
            voids=voids,
        )

    return Due(
        step=f"polish.{name}.{part.id}",
        stage=stage,
        part=part.id,
        options=checks.checker_options(state, FACTS),
        work=lambda: _check(state, part, proposed, exposed),
        expects=CheckReport,
        record=record,
    )


def _check(state: RunState, part: RunPart, proposed: Draft, exposed: set[str]) -> CheckWork:
    """What the summary rests on a changed claim is judged with it, so that both stand or neither does."""
    summary = state.summary
    if not (summary and summary.draft and exposed - set(proposed.claims)):
        return checks.check_of(state, part, proposed, FACTS, exposed)
    # The summary opens with the title, so each claim has the context that it has in its own part.
    both = proposed.model_copy(update={"blocks": (*proposed.blocks, *summary.draft.blocks)})
    work = checks.check_of(state.with_draft(proposed), summary, both, FACTS, exposed)
    return work.model_copy(update={"part": part.part})


def _exposed(state: RunState, part: RunPart, draft: Draft) -> set[str]:
    """The claims that would lose their pass to this draft, here or in the summary."""
    before, after = ClaimStatuses(state), ClaimStatuses(state.with_draft(draft))
    # A part that is mended after a review has its summary checked in that part's own next round.
    above = state.summary.claims if state.summary and not state.composed else {}
    kept = (each for each in (*draft.claims, *above) if each in after.claims)
    return {each for each in kept if before.own(each) == "supported" and after.own(each) != "supported"}


def _what_holds(
    state: RunState, part: RunPart, proposed: Draft, changed: list[str], passed: Collection[str]
) -> list[str]:
    """Taking one change back alters its neighbours' context, so others may have to go with it."""
    kept = changed
    while kept:
        draft = _with(state, part, proposed, kept)
        marks = state.with_draft(draft).fingerprints()
        unproven = {each for each in _exposed(state, part, draft) if marks[each] not in passed}
        if not unproven:
            break
        blamed = unproven.intersection(kept)
        for key in () if blamed else kept:
            without = state.with_draft(_with(state, part, proposed, set(kept) - {key})).fingerprints()
            blamed |= {key} if any(without[each] != marks[each] for each in unproven) else set()
        kept = [each for each in kept if blamed and each not in blamed]
    return kept


def _with(state: RunState, part: RunPart, proposed: Draft, changes: Collection[str]) -> Draft:
    new = proposed.claims
    edits = [
        Edit(op="replace", target=key, claims=(new[key],)) if key in new else Edit(op="delete", target=key)
        for key in changes
    ]
    scope = Scope(replace=set(changes), delete=set(changes))
    return gate.change(state, part.draft or proposed, Patch(edits=tuple(edits)), scope).draft
