"""The page on which further questions are asked, and their answers added to the report."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from copydesk.client import new_run_id
from copydesk.client.ask import reply_of
from copydesk.contracts.ask import ASK_BUDGET_USD, Ask
from copydesk.contracts.commands import AddAnswer
from copydesk_gateway.auth import CallersBackend, name_of
from copydesk_gateway.desk.forms import Form, checked
from copydesk_gateway.desk.pages import Frame
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.sending import send

router = APIRouter()


@router.get("/runs/{run_id}/ask")
async def questions_asked(
    request: Request, backend: CallersBackend, run_id: str, frame: Frame, answer: str = ""
) -> Response:
    client = backend.client
    asked = await client.index.questions_on(frame["run"])
    chosen = next((view for view in asked if view.run_id == answer), None)
    if answer and chosen is None:
        raise HTTPException(404, f"There is no such answer to a question on {run_id}.")
    answered = await client.report(chosen.run_id) if chosen else None
    return page(
        request,
        "ask",
        **frame,
        asked=asked,
        answered=answered,
        reply=answered and reply_of(answered),
        added={part.part.answered_in for part in (await client.state(run_id)).body},
        new_id=new_run_id(),
        cap=min(ASK_BUDGET_USD, backend.settings.run_budget_usd),
    )


@router.post("/runs/{run_id}/ask")
async def ask_question(backend: CallersBackend, run_id: str, form: Form) -> Response:
    question = checked(Ask, question=form.text("question"), **form.given("id", "budget_usd"))
    return RedirectResponse(f"/runs/{run_id}/ask?answer={await backend.ask(run_id, question)}", 303)


@router.post("/runs/{run_id}/answers")
async def take_answer(request: Request, backend: CallersBackend, run_id: str, form: Form) -> Response:
    order = checked(AddAnswer, by=name_of(request) or "anonymous", answer=form.text("answer"))
    await send(backend, run_id, form, order)
    return RedirectResponse(f"/runs/{run_id}/ask?answer={order.answer}", 303)
