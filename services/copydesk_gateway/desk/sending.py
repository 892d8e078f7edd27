"""Sending what a form asks for, once however often the form is posted."""

from fastapi import HTTPException, Request, Response

from copydesk.client import Refused
from copydesk.contracts.base import is_name
from copydesk.contracts.commands import Command, Decide
from copydesk.contracts.draft import digest, part_of
from copydesk.contracts.events import CommandRefused, EditProposed
from copydesk.contracts.request import Engine, ResearchRequest
from copydesk.pipelines.engines import abilities_of
from copydesk.runs.concurrent_edits import changes_since
from copydesk.runs.part import RunPart
from copydesk.runs.review_items import open_items, waiting_items
from copydesk.runs.state import RunState
from copydesk_gateway.backend import Backend
from copydesk_gateway.desk.forms import SubmittedForm
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.wording import NO_KEY, for_the_desk


async def start(backend: Backend, request: ResearchRequest, ticket: str) -> str:
    """Start a report.

    Without an id of the user's, the form's `ticket` and its contents make one, so that posting the same form
    twice starts one run.
    """
    require_key(backend, request.engine)
    run_id = request.id
    if not run_id and is_name(ticket):
        run_id = f"{ticket[:55]}-{digest(request.model_dump(mode='json'))[:8]}"
    try:
        return await backend.start(request.model_copy(update={"id": run_id, "urgent": True}))
    except Refused as refusal:
        raise Refused(for_the_desk(str(refusal))) from refusal


def require_key(backend: Backend, engine: Engine) -> None:
    if abilities_of(engine).needs_credentials and backend.engine != engine:
        raise HTTPException(422, NO_KEY)


async def send(backend: Backend, run_id: str, form: SubmittedForm, command: Command) -> None:
    """Send a form's command, unless it was sent before. The page's script repeats the field `once`."""
    try:
        if not await was_applied(backend, run_id, form):
            await backend.send(run_id, command.model_copy(update={"id": form.text("once")[:100]}))
    except Refused as refusal:
        raise Refused(for_the_desk(str(refusal)), refusal.rules) from refusal


async def was_applied(backend: Backend, run_id: str, form: SubmittedForm) -> bool:
    """Whether this form's command has already been applied. Raises `Refused` again if it was refused."""
    if not (once := form.text("once")[:100]):
        return False
    log = [each.event async for each in backend.client.events(run_id)]
    answer = next((e for e in log if e.command_id == once and not isinstance(e, EditProposed)), None)
    if isinstance(answer, CommandRefused):
        raise Refused(answer.reason, answer.rules)
    return answer is not None


def blocked_decision_page(
    request: Request, state: RunState, decision: Decide, following: str
) -> Response | None:
    """If the claim has changed or its part is being checked, show why, with all that was typed kept."""
    claim = decision.claim or ""
    changes = changes_since(state, claim, decision.draft) if decision.draft else None
    busy = next((part for part in _parts(state, decision) if not part.idle), None)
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
    if not state.has_full_draft:
        return []
    named = [decision.claim or ""]
    if decision.item:
        items = open_items(state)
        item = next(
            (item for item in (*items, *waiting_items(state, items)) if item.id == decision.item), None
        )
        named = [item.part, *(named if decision.claim else item.claims)] if item else []
    return [part for each in named if (part := state.parts.get(part_of(each)))]
