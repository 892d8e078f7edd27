"""The routes that give a report: as data, as a file and as a bundle."""

import asyncio
import io
import zipfile
from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import HTMLResponse

from copydesk.bus.connection import MissingBlob
from copydesk.client import Refused
from copydesk.contracts.report import Report
from copydesk.report import files
from copydesk.report.bundle import manifest
from copydesk.usecases.bundle import bundle_of
from copydesk_gateway.api.common import A_FILE, download, new_router
from copydesk_gateway.auth import CallersBackend
from copydesk_gateway.backend import Backend

router = new_router()

Formats = Annotated[list[Literal["md", "json", "html", "pdf", "docx"]] | None, Query(alias="format")]


@router.get("/runs/{run_id}/bundle.zip", response_class=Response, responses=A_FILE)
async def download_bundle(
    backend: CallersBackend, run_id: str, formats: Formats = None, publish: bool = False
) -> Response:
    """The bundle for `copydesk verify`. With `publish` it has no log and no private source."""
    report = await backend.client.report(run_id)
    if not report.claims:
        raise Refused(f"{run_id} has no draft to bundle. It is {report.status}. {report.reason}".strip())
    try:
        contents = await bundle_of(backend.client, report, formats or files.DEFAULT_FORMATS, publish)
    except (files.CannotRender, MissingBlob) as error:
        raise Refused(str(error)) from error
    name = "published-bundle.zip" if publish else f"{run_id}-bundle.zip"
    response = download(await asyncio.to_thread(_zipped, contents), name, "zip")
    response.headers["Manifest-SHA256"] = manifest.sha256(contents[manifest.MANIFEST])
    return response


def _zipped(contents: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return saved.getvalue()


@router.get("/runs/{run_id}/report")
async def read_report(backend: CallersBackend, run_id: str) -> Report:
    """The report as it stands, finished or not."""
    return await backend.client.report(run_id)


@router.get("/runs/{run_id}/report.{format}", response_class=Response, responses=A_FILE)
async def render_report(
    backend: CallersBackend,
    run_id: str,
    format: Literal["md", "json", "html", "pdf", "docx"],
    publish: bool = False,
) -> Response:
    """`publish` gives the clean version, which is refused until the run is verified."""
    return await _file(backend, run_id, format, publish=publish)


@router.get("/runs/{run_id}/changes.html", response_class=HTMLResponse)
async def render_changes(backend: CallersBackend, run_id: str) -> Response:
    """What a refresh changed."""
    return await _file(backend, run_id, "changes.html")


async def _file(backend: Backend, run_id: str, format: str, *, publish: bool = False) -> Response:
    name = f"{'published-report' if publish else run_id}.{format}"
    return download(await backend.render(run_id, format, publish=publish), name, format)
