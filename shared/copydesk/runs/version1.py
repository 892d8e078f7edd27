"""Reading a log of version 1, and taking its run on in today's version.

Its events left some things for the reader to work out. What they meant is fixed here, whatever the
orchestrator would now decide.
"""

from copy import deepcopy

from copydesk.contracts import events as e
from copydesk.contracts.base import LOG_VERSION
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.review import ReviewItem
from copydesk.runs.items import every_item, gaps
from copydesk.runs.rekeying import rekey
from copydesk.runs.rests import rest_of
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState


def completed(state: RunState, event: e.Event) -> e.Event:
    """The event with the fields that version 1 did not write."""
    more: dict[str, object] = {}
    match event:
        case e.RunResumed():
            more = {"approves": state.plan is not None}
        case e.TaskScheduled() if event.part == SUMMARY and event.step == f"write.{SUMMARY}":
            more = {} if event.step in state.steps else {"offered": tuple(ClaimStatuses(state).usable())}
        case e.RoundOpened():
            more = {"left_open": tuple(gap.question.id for gap in gaps(state.parts[event.part]))}
            if event.part == SUMMARY:
                more["offered"] = tuple(ClaimStatuses(state).usable())
        case e.ReviewDecided(item=item, decision=decision) if item:
            more = {
                "dismisses": decision.action in ("accept", "drop") and not (item.blocking and item.claims),
                "cleared": item.issues if decision.action in ("choose", "send_back") else (),
            }
    return event.model_copy(update=more)


def upgrade(state: RunState) -> None:
    """Each ruling now covers its claim's present context, and so lapses when that changes."""
    before, old_items = state.marks(), {_identity(each): each.cause for each in every_item(state)}
    state.log_version = LOG_VERSION
    rekey(state, before)
    fingerprints = state.fingerprints()
    who = {key: each.decision.by for each in state.decisions for key in each.accepted}
    state.vouched = {key: who.get(key, "") for key, each in fingerprints.items() if each in state.accepted}
    for item in every_item(state):
        old = old_items.get(_identity(item))
        if old in state.item_ids:
            state.item_ids[item.cause] = state.item_ids.pop(old)
        if old in state.dismissed:
            state.dismissed.add(item.cause)
    state.rest = rest_of(state) if state.status in ("verified", "needs_review") else None


def current(state: RunState) -> RunState:
    """The state as the next event will find it. The one that is given stays as its log left it."""
    if state.log_version < LOG_VERSION:
        upgrade(state := deepcopy(state))
    return state


def _identity(item: ReviewItem) -> tuple[object, ...]:
    sides = frozenset(each.id for each in item.conflict.sides) if item.conflict else None
    return item.kind, item.part, item.claims, sides or item.problem
