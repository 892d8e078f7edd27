"""Failures as a caller sees them: one sentence, in a page for a browser and in JSON for a program."""

from urllib.parse import quote

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic_core import PydanticSerializationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from copydesk.bus.connection import BUS_ERRORS, MissingBlob
from copydesk.client import BadInput, IdTaken, NoServer, NoSuchRun, Refused, Rejected
from copydesk.contracts.base import Contract
from copydesk_gateway.auth import BUS_DOWN, NotAllowed
from copydesk_gateway.backend import Unanswered
from copydesk_gateway.desk.rendering import page
from copydesk_gateway.desk.wording import for_the_desk

_STATUS: dict[type[Exception], int] = {
    NotAllowed: 403,
    NoSuchRun: 404,
    IdTaken: 409,
    BadInput: 422,
    Rejected: 422,
    MissingBlob: 410,
    Refused: 409,
    NoServer: 503,
    Unanswered: 504,
}
_FIELDS_NAMED = 5


class Problem(Contract):
    detail: str
    """What happened, and what to do."""
    rules: tuple[str, ...] = ()
    """The rules that an edit broke, for a decision's `override`."""


def failure(request: Request, status: int, detail: str, rules: tuple[str, ...] = ()) -> Response:
    if not request.scope["path"].startswith("/api/") or "text/html" in request.headers.get("accept", ""):
        detail = for_the_desk(detail)
    if "text/html" in request.headers.get("accept", ""):
        return _sign_in(request, detail) if status == 401 else page(request, "failure", status, detail=detail)
    return JSONResponse({"detail": detail, **({"rules": rules} if rules else {})}, status)


def _sign_in(request: Request, detail: str) -> Response:
    """Show the sign-in page, which then leads on to the page that was wanted."""
    wanted = request.method == "GET"
    query = [pair for pair in request.query_params.multi_items() if wanted and pair[0] != "token"]
    back = "/" + quote(request.scope["path"].lstrip("/")) if wanted else "/"
    return page(request, "sign_in", 401, detail=detail, back=back, query=query)


def handle_errors(app: FastAPI) -> None:
    """Register the error handlers. Starlette still logs whatever reaches the one for `Exception`."""
    expected = (*_STATUS, *BUS_ERRORS, HTTPException, RequestValidationError, ClientDisconnect)
    for kind in (*expected, PydanticSerializationError, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = failure(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        return failure(request, 422, _mistakes(error))
    if isinstance(error, PydanticSerializationError):
        return failure(request, 422, "A text holds half of a surrogate pair, which is not valid Unicode.")
    if isinstance(error, ClientDisconnect):
        return failure(request, 400, "The request was cut short.")
    if isinstance(error, BUS_ERRORS):
        return failure(request, 503, BUS_DOWN)
    if status := _STATUS.get(type(error)):
        return failure(request, status, str(error), error.rules if isinstance(error, Refused) else ())
    return failure(request, 500, "The gateway failed. Its log has the cause.")


def _mistakes(error: RequestValidationError) -> str:
    """Describe an invalid body briefly. FastAPI's own answer echoes the input, which can be megabytes."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return f"The body is not JSON: {first['ctx']['error']} at character {first['loc'][1]}."
    if isinstance(error.body, bytes):
        return "Send the body as JSON, with the header Content-Type: application/json."
    return "; ".join(
        f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg'].removeprefix('Value error, ')}"
        for each in error.errors()[:_FIELDS_NAMED]
    )
