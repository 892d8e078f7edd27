"""Rendering a page in Chromium."""

import asyncio
import os
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING

import httpx
import structlog

from copydesk_librarian.web import page_checks as page_checks
from copydesk_librarian.web.addresses import FetchFailed, Policy, web_url
from copydesk_librarian.web.downloads import BadStatus, Downloader
from copydesk_librarian.web.proxy import Proxy

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Request, Response, Route

log = structlog.get_logger()

AT_ONCE = 2
QUIET_S = 1.0
"""A page is done when its text has stood still this long with no request open."""
PATIENCE_S = 5.0
"""The same, for a page that still shows a placeholder or keeps a request open."""

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "TZ", "LD_LIBRARY_PATH", "SYSTEMROOT")
_FLAGS = (
    # Nothing may go round the gate: no DNS of the browser's own, and no UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--js-flags=--max-old-space-size=512",
)


class NoBrowser(FetchFailed):
    """Nothing here can run a page's scripts."""


@dataclass(frozen=True)
class Rendering:
    url: httpx.URL
    html: bytes
    warnings: tuple[str, ...]


class Renderer:
    """Starts a fresh browser for each page, so that pages share nothing and none is left idle."""

    def __init__(
        self,
        policy: Policy,
        downloader: Downloader,
        *,
        chromium: str | None,
        timeout_s: float,
        max_bytes: int,
    ) -> None:
        self._policy = policy
        self._downloader = downloader
        self._chromium = chromium
        self._timeout_s = timeout_s
        self._max_bytes = max_bytes
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._sandbox = os.name != "posix" or os.geteuid() != 0

    async def render(self, url: httpx.URL) -> Rendering:
        if find_spec("playwright") is None:
            raise NoBrowser("install Chromium and the `browser` extra to render it")
        # The import takes long enough to stall heartbeats.
        await asyncio.to_thread(import_module, "playwright.async_api")
        from playwright.async_api import Error

        await self._downloader.admit(url)
        async with (
            self._slots,
            Proxy(self._policy, self._max_bytes) as proxy,
            self._browser(proxy) as browser,
        ):
            visit = _Visit(url, proxy, self._downloader, self._max_bytes)
            try:
                async with asyncio.timeout(self._timeout_s):
                    return await visit.read(browser, settle_by=time.monotonic() + self._timeout_s * 2 / 3)
            except TimeoutError:
                raise FetchFailed(f"the browser did not finish it in {self._timeout_s:g} s") from None
            except Error as error:
                raise visit.failure or FetchFailed(f"the browser failed: {_first_line(error)}") from None

    @asynccontextmanager
    async def _browser(self, proxy: Proxy) -> AsyncIterator["Browser"]:
        from playwright.async_api import Error, async_playwright

        async with async_playwright() as playwright:
            candidates = (*_PROGRAMS, playwright.chromium.executable_path)
            program = next(
                filter(None, map(shutil.which, [self._chromium] if self._chromium else candidates)), None
            )
            if program is None:
                raise NoBrowser("Chromium was not found; install it, or set COPYDESK_CHROMIUM to its path")
            while True:
                sandbox = self._sandbox
                try:
                    browser = await playwright.chromium.launch(
                        executable_path=program,
                        args=_FLAGS,
                        env={name: os.environ[name] for name in _INHERITED if name in os.environ},
                        # Without this rule Chromium reaches loopback and link-local addresses directly.
                        proxy={"server": proxy.url, "bypass": "<-loopback>"},
                        chromium_sandbox=sandbox,
                        handle_sigint=False,
                    )
                    break
                except Error as error:
                    if not sandbox or "sandboxing failed" not in str(error).lower():
                        raise NoBrowser(f"Chromium did not start: {_first_line(error)}") from None
                    log.warning("browser.unsandboxed", cause="this system does not allow Chromium's sandbox")
                    self._sandbox = False
            try:
                yield browser
            finally:
                with suppress(Error):
                    await browser.close()


class _Visit:
    def __init__(self, url: httpx.URL, proxy: Proxy, downloader: Downloader, max_bytes: int) -> None:
        self._url = url
        self._proxy = proxy
        self._downloader = downloader
        self._max_bytes = max_bytes
        self._open: set[Request] = set()
        self._status = 200
        self._data_failed = False
        self.failure: FetchFailed | None = None

    async def read(self, browser: "Browser", settle_by: float) -> Rendering:
        context = await browser.new_context(
            user_agent=self._downloader.user_agent, service_workers="block", accept_downloads=False
        )
        self._page = page = await context.new_page()
        context.on("request", self._started)
        context.on("response", self._answered)
        context.on("requestfinished", lambda request: self._open.discard(request))
        context.on("requestfailed", self._failed)
        page.on("websocket", lambda socket: self._proxy.announce(socket.url))
        await context.route("**/*", self._route)
        await page.goto(str(self._url), wait_until="domcontentloaded", timeout=0)
        html, settled = await self._settle(page, settle_by)
        if self.failure:
            raise self.failure
        if self._proxy.overflowed or len(html) > self._max_bytes:
            raise FetchFailed(f"it loads more than the limit of {self._max_bytes / 2**20:g} MB")
        if self._status >= 400:
            raise BadStatus(self._status)
        if page.url.startswith("chrome-error:"):
            raise FetchFailed("its script led to an address that could not be opened")
        url = web_url(page.url)
        await self._downloader.check_robots(url)
        warnings = []
        if self._proxy.refused:
            hosts = ", ".join(sorted(self._proxy.refused)[:5])
            warnings.append(f"the page's requests to private or local addresses were refused: {hosts}")
        elif self._data_failed:
            warnings.append("some of the page's own scripts or data did not load, so parts may be missing")
        if not settled:
            warnings.append("the page was still loading when it was read, so parts may be missing")
        return Rendering(url, html, tuple(warnings))

    async def _settle(self, page: "Page", settle_by: float) -> tuple[bytes, bool]:
        from playwright.async_api import Error

        script = files(__package__).joinpath("snapshot.js").read_text("utf-8")
        text, changed_at, busy_at = None, time.monotonic(), time.monotonic()
        while True:
            await asyncio.sleep(0.2)
            try:
                seen = await page.evaluate("document.documentElement.innerText")
                now = time.monotonic()
                if seen != text:
                    text, changed_at = seen, now
                if self._open:
                    busy_at = now
                late = now > settle_by or self.failure is not None
                quiet = now - max(changed_at, busy_at) >= QUIET_S
                patient = now - changed_at >= PATIENCE_S
                if not (late or quiet or patient):
                    continue
                html = str(await page.evaluate(script, self._max_bytes)).encode("utf-8", "replace")
            except Error as error:
                if "context was destroyed" not in str(error):
                    raise
                continue
            unfilled = (await asyncio.to_thread(page_checks.inspect, html, "")).unfilled
            # A shared worker's script is never reported as finished, so only data is waited for.
            waiting = any(self._is_own_data(each) and each.resource_type != "script" for each in self._open)
            if (
                late
                or (quiet and not unfilled)
                or (patient and not waiting and not (unfilled and self._open))
            ):
                return html, not (page_checks.shows_placeholder(seen) or (late and (unfilled or waiting)))

    async def _route(self, route: "Route") -> None:
        from playwright.async_api import Error

        request = route.request
        allowed = request.resource_type not in ("image", "media", "font")
        if self._is_top(request) and request.url.partition("#")[0] != str(self._url):
            try:
                await self._downloader.admit(web_url(request.url))
            except FetchFailed as failure:
                self.failure, allowed = failure, False
        # The page may be closed by now.
        with suppress(Error):
            await (route.continue_() if allowed else route.abort())

    def _is_top(self, request: "Request") -> bool:
        from playwright.async_api import Error

        try:
            return request.is_navigation_request() and request.frame == self._page.main_frame
        except Error:  # A pop-up's first request has no frame yet.
            return False

    def _is_own_data(self, request: "Request") -> bool:
        own = request.url.split("/")[2:3] == self._page.url.split("/")[2:3]
        return own and request.resource_type in ("script", "xhr", "fetch")

    def _started(self, request: "Request") -> None:
        self._proxy.announce(request.url)
        if request.resource_type in ("document", "script", "xhr", "fetch"):
            self._open.add(request)

    def _answered(self, response: "Response") -> None:
        if self._is_top(response.request):
            self._status = response.status
        elif response.status >= 400 and self._is_own_data(response.request):
            self._data_failed = True

    def _failed(self, request: "Request") -> None:
        self._open.discard(request)
        if self._is_own_data(request) and request.failure != "net::ERR_ABORTED":
            self._data_failed = True


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
