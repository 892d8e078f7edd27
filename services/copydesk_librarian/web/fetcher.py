"""From a URL to a document that can be evidence."""

import asyncio
import codecs
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from email.message import Message
from pathlib import Path, PurePosixPath
from typing import Self

import httpx

from copydesk.contracts.sources import MAX_FILE_BYTES, Document
from copydesk.contracts.web import WebFilters
from copydesk.readers import Unreadable
from copydesk.sources.hosts import is_on_listed_host
from copydesk_librarian.web import page_checks as page_checks
from copydesk_librarian.web.addresses import FetchFailed, Policy, Resolve, system_resolve, web_url
from copydesk_librarian.web.browser import Renderer
from copydesk_librarian.web.downloads import Download, Downloader, Visit

Read = Callable[[str, bytes, str | None, str], Awaitable[Document]]
"""Takes a name, the bytes, the `Content-Type` and the base URL. Raises `Unreadable`."""

MAX_REFRESHES = 3
_CONSENT = re.compile(r"[/.](?:consent|cookie-?wall)[/.?]", re.IGNORECASE)
_HOME = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?)?(?:/(?:index|default|home)(?:\.\w+)?)?/?", re.IGNORECASE)


@dataclass(frozen=True)
class Page:
    url: str
    """Where the redirects ended."""
    document: Document
    data: bytes = field(default=b"", repr=False)
    """Of a file. A web page has none."""
    open_web: bool = False
    """Whether neither the address asked for nor the final one is on a listed private host."""


class Fetcher:
    def __init__(
        self,
        read: Read,
        *,
        allow_hosts: Iterable[str] = (),
        host_interval_s: float = 1.0,
        timeout_s: float = 30.0,
        chromium: str | Path | None = None,
        max_bytes: int = MAX_FILE_BYTES,
        resolve: Resolve = system_resolve,
        contact: str = "",
        proxy: str | None = None,
    ) -> None:
        self._read = read
        self._allow_hosts = tuple(allow_hosts)
        policy = Policy(self._allow_hosts, resolve, proxy)
        self._downloader = Downloader(
            policy, host_interval_s=host_interval_s, timeout_s=timeout_s, max_bytes=max_bytes, contact=contact
        )
        self._renderer = Renderer(
            policy,
            self._downloader,
            chromium=str(chromium) if chromium else None,
            timeout_s=timeout_s,
            max_bytes=max_bytes,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._downloader.close()

    async def fetch(self, url: str, filters: WebFilters | None = None) -> Page:
        """Raises `FetchFailed` for anything that is not the page's own content, or that `filters` refuse."""
        visit = Visit(filters or WebFilters())
        page = await self._visit(web_url(url), visit)
        dates = filter(None, [page.document.published, page.document.updated])
        visit.check(web_url(page.url), max(dates, default=None))
        return replace(
            page, open_web=not any(is_on_listed_host(each, self._allow_hosts) for each in (url, page.url))
        )

    async def _visit(self, asked: httpx.URL, visit: Visit) -> Page:
        address = asked
        for _ in range(MAX_REFRESHES + 1):
            download = await self._downloader.download(address, visit)
            if _is_sent_home(asked, download.url):
                raise FetchFailed(f"the page is gone: the site sends its visitors to {download.url}")
            if not _is_html(download):
                return await self._file(download)
            markup = await asyncio.to_thread(page_checks.inspect, download.data, download.url.path)
            address = web_url(markup.refresh, download.url) if markup.refresh else download.url
            if address == download.url:
                page = await self._page(download, markup)
                detour = _CONSENT.search(page.url) and not _CONSENT.search(str(asked))
                if detour or page_checks.asks_consent(page.document, markup):
                    raise FetchFailed("the site showed a consent wall instead of its content")
                return page
        raise FetchFailed(f"the page forwarded to another more than {MAX_REFRESHES} times")

    async def _file(self, download: Download) -> Page:
        media_type = download.headers.get("content-type")
        try:
            document = await self._read(_name(download), download.data, media_type, str(download.url))
        except Unreadable as error:
            raise FetchFailed(str(error)) from None
        if not document.passages:
            raise FetchFailed("the file is empty")
        if (media_type or "").startswith("text/plain") and (cause := page_checks.wall(document)):
            raise FetchFailed(cause)
        return Page(str(download.url), document, download.data)

    async def _page(self, download: Download, markup: page_checks.Markup) -> Page:
        content_type = download.headers.get("content-type", "").partition(";")
        media_type = "text/html" + "".join(content_type[1:])
        document, emptiness = await self._html(download.url, download.data, media_type, markup.title)
        if markup.needs_script:
            try:
                rendering = await self._renderer.render(download.url)
                html = codecs.BOM_UTF8 + rendering.html
                rendered, cause = await self._html(rendering.url, html, "text/html; charset=utf-8", "")
                if cause:
                    raise FetchFailed("it stayed empty in the browser")
            except FetchFailed as failure:
                if emptiness:
                    raise FetchFailed(f"the page is empty without JavaScript: {failure.cause}") from None
                warning = f"read without JavaScript, so parts may be missing or out of date: {failure.cause}"
                return Page(str(download.url), _warned(document, warning))
            return Page(str(rendering.url), _warned(rendered, *rendering.warnings))
        if emptiness:
            raise FetchFailed(emptiness)
        return Page(str(download.url), document)

    async def _html(self, url: httpx.URL, data: bytes, media_type: str, title: str) -> tuple[Document, str]:
        """The document, and the cause if it is empty. A block page raises, and is never rendered."""
        try:
            document = await self._read(f"{url.host}.html", data, media_type, str(url))
            emptiness = "the page is empty" if page_checks.is_empty(document) else ""
        except Unreadable as error:
            document, emptiness = (
                Document(title=title, passages=()),
                f"the page is empty or unreadable: {error}",
            )
        if cause := page_checks.wall(document):
            raise FetchFailed(cause)
        return document, emptiness


def _is_sent_home(asked: httpx.URL, final: httpx.URL) -> bool:
    """Whether a link to a page ended at a home page. `/docs` may well lead to the home of a `docs.` host."""
    if not _HOME.fullmatch(final.path) or final.query or _HOME.fullmatch(asked.path):
        return False
    same_site = asked.host.removeprefix("www.") == final.host.removeprefix("www.")
    return same_site or "/" in asked.path.strip("/")


def _warned(document: Document, *warnings: str) -> Document:
    return document.model_copy(update={"warnings": (*document.warnings, *warnings)})


def _is_html(download: Download) -> bool:
    start = download.data[:1024].removeprefix(codecs.BOM_UTF8).lstrip().lower()
    if start.startswith((b"%pdf-", b"pk\x03\x04")):
        return False
    labelled = "html" in download.headers.get("content-type", "").partition(";")[0].lower()
    return labelled or start.startswith((b"<!doctype html", b"<html"))


def _name(download: Download) -> str:
    header = Message()
    header["content-disposition"] = download.headers.get("content-disposition", "")
    return PurePosixPath(header.get_filename() or download.url.path).name or download.url.host
