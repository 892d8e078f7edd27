"""What the API's routes share."""

from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Response
from fastapi.security import HTTPBearer

from copydesk_gateway.backend import Backend, Run
from copydesk_gateway.errors import Problem

_MEDIA_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "json": "application/json",
    "html": "text/html; charset=utf-8",
    "changes.html": "text/html; charset=utf-8",
    "pdf": "application/pdf",
    "zip": "application/zip",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
# A report brings its own policy. The sandbox also keeps it, and all that it quotes, out of the desk's origin.
_SANDBOX = (
    "sandbox allow-scripts allow-modals allow-popups allow-popups-to-escape-sandbox; frame-ancestors 'none'"
)
BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
A_FILE: dict[int | str, dict[str, Any]] = {200: {"content": BYTES}}


def new_router() -> APIRouter:
    return APIRouter(
        prefix="/api",
        # The guard checks the token. This only tells readers of the OpenAPI document.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"default": {"model": Problem, "description": "What went wrong"}},
    )


async def created(backend: Backend, run_id: str, response: Response) -> Run:
    response.headers["Location"] = f"/api/runs/{run_id}"
    return await backend.run(run_id)


def download(data: bytes, name: str, format: str) -> Response:
    """Answer with a file. Its name may be a user's, and is escaped."""
    encoded = quote(name, safe="")
    named = f'filename="{name}"' if encoded == name else f"filename*=UTF-8''{encoded}"
    disposition = "inline" if format.endswith("html") else "attachment"
    headers = {
        "Content-Security-Policy": _SANDBOX,
        "Content-Disposition": f"{disposition}; {named}",
    }
    return Response(data, media_type=_MEDIA_TYPES[format], headers=headers)
