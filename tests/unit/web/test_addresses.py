"""The policy as a pure function: nothing here opens a connection."""

import asyncio
from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk_librarian.web.addresses import FetchFailed, Policy, is_public, refusal, web_url
from copydesk_librarian.web.proxy import Proxy

PRIVATE = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1
    192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
    :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff02::1
    ::ffff:127.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2002:7f00:1:: 2001:0:4136:e378:8000:63bf:80ff:fffe 2606:4700::5efe:10.0.0.1 2001:db8::1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_an_address_off_the_public_internet_is_refused(address):
    assert "COPYDESK_ALLOW_HOSTS" in refusal("example.com", 443, [address], [])


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:4700::1111", "64:ff9b::8.8.8.8"])
def test_a_public_address_is_allowed(address):
    assert refusal("example.com", 443, [address], []) is None


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/8"))
def test_embedding_an_ipv4_address_does_not_change_its_standing(address):
    forms = [f"::ffff:{address}", f"64:ff9b::{address}", str(IPv6Address(0x2002 << 112 | int(address) << 80))]
    assert {is_public(ip_address(each)) for each in forms} == {is_public(address)}


def test_one_private_address_among_public_ones_refuses_the_host():
    assert refusal("example.com", 80, ["93.184.216.34", "10.0.0.1"], [])


@pytest.mark.parametrize(
    ("host", "entry", "allowed"),
    [
        ("wiki.corp", " Wiki.Corp ", True),
        ("wiki.corp.", "wiki.corp", True),
        ("wiki.corp", "wiki.corp:8080", True),
        ("::1", "[::1]:8080", True),
        ("::1", "::1", True),
        ("wiki.corp", "wiki.corp:80", False),
        ("a.wiki.corp", "wiki.corp", False),
        ("other.example", "10.0.0.1", False),
        ("wiki.corp", "", False),
    ],
)
def test_the_operator_allows_exact_hosts(host, entry, allowed):
    assert (refusal(host, 8080, ["10.0.0.1"], [entry]) is None) == allowed


@pytest.mark.parametrize(
    "url",
    ["file:///notes", "ftp://a.example/", "a.example", "http://", "http://a:b@a.example/", "http://a:99999/",
     "http://[::1", "http://a.example/\r\nHost: b", "http://xn--/", ""],
)  # fmt: skip
def test_only_a_plain_web_address_is_accepted(url):
    with pytest.raises(FetchFailed):
        web_url(url)


async def test_the_browsers_connections_go_through_the_operators_proxy():
    asked = []

    async def upstream(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\nhello")
        writer.close()

    async def no_dns(host):
        raise OSError

    async with await asyncio.start_server(upstream, "127.0.0.1", 0) as server:
        policy = Policy([], no_dns, f"http://me:pw@127.0.0.1:{server.sockets[0].getsockname()[1]}")
        async with Proxy(policy, 1_000) as proxy:
            proxy.announce("https://news.example/")
            reader, writer = await asyncio.open_connection("127.0.0.1", int(proxy.url.rpartition(":")[2]))
            writer.write(b"\x05\x01\x00\x05\x01\x00\x03\x0cnews.example\x01\xbb")
            assert (await reader.read()).endswith(b"hello")
            writer.close()

    assert asked[0].startswith(b"CONNECT news.example:443 ") and b"Basic bWU6cHc=" in asked[0]
