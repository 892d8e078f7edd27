"""Following a document's citations to the sources that they mean."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urldefrag

from copydesk.checking.bibliography import DESCRIBED
from copydesk.checking.document import CheckedDocument, DocumentClaim
from copydesk.contracts.request import SourceRef
from copydesk.readers import Unreadable, read_document
from copydesk.text import clip, terms

_OPENING_PASSAGES = 12


class BrokenCitation(Exception):
    """A citation leads to no source. The message says why, as a whole sentence."""


class SourceSummary(NamedTuple):
    name: str
    titles: tuple[str, ...]
    """Its file's name, and any title that it has."""
    opening: str = ""
    """Its date and first words, where authors stand."""


class Links:
    """Resolves citations among the given sources. The web pages that they link to are added to `refs`."""

    def __init__(self, given: Sequence[SourceRef], opened: Callable[[SourceRef], SourceSummary]) -> None:
        """`opened` reads a source and summarises it, as `summary_of` does."""
        self._given = given
        self._opened = cache(opened)
        self.refs = [*given]
        self._known: dict[str, list[str] | BrokenCitation] = {}

    def resolve(self, document: CheckedDocument) -> CheckedDocument:
        """Replace each claim's citations with the names of the sources that they lead to."""
        return document.model_copy(update={"claims": tuple(map(self._resolve_claim, document.claims))})

    def _resolve_claim(self, claim: DocumentClaim) -> DocumentClaim:
        names, broken = [], [*claim.broken]
        for link in claim.links:
            if link not in self._known:
                try:
                    self._known[link] = self._follow(link)
                except BrokenCitation as why:
                    self._known[link] = why
            if isinstance(found := self._known[link], BrokenCitation):
                broken.append(str(found))
            else:
                names += found
        return claim.model_copy(update={"links": tuple(dict.fromkeys(names)), "broken": tuple(broken)})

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
        if all(ref.url != url for ref in self.refs):
            try:
                self.refs.append(SourceRef(url=url))
            except ValueError as error:
                raise BrokenCitation(
                    f"It cites {clip(url, 80)}, which is no address that can be opened."
                ) from error
        return [url]

    def _copies(self, url: str) -> list[str]:
        """Find local copies of a URL. A folder with a public address counts as a copy of that site."""
        whole, pages = [], []
        for ref in (each for each in self._given if each.public_url):
            site, name = str(ref.public_url).rstrip("/"), ref.name or str(ref.url)
            if url.rstrip("/") == site:
                whole.append(name)
            elif url.startswith(f"{site}/"):
                wanted = _page_name(unquote(url.removeprefix(site).partition("?")[0]))
                pages += [name] if f"/{_page_name(name)}".endswith(f"/{wanted}") else []
        return whole or sorted(pages, key=len)[:1]

    def _file(self, written: str) -> str:
        named = [str(ref.name) for ref in self._given if f"/{ref.name}".endswith(f"/{written}")]
        if len(named) != 1:
            raise BrokenCitation(f"It cites {clip(written, 200)}, and there is no such source.")
        return named[0]

    def _described(self, reference: str) -> list[str]:
        """Find the source that a reference describes. Names and titles are tried before any file is read."""
        files = [ref for ref in self._given if ref.upload or ref.text is not None]
        for look in (summary_from_name, self._opened):
            if meant := match_reference(reference, [*map(look, files)]):
                return meant
        raise BrokenCitation(
            f"It cites “{clip(reference, 120)}”, and no source that was given is known to be that."
        )


def _page_name(path: str) -> str:
    return re.sub(r"(?i)/?(?:index|readme)$", "", re.sub(r"\.[A-Za-z]{2,5}$", "", path.strip("/")))


def summary_from_name(source: SourceRef) -> SourceSummary:
    name = str(source.name)
    return SourceSummary(name, (PurePosixPath(name).stem, source.title or ""), str(source.published or ""))


def summary_of(source: SourceRef, data: bytes) -> SourceSummary:
    cover = summary_from_name(source)
    try:
        document = read_document(cover.name, data)
    except Unreadable:
        return cover
    opening = " ".join(passage.text[:300] for passage in document.passages[:_OPENING_PASSAGES])
    return SourceSummary(
        cover.name, (*cover.titles, document.title), f"{cover.opening} {document.published} {opening}"
    )


_YEAR = re.compile(r"(?:19|20)\d\d")
_PAGES = re.compile(r"\b(?:pp?\.|pages?|at) ?\d+(?:[-–]\d+)?")
_MOSTLY = 0.75
_SAYS_NOTHING = frozenset(terms("see et al form pdf final copy"))


def match_reference(reference: str, covers: Sequence[SourceSummary]) -> list[str]:
    """Name the one source that fits an author, year or title best. With a tie, name none."""
    said = _words(_PAGES.sub("", reference))
    fits = sorted(((_fit(said, summary), summary.name) for summary in covers), reverse=True)
    is_clear = fits and fits[0][0] and (len(fits) == 1 or fits[0][0] > fits[1][0])
    return [fits[0][1]] if is_clear else []


def _fit(said: set[str], cover: SourceSummary) -> int:
    """Score a source: 0 unless the reference has most of its title, or it has most of the reference."""
    titles = [*map(_words, cover.titles)]
    known = _words(cover.opening).union(*titles)
    years, titled_years = _years(said), _years(set().union(*titles))
    if years and titled_years and not years & titled_years:
        return 0
    has_title = any(len(each) > 1 and len(each & said) >= _MOSTLY * len(each) for each in titles)
    on_cover = len(said) > 1 and len(said & known) >= _MOSTLY * len(said) and years <= known
    return len(said & known) + sum(len(said & each) for each in titles) if has_title or on_cover else 0


def _words(text: str) -> set[str]:
    """Split a text into search terms, taking `smith2021` and `10K` as two each."""
    return set(terms(re.sub(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", text))) - _SAYS_NOTHING


def _years(words: set[str]) -> set[str]:
    return set(filter(_YEAR.fullmatch, words))
