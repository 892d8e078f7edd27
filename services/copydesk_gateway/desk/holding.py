"""A decision that cannot be made yet, given back with all that was typed and with what stands in its way."""

from fastapi import Request, Response

from copydesk.contracts.commands import Decide
from copydesk.runs.items import open_items, waiting_items
from copydesk.runs.overtaking import changes_since
from copydesk.runs.part import RunPart
from copydesk.runs.state import RunState
from copydesk_gateway.desk.rendering import page


def held(request: Request, state: RunState, decision: Decide, following: str) -> Response | None:
    claim = decision.claim or ""
    changes = changes_since(state, claim, decision.draft) if decision.draft else None
    busy = next((each for each in _parts(state, decision) if not each.idle), None)
    if not (changes or busy):
        return None
    draft = state.part_of(claim).draft if changes and claim in state.claims else None
    return page(
        request,
        "held",
        409,
        state=state,
        decision=decision.model_copy(update={"draft": draft.version}) if draft else decision,
        following=following,
        changes=changes,
        busy=busy,
    )


def _parts(state: RunState, decision: Decide) -> list[RunPart]:
    if not state.composed:
        return []
    named = [decision.claim or ""]
    if decision.item:
        items = open_items(state)
        item = next(
            (each for each in (*items, *waiting_items(state, items)) if each.id == decision.item), None
        )
        named = [item.part, *(named if decision.claim else item.claims)] if item else []
    return [part for each in named if (part := state.parts.get(each.partition(".")[0]))]
