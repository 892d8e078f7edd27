"""A web site on a loopback port.

with Site({"/": article("Title", "Text."), "/old": redirect("/"), **pricing_pages()}) as site:
    site.url("/old")      # to fetch it, allow site.host
    site.searxng(["/"])   # then site.url() is a SearXNG address
    site.paths            # what was asked for, in order
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    body: object = b""
    """Text, bytes, or an iterable of bytes that is sent piece by piece."""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    at: float


def article(title, *paragraphs, published=None, links=None):
    date = f'<meta property="article:published_time" content="{published}">' if published else ""
    body = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    body += "".join(f'<p>See <a href="{url}">{escape(text)}</a>.</p>' for text, url in (links or {}).items())
    head = f"<head><title>{escape(title)}</title>{date}</head>"
    return f"<!doctype html><html>{head}<body><h1>{escape(title)}</h1>{body}</body></html>"


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def as_json(value, status=200):
    return Reply(json.dumps(value), status, "application/json")


def robots(*disallowed):
    return Reply("User-agent: *\n" + "".join(f"Disallow: {each}\n" for each in disallowed), type="text/plain")


def block_page(status=200):
    """A bot check that is sent as a success, as many are."""
    page = article("Just a moment...", "Verify you are human by completing the action below.")
    return Reply(page, status)


def pricing_pages(path="/pricing", product="Acme Queue", prices=None):
    """A page whose plans are in the HTML and whose prices arrive by script, and the data it loads."""
    prices = prices or {"Starter": "$19", "Team": "$49"}
    cards = "".join(
        f"<section><h2>{escape(plan)}</h2><p>The {escape(product)} {escape(plan)} plan costs "
        f'<span class="price" data-plan="{escape(plan)}"></span> per month.</p></section>'
        for plan in prices
    )
    page = f"""<!doctype html><html><head><title>{escape(product)} pricing</title></head><body>
        <h1>{escape(product)} pricing</h1><p>Every plan includes support by email.</p>{cards}
        <script>fetch("{path}.json").then(reply => reply.json()).then(prices => {{
          for (const slot of document.querySelectorAll(".price")) slot.append(prices[slot.dataset.plan]);
        }})</script></body></html>"""
    return {path: page, f"{path}.json": as_json(prices)}


class Site:
    """`pages` maps a path to HTML, a `Reply`, or a function from a `Request` to either."""

    def __init__(self, pages=None, tls=None):
        self.pages = dict(pages or {})
        self.requests = []
        self.connections = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        """The entry for COPYDESK_ALLOW_HOSTS."""

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path=""):
        return f"http://{self.host}{path}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def searxng(self, results, unresponsive=()):
        """Answers `/search` with these paths or URLs, or with those that a function gives for the query."""

        def answer(request):
            if request.query.get("format") != "json":
                return Reply(status=403)
            found = results(request.query["q"]) if callable(results) else results
            hits = [
                {
                    "url": self.url(each) if each.startswith("/") else each,
                    "title": each,
                    "content": "A snippet.",
                }
                for each in found
            ]
            return as_json(
                {"results": hits, "unresponsive_engines": [[each, "timeout"] for each in unresponsive]}
            )

        self.pages["/search"] = answer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        self.server.site.connections += 1
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        site, target = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(target.query))
        request = Request(self.command, target.path, query, self.headers, body, time.monotonic())
        site.requests.append(request)
        reply = site.pages.get(target.path, Reply("Not found", 404))
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": reply.type,
            "Connection": "close",
            **length,
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = True
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass
