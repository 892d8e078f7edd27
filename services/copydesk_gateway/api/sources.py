"""The routes that search sources, and that show the PDF behind one."""

from functools import partial
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import HTTPException, Path, Query, Response
from pydantic import Field

from copydesk.bus.connection import MissingBlob
from copydesk.client import Refused
from copydesk.contracts.request import SourceRef
from copydesk.contracts.search import SearchQuery, SearchResult, Subject
from copydesk.contracts.sources import MAX_FILES, Source
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import in_a_reader
from copydesk_gateway.api.common import A_FILE, download, new_router
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.backend import Backend
from copydesk_gateway.page_image import picture_of
from copydesk_gateway.surroundings import passages_of

router = new_router()

_NOT_KEPT = "No PDF of this source is stored, only its text."


@router.get("/runs/{run_id}/sources/{source_id}/original.pdf", response_class=Response, responses=A_FILE)
async def download_original(backend: CallersBackend, run_id: str, source_id: str) -> Response:
    """The PDF as it was read."""
    source, data = await _pdf(backend, run_id, source_id)
    return download(data, f"{PurePosixPath(source.uri).stem}.pdf", "pdf")


@router.get(
    "/runs/{run_id}/sources/{source_id}/pages/{number}.png", response_class=Response, responses=A_FILE
)
async def render_page(
    backend: CallersBackend,
    run_id: str,
    source_id: str,
    number: Annotated[int, Path(ge=1)],
    passage: Annotated[int | None, Query(ge=0, description="The position of a passage to mark.")] = None,
) -> Response:
    source, data = await _pdf(backend, run_id, source_id)
    marked = await passages_of(backend.client.bus, source, () if passage is None else (passage,))
    try:
        picture = await in_a_reader(partial(picture_of, data, number, [*marked.values()]), len(data))
    except Unreadable as error:
        raise HTTPException(404, f"The page cannot be shown: {error}") from error
    return Response(picture, media_type="image/png")


async def _pdf(backend: Backend, run_id: str, source_id: str) -> tuple[Source, bytes]:
    client = backend.client
    await client.status(run_id)
    sources = (await client.catalogue(run_id)).sources.values()
    source = next((source for source in sources if source.id == source_id), None)
    if source is None:
        raise HTTPException(404, f"{run_id} has no such source.")
    try:
        original = await backend.original_of(run_id, source)
        data = await client.bus.get_blob(original) if original else b""
    except MissingBlob as error:
        raise HTTPException(404, _NOT_KEPT) from error
    if b"%PDF-" not in data[:1024]:
        raise HTTPException(404, _NOT_KEPT)
    return source, data


class SourcesQuery(SearchQuery):
    """What to search for, or to read, in sources that belong to no run."""

    sources: Annotated[tuple[SourceRef, ...], Field(min_length=1, max_length=MAX_FILES)]
    rivals: Annotated[tuple[Subject, ...], Field(max_length=32)] = ()
    """Other subjects, whose documents are marked as theirs."""


@router.post("/runs/{run_id}/search")
async def search_run(backend: CallersBackend, run_id: str, wanted: SearchQuery) -> SearchResult:
    """What an agent would be shown of the run's sources. No model is called."""
    return await backend.client.search(
        *wanted.queries, run_id=run_id, subject=wanted.subject, read=wanted.read, chars=wanted.chars
    )


@router.post("/search")
async def search_sources(backend: CallersBackend, wanted: SourcesQuery) -> SearchResult:
    """Search these sources, without starting a run."""
    try:
        return await backend.client.search(
            *wanted.queries, **{name: value for name, value in wanted if name != "queries"}
        )
    except Refused as refusal:
        raise HTTPException(422, str(refusal)) from refusal
