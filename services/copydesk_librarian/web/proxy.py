"""The browser's only way out: a SOCKS5 proxy that applies the address policy to every connection."""

import asyncio
from base64 import b64encode
from collections import defaultdict
from contextlib import suppress
from typing import Self

import httpx

from copydesk_librarian.web.addresses import AddressRefused, FetchFailed, Policy, endpoint
from copydesk_librarian.web.downloads import CONNECT_TIMEOUT_S

ANNOUNCEMENT_WAIT_S = 5.0

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


class Proxy:
    """Connects only to hosts that the page asked for, so the browser's own traffic never leaves."""

    def __init__(self, policy: Policy, max_bytes: int) -> None:
        self._policy = policy
        self._bytes_left = max_bytes
        self._asked_for: defaultdict[tuple[str, int], asyncio.Event] = defaultdict(asyncio.Event)
        self._connections: set[asyncio.Task[None]] = set()
        self.refused: set[str] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    @property
    def overflowed(self) -> bool:
        return self._bytes_left < 0

    def announce(self, url: str) -> None:
        with suppress(httpx.InvalidURL, ValueError):
            self._asked_for[endpoint(httpx.URL(url))].set()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError, UnicodeError):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(_NO_AUTHENTICATION)
            # Chromium sends even a literal address as a name.
            if await reader.readexactly(4) != _CONNECT_BY_NAME:
                return
            host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii").strip("[]")
            port = int.from_bytes(await reader.readexactly(2))
            site = await self._connect(host, port)
            if site is None:
                writer.write(_REFUSED)
                return
            writer.write(_GRANTED)
            await asyncio.gather(self._pipe(reader, site[1]), self._pipe(site[0], writer))

    async def _connect(
        self, host: str, port: int
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter] | None:
        try:
            # The browser reports a redirect or a WebSocket a moment after it starts to connect.
            async with asyncio.timeout(ANNOUNCEMENT_WAIT_S):
                await self._asked_for[host, port].wait()
            addresses = await self._policy.addresses(host, port)
        except AddressRefused:
            self.refused.add(host)
            return None
        except (TimeoutError, FetchFailed):
            return None
        if not addresses and self._policy.proxy:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
                async with asyncio.timeout(CONNECT_TIMEOUT_S):
                    return await _tunnel(
                        self._policy.proxy, f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
                    )
        for address in addresses:
            with suppress(OSError):
                async with asyncio.timeout(CONNECT_TIMEOUT_S):
                    return await asyncio.open_connection(address, port)
        return None

    async def _pipe(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while not self.overflowed and (chunk := await reader.read(65536)):
                self._bytes_left -= len(chunk)
                writer.write(chunk)
                await writer.drain()
        finally:
            writer.close()


async def _tunnel(proxy: httpx.Proxy, target: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Connect to a host and port through the operator's HTTP proxy."""
    reader, writer = await asyncio.open_connection(
        *endpoint(proxy.url), ssl=proxy.url.scheme == "https" or None
    )
    login = (
        [f"Proxy-Authorization: Basic {b64encode(b':'.join(proxy.raw_auth)).decode()}"]
        if proxy.raw_auth
        else []
    )
    writer.write("\r\n".join([f"CONNECT {target} HTTP/1.1", f"Host: {target}", *login, "", ""]).encode())
    try:
        if (await reader.readuntil(b"\r\n\r\n")).split()[1:2] != [b"200"]:
            raise ConnectionRefusedError(target)
    except BaseException:
        writer.close()
        raise
    return reader, writer
