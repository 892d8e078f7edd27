"""Running an agent's lookups: web searches, searches of the run's sources, and reads."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

from copydesk.contracts.library import Discovered
from copydesk.contracts.search import DEFAULT_CHARS, MAX_CHARS, SearchQuery, SearchResult
from copydesk.contracts.sources import MAX_PASSAGE_CHARS
from copydesk.contracts.web import host_of
from copydesk.llm.evidence import READ, EvidencePool, Lookup, Lookups
from copydesk.service.library import UNSEEN_PAGES
from copydesk.text import clip

T = TypeVar("T")

_HITS = 6
_CHARS_A_HIT = 1_500
_QUERY_CHARS = 2_000
_LEAST_CHARS = MAX_PASSAGE_CHARS + 200
_SHARED_SHOWN = 80


async def look_up(
    pool: EvidencePool,
    web_searches: Sequence[str],
    searches: Sequence[str],
    reads: Sequence[str],
    *,
    room: int,
) -> Lookups:
    """Run one turn's lookups, whose passages share `room` characters. The web is asked all at once."""
    found = await search_web(pool, web_searches)
    opened = await _all(_open(pool, target) for target in reads)
    for done, query in enumerate(searches):
        found.append(await search(pool, clip(query, 300), chars=room // (len(searches) + len(reads) - done)))
        room -= _size(found[-1])
    # Short pages come whole. What they leave over goes to the long ones, in a second reading.
    pages = [await _read(pool, *each, room // len(reads)) for each in zip(reads, opened, strict=True)]
    long = [at for at, page in enumerate(pages) if "There is more" in page.note]
    spare = room - sum(_size(page) for at, page in enumerate(pages) if at not in long)
    for at in long if len(long) < len(pages) else ():
        pages[at] = await _read(pool, reads[at], opened[at], spare // len(long))
    return await with_shared(pool, [*found, *pages])


async def with_shared(pool: EvidencePool, lookups: Iterable[Lookup]) -> Lookups:
    """These lookups, with what all the run's agents have lately searched for and read on the web."""
    if "web" not in pool.library.services:
        return Lookups(lookups=tuple(lookups))
    catalogue = await pool.library.catalogue()
    pages = [source for source in catalogue.sources.values() if host_of(source.uri)][-_SHARED_SHOWN:]
    return Lookups(
        lookups=tuple(lookups),
        run_searched=tuple(catalogue.searches)[-_SHARED_SHOWN:],
        run_read={page.uri: f"{page.id}: {clip(page.title, 80)}" for page in pages},
    )


async def search_web(pool: EvidencePool, queries: Iterable[str]) -> list[Lookup]:
    """Ask the search engine. No result is fetched."""

    async def one(query: str) -> Lookup:
        if "web" not in pool.library.services:
            return Lookup(asked=query, results=(), note="This run may not search the web.")
        found = await pool.library.discover("web", query)
        return Lookup(asked=query, results=found.results, note=_trouble(found))

    return await _all(map(one, dict.fromkeys(clip(query, 300) for query in queries if query.strip())))


async def search(
    pool: EvidencePool,
    query: str,
    *,
    subject: str = "",
    kinds: Sequence[str] = (),
    hints: str = "",
    limit: int = _HITS,
    chars: int = DEFAULT_CHARS,
) -> Lookup:
    """Search the run's sources. MCP services are asked first, so that their finds are ranked too."""
    asked, library = clip(f"{query} {hints}", _QUERY_CHARS), pool.library
    if not asked:
        return Lookup(asked=query, note="The search has no words.")
    servers = (service for service in library.services if service != "web")
    notes = [_trouble(await library.discover(server, query, UNSEEN_PAGES)) for server in servers]
    chars = max(min(limit * _CHARS_A_HIT, chars, pool.limit_chars // 2), _LEAST_CHARS)
    shown = await library.look(
        SearchQuery(queries=(asked,), subject=clip(subject, 200), chars=chars), kinds=kinds
    )
    matching = [
        [line.id for line in sorted(extract.passages, key=lambda line: -line.score) if line.score > 0]
        for extract in shown.extracts
    ]
    # The limit never takes an extract's best hit.
    hits = [hit for turn in zip_longest(*matching) for hit in turn if hit][
        : max(limit, sum(map(bool, matching)))
    ]
    lookup = await _lookup(pool, query, shown, notes)
    return lookup.model_copy(update={"matches": tuple(hits), "subject": subject})


async def _open(pool: EvidencePool, target: str) -> Discovered | None:
    """Have the page stored, if the target starts with an address."""
    url = target.strip().partition(" ")[0]
    if not host_of(url):
        return None
    return await pool.library.discover(
        "url" if "web" in pool.library.services else "link", url.partition("#")[0]
    )


async def _read(pool: EvidencePool, target: str, opened: Discovered | None, chars: int) -> Lookup:
    """Read a passage's surroundings, a source, or a place in one."""
    asked, notes = READ + target, [_trouble(opened)] if opened else []
    if not target.strip():
        return Lookup(asked=asked, note="That names nothing to read.")
    if opened:
        if not opened.sources:
            return Lookup(asked=asked, note=notes[0])
        target = f"{opened.sources[0][:16]} {target.strip().partition(' ')[2]}"
    elif excerpt := pool.excerpt(target):
        target = excerpt.id
    wanted = SearchQuery(read=(clip(target, 300),), chars=min(max(chars, _LEAST_CHARS), MAX_CHARS))
    lookup = await _lookup(pool, asked, await pool.library.look(wanted), notes)
    return lookup.model_copy(update={"matches": tuple(excerpt.id for excerpt in lookup.excerpts[:_HITS])})


async def _lookup(pool: EvidencePool, asked: str, shown: SearchResult, notes: Sequence[str]) -> Lookup:
    excerpts = await pool.library.read(line.id for extract in shown.extracts for line in extract.passages)
    note = clip("; ".join(filter(None, [*shown.notes, *notes])), 600)
    return Lookup(asked=asked, excerpts=tuple(excerpts.values()), note=note, extracts=shown.extracts)


def _trouble(found: Discovered) -> str:
    return found.withheld or "; ".join(f"{problem.uri}: {problem.cause}" for problem in found.problems)


def _size(lookup: Lookup) -> int:
    return sum(len(extract.text) for extract in lookup.extracts)


async def _all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Run these together. A failure is raised once all have ended, so that none goes on spending."""
    results = []
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results
