"""The PDF behind a source: the file, and a picture of one page."""

from functools import partial
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import HTTPException, Path, Query, Response

from copydesk.bus.connection import MissingBlob
from copydesk.client import Client
from copydesk.contracts.sources import Source
from copydesk.readers import Unreadable
from copydesk.readers.sandbox import in_a_reader
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend
from copydesk_gateway.facsimile import picture_of
from copydesk_gateway.surroundings import passages_of

router = api.new_router()

_NOT_KEPT = "No PDF of this source is stored, only its text."


@router.get("/runs/{run_id}/sources/{source_id}/original.pdf", response_class=Response, responses=api.A_FILE)
async def download_original(backend: TheBackend, run_id: str, source_id: str) -> Response:
    """The PDF as it was read."""
    source, data = await _pdf(backend.client, run_id, source_id)
    return api.download(data, f"{PurePosixPath(source.uri).stem}.pdf", "pdf")


@router.get(
    "/runs/{run_id}/sources/{source_id}/pages/{number}.png", response_class=Response, responses=api.A_FILE
)
async def render_page(
    backend: TheBackend,
    run_id: str,
    source_id: str,
    number: Annotated[int, Path(ge=1)],
    passage: Annotated[int | None, Query(ge=0, description="The position of a passage to mark.")] = None,
) -> Response:
    source, data = await _pdf(backend.client, run_id, source_id)
    marked = await passages_of(backend.client.bus, source, () if passage is None else (passage,))
    try:
        picture = await in_a_reader(partial(picture_of, data, number, [*marked.values()]), len(data))
    except Unreadable as error:
        raise HTTPException(404, f"The page cannot be shown: {error}") from error
    return Response(picture, media_type="image/png")


async def original_of(client: Client, run_id: str, source: Source) -> str | None:
    """The SHA-256 of its file, if that is stored. The first release noted it only in the request."""
    found = source.original
    if found is None:
        intake = (await client.state(run_id)).intake
        sent = {each.upload for batch in intake for each in batch if each.name == source.uri}
        found = sent.pop() if len(sent) == 1 else None
    return found if found and await client.bus.has_blob(found) else None


async def _pdf(client: Client, run_id: str, source_id: str) -> tuple[Source, bytes]:
    await client.status(run_id)
    sources = (await client.catalogue(run_id)).sources.values()
    source = next((each for each in sources if each.id == source_id), None)
    if source is None:
        raise HTTPException(404, f"{run_id} has no such source.")
    try:
        original = await original_of(client, run_id, source)
        data = await client.bus.get_blob(original) if original else b""
    except MissingBlob as error:
        raise HTTPException(404, _NOT_KEPT) from error
    if b"%PDF-" not in data[:1024]:
        raise HTTPException(404, _NOT_KEPT)
    return source, data
