"""Checking a document: building the run's request, and reading its results."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Annotated, NamedTuple

import anyio
import structlog
from pydantic import Field, field_validator

from copydesk.bus.connection import Bus, MissingBlob
from copydesk.checking import findings, reading
from copydesk.checking.document import NOT_SUPPORTED, CheckedDocument
from copydesk.checking.findings import ClaimResult
from copydesk.checking.links import Links, SourceSummary, summary_from_name, summary_of
from copydesk.client import BadInput, Client, Refused
from copydesk.contracts.base import Name, Strict, explain
from copydesk.contracts.events import is_finished
from copydesk.contracts.report import Report
from copydesk.contracts.request import AuditedFile, Budget, Engine, ResearchRequest, SourceRef
from copydesk.contracts.sources import MAX_FILES
from copydesk.contracts.verdict import AuditFinding
from copydesk.pipelines.engines import abilities_of
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import in_a_reader
from copydesk.report.references import caveats, judge_record
from copydesk.runs.audit import claim_id
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.state import RunState

log = structlog.get_logger()

_NO_JUDGE = (
    "Meaning was not judged, since no model was used. An unjudged claim may be true or false: to have it "
    "judged, set ANTHROPIC_API_KEY and use the claude engine, or add --nli for a free local model."
)
_LOCAL_JUDGE = (
    "The local model passes only what it is sure of. An unjudged claim may be true or false: to have it "
    "judged, set ANTHROPIC_API_KEY and use the claude engine."
)
_DOCUMENT_LOST = "The stored copy of the document is missing or damaged, so only its sentences are shown."


class CheckOptions(Strict):
    id: Name | None = None
    """A repeated id checks nothing again."""
    engine: Engine | None = None
    """By default `claude` where there is a key, and otherwise `extractive`."""
    language: str = "en"
    budget_usd: Budget | None = None
    nli: bool = False
    """Let the local entailment model judge."""
    fail_on: tuple[AuditFinding, ...] = NOT_SUPPORTED
    """The findings that count as problems. The others are notes."""
    urgent: bool = False
    """A person is waiting for it, so it does not queue behind the runs that are not urgent."""

    @field_validator("fail_on", mode="before")
    @classmethod
    def _names_findings(cls, given: object) -> object:
        names = given.replace(",", " ").split() if isinstance(given, str) else given
        if isinstance(names, list | tuple) and not (names and all(name in NOT_SUPPORTED for name in names)):
            raise ValueError(f"choose one or more of {', '.join(NOT_SUPPORTED)}")
        return names


class CheckOrder(CheckOptions):
    document: SourceRef
    """An upload, or a text with a name."""
    sources: Annotated[tuple[SourceRef, ...], Field(max_length=MAX_FILES)] = ()
    """The web pages that the document links to are read too."""


class CheckResult(NamedTuple):
    document: CheckedDocument
    claims: list[ClaimResult] | None
    """None until the check has finished."""
    notes: list[str]
    """What limits the check, for its reader."""


async def request_for(
    client: Client,
    document: CheckedDocument,
    data: bytes,
    sources: Sequence[SourceRef],
    options: CheckOptions,
    default_engine: Engine,
) -> ResearchRequest:
    """Store a document whose citations are resolved, and build the request that checks it.

    `data` is the file itself. Raises `BadInput`.
    """
    if not document.claims:
        raise BadInput(f"{document.name} has no sentences to check.")
    if not sources:
        raise BadInput(f"There is nothing to check {document.name} against. Add its sources.")
    stored = document.model_copy(update={"fail_on": options.fail_on}).model_dump_json().encode()
    audited = AuditedFile(
        layout=await client.bus.put_blob(stored),
        word_file=await client.bus.put_blob(data) if reading.is_word(document.name) else None,
    )
    fields = options.model_dump(include={"id", "language", "budget_usd", "nli", "urgent"}) | {
        "question": f"Check {document.name}",
        "statements": [claim.statement for claim in document.claims],
        "sources": sources,
        "audited": audited,
        "engine": options.engine or default_engine,
    }
    try:
        return ResearchRequest.model_validate(fields)
    except ValueError as error:
        raise BadInput(explain(error)) from error


async def request_for_order(client: Client, order: CheckOrder, default_engine: Engine) -> ResearchRequest:
    """Read a document that was uploaded or sent as text, and build the request that checks it."""
    given, name = order.document, order.document.name or "document.md"
    try:
        data = await _bytes_of(client.bus, given)
        document = await in_a_reader(partial(reading.read, name, data), len(data))
    except (Unreadable, ValueError) as error:
        raise BadInput(f"{name} cannot be read: {error}") from error
    # A document is no evidence for itself.
    sources = [
        source for source in order.sources if (source.upload, source.text) != (given.upload, given.text)
    ]
    links = Links(sources, partial(_summarise, client.bus))
    document = await anyio.to_thread.run_sync(links.resolve, document)
    return await request_for(client, document, data, links.refs, order, default_engine)


async def result_of(client: Client, state: RunState, report: Report) -> CheckResult:
    """Read what a check has found. Raises `Refused` if the run is no check."""
    if not state.request.is_check:
        raise Refused(f"{state.run_id} is a report, and checks no document.")
    document, notes = await _stored_document(client, state)
    if report.status == "no_evidence":
        return CheckResult(document, findings.results_with_no_source(document), notes)
    if not is_finished(report.status):
        return CheckResult(document, None, notes)
    statuses = ClaimStatuses(state)
    issues = {key: statuses.issues(key) for key in state.claims}
    passages = [
        *(
            name
            for own in issues.values()
            for issue in own
            for name in (
                issue.source,
                *issue.passages,
                *(issue.correction.passages if issue.correction else ()),
            )
            if name
        ),
        *(citation.passage for claim in report.claims for citation in claim.citations),
        *(citation.passage for item in (*report.review, *report.suggestions) for citation in item.evidence),
    ]
    excerpts = await client.excerpts(state, passages)
    claims = await asyncio.to_thread(findings.results_of, document, report, issues, excerpts)
    if abilities_of(report.engine).judges:
        notes += filter(None, [*caveats(report), judge_record(report)])
    elif any(claim.finding != "supported" for claim in claims):
        notes.append(_LOCAL_JUDGE if state.request.nli else _NO_JUDGE)
    return CheckResult(document, claims, notes)


def with_closest_passages(report: Report, claims: Sequence[ClaimResult]) -> Report:
    """Add each unjudged claim's closest passage to its review item, for the marked-up report."""
    lines = {claim_id(claim.position): claim.evidence_lines for claim in claims if claim.differences}
    review = tuple(
        item.model_copy(
            update={
                "problem": " ".join(
                    [item.problem, *(f"{line}." for key in item.claims for line in lines.get(key, ()))]
                )
            }
        )
        for item in report.review
    )
    return report.model_copy(update={"review": review})


async def _stored_document(client: Client, state: RunState) -> tuple[CheckedDocument, list[str]]:
    """Fetch a check's document, with notes on what is missing from it."""
    request, notes = state.request, []
    if request.audited:
        try:
            document = CheckedDocument.model_validate_json(await client.bus.get_blob(request.audited.layout))
            if len(document.claims) != len(request.statements):
                raise ValueError("it has other claims than the request")
            return document, [
                f"Not all of {document.name} was read: {warning}" for warning in document.warnings
            ]
        except ValueError as error:
            log.warning("check.document_lost", run_id=state.run_id, error=explain(error))
            notes.append(_DOCUMENT_LOST)
    return CheckedDocument.of_statements(request.question.removeprefix("Check "), request.statements), notes


async def _bytes_of(bus: Bus, source: SourceRef) -> bytes:
    if source.text is not None:
        return source.text.encode("utf-8-sig")
    if source.upload is None:
        raise Unreadable("give it as an upload or as a text")
    return await bus.get_blob(source.upload)


def _summarise(bus: Bus, source: SourceRef) -> SourceSummary:
    """Read a source's title and opening. It is called from the thread that resolves the citations."""

    async def read() -> SourceSummary:
        data = await _bytes_of(bus, source)
        return await in_a_reader(partial(summary_of, source, data), len(data))

    try:
        return anyio.from_thread.run(read)
    except (Unreadable, MissingBlob):
        return summary_from_name(source)
