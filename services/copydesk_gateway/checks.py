"""Checking someone's document: starting the audit, and its findings as data and as a Word file."""

import asyncio
import contextlib
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, NamedTuple

from fastapi import HTTPException, Response
from pydantic import Field

from copydesk.audit import reading
from copydesk.audit.findings import Checked, findings, notes_on, with_no_source
from copydesk.audit.layout import Layout, listing_of
from copydesk.client import Client, NoSuchRun, Refused
from copydesk.contracts.base import Contract, Name, Strict, explain
from copydesk.contracts.events import RunStatus
from copydesk.contracts.report import Report
from copydesk.contracts.request import AuditedFile, Budget, Engine, ResearchRequest, SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import in_a_reader
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend
from copydesk_gateway.backend import Backend, Run
from copydesk_gateway.citing import bytes_of, followed

router = api.new_router()


class CheckOrder(Strict):
    document: SourceRef
    """An upload, or a text with a name."""
    sources: Annotated[tuple[SourceRef, ...], Field(max_length=MAX_FILES)] = ()
    """The web pages that the document links to are read too."""
    id: Name | None = None
    """A repeated id checks nothing again."""
    engine: Engine | None = None
    language: str = "en"
    budget_usd: Budget | None = None


class Findings(Contract):
    run_id: str
    status: RunStatus
    claims: tuple[Checked, ...]
    """In reading order. Empty until the check has finished."""
    notes: tuple[str, ...]


class Audit(NamedTuple):
    request: ResearchRequest
    layout: Layout
    claims: list[Checked] | None
    """None until the check has finished."""
    notes: list[str]


@router.post("/checks", status_code=201)
async def check_document(backend: TheBackend, order: CheckOrder, response: Response) -> Run:
    """Audit each sentence of a document against sources. It answers once the run is accepted."""
    return await api.created(backend, await start(backend, order), response)


@router.get("/runs/{run_id}/findings")
async def read_findings(backend: TheBackend, run_id: str) -> Findings:
    """Of a checked document."""
    report = await backend.client.report(run_id)
    _, _, claims, notes = await audit_of(backend.client, report)
    return Findings(run_id=run_id, status=report.status, claims=tuple(claims or ()), notes=tuple(notes))


@router.get("/runs/{run_id}/comments.docx", response_class=Response, responses=api.A_FILE)
async def download_comments(backend: TheBackend, run_id: str) -> Response:
    """The checked document, with a margin comment on each problem."""
    # Imported here, since it loads a large library that most gateways never need.
    from copydesk.audit.comments import with_comments

    report = await backend.client.report(run_id)
    request, layout, claims, _ = await audit_of(backend.client, report)
    if claims is None:
        raise Refused(f"The check has not finished: {run_id} is {report.status}. {report.reason}".strip())
    kept = request.audited and request.audited.word_file
    word_file = await backend.client.bus.get_blob(kept) if kept else None
    data = await asyncio.to_thread(with_comments, layout, claims, word_file)
    return api.download(data, f"{PurePosixPath(layout.name).stem}-comments.docx", "docx")


async def start(backend: Backend, order: CheckOrder) -> str:
    client, name = backend.client, order.document.name or "document.md"
    try:
        data = await bytes_of(client.bus, order.document)
        layout, statements = await in_a_reader(partial(reading.read, name, data), len(data))
    except (Unreadable, ValueError) as error:
        raise HTTPException(422, f"{name} cannot be read: {error}") from error
    if not statements:
        raise HTTPException(422, f"{name} has no sentences to check.")
    cited, refs = await followed(client.bus, statements, _without(order.document, order.sources))
    if not refs:
        raise HTTPException(422, f"There is nothing to check {name} against. Add its sources.")
    audited = AuditedFile(
        layout=await client.bus.put_blob(layout.model_dump_json().encode()),
        word_file=await client.bus.put_blob(data) if reading.is_word(name) else None,
    )
    with contextlib.suppress(NoSuchRun):
        if (await client.state(order.id or "")).request.audited != audited:
            raise Refused(f"There is already a run {order.id}, on something else. Choose another id.")
    fields = {"question": f"Check {name}", "statements": cited, "sources": refs, "audited": audited}
    given = order.model_dump(include={"id", "language", "budget_usd"})
    try:
        request = ResearchRequest.model_validate(fields | given | {"engine": order.engine or backend.engine})
        return await backend.start(request)
    except ValueError as error:
        raise HTTPException(422, explain(error)) from error
    except Refused as refusal:
        raise HTTPException(422, str(refusal)) from refusal


async def audit_of(client: Client, report: Report) -> Audit:
    request = (await client.state(report.run_id)).request
    if not request.statements:
        raise Refused(f"{report.run_id} is a report, and checks no document.")
    layout = listing_of(request.question.removeprefix("Check "), request.statements)
    if request.audited:
        with contextlib.suppress(ValueError):
            stored = Layout.model_validate_json(await client.bus.get_blob(request.audited.layout))
            layout = stored if len(stored.claims) == len(request.statements) else layout
    notes = [f"Not all of the document was read: {each}" for each in layout.warnings]
    if report.status == "no_evidence":
        return Audit(request, layout, with_no_source(layout, request.statements), notes)
    if report.status not in ("verified", "needs_review"):
        return Audit(request, layout, None, notes)
    claims = await asyncio.to_thread(findings, layout, report)
    return Audit(request, layout, claims, [*notes, *notes_on(report)])


def _without(document: SourceRef, sources: Sequence[SourceRef]) -> list[SourceRef]:
    """A document is no evidence for itself."""
    return [each for each in sources if (each.upload, each.text) != (document.upload, document.text)]
