"""Following a document's citations to the sources that they mean."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import unquote, urldefrag

from copydesk.contracts.request import SourceRef, Statement
from copydesk.readers import Unreadable, read_document
from copydesk.statements.bibliography import DESCRIBED
from copydesk.statements.described import Cover, meant_by
from copydesk.text import clip

_OPENING_PASSAGES = 12


class Nowhere(Exception):
    """A citation leads to no source. The message says why, as a whole sentence."""


class Links:
    """Among the sources that were given. The pages that the document links to are added to `refs`."""

    def __init__(self, given: Sequence[SourceRef], opened: Callable[[SourceRef], Cover]) -> None:
        """`opened` gives a file's cover once it is read, as `cover_of` does."""
        self._given = given
        self._opened = cache(opened)
        self.refs = [*given]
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
        if target.startswith(("http://", "https://")):
            return self._page(target)
        return [self._file(unquote(target).replace("\0", ""))]

    def _page(self, url: str) -> list[str]:
        if copies := self._copies(url):
            return copies
        if all(each.url != url for each in self.refs):
            try:
                self.refs.append(SourceRef(url=url))
            except ValueError as error:
                raise Nowhere(f"It cites {clip(url, 80)}, which is no address that can be opened.") from error
        return [url]

    def _copies(self, url: str) -> list[str]:
        """A folder with a public address is a copy of that site, and its files are the pages."""
        whole, pages = [], []
        for each in (each for each in self._given if each.public_url):
            site, name = str(each.public_url).rstrip("/"), each.name or str(each.url)
            if url.rstrip("/") == site:
                whole.append(name)
            elif url.startswith(f"{site}/"):
                wanted = _page_name(unquote(url.removeprefix(site).partition("?")[0]))
                pages += [name] if f"/{_page_name(name)}".endswith(f"/{wanted}") else []
        return whole or sorted(pages, key=len)[:1]

    def _file(self, written: str) -> str:
        named = [str(each.name) for each in self._given if f"/{each.name}".endswith(f"/{written}")]
        if len(named) != 1:
            raise Nowhere(f"It cites {clip(written, 200)}, and there is no such source.")
        return named[0]

    def _described(self, reference: str) -> list[str]:
        """By names and given titles first, since reading every file takes long."""
        files = [each for each in self._given if each.upload or each.text is not None]
        for look in (named_cover, self._opened):
            if meant := meant_by(reference, [*map(look, files)]):
                return meant
        raise Nowhere(f"It cites “{clip(reference, 120)}”, and no source that was given is known to be that.")


def _page_name(path: str) -> str:
    return re.sub(r"(?i)/?(?:index|readme)$", "", re.sub(r"\.[A-Za-z]{2,5}$", "", path.strip("/")))


def named_cover(source: SourceRef) -> Cover:
    name = str(source.name)
    return Cover(name, (PurePosixPath(name).stem, source.title or ""), str(source.published or ""))


def cover_of(source: SourceRef, data: bytes) -> Cover:
    cover = named_cover(source)
    try:
        document = read_document(cover.name, data)
    except Unreadable:
        return cover
    opening = " ".join(each.text[:300] for each in document.passages[:_OPENING_PASSAGES])
    return Cover(
        cover.name, (*cover.titles, document.title), f"{cover.opening} {document.published} {opening}"
    )
