"""Following a document's citations to the sources that they mean."""

import contextlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urldefrag

from copydesk.contracts.request import SourceRef, Statement
from copydesk.readers import Unreadable, read_document
from copydesk.statements.bibliography import DESCRIBED
from copydesk.statements.described import Cover, meant_by
from copydesk.text import clip
from copydesk_cli.inputs import requests as r

_OPENING_PASSAGES = 12


class Nowhere(Exception):
    """A citation leads to no source. The message says why, as a whole sentence."""


class Links:
    """A document is no evidence for itself. What it links to is added to `sources`."""

    def __init__(self, document: Path, sources: Sequence[r.Local]) -> None:
        self._document = document.resolve()
        self._given = [each for each in sources if not (each.path and each.path.samefile(document))]
        self._by_path = {each.path.resolve(): each for each in self._given if each.path}
        self.sources = [*self._given]
        self._known: dict[str, list[str] | Nowhere] = {}

    def followed(self, statement: Statement) -> Statement:
        """With the names of sources in place of its links."""
        names, broken = [], [*statement.broken]
        for link in statement.links:
            if link not in self._known:
                try:
                    self._known[link] = self._follow(link)
                except Nowhere as why:
                    self._known[link] = why
            if isinstance(found := self._known[link], Nowhere):
                broken.append(str(found))
            else:
                names += found
        return statement.model_copy(update={"links": tuple(dict.fromkeys(names)), "broken": tuple(broken)})

    def _follow(self, link: str) -> list[str]:
        if link.startswith(DESCRIBED):
            return self._described(link.removeprefix(DESCRIBED))
        target = urldefrag(link).url if "[" not in link else link
        return self._page(target) if target.startswith(("http://", "https://")) else [self._file(target)]

    def _page(self, url: str) -> list[str]:
        if copies := self._copies(url):
            return copies
        if all(each.ref.url != url for each in self.sources):
            try:
                self.sources.append(r.Local(SourceRef(url=url)))
            except ValueError as error:
                raise Nowhere(f"It cites {clip(url, 80)}, which is no address that can be opened.") from error
        return [url]

    def _copies(self, url: str) -> list[str]:
        """A folder with a public address is a copy of that site, and its files are the pages."""
        whole, pages = [], []
        for each in (each for each in self._given if each.ref.public_url):
            site, name = str(each.ref.public_url).rstrip("/"), each.ref.name or str(each.ref.url)
            if url.rstrip("/") == site:
                whole.append(name)
            elif url.startswith(f"{site}/"):
                wanted = _page_name(unquote(url.removeprefix(site).partition("?")[0]))
                pages += [name] if f"/{_page_name(name)}".endswith(f"/{wanted}") else []
        return whole or sorted(pages, key=len)[:1]

    def _file(self, target: str) -> str:
        """Anyone may have written the link, so it opens no hidden file, and none outside the folder."""
        folder, written = self._document.parent, unquote(target).replace("\0", "")
        with contextlib.suppress(OSError):
            path = (folder / written).resolve()
            if path in self._by_path:
                return str(self._by_path[path].ref.name)
            name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
            if name and path.is_file() and path != self._document and "/." not in f"/{name}":
                self._by_path[path] = r.local_file(path, name)
                self.sources.append(self._by_path[path])
                return name
            if not name:
                raise Nowhere("It cites a file outside the document's folder. Give that file with --source.")
        named = [str(each.ref.name) for each in self._given if f"/{each.ref.name}".endswith(f"/{written}")]
        if len(named) != 1:
            raise Nowhere(f"It cites {clip(written, 200)}, and there is no such source.")
        return named[0]

    def _described(self, reference: str) -> list[str]:
        """By names and given titles first, since reading every file takes long."""
        files = [each for each in self._given if each.path]
        for look in (_named, _opened):
            if meant := meant_by(reference, [*map(look, files)]):
                return meant
        raise Nowhere(f"It cites “{clip(reference, 120)}”, and no source that was given is known to be that.")


def _page_name(path: str) -> str:
    return re.sub(r"(?i)/?(?:index|readme)$", "", re.sub(r"\.[A-Za-z]{2,5}$", "", path.strip("/")))


def _named(source: r.Local) -> Cover:
    name = str(source.ref.name)
    return Cover(name, (PurePosixPath(name).stem, source.ref.title or ""), str(source.ref.published or ""))


@cache
def _opened(source: r.Local) -> Cover:
    cover = _named(source)
    try:
        document = read_document(cover.name, source.path.read_bytes() if source.path else b"")
    except (Unreadable, OSError):
        return cover
    opening = " ".join(each.text[:300] for each in document.passages[:_OPENING_PASSAGES])
    return Cover(
        cover.name, (*cover.titles, document.title), f"{cover.opening} {document.published} {opening}"
    )
