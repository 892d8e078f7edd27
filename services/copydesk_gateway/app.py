"""The API and the review desk, as one application."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import NoServer
from copydesk.client.local import is_full
from copydesk_gateway.api import checks, questions, reports, review, runs, sources
from copydesk_gateway.auth import People, connected
from copydesk_gateway.backend import Backend
from copydesk_gateway.desk import actions, asking, checking, evidence, pages, refreshing
from copydesk_gateway.errors import Problem, handle_errors
from copydesk_gateway.guard import Guard


def create_app(backend: Backend, token: str) -> FastAPI:
    app = FastAPI(
        title="Copydesk",
        summary="Research reports that are checked, claim by claim, against stored sources.",
        version=version("copydesk"),
        # These two pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    app.state.people = People(backend.client.bus, token)
    app.add_api_route("/healthz", health, responses={503: {"model": Problem}})
    for served in (runs, review, reports, questions, checks, sources):
        app.include_router(served.router)
    for shown in (pages, actions, asking, checking, evidence, refreshing):
        app.include_router(shown.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "desk" / "static"))
    app.add_middleware(Guard, people=app.state.people)
    handle_errors(app)
    return app


async def health(backend: Annotated[Backend, Depends(connected)]) -> dict[str, str]:
    """Needs no token, and fails while the bus does not answer or its store takes no writes."""
    await backend.client.bus.client.flush(timeout=2)
    if backend.launched and backend.settings.data_dir.exists() and is_full(backend.settings.data_dir):
        raise NoServer("The data folder's disk is full.")
    try:
        await backend.client.bus.probe(2)
    except BUS_ERRORS as error:
        raise NoServer("The store is refusing writes. Its disk may be full.") from error
    return {"status": "ok"}
