"""The pages that take a document to check, and show it marked up."""

import asyncio
from itertools import pairwise

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import UploadFile

from copydesk.checking.findings import counts, gravest_first, headline
from copydesk.client import new_run_id
from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk.runs.audit import claim_id
from copydesk.usecases import check
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.desk import sending
from copydesk_gateway.desk.forms import Form, checked, language_code
from copydesk_gateway.desk.marked_document import mark_up
from copydesk_gateway.desk.pages import Frame, Log
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.wording import NO_KEY
from copydesk_gateway.limits import too_large

router = APIRouter()


@router.get("/check")
async def check_form(request: Request, backend: CallersBackend) -> Response:
    return page(
        request,
        "check",
        engine=backend.engine,
        no_key=NO_KEY,
        budget=backend.settings.run_budget_usd,
        collections=sorted(backend.settings.collections),
        new_id=new_run_id(),
    )


@router.post("/check")
async def start_check(request: Request, backend: CallersBackend, form: Form) -> Response:
    file = (await request.form()).get("document")
    if not (isinstance(file, UploadFile) and file.filename):
        raise HTTPException(422, "Choose the document to check.")
    if (file.size or 0) > MAX_FILE_BYTES:
        raise HTTPException(413, too_large(file.filename, MAX_FILE_BYTES))
    order = checked(
        check.CheckOrder,
        urgent=True,
        **form.given("id", "engine", "budget_usd", "fail_on"),
        language=language_code(form.text("language") or "en"),
        sources=await form.sources(backend.client),
        document=await backend.client.upload(file.filename[-1_000:], await file.read()),
    )
    sending.require_key(backend, order.engine or backend.engine)
    return RedirectResponse(f"/runs/{await backend.start_check(order)}/document", 303)


@router.get("/runs/{run_id}/document")
async def document(request: Request, backend: CallersBackend, log: Log, frame: Frame) -> Response:
    result = await check.result_of(backend.client, log.state, frame["report"])
    claims = result.claims or []
    problems = [claim for claim in claims if claim.is_open]
    ranked = [claim.position for claim in gravest_first(problems)]
    return page(
        request,
        "document",
        **frame,
        result=result,
        summary=headline(claims),
        has_document=bool(log.state.request.audited),
        passages=await asyncio.to_thread(mark_up, result.document, claims),
        problems=problems,
        ranked=ranked,
        following=dict(pairwise(ranked)),
        counts=counts(claim for claim in claims if not claim.review),
        claim_id=claim_id,
    )
