"""Health, metrics and AsyncAPI pages, served from a thread so that a blocked service can say so."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from copydesk.service.health import Health
from copydesk.service.metrics import Metrics
from copydesk.settings import Settings

_PATIENCE_S = 8
_TEXT = "text/plain; version=0.0.4; charset=utf-8"


@contextlib.contextmanager
def listening(
    settings: Settings, health: Health, metrics: Metrics, asyncapi: Callable[[], str] | None = None
) -> Iterator[None]:
    loop = asyncio.get_running_loop()

    async def page(path: str) -> tuple[HTTPStatus, str]:
        if path == "/metrics":
            return HTTPStatus.OK, await metrics.text()
        if path == "/asyncapi.json" and asyncapi:
            return HTTPStatus.OK, asyncapi()
        if path not in ("/healthz", "/livez"):
            return HTTPStatus.NOT_FOUND, "The pages are /healthz, /livez, /metrics and /asyncapi.json.\n"
        if found := await (health.problems() if path == "/healthz" else health.faults()):
            return HTTPStatus.SERVICE_UNAVAILABLE, "\n".join(found) + "\n"
        return HTTPStatus.OK, "ok\n"

    class Handler(BaseHTTPRequestHandler):
        timeout = _PATIENCE_S

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            asked = asyncio.run_coroutine_threadsafe(page(path), loop)
            try:
                status, text = asked.result(_PATIENCE_S)
            except TimeoutError:
                asked.cancel()
                status, text = HTTPStatus.SERVICE_UNAVAILABLE, f"It was blocked for {_PATIENCE_S} s.\n"
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                is_json = status == HTTPStatus.OK and path.endswith(".json")
                self.send_header("Content-Type", "application/json" if is_json else _TEXT)
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            """Probes come every few seconds, and would bury the service's own log."""

    try:
        server = ThreadingHTTPServer((settings.monitor_host, settings.monitor_port), Handler)
    except OSError as error:
        raise ValueError(
            f"It cannot listen on {settings.monitor_host}:{settings.monitor_port}: {error.strerror}. "
            "Give each service its own COPYDESK_MONITOR_PORT."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
