"""Noting how a report stood before each decision, and going back there."""

from dataclasses import replace

from copydesk.contracts.events import DecisionUndone, ReviewDecided
from copydesk.contracts.plan import SUMMARY
from copydesk.runs.part import Agenda, Need, RunPart
from copydesk.runs.rests import rest_of
from copydesk.runs.state import Before, Rest, RunState


def note(state: RunState, event: ReviewDecided) -> None:
    begun = {step.part for step in state.steps.values() if step.status != "done"}
    busy = {
        part.id
        for part in state.parts.values()
        if part.current.outcome is None and (part.draft or part.id in begun)
    }
    rest = state.rest and _copy(state.rest)
    before = Before(event, rest_of(state), frozenset(busy), rest, paused=state.status == "paused")
    state.undoable = [*state.undoable, before][-state.undo_depth :]


def undo(state: RunState, event: DecisionUndone) -> None:
    """A round that was under way is an earlier decision's work, so its part goes on as it is."""
    before = state.undoable.pop()
    then = before.report
    for part in [each for each in state.parts.values() if each.id not in before.busy]:
        _put_back(state, part, then.parts[part.id])
    voided = {model for model, test in state.judge_tests.items() if test.failed}
    state.passed = {
        key: ruling
        for rulings, busy in ((then.passed, False), (state.passed, True))
        for key, ruling in rulings.items()
        if (ruling.claim_id.partition(".")[0] in before.busy) == busy and ruling.judge not in voided
    }
    state.accepted, state.vouched, state.own_words = then.accepted, then.vouched, then.own_words
    state.item_ids, state.dismissed = state.item_ids | then.item_ids, then.dismissed
    state.decisions, state.rest = then.decisions, before.rest
    state.undone.append(event)
    if SUMMARY not in before.busy:
        state.offered = then.offered
    for part_id in before.busy if before.decided.sides else ():
        # Its checks have taken the conflict as settled.
        state.parts[part_id].needs(Need.NOW, Agenda(sources=before.decided.sides))
    if state.summary and before.busy:
        state.summary.needs(Need.AFTER_REVIEW)
    other_work = before.paused or any(step.status != "done" for step in state.steps.values())
    if not (state.status == "paused" and other_work):
        state.status, state.reason, state.cause = "running", "", None


def _put_back(state: RunState, part: RunPart, then: RunPart) -> None:
    state.parts[part.id] = replace(then, proposal=None, rounds=part.rounds, edits=part.edits)
    for name, step in state.steps.items():
        if step.part != part.id:
            continue
        step.status = "done"
        if then.draft is None:
            # A first draft's steps have fixed names, and what they stored is of the text that is gone.
            step.undone, step.memo = True, step.memo + 1
            state.polish.pop(name, None)


def _copy(rest: Rest) -> Rest:
    """Later decisions change these in place."""
    return replace(
        rest,
        parts=dict(rest.parts),
        item_ids=dict(rest.item_ids),
        dismissed=set(rest.dismissed),
        decisions=[*rest.decisions],
    )
