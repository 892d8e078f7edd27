import asyncio
import base64
import hashlib
import shutil
import socket
from importlib.util import find_spec

import psutil
import pytest

from copydesk_librarian.web import FetchFailed
from copydesk_librarian.web.addresses import Policy, system_resolve
from copydesk_librarian.web.proxy import Proxy
from tests.site import Reply, article, pricing_pages, redirect, robots

pytestmark = pytest.mark.system

needs_browser = pytest.mark.skipif(
    not (find_spec("playwright") and shutil.which("chromium")), reason="needs Chromium and the browser extra"
)


def app(script):
    return f'<!doctype html><title>App</title><body><div id="root"></div><script>{script}</script></body>'


def script(source):
    return Reply(source, type="text/javascript")


def websocket(text):
    def answer(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
        return Reply([bytes([0x81, len(text)]) + text.encode()], 101, headers=headers)

    return answer


@needs_browser
async def test_prices_that_a_script_puts_into_a_long_static_page_are_read(site, fetch):
    pages = pricing_pages("/p", prices={"Team": "49 €"})
    prose = "".join(f"<p>Feature {n} is described here at some length for buyers.</p>" for n in range(40))
    site.pages |= {
        **pages,
        "/p": pages["/p"].replace("<section>", prose + "<section>").replace("pricing", ""),
    }
    page = await fetch("/p", timeout_s=90)
    assert "Team plan costs 49 € per month." in page.document.text
    assert page.document.warnings == ()


@needs_browser
async def test_text_from_sockets_workers_redirects_shadow_trees_and_frames_is_read(site, fetch):
    site.pages |= {
        "/": app("""
            const say = text => document.body.insertAdjacentHTML("beforeend", `<p>${text}</p>`);
            new WebSocket(`ws://${location.host}/socket`).onmessage = event => say(event.data);
            new Worker("/worker.js").onmessage = event => say(event.data);
            root.attachShadow({mode: "open"}).innerHTML = "<p>Shadow says 3.</p><iframe src=/frame></iframe>";
        """),
        "/socket": websocket("Socket says 1."),
        "/worker.js": script("fetch('/hop').then(reply => reply.text()).then(postMessage)"),
        "/hop": redirect("/data"),
        "/data": "Worker says 2.",
        "/frame": "<p>Frame says 4.</p>",
    }
    text = (await fetch("/", timeout_s=90)).document.text
    assert [
        each
        for each in ["Socket says 1", "Worker says 2", "Shadow says 3", "Frame says 4"]
        if each not in text
    ] == []


@needs_browser
async def test_no_request_of_a_page_reaches_an_unlisted_host(site, intranet, fetch):
    inside = intranet.url("/")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        site.pages |= {
            "/": app(f"""
                root.innerHTML = `<p>The page itself has text.</p><iframe src="{inside}"></iframe>
                    <link rel=stylesheet href="{inside}"><link rel=preconnect href="{inside}">
                    <img src="{inside}">`;
                fetch("{inside}"); fetch("/hop"); fetch("http://localhost:{intranet.port}/");
                navigator.sendBeacon("{inside}"); new EventSource("{inside}"); open("{inside}");
                new WebSocket("ws://{intranet.host}/");
                new Worker("/worker.js"); new SharedWorker("/worker.js");
                const peer = new RTCPeerConnection({{iceServers: [
                    {{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}},
                    {{urls: "turn:{intranet.host}?transport=tcp", username: "a", credential: "b"}}]}});
                peer.createDataChannel("a"); peer.setLocalDescription(); fetch("/all-were-tried");
            """),
            "/hop": redirect(inside),
            "/worker.js": script(f'fetch("{inside}"); new WebSocket("ws://{intranet.host}/")'),
        }
        page = await fetch("/", timeout_s=90)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert {"/hop", "/worker.js", "/all-were-tried"} <= set(site.paths)
    assert intranet.connections == 0
    assert "were refused: 127.0.0.1, localhost" in page.document.warnings[0]


@needs_browser
async def test_a_script_may_forward_to_a_page_but_not_past_robots_txt(site, fetch):
    site.pages |= {
        "/robots.txt": robots("/private"),
        "/a": app("location = '/new'"),
        "/b": app("location = '/private'"),
        "/new": article("New", "The page has moved here."),
    }
    assert (await fetch("/a", timeout_s=90)).url == site.url("/new")
    with pytest.raises(FetchFailed, match=r"robots\.txt"):
        await fetch("/b", timeout_s=90)
    assert "/private" not in site.paths


@needs_browser
@pytest.mark.parametrize(
    ("source", "timeout_s", "cause"),
    [
        ("root.outerHTML = '<p>Please verify you are human.</p>'", 90, "block page"),
        ("root.remove()", 90, "stayed empty"),
        ("while (true);", 2, "did not finish"),
    ],
)
async def test_a_page_that_renders_no_content_is_no_evidence(site, fetch, source, timeout_s, cause):
    site.pages["/"] = app(source)
    with pytest.raises(FetchFailed, match=cause):
        await fetch("/", timeout_s=timeout_s)


@needs_browser
async def test_prices_that_fail_to_load_leave_a_warning(site, fetch):
    site.pages |= {**pricing_pages(), "/pricing.json": Reply(status=500)}
    assert "did not load" in (await fetch("/pricing", timeout_s=90)).document.warnings[0]


@needs_browser
async def test_a_cancelled_fetch_leaves_no_browser(site, fetch):
    before = set(psutil.Process().children(recursive=True))
    site.pages["/"] = app("setInterval(() => root.append(1), 50); fetch('/running')")
    fetching = asyncio.create_task(fetch("/", timeout_s=90))
    while "/running" not in site.paths and not fetching.done():
        await asyncio.sleep(0.05)
    started = set(psutil.Process().children(recursive=True)) - before
    fetching.cancel()
    await asyncio.wait([fetching])
    _, left = psutil.wait_procs(started, timeout=2)
    assert started
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


async def test_the_gate_stays_shut_until_the_page_asks_for_the_host(site):
    async with Proxy(Policy([site.host], system_resolve), 1000) as proxy:
        reader, writer = await asyncio.open_connection("127.0.0.1", proxy.url.rpartition(":")[2])
        writer.write(b"\x05\x01\x00" + b"\x05\x01\x00\x03\x09127.0.0.1" + site.port.to_bytes(2))
        await reader.readexactly(2)
        await asyncio.sleep(0.2)
        assert site.connections == 0
        proxy.announce(site.url())
        assert (await reader.readexactly(10))[1] == 0
        writer.close()


async def test_a_price_that_an_outside_style_sheet_strikes_out_is_not_read(site, fetch):
    site.pages["/a.css"] = Reply("p > b:first-child { text-decoration: line-through }", type="text/css")
    site.pages["/pricing"] = (
        '<link rel="stylesheet" href="/a.css"><p>Team costs <b>$12</b> $8.</p><script></script>'
    )

    assert (await fetch("/pricing")).document.text == "Team costs $8."
