"""Reading a log of format 1, and converting its state to today's.

Format 1 knew a claim by one hash, which left out the text around it, and its events left some fields for the
reader to work out. What they meant is fixed here, whatever the orchestrator would decide today.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TypeVar

from copydesk.contracts import events as e
from copydesk.contracts.context import ClaimHashes
from copydesk.contracts.draft import Draft, digest
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.review import ReviewItem
from copydesk.runs import fold
from copydesk.runs.carry_over import move_results
from copydesk.runs.checkpoints import checkpoint_of
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.part import RunPart
from copydesk.runs.review_items import every_item, gaps
from copydesk.runs.state import RunState

_State = TypeVar("_State", bound=RunState)


class StateV1(RunState):
    """A run whose log has had only events of format 1 so far. Its claims have that format's hashes."""

    def hashes(self, part: RunPart | None = None) -> dict[str, ClaimHashes]:
        hashes: dict[str, str] = {}
        for other in self.parts.values():
            if other.draft:
                hashes |= _fingerprints(other.draft, hashes if other.id == SUMMARY else {})
        return {key: ClaimHashes(hashes[key], hashes[key], hashes[key]) for key in (part or self).claims}


def start(event: e.RunAccepted) -> StateV1:
    return _convert(fold.start(event), StateV1)


def apply(state: StateV1, event: e.Event) -> None:
    fold.apply(state, event.model_copy(update=_missing_fields(state, event)))
    # An acceptance belonged to a hash alone, and was forgotten when the claim changed.
    state.review, state.undo_points = replace(state.review, accepted_by={}), []


def upgrade(old: StateV1) -> RunState:
    """Convert the state, keeping every status. Each ruling now covers its claim's present context."""
    old_hashes, old_keys = old.hashes(), {_identity(item): item.cause for item in every_item(old)}
    state = _convert(old, RunState)
    move_results(state, old_hashes)
    review = state.review
    who = {key: event.decision.by for event in review.decisions for key in event.accepted}
    accepted = [key for key, fingerprint in state.fingerprints().items() if fingerprint in review.accepted]
    state.review = review = replace(review, accepted_by={key: who.get(key, "") for key in accepted})
    dismissed = set(review.dismissed)
    for item in every_item(state):
        old_key = old_keys.get(_identity(item))
        if old_key in state.item_ids:
            state.item_ids[item.cause] = state.item_ids.pop(old_key)
        if old_key in dismissed:
            dismissed.add(item.cause)
    state.review = replace(review, dismissed=frozenset(dismissed))
    state.cancel_point = checkpoint_of(state) if e.is_finished(state.status) else None
    return state


def _convert(state: RunState, kind: type[_State]) -> _State:
    return kind(**{field.name: getattr(state, field.name) for field in fields(state)})


def _missing_fields(state: StateV1, event: e.Event) -> dict[str, object]:
    """The fields that today's writer would have put in this event."""
    match event:
        case e.RunResumed():
            return {"approves": state.plan is not None}
        case e.TaskScheduled() if event.step == f"write.{SUMMARY}" and event.step not in state.steps:
            return {"offered": tuple(ClaimStatuses(state).usable())}
        case e.RoundOpened():
            return {
                "left_open": tuple(gap.question.id for gap in gaps(state.parts[event.part])),
                "offered": tuple(ClaimStatuses(state).usable()) if event.part == SUMMARY else None,
            }
        case e.ReviewDecided(item=item, decision=decision):
            claims, about = state.claims, [decision.claim] if decision.claim else item.claims if item else ()
            sentences = {key: claims[key].text for key in about if key in claims}
            missing: dict[str, object] = {"background": event.described(sentences)}
            if item:
                has_no_claims = not (item.blocking and item.claims)
                missing["dismisses"] = decision.action in ("accept", "drop") and has_no_claims
                missing["cleared"] = item.issues if decision.action in ("choose", "send_back") else ()
            return missing
    return {}


def _fingerprints(draft: Draft, elsewhere: Mapping[str, str]) -> dict[str, str]:
    """Each claim's hash in format 1. `elsewhere` has those of the other parts' claims."""
    claims = draft.claims
    labels = {claim.id: block.label(at) for block in draft.blocks for at, claim in enumerate(block.claims)}
    done: dict[str, str] = {}

    def fingerprint(key: str) -> str:
        if key not in claims:
            return elsewhere.get(key, "missing")
        if key not in done:
            done[key], claim = "circular", claims[key]
            own = [key, claim.kind, claim.text, claim.citations, claim.calculations, labels[key]]
            done[key] = digest([*own, [*map(fingerprint, claim.basis)]])
        return done[key]

    return {key: fingerprint(key) for key in claims}


def _identity(item: ReviewItem) -> tuple[object, ...]:
    """What an item is about, without any hash."""
    sides = frozenset(side.id for side in item.conflict.sides) if item.conflict else None
    return item.kind, item.part, item.claims, sides or item.problem
