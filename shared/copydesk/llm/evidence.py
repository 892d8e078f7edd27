"""The passages that an agent sees, under short aliases such as `P3`. Each is shown to it once."""

import json
from collections.abc import Iterable
from itertools import zip_longest
from math import inf
from typing import Any

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.search import Extract
from copydesk.contracts.sources import Excerpt, Passage, Source, split_passage_id
from copydesk.contracts.versions import version_in
from copydesk.contracts.web import WebResult, host_of
from copydesk.service.library import Library
from copydesk.sources.owners import site_owner
from copydesk.text import clip

READ = "read "
"""Starts a lookup's `asked` when it names a place to read, and is no query."""
_LINKS_SHOWN = 6


class Lookup(Contract):
    asked: str
    excerpts: tuple[Excerpt, ...] = ()
    note: str = ""
    extracts: tuple[Extract, ...] = ()
    """How the excerpts belong together, best first. Without them, each stands alone."""
    matches: tuple[str, ...] | None = None
    """The ids of the excerpts that are hits, best first, where others are only their context."""
    subject: str = ""
    results: tuple[WebResult, ...] | None = None
    """Set for a web search."""


class Lookups(Message):
    """One turn's lookups. They are stored, so that a redelivered task gives passages the same aliases."""

    lookups: tuple[Lookup, ...]
    run_searched: tuple[str, ...] = ()
    """The web searches that any agent of the run had made by then."""
    run_read: dict[str, str] = {}  # noqa: RUF012
    """Likewise the pages that had been read: each one's id and title, by its address."""


class EvidencePool:
    def __init__(self, library: Library, limit_chars: int) -> None:
        self.library = library
        self.limit_chars = limit_chars
        self._aliases: dict[str, str] = {}
        self._excerpts: dict[str, Excerpt] = {}
        self._pinned: list[str] = []
        self._waiting: list[tuple[str, ...]] = []
        self._shown: set[str] = set()
        self._mentioned: set[str] = set()
        """The addresses and web queries that the agent has been shown."""
        self._hits: set[str] = set()
        self._owners: dict[str, str] = {}
        self._rival_to: dict[str, set[str]] = {}
        self._outlines: dict[str, str] = {}
        self._web: list[Lookup] = []
        self._shared = Lookups(lookups=())
        self.history: list[dict[str, Any]] = []
        """The lookups in the run's sources that are yet to be shown, with the aliases that they found."""
        self.searches: list[str] = []
        """Every query that has been run."""
        self.shown_chars = 0
        self.opening_chars = 0
        """How many of those it was shown before it looked anything up."""

    def pin(self, excerpts: Iterable[Excerpt]) -> None:
        """Add passages that the agent must see, whatever their size."""
        self._pinned = list(dict.fromkeys([*self._pinned, *map(self._add, excerpts)]))

    def lay_out(self, found: Lookups) -> None:
        """Add the results of lookups. If not all fit, the newest win, and each one's best hits."""
        self._web += [lookup for lookup in found.lookups if lookup.results is not None]
        groups = [self._take(lookup) for lookup in found.lookups if lookup.results is None]
        ranked = (group for turn in zip_longest(*groups) for group in turn if group)
        self._waiting = list(dict.fromkeys([*ranked, *self._waiting]))
        self._outlines |= {
            extract.source_id or "sources": extract.text
            for lookup in found.lookups
            for extract in lookup.extracts
            if extract.kind == "outline"
        }
        self.searches += [lookup.asked for lookup in found.lookups if not lookup.asked.startswith(READ)]
        self._shared = found

    def take_new(self, *, with_lookups: bool = True) -> dict[str, Any]:
        """The sections of a prompt for all that the agent has not yet seen, which then counts as shown."""
        visible = self.visible()
        sections = {
            "web_results": [self._web_search(lookup) for lookup in self._web],
            "lookups": self.history if with_lookups else [],
            "outlines": self._outlines,
            "sources": self._by_source(visible),
            "colleagues_searched": self._unmentioned(self._shared.run_searched),
            "colleagues_read": [
                {"uri": uri, "source": self._shared.run_read[uri]}
                for uri in self._unmentioned(self._shared.run_read)
            ],
        }
        self._shown.update(visible)
        self._web, self.history, self._outlines, self._pinned, self._waiting = [], [], {}, [], []
        self.shown_chars += len(json.dumps(sections, ensure_ascii=False, default=str))
        self.opening_chars = self.opening_chars or self.shown_chars
        return sections

    def _unmentioned(self, texts: Iterable[str]) -> list[str]:
        new = [text for text in dict.fromkeys(texts) if text not in self._mentioned]
        self._mentioned.update(new)
        return new

    def _web_search(self, lookup: Lookup) -> dict[str, Any]:
        self._mentioned.add(lookup.asked)
        results = [
            _filled(
                url=result.url,
                title=result.title,
                date=result.published,
                version=version_in(result.url),
                site_of=site_owner(result.url, self.library.subjects, self.library.official_sites),
                snippet=result.snippet,
            )
            if self._unmentioned([f"{result.url}: {result.snippet}"])
            else {"url": result.url}
            for result in lookup.results or ()
        ]
        return _filled(
            query=lookup.asked, results=results, note=lookup.note or ("" if results else "No results.")
        )

    def _take(self, lookup: Lookup) -> list[tuple[str, ...]]:
        """Record one lookup's passages, and return their aliases in groups that belong together."""
        excerpts = {excerpt.id: excerpt for excerpt in lookup.excerpts}
        ids = [excerpt.id for excerpt in lookup.excerpts] if lookup.matches is None else lookup.matches
        hits = [self._add(excerpts[each]) for each in ids if each in excerpts]
        self._hits.update(hits)
        more = len(excerpts) - len(hits) if lookup.asked.startswith(READ) else 0
        self.history.append(
            {"asked": lookup.asked, "found": hits, **_filled(also_shown=more, note=lookup.note)}
        )
        for extract in lookup.extracts:
            self._owners[extract.source_id] = extract.owner
            if extract.whose == "rival":
                self._rival_to.setdefault(extract.source_id, set()).add(lookup.subject)
        groups = [
            tuple(self._add(excerpts[line.id]) for line in each.passages if line.id in excerpts)
            for each in lookup.extracts
        ]
        return [each for each in groups if each] or [(alias,) for alias in hits]

    @property
    def aliases(self) -> list[str]:
        return list(self._excerpts)

    def containing(self, text: str) -> list[str]:
        return [alias for alias, excerpt in self._excerpts.items() if text in excerpt.passage.text]

    def alias(self, passage_id: str) -> str:
        return self._aliases.get(passage_id, "missing")

    def excerpt(self, alias: str) -> Excerpt | None:
        return self._excerpts.get(alias.strip().strip("[]").upper())

    def passage_id(self, alias: str) -> str:
        """Translate an alias back to its passage's id.

        An invented alias gives an id that a rule will fail.
        """
        excerpt = self.excerpt(alias)
        return excerpt.id if excerpt else f"unknown:{clip(alias, 80)}"

    def visible(self) -> list[str]:
        """The aliases that are shown next: the pinned ones, and as many others as fit the limit.

        What the agent looked up itself was asked for within a size, and so is shown whole.
        """
        chosen = [alias for alias in self._pinned if alias not in self._shown]
        taken = sum(map(self._size, chosen)) + sum(map(len, self._outlines.values()))
        room = inf if self.shown_chars else max(self.limit_chars - taken, self.limit_chars // 4)
        seen = self._shown.union(chosen)
        for group in self._waiting:
            new = [alias for alias in group if alias not in seen]
            # A table that does not fit whole gives the rows that were hits.
            if sum(map(self._size, new)) > room:
                new = [alias for alias in new if alias in self._hits]
            for alias in new:
                if (size := self._size(alias)) <= room:
                    chosen.append(alias)
                    seen.add(alias)
                    room -= size
        return chosen

    def _by_source(self, aliases: list[str]) -> list[dict[str, Any]]:
        """Passages by source and in its order. A place or a table's title stands on its first passage."""
        sources: dict[str, list[str]] = {}
        for alias in sorted(aliases, key=lambda each: int(each[1:])):
            sources.setdefault(self._excerpts[alias].source.sha256, []).append(alias)
        return [self._source(sorted(own, key=self._position)) for own in sources.values()]

    def _position(self, alias: str) -> int:
        return split_passage_id(self._excerpts[alias].id)[1] or 0

    def _source(self, aliases: list[str]) -> dict[str, Any]:
        source = self._excerpts[aliases[0]].source
        entry = _describe(source)
        self._mentioned.add(source.uri)
        owner = self._owners.get(source.id, self._excerpts[aliases[0]].owner)
        if rivals := sorted(filter(None, self._rival_to.get(source.id, ()))):
            entry["whose"] = f"{owner}'s own document. On {' and '.join(rivals)}, it is a rival's word"
        elif owner:
            entry["whose"] = f"{owner}'s own document. On any other subject, it is a rival's word"
        elif host_of(source.uri) and self.library.official_sites:
            entry["whose"] = (
                "Not on any one subject's own site. Only its address and text can show who wrote it"
            )
        entry["passages"] = []
        above = None
        for alias in aliases:
            passage = self._excerpts[alias].passage
            fields = _passage(alias, self._excerpts[alias])
            fields |= _filled(links=self._unmentioned(_links(passage)))
            if above and (above.table, above.locator) == (passage.table, passage.locator):
                fields.pop("at", None)
            elif above and above.locator and not passage.locator:
                fields["at"] = "no heading"
            elif passage.table and passage.table.title and not (above and above.table == passage.table):
                fields = {"table": passage.table.title, **fields}
            entry["passages"].append(fields)
            above = passage
        return entry

    def _add(self, excerpt: Excerpt) -> str:
        alias = self._aliases.setdefault(excerpt.id, f"P{len(self._aliases) + 1}")
        self._excerpts[alias] = excerpt
        return alias

    def _size(self, alias: str) -> int:
        return len(json.dumps(_passage(alias, self._excerpts[alias]), ensure_ascii=False))


def _describe(source: Source) -> dict[str, Any]:
    return _filled(
        source=source.id,
        title=source.title,
        uri=clip(source.uri, 200),
        kind=f"{source.kind} (a syndicated copy)" if source.copy_of else source.kind,
        published=source.published or "unknown",
        updated=source.updated,
        fetched=host_of(source.uri) and source.retrieved_at.date(),
        version=source.version,
        superseded_by=source.superseded_by,
    )


def _passage(alias: str, excerpt: Excerpt) -> dict[str, Any]:
    return _filled(id=alias, at=clip(excerpt.passage.locator, 200), text=excerpt.passage.text)


def _links(passage: Passage) -> list[str]:
    """The first few addresses in running text, and all of them in a list of contents."""
    urls = [link.url for link in passage.links if len(link.url) <= 300]
    is_contents = 2 * sum(len(link.text) for link in passage.links) > len(passage.text)
    return urls if is_contents else urls[:_LINKS_SHOWN]


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
