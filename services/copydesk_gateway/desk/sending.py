"""Sending what a form asks for, once however often the form is posted."""

from fastapi import HTTPException

from copydesk.client import Refused
from copydesk.contracts.base import is_name
from copydesk.contracts.commands import Command
from copydesk.contracts.draft import digest
from copydesk.contracts.events import CommandRefused, EditProposed
from copydesk.contracts.request import Engine, ResearchRequest
from copydesk.pipelines.engines import abilities_of
from copydesk_gateway.backend import Backend
from copydesk_gateway.desk.forms import Filled
from copydesk_gateway.desk.wording import NO_KEY, reworded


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
        return await backend.start(request.model_copy(update={"id": run_id}))
    except Refused as refusal:
        raise Refused(reworded(str(refusal))) from refusal


def require_key(backend: Backend, engine: Engine) -> None:
    if abilities_of(engine).needs_credentials and backend.engine != engine:
        raise HTTPException(422, NO_KEY)


async def send(backend: Backend, run_id: str, form: Filled, command: Command) -> None:
    """The page's script posts the same `once` again only when it has had no answer."""
    try:
        if not await was_obeyed(backend, run_id, form):
            await backend.send(run_id, command.model_copy(update={"id": form.text("once")[:100]}))
    except Refused as refusal:
        raise Refused(reworded(str(refusal)), refusal.rules) from refusal


async def was_obeyed(backend: Backend, run_id: str, form: Filled) -> bool:
    """Raises `Refused` again if that was its answer."""
    if not (once := form.text("once")[:100]):
        return False
    log = [each.event async for each in backend.client.events(run_id)]
    answer = next((e for e in log if e.command_id == once and not isinstance(e, EditProposed)), None)
    if isinstance(answer, CommandRefused):
        raise Refused(answer.reason, answer.rules)
    return answer is not None
