"""Taking back the last decision, but never one that the person has not seen."""

from copydesk.contracts.commands import Undo
from copydesk.contracts.events import DecisionUndone, ReviewDecided
from copydesk.runs.log import Stamp
from copydesk.runs.state import RunState
from copydesk.text import clip
from copydesk_orchestrator.core.decisions import Refusal

UNDO_DEPTH = 20
"""How many decisions in a row a new run can undo. Each keeps a checkpoint of the report in memory."""


def undo(state: RunState, command: Undo, stamp: Stamp) -> DecisionUndone:
    for earlier in state.undone:
        if earlier.decided.decision.id == command.decision:
            raise Refusal(f"That decision was already undone by {earlier.by}.")
    if not state.review.decisions:
        raise Refusal("There is no decision to undo.")
    if not state.undo_points:
        raise Refusal(
            "The last decision can no longer be undone: since then a source or an answer was added, work was "
            f"cancelled, the report was refreshed or {state.undo_depth} others were undone. "
            "Edit the text instead."
        )
    last = state.undo_points[-1].decided
    if command.decision != last.decision.id:
        raise Refusal(f"Only the last decision can be undone, and that is now {_named(last)}")
    for part in state.parts.values():
        if part.proposal:
            raise Refusal(f"An edit by {part.proposal.decision.by} is being checked. Look at that first.")
    decided = last.model_copy(update={"drafts": (), "guidance": {}})
    return DecisionUndone(**stamp, decided=decided, by=command.by, reason=command.reason)


def _named(event: ReviewDecided) -> str:
    about = [*event.background.sentences.values(), event.background.problem] if event.background else [""]
    return f"{event.decision.by}'s, on “{clip(about[0], 200)}”"
