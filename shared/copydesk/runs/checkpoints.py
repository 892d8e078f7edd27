"""Saving a report as it stands, and going back to it on an undo or a cancel. Part of the fold."""

from dataclasses import replace

from copydesk.contracts.draft import part_of
from copydesk.contracts.events import DecisionUndone, ReviewDecided
from copydesk.contracts.plan import SUMMARY
from copydesk.runs.part import Agenda, Need, RunPart
from copydesk.runs.state import Checkpoint, RunState, UndoPoint, step_kind


def checkpoint_of(state: RunState) -> Checkpoint:
    return Checkpoint(
        {key: part.copy() for key, part in state.parts.items()}, state.review, dict(state.item_ids)
    )


def save_undo_point(state: RunState, event: ReviewDecided) -> None:
    """Remember how the report stands, just before a decision is applied."""
    started = {step.part for step in state.steps.values() if step.status != "done"}
    busy = frozenset(
        part.id
        for part in state.parts.values()
        if part.current.outcome is None and (part.draft or part.id in started)
    )
    point = UndoPoint(event, checkpoint_of(state), busy, state.cancel_point, paused=state.status == "paused")
    state.undo_points = [*state.undo_points, point][-state.undo_depth :]


def undo(state: RunState, event: DecisionUndone) -> None:
    """Put the report back to how it stood before its last decision.

    A part that was then in the middle of a round is an earlier decision's work, so it goes on as it is.
    """
    point = state.undo_points.pop()
    saved, busy, now = point.report, point.busy_parts, state.review
    for part in [part for part in state.parts.values() if part.id not in busy]:
        _restore_part(state, part, saved.parts[part.id])
    passed = {
        key: ruling for key, ruling in saved.review.passed.items() if part_of(ruling.claim_id) not in busy
    }
    passed |= {key: ruling for key, ruling in now.passed.items() if part_of(ruling.claim_id) in busy}
    summary_inputs = (now if SUMMARY in busy else saved.review).summary_inputs
    state.review = replace(saved.review, passed=passed, summary_inputs=summary_inputs)
    state.void_passes(state.failed_judges)
    state.item_ids |= saved.item_ids
    state.cancel_point = point.cancel_point
    state.undone.append(event)
    for part_id in busy if point.decided.sides else ():
        # Its checks have taken the conflict as settled.
        state.parts[part_id].needs(Need.NOW, Agenda(sources=point.decided.sides))
    if state.summary and busy:
        state.summary.needs(Need.AFTER_REVIEW)
    other_work = point.paused or any(step.status != "done" for step in state.steps.values())
    if not (state.status == "paused" and other_work):
        state.set_running()


def _restore_part(state: RunState, part: RunPart, saved: RunPart) -> None:
    """Put a saved part in this one's place, and give up its tasks."""
    state.parts[part.id] = replace(saved, proposal=None, rounds=part.rounds, edits=part.edits)
    for name, step in state.steps.items():
        if step.part != part.id:
            continue
        step.status = "done"
        if saved.draft is None:
            # A first draft's steps have fixed names, and their stored replies are for text that is gone.
            step.undone, step.journal_number = True, step.journal_number + 1
            state.optional_edits.pop(name, None)


def keep_part_on_cancel(state: RunState, part_id: str) -> None:
    """Move the cancel point up to this part's present state, because a person has worked on it."""
    if saved := state.cancel_point:
        parts = {**saved.parts, part_id: state.parts[part_id].copy()}
        idle = {key: replace(part, need=Need.NONE, waiting=Agenda()) for key, part in parts.items()}
        state.cancel_point = replace(saved, parts=idle)


def keep_decision_on_cancel(state: RunState, event: ReviewDecided) -> None:
    """Add an edit, drop or acceptance to the cancel point. A cancel undoes only what the editor was asked."""
    if (saved := state.cancel_point) is None or event.guidance or event.ruling:
        return
    closed = {event.item.cause} if event.item else set()
    state.cancel_point = replace(
        saved,
        item_ids={key: item_id for key, item_id in saved.item_ids.items() if key not in closed},
        review=replace(
            saved.review,
            decisions=(*saved.review.decisions, event),
            dismissed=saved.review.dismissed | (closed & state.review.dismissed),
        ),
    )
    for part_id in {*(draft.part for draft in event.drafts), *map(part_of, event.accepted)}:
        keep_part_on_cancel(state, part_id)


def cancel(state: RunState, saved: Checkpoint) -> None:
    """Give up the work under way and go back to `saved`. Passes and acceptances made since are kept."""
    state.set_body([part for part in state.body if part.id in saved.parts])
    for key, part in state.parts.items():
        state.parts[key] = replace(
            saved.parts[key].copy(), proposal=part.proposal, rounds=part.rounds, edits=part.edits
        )
    now, then = state.review, saved.review
    failed = state.failed_judges
    trusted = {key: ruling for key, ruling in then.passed.items() if ruling.judge not in failed}
    state.review = replace(
        then,
        passed={**now.passed, **trusted},
        accepted=now.accepted | then.accepted,
        accepted_by={**then.accepted_by, **now.accepted_by},
        human_written=now.human_written | then.human_written,
    )
    state.item_ids |= saved.item_ids
    state.withdrawn |= set(saved.sources_since)
    state.ingested = len(state.source_batches)
    for name, step in state.steps.items():
        # An edit that is being checked is still owed its answer, and a first summary has to be written.
        if step_kind(name) not in ("edit", "write"):
            step.status = "done"
        elif step.status == "blocked":
            step.status = "waiting"
