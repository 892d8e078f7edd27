"""A run's bundle, as one file to download."""

import asyncio
import io
import zipfile
from typing import Annotated, Literal

from fastapi import Query, Response

from copydesk.bus.connection import MissingBlob
from copydesk.client import Refused
from copydesk.report import files
from copydesk.report.bundle import manifest
from copydesk.usecases.bundle import bundle_of
from copydesk_gateway import api
from copydesk_gateway.access import TheBackend

router = api.new_router()

Formats = Annotated[list[Literal["md", "json", "html", "pdf", "docx"]] | None, Query(alias="format")]


@router.get("/runs/{run_id}/bundle.zip", response_class=Response, responses=api.A_FILE)
async def download_bundle(
    backend: TheBackend, run_id: str, formats: Formats = None, publish: bool = False
) -> Response:
    """For `copydesk verify`. Even with `publish` it has every cited source in full, and the whole log."""
    report = await backend.client.report(run_id)
    if not report.claims:
        raise Refused(f"{run_id} has no draft to bundle. It is {report.status}. {report.reason}".strip())
    try:
        contents = await bundle_of(backend.client, report, formats or files.DEFAULT_FORMATS, publish)
    except (files.CannotRender, MissingBlob) as error:
        raise Refused(str(error)) from error
    response = api.download(await asyncio.to_thread(_zipped, contents), f"{run_id}-bundle.zip", "zip")
    response.headers["Manifest-SHA256"] = manifest.sha256(contents[manifest.MANIFEST])
    return response


def _zipped(contents: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return saved.getvalue()
