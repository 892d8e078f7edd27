"""The pages that take a document to check, and show it marked up."""

import asyncio

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import UploadFile

from copydesk.audit.findings import counts
from copydesk.client import new_run_id
from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk.runs.audit import claim_id
from copydesk_gateway import checks
from copydesk_gateway.access import TheBackend
from copydesk_gateway.desk import languages, sending
from copydesk_gateway.desk.forms import Form, checked
from copydesk_gateway.desk.pages import Frame
from copydesk_gateway.desk.proof import proof_of
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.wording import NO_KEY
from copydesk_gateway.limits import too_large

router = APIRouter()


@router.get("/check")
async def check_form(request: Request, backend: TheBackend) -> Response:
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
async def start_check(request: Request, backend: TheBackend, form: Form) -> Response:
    file = (await request.form()).get("document")
    if not (isinstance(file, UploadFile) and file.filename):
        raise HTTPException(422, "Choose the document to check.")
    if (file.size or 0) > MAX_FILE_BYTES:
        raise HTTPException(413, too_large(file.filename, MAX_FILE_BYTES))
    order = checked(
        checks.CheckOrder,
        **form.given("id", "engine", "budget_usd"),
        language=languages.code_of(form.text("language") or "en"),
        sources=await form.sources(backend.client),
        document=await backend.client.upload(file.filename[-1_000:], await file.read()),
    )
    sending.require_key(backend, order.engine or backend.engine)
    return RedirectResponse(f"/runs/{await checks.start(backend, order)}/document", 303)


@router.get("/runs/{run_id}/document")
async def document(request: Request, backend: TheBackend, frame: Frame) -> Response:
    audit = await checks.audit_of(backend.client, frame["report"])
    claims = audit.claims or []
    return page(
        request,
        "document",
        **frame,
        audit=audit,
        passages=await asyncio.to_thread(proof_of, audit.layout, claims),
        problems=[each for each in claims if each.is_open],
        counts=counts(each for each in claims if not each.review),
        claim_id=claim_id,
    )
