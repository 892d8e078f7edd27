"""Which addresses the librarian may connect to."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from copydesk.sources.hosts import is_listed
from copydesk.text import clip

Resolve = Callable[[str], Awaitable[Sequence[str]]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not on the internet, though some Python versions call them global. The last is Azure's host agent.
_SPECIAL = tuple(
    map(ip_network, ["2001::/23", "3fff::/20", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32"])
)
_ISATAP = (0x00005EFE, 0x02005EFE)


class FetchFailed(Exception):
    """A page that is no evidence, with the cause on one line."""

    def __init__(self, cause: str) -> None:
        self.cause = clip(cause, 400)
        super().__init__(self.cause)


class AddressRefused(FetchFailed):
    """The address policy forbids the connection."""


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """The text as an http(s) URL without its fragment."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        host = url.host
    except (httpx.InvalidURL, ValueError):
        raise FetchFailed("the address is not a valid URL") from None
    if url.scheme not in ("http", "https") or not host:
        raise FetchFailed("only http:// and https:// addresses are fetched")
    if url.port is not None and not 0 < url.port < 65536:
        raise FetchFailed("the address has an invalid port")
    if url.userinfo:
        raise FetchFailed("the address holds a user name or password, which a report would publish")
    return url.copy_with(fragment=None)


def endpoint(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode("ascii"), url.port or (443 if url.scheme in ("https", "wss") else 80)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Whether the address, and any IPv4 address embedded in it, is on the public internet."""
    if isinstance(address, IPv6Address):
        last_four_bytes = IPv4Address(int(address) & 0xFFFFFFFF)
        if address.ipv4_mapped or address in _NAT64:
            return is_public(last_four_bytes)
        if address.sixtofour:
            return is_public(address.sixtofour)
        if address not in _GLOBAL_UNICAST:
            return False
        if (int(address) >> 32) & 0xFFFFFFFF in _ISATAP and not is_public(last_four_bytes):
            return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _SPECIAL)


def refusal(host: str, port: int, addresses: Iterable[str], allow_hosts: Iterable[str]) -> str | None:
    """Why a host that resolved to these addresses is refused, or None if it isn't."""
    if is_listed(host, port, allow_hosts):
        return None
    if all(is_public(ip_address(address)) for address in addresses):
        return None
    return f"{host} is a private or local address; to fetch it, list it in COPYDESK_ALLOW_HOSTS"


async def system_resolve(host: str) -> list[str]:
    """Look a name up. Names under `.localhost` are loopback, as in browsers (RFC 6761)."""
    if host.lower().rstrip(".").endswith(".localhost"):
        return ["127.0.0.1", "::1"]
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


class Policy:
    def __init__(self, allow_hosts: Iterable[str], resolve: Resolve, proxy: str | None = None) -> None:
        self._allow_hosts = tuple(allow_hosts)
        self._resolve = resolve
        self.proxy = httpx.Proxy(proxy) if proxy else None

    async def addresses(self, host: str, port: int) -> Sequence[str]:
        """The checked addresses. Connect to these and never to the name, which may resolve anew.

        None at all means to go through the proxy, as every host does that the operator has not listed.
        """
        is_proxied = self.proxy is not None and not is_listed(host, port, self._allow_hosts)
        try:
            addresses = await self._resolve(host)
        except (OSError, UnicodeError):
            # Behind a proxy there is often no DNS for the internet. A name with no dot is never on it.
            if is_proxied and "." in host.rstrip("."):
                return ()
            advice = "" if self.proxy else "; if this network needs a proxy, set COPYDESK_FETCH_PROXY"
            raise FetchFailed(f"the host name {host} was not found{advice}") from None
        if cause := refusal(host, port, addresses, self._allow_hosts):
            raise AddressRefused(cause)
        return () if is_proxied else addresses
