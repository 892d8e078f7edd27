"""The routes that check a document, and give its findings as data and as a Word file."""

import asyncio
from pathlib import PurePosixPath

from fastapi import Response

from copydesk.checking.findings import ClaimResult, counts
from copydesk.client import Refused
from copydesk.contracts.base import Contract
from copydesk.contracts.events import RunStatus
from copydesk.contracts.verdict import AuditFinding
from copydesk.usecases import check
from copydesk_gateway.api.common import A_FILE, created, download, new_router
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.backend import Run

router = new_router()


class Findings(Contract):
    run_id: str
    status: RunStatus
    problems: int
    counts: dict[AuditFinding, int]
    claims: tuple[ClaimResult, ...]
    """In reading order. Empty until the check has finished."""
    notes: tuple[str, ...]


@router.post("/checks", status_code=201)
async def check_document(backend: CallersBackend, order: check.CheckOrder, response: Response) -> Run:
    """Check each sentence of a document against sources. It answers once the run is accepted."""
    return await created(backend, await backend.start_check(order), response)


@router.get("/runs/{run_id}/findings")
async def read_findings(backend: CallersBackend, run_id: str) -> Findings:
    """The result of each claim of a checked document."""
    state = await backend.client.state(run_id)
    result = await check.result_of(backend.client, state, await backend.client.report_of(state))
    claims = result.claims or []
    return Findings(
        run_id=run_id,
        status=state.status,
        problems=sum(claim.fails for claim in claims),
        counts=counts(claims),
        claims=tuple(claims),
        notes=tuple(result.notes),
    )


@router.get("/runs/{run_id}/comments.docx", response_class=Response, responses=A_FILE)
async def download_comments(backend: CallersBackend, run_id: str) -> Response:
    """The checked document, with a margin comment on each problem and note."""
    # Imported here, since it loads a large library that most gateways never need.
    from copydesk.checking.comments import with_comments

    state = await backend.client.state(run_id)
    document, claims, _ = await check.result_of(backend.client, state, await backend.client.report_of(state))
    if claims is None:
        raise Refused(f"The check has not finished: {run_id} is {state.status}. {state.reason}".strip())
    kept = state.request.audited and state.request.audited.word_file
    word_file = await backend.client.bus.get_blob(kept) if kept else None
    data = await asyncio.to_thread(with_comments, document, claims, word_file)
    return download(data, f"{PurePosixPath(document.name).stem}-comments.docx", "docx")
