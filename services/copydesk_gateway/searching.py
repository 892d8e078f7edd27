"""The HTTP API's searches."""

from typing import Annotated

from fastapi import HTTPException
from pydantic import Field

from copydesk.client import Refused
from copydesk.contracts.request import SourceRef
from copydesk.contracts.search import Shown, Subject, Wanted
from copydesk.contracts.sources import MAX_FILES
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend

router = api.new_router()


class WantedFrom(Wanted):
    """What to search for, or to read, in sources that belong to no run."""

    sources: Annotated[tuple[SourceRef, ...], Field(min_length=1, max_length=MAX_FILES)]
    rivals: Annotated[tuple[Subject, ...], Field(max_length=32)] = ()
    """Other subjects, whose documents are marked as theirs."""


@router.post("/runs/{run_id}/search")
async def search_run(backend: TheBackend, run_id: str, wanted: Wanted) -> Shown:
    """What an agent would be shown of the run's sources. No model is called."""
    return await backend.client.search(
        *wanted.queries, run_id=run_id, subject=wanted.subject, read=wanted.read, chars=wanted.chars
    )


@router.post("/search")
async def search_sources(backend: TheBackend, wanted: WantedFrom) -> Shown:
    """The same for these sources, without starting a run."""
    try:
        return await backend.client.search(
            *wanted.queries, **{name: value for name, value in wanted if name != "queries"}
        )
    except Refused as refusal:
        raise HTTPException(422, str(refusal)) from refusal
