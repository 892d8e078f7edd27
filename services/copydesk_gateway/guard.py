"""What every request passes before a route sees it: the token, its role, its origin and its size."""

import asyncio
import re
import time
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import NoServer
from copydesk.contracts.base import check_size
from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk_gateway.auth import BUS_DOWN, ONLY_READS, SIGNED_IN_FOR, People, Person, bearer_token
from copydesk_gateway.errors import failure
from copydesk_gateway.limits import (
    MAX_FORM_BYTES,
    MAX_JSON_BYTES,
    SLOWEST_BYTES_A_SECOND,
    STALLED_S,
    too_large,
)

_POSTS_THAT_CHANGE_NOTHING = re.compile(r"/api/runs/[^/]+/search|/sign-out")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no referrer at all, a browser would send `Origin: null` with the desk's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Body:
    """A request's body as it arrives, cut off if it is too large or too slow."""

    def __init__(self, receive: Receive, limit: int) -> None:
        self._receive = receive
        self._limit = limit
        self._received = 0
        self._waited_s = 0.0
        self._is_whole = False
        self._json: list[bytes] = []

    async def receive(self) -> Message:
        # After the body, this is how a stream learns that its reader has gone.
        if self._is_whole:
            return await self._receive()
        began = time.monotonic()
        left_s = STALLED_S + min(0, self._received / SLOWEST_BYTES_A_SECOND - self._waited_s)
        try:
            async with asyncio.timeout(left_s):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(408, "The upload stalled. Send it again.", {"Connection": "close"}) from None
        self._waited_s += time.monotonic() - began
        self._received += len(body := message.get("body", b""))
        self._is_whole = not message.get("more_body")
        if self._received > self._limit:
            raise HTTPException(413, too_large("The request", self._limit))
        if self._limit == MAX_JSON_BYTES:
            self._json.append(body)
            if self._is_whole:
                self._check_json()
        return message

    def _check_json(self) -> None:
        data, self._json = b"".join(self._json), []
        try:
            check_size(data)
        except ValueError as error:
            raise HTTPException(413, str(error)) from error


class Guard:
    def __init__(self, app: ASGIApp, people: People) -> None:
        self._app = app
        self._people = people

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        limit = _limit(scope["path"])

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            answer = await self._intercept(request, limit)
        except (NoServer, *BUS_ERRORS):
            answer = failure(request, 503, BUS_DOWN)
        await (answer or self._app)(scope, _Body(receive, limit).receive, hardened)

    async def _intercept(self, request: Request, limit: int) -> Response | None:
        people, path = self._people, request.scope["path"]
        reads = request.method in ("GET", "HEAD")
        if reads and (path in ("/healthz", "/signed-out") or path.startswith("/static/")):
            return None
        if reads and "token" in request.query_params:
            linked = await people.with_token(request.query_params["token"].strip())
            return await self._sign_in(request, linked) if linked else _unknown(request, people.cookie)
        person = await people.identify(request)
        if person is None:
            return _unknown(request, people.cookie)
        request.scope["person"] = person
        if not (bearer_token(request) or reads or _is_from_the_desk(request)):
            return failure(request, 403, "This request did not come from the review desk's own pages.")
        if not (person.may_decide or reads or _POSTS_THAT_CHANGE_NOTHING.fullmatch(path)):
            return failure(request, 403, ONLY_READS)
        if int(request.headers.get("content-length", 0)) > limit:
            return failure(request, 413, too_large("The request", limit))
        return None

    async def _sign_in(self, request: Request, person: Person) -> Response:
        """Swap the token in a link for a cookie, and redirect to the same page without it.

        Leading slashes are merged, since `//` would name another site.
        """
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        await self._people.sign_out(request)
        response.set_cookie(
            self._people.cookie,
            await self._people.sign_in(person),
            max_age=int(SIGNED_IN_FOR.total_seconds()),
            httponly=True,
            secure=request.scope["scheme"] == "https",
        )
        return response


def _unknown(request: Request, cookie: str) -> Response:
    if "token" in request.query_params or "authorization" in request.headers:
        detail = "That token is wrong, or has been revoked."
    else:
        detail = "Your sign-in has ended." if cookie in request.cookies else "This needs a token."
    response = failure(request, 401, detail)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _is_from_the_desk(request: Request) -> bool:
    """Whether a browser's request came from this origin. `SameSite` would also allow other ports."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.headers.get("host")


def _limit(path: str) -> int:
    if path == "/api/uploads":
        return MAX_FILE_BYTES
    return MAX_JSON_BYTES if path.startswith("/api/") else MAX_FORM_BYTES
