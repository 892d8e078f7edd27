"""HTTP requests under the address policy, robots.txt, the rate limit and the size limit."""

import asyncio
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date
from weakref import WeakValueDictionary

import httpx
from protego import Protego

from copydesk.contracts.web import WebFilters
from copydesk.llm.billing import seconds_to_wait
from copydesk_librarian.web.addresses import FetchFailed, Policy, endpoint, web_url

ROBOT = "Copydesk"
MAX_REDIRECTS = 10
MAX_CRAWL_DELAY_S = 30.0
BUSY_RETRIES = 2
CONNECT_TIMEOUT_S = 10.0
ROBOTS_TTL_S = 3600.0
ROBOTS_BYTES = 512 * 1024
ROBOTS_CACHED = 1000

_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8", "Accept-Encoding": "gzip"}
_UNASKED_COMPRESSIONS = frozenset({"br", "zstd", "compress", "x-compress", "dcb", "dcz"})


def user_agent(contact: str) -> str:
    """With an e-mail address, the plain form that the SEC and Wikimedia ask robots for."""
    return f"{ROBOT} ({contact})" if contact else f"Mozilla/5.0 (compatible; {ROBOT})"


class BadStatus(FetchFailed):
    def __init__(self, status: int, advice: str = "") -> None:
        answer = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        refused = status in (401, 402, 403, 429, 451)
        super().__init__(f"the site {'blocked the request with' if refused else 'answered'} {answer}{advice}")
        self.status = status


class SiteBusy(FetchFailed):
    """The site asked for a pause, and still did after it. The page may be asked for again later."""


@dataclass(frozen=True)
class Visit:
    """What the requests for one page share."""

    filters: WebFilters = field(default_factory=WebFilters)
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)
    """Some sites set a cookie, and redirect or refresh until it comes back."""

    def check(self, url: httpx.URL, dated: date | None = None) -> None:
        if cause := self.filters.refusal(str(url), dated):
            raise FetchFailed(cause)


@dataclass(frozen=True)
class Download:
    url: httpx.URL
    headers: httpx.Headers
    data: bytes


@dataclass(frozen=True)
class _Robots:
    rules: Protego
    read_at: float = field(default_factory=time.monotonic)


class Downloader:
    def __init__(
        self, policy: Policy, *, host_interval_s: float, timeout_s: float, max_bytes: int, contact: str = ""
    ) -> None:
        self.user_agent = user_agent(contact)
        self._advice = {} if contact else {403: "; some sites need an e-mail address in COPYDESK_CONTACT"}
        self._policy = policy
        self._interval_s = host_interval_s
        self._timeout_s = timeout_s
        self._max_bytes = max_bytes
        # A bare transport takes no proxy from the environment. Connections are not kept, because the
        # pool knows them by address and would reuse one site's TLS session for another.
        self._transport = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))
        self._proxied = httpx.AsyncHTTPTransport(proxy=policy.proxy) if policy.proxy else self._transport
        self._next_turn: dict[str, float] = {}
        self._robots: dict[httpx.URL, _Robots] = {}
        self._reading_robots: WeakValueDictionary[httpx.URL, asyncio.Lock] = WeakValueDictionary()

    async def close(self) -> None:
        await self._transport.aclose()
        await self._proxied.aclose()

    async def download(self, url: httpx.URL, visit: Visit) -> Download:
        async with self._clock() as clock:
            return await self._follow(url, clock, visit, obey_robots=True)

    async def admit(self, url: httpx.URL) -> None:
        """Checks a page that the browser is about to open, and waits for the host's turn."""
        async with self._clock() as clock:
            await self._policy.addresses(*endpoint(url))
            await self._wait_turn(url, clock, await self._check_robots(url, clock))

    async def check_robots(self, url: httpx.URL) -> None:
        async with self._clock() as clock:
            await self._check_robots(url, clock)

    @asynccontextmanager
    async def _clock(self) -> AsyncIterator[asyncio.Timeout]:
        try:
            async with asyncio.timeout(self._timeout_s) as clock:
                yield clock
        except TimeoutError:
            raise FetchFailed(f"the site did not finish answering in {self._timeout_s:g} s") from None

    async def _follow(
        self, url: httpx.URL, clock: asyncio.Timeout, visit: Visit, *, obey_robots: bool
    ) -> Download:
        redirects = retries = 0
        while redirects <= MAX_REDIRECTS:
            visit.check(url)
            addresses = await self._policy.addresses(*endpoint(url))
            await self._wait_turn(url, clock, await self._check_robots(url, clock) if obey_robots else 0)
            headers = {"User-Agent": self.user_agent, **_HEADERS}
            request = httpx.Request("GET", url, headers=headers, cookies=visit.cookies)
            try:
                response = await self._send(request, list(addresses))
                try:
                    visit.cookies.extract_cookies(response)
                    if response.has_redirect_location:
                        url = web_url(response.headers["location"], url)
                        redirects += 1
                    elif response.status_code in (429, 503):
                        retries += 1
                        self._back_off(response, retries)
                    elif response.status_code not in (200, 203):
                        raise BadStatus(response.status_code, self._advice.get(response.status_code, ""))
                    else:
                        return Download(url, response.headers, await self._body(response))
                finally:
                    await response.aclose()
            except httpx.TransportError:
                raise FetchFailed(f"the connection to {url.host} broke before the page was whole") from None
        raise FetchFailed(f"the site redirected more than {MAX_REDIRECTS} times")

    def _back_off(self, response: httpx.Response, retries: int) -> None:
        """Put off the host's next turn for as long as it asks. Raises if that is too long, or too often."""
        asked = seconds_to_wait(response.headers.get("retry-after"))
        wait_s = 2**retries * self._interval_s if asked is None else asked
        host, resumes = response.request.url.host, time.monotonic() + min(wait_s, MAX_CRAWL_DELAY_S)
        if wait_s > MAX_CRAWL_DELAY_S or retries > BUSY_RETRIES:
            raise SiteBusy(BadStatus(response.status_code).cause)
        self._next_turn[host] = max(resumes, self._next_turn.get(host, 0))

    async def _send(self, request: httpx.Request, addresses: list[str]) -> httpx.Response:
        problem = ""
        if not addresses:
            request.extensions["timeout"] = {"connect": CONNECT_TIMEOUT_S}
            try:
                response = await self._proxied.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                raise FetchFailed(
                    f"COPYDESK_FETCH_PROXY did not connect to {request.url.host}: {error}"
                ) from None
            response.request = request
            return response
        for address in addresses:
            pinned = httpx.Request(
                "GET",
                request.url.copy_with(host=address),
                headers=request.headers,
                extensions={
                    "sni_hostname": endpoint(request.url)[0],
                    "timeout": {"connect": CONNECT_TIMEOUT_S},
                },
            )
            try:
                response = await self._transport.handle_async_request(pinned)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                problem = str(error)
            else:
                response.request = request
                return response
        raise FetchFailed(f"could not connect to {request.url.host}: {problem or 'no answer'}")

    async def _body(self, response: httpx.Response) -> bytes:
        too_large = FetchFailed(f"the page is larger than the limit of {self._max_bytes / 2**20:g} MB")
        if int(response.headers.get("content-length", 0)) > self._max_bytes:
            raise too_large
        raw = bytearray()
        async for chunk in response.aiter_raw():
            raw += chunk
            if len(raw) > self._max_bytes:
                raise too_large
        data = bytes(raw)
        encoding = response.headers.get("content-encoding", "").lower()
        if encoding in ("gzip", "x-gzip", "deflate"):
            # httpx would inflate a chunk without any bound, and would accept a cut stream.
            data = await asyncio.to_thread(_inflate, data, self._max_bytes + 1)
        elif "gzip" in encoding or _UNASKED_COMPRESSIONS.intersection(encoding.replace(",", " ").split()):
            raise FetchFailed(f"the site sent the page in an encoding that was not asked for: {encoding}")
        if len(data) > self._max_bytes:
            raise too_large
        return data

    async def _wait_turn(self, url: httpx.URL, clock: asyncio.Timeout, crawl_delay_s: float) -> None:
        now = time.monotonic()
        self._next_turn = {host: turn for host, turn in self._next_turn.items() if turn > now}
        turn = self._next_turn.get(url.host, now)
        self._next_turn[url.host] = turn + max(self._interval_s, crawl_delay_s)
        # Queueing behind our own requests is not the site's slowness.
        clock.reschedule((clock.when() or 0) + turn - now)
        await asyncio.sleep(turn - now)

    async def _check_robots(self, url: httpx.URL, clock: asyncio.Timeout) -> float:
        """Raises if robots.txt forbids the page; otherwise gives its crawl delay."""
        address = url.join("/robots.txt")
        async with self._reading_robots.setdefault(address, asyncio.Lock()):
            robots = self._robots.get(address)
            if robots is None or time.monotonic() - robots.read_at > ROBOTS_TTL_S:
                robots = self._robots[address] = await self._read_robots(address, clock)
                if len(self._robots) > ROBOTS_CACHED:
                    del self._robots[next(iter(self._robots))]
        if not robots.rules.can_fetch(str(url), ROBOT):
            raise FetchFailed(f"the robots.txt of {url.host} forbids fetching this page")
        return min(robots.rules.crawl_delay(ROBOT) or 0, MAX_CRAWL_DELAY_S)

    async def _read_robots(self, address: httpx.URL, clock: asyncio.Timeout) -> _Robots:
        try:
            data = (await self._follow(address, clock, Visit(), obey_robots=False)).data
        except SiteBusy as error:
            raise SiteBusy(f"robots.txt could not be read: {error.cause}") from None
        except BadStatus as error:
            # RFC 9309: a missing file allows everything, and an unreachable one allows nothing.
            if error.status >= 500:
                raise FetchFailed(f"robots.txt could not be read: {error.cause}") from None
            data = b""
        text = data[:ROBOTS_BYTES].decode("utf-8-sig", "replace")
        return _Robots(await asyncio.to_thread(Protego.parse, text))


def _inflate(packed: bytes, limit: int) -> bytes:
    """At most `limit` bytes of a gzip or zlib stream, which may have several members."""
    data = bytearray()
    while packed and len(data) < limit:
        member = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            data += member.decompress(packed, limit - len(data))
        except zlib.error:
            raise FetchFailed("the page's compressed data is damaged") from None
        if not member.eof and len(data) < limit:
            raise FetchFailed("the page's compressed data ends early")
        packed = member.unused_data if member.unused_data.startswith(b"\x1f\x8b") else b""
    return bytes(data)
