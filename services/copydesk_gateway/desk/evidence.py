"""The pages that search a run's sources, and open a passage where it stands."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from copydesk.client import Refused
from copydesk.contracts.search import SearchResult
from copydesk.contracts.sources import split_passage_id
from copydesk.readers.formats import PICTURES
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.desk.pages import Frame
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.surroundings import cells_meant, pages_of, surroundings_of

router = APIRouter()

Words = Annotated[str, Query(max_length=4_000)]

_SCANS = (*PICTURES, ".tif", ".tiff")


@router.get("/runs/{run_id}/search")
async def search(
    request: Request, backend: CallersBackend, run_id: str, frame: Frame, q: Words = ""
) -> Response:
    try:
        shown = await backend.client.search(q, run_id=run_id) if q.strip() else None
    except Refused as refusal:
        shown = SearchResult(notes=(str(refusal),))
    return page(request, "search", **frame, query=q, shown=shown)


@router.get("/runs/{run_id}/evidence/{passage_id}")
async def evidence(
    request: Request, backend: CallersBackend, run_id: str, passage_id: str, frame: Frame, claim: Words = ""
) -> Response:
    key, position = split_passage_id(passage_id)
    source = next((each for each in frame["report"].sources if each.key == key), None)
    around = (
        await surroundings_of(backend.client.bus, source, position)
        if source and position is not None
        else None
    )
    if source is None or around is None:
        raise HTTPException(404, "This run's sources have no such passage.")
    pages = () if source.uri.lower().endswith(_SCANS) else pages_of(around.passage)
    return page(
        request,
        "evidence",
        **frame,
        source=source,
        position=position,
        claim=claim,
        around=around,
        meant=cells_meant(around.passage, claim),
        pages=pages,
        has_original=bool(pages and await backend.original_of(run_id, source)),
    )
