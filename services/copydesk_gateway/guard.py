"""What every request passes before a route sees it: the token, its origin and its size."""

import hmac
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk_gateway.errors import failure
from copydesk_gateway.limits import MAX_FORM_BYTES, MAX_JSON_BYTES, too_large

_SIGNED_IN_S = 30 * 24 * 3600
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


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        self._session = hmac.digest(token.encode(), b"session", "sha256").hex()
        # A browser shares cookies between ports, and each stack on this machine has its own token.
        self._cookie = f"copydesk-{hmac.digest(token.encode(), b'name', 'sha256').hex()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        limit = _limit(scope["path"])
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large("The request", limit))
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._intercept(request, limit) or self._app)(scope, counted, hardened)

    def _intercept(self, request: Request, limit: int) -> Response | None:
        path: str = request.scope["path"]
        reads = request.method in ("GET", "HEAD")
        if reads and (path == "/healthz" or path.startswith("/static/")):
            return None
        if reads and _same(request.query_params.get("token", "").strip(), self._token):
            return self._sign_in(request)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and _same(bearer.strip(), self._token)):
            if not _same(request.cookies.get(self._cookie, ""), self._session):
                return _unknown(request)
            if not (reads or _is_from_the_desk(request)):
                return failure(request, 403, "This request did not come from the review desk's own pages.")
        if int(request.headers.get("content-length", 0)) > limit:
            return failure(request, 413, too_large("The request", limit))
        return None

    def _sign_in(self, request: Request) -> Response:
        """The token leaves the address bar at once. A path that starts `//` would name another site."""
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        response.set_cookie(
            self._cookie,
            self._session,
            max_age=_SIGNED_IN_S,
            httponly=True,
            secure=request.scope["scheme"] == "https",
        )
        return response


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def _unknown(request: Request) -> Response:
    tried = "token" in request.query_params or "authorization" in request.headers
    response = failure(request, 401, "That token is wrong." if tried else "This needs the gateway's token.")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _is_from_the_desk(request: Request) -> bool:
    """`SameSite` is not enough: every other port of this host is the same site."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.headers.get("host")


def _limit(path: str) -> int:
    if path == "/api/uploads":
        return MAX_FILE_BYTES
    return MAX_JSON_BYTES if path.startswith("/api/") else MAX_FORM_BYTES
