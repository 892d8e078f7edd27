"""The passages that an agent sees, under short aliases such as `P3`, and the lookups that add to them."""

import json
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.search import DEFAULT_CHARS, Extract, SearchQuery, SearchResult
from copydesk.contracts.sources import MAX_PASSAGE_CHARS, Excerpt, Source, split_passage_id
from copydesk.service.library import Library
from copydesk.text import clip

READ = "read "
"""Starts a lookup's `asked` when it names a place to read, and is no query."""
_HITS = 6
_CHARS_A_HIT = 1_500
_QUERY_CHARS = 2_000
_LINKS_SHOWN = 4


class Lookup(Contract):
    asked: str
    excerpts: tuple[Excerpt, ...] = ()
    note: str = ""
    extracts: tuple[Extract, ...] = ()
    """How the excerpts belong together, best first. Without them, each stands alone."""
    matches: tuple[str, ...] | None = None
    """The ids of the excerpts that are hits, best first, where others are only their context."""
    subject: str = ""


class Lookups(Message):
    """One turn's lookups. They are stored, so that a redelivered task gives passages the same aliases."""

    lookups: tuple[Lookup, ...]


class EvidencePool:
    def __init__(self, library: Library, limit_chars: int) -> None:
        self.library = library
        self._limit_chars = limit_chars
        self._aliases: dict[str, str] = {}
        self._excerpts: dict[str, Excerpt] = {}
        self._pinned: list[str] = []
        self._kept: list[str] = []
        self._recent: list[tuple[str, ...]] = []
        self._hits: set[str] = set()
        self._owners: dict[str, str] = {}
        self._rival_to: dict[str, set[str]] = {}
        self._outlines: dict[str, str] = {}
        self.history: list[dict[str, Any]] = []
        """Each lookup so far, with the aliases that it found."""

    def pin(self, excerpts: Iterable[Excerpt]) -> None:
        """Add passages that the agent must see in every turn."""
        self._pinned = list(dict.fromkeys([*self._pinned, *map(self._add, excerpts)]))

    def lay_out(self, found: Lookups) -> None:
        """Add the results of lookups.

        The newest are shown first, and each one's best hits before its worst.
        """
        groups = [self._take(lookup) for lookup in found.lookups]
        ranked = (group for turn in zip_longest(*groups) for group in turn if group)
        self._recent = list(dict.fromkeys([*ranked, *self._recent]))
        outlines = {
            each.source_id or "sources": each.text
            for lookup in found.lookups
            for each in lookup.extracts
            if each.kind == "outline"
        }
        self._outlines = outlines or self._outlines

    def keep(self, aliases: Iterable[str]) -> None:
        """Keep these passages in view, using at most two thirds of the limit."""
        room, kept = self._limit_chars * 2 // 3 - sum(map(self._size, self._pinned)), list[tuple[str, ...]]()
        self._kept = list(dict.fromkeys([*(each for each in aliases if each in self._excerpts), *self._kept]))
        for alias in self._kept:
            if (room := room - self._size(alias)) >= 0:
                kept.append((alias,))
        self._recent = list(dict.fromkeys([*kept, *self._recent]))

    def _take(self, lookup: Lookup) -> list[tuple[str, ...]]:
        """Record one lookup's passages, and return their aliases in groups that belong together."""
        excerpts = {each.id: each for each in lookup.excerpts}
        ids = [each.id for each in lookup.excerpts] if lookup.matches is None else lookup.matches
        hits = [self._add(excerpts[each]) for each in ids if each in excerpts]
        self._hits.update(hits)
        self.history.append(
            {"asked": lookup.asked, "found": hits, **({"note": lookup.note} if lookup.note else {})}
        )
        for each in lookup.extracts:
            self._owners[each.source_id] = each.owner
            if each.whose == "rival":
                self._rival_to.setdefault(each.source_id, set()).add(lookup.subject)
        groups = [
            tuple(self._add(excerpts[line.id]) for line in each.passages if line.id in excerpts)
            for each in lookup.extracts
        ]
        return [each for each in groups if each] or [(alias,) for alias in hits]

    @property
    def outlines(self) -> dict[str, str]:
        """The source outlines that the agent last asked for, by source."""
        return self._outlines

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
        """The aliases of the pinned passages, and of as many others as fit the limit."""
        chosen, used = list(self._pinned), sum(self._size(alias) for alias in self._pinned)
        room = max(self._limit_chars - used, self._limit_chars // 4)
        room = max(room - sum(map(len, self._outlines.values())), self._limit_chars // 4)
        seen = set(chosen)
        for group in self._recent:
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

    def shown(self) -> list[dict[str, Any]]:
        """The visible passages, by source and in its order. A table's title stands on its first row."""
        sources: dict[str, list[str]] = {}
        for alias in sorted(self.visible(), key=lambda each: int(each[1:])):
            sources.setdefault(self._excerpts[alias].source.sha256, []).append(alias)
        return [self._source(sorted(aliases, key=self._position)) for aliases in sources.values()]

    def _position(self, alias: str) -> int:
        return split_passage_id(self._excerpts[alias].id)[1] or 0

    def _source(self, aliases: list[str]) -> dict[str, Any]:
        source = self._excerpts[aliases[0]].source
        entry = _describe(source)
        owner = self._owners.get(source.id, self._excerpts[aliases[0]].owner)
        if rivals := sorted(filter(None, self._rival_to.get(source.id, ()))):
            entry["whose"] = f"{owner}'s own document. On {' and '.join(rivals)}, it is a rival's word"
        elif owner:
            entry["whose"] = f"{owner}'s own document. On any other subject, it is a rival's word"
        entry["passages"] = []
        above = None
        for alias in aliases:
            passage = self._excerpts[alias].passage
            fields = _passage(alias, self._excerpts[alias])
            if passage.table and above and (above.table, above.locator) == (passage.table, passage.locator):
                fields.pop("at", None)
            elif passage.table and passage.table.title and not (above and above.table == passage.table):
                fields = {"table": passage.table.title, **fields}
            entry["passages"].append(fields)
            above = passage
        return entry

    async def search(
        self, query: str, *, subject: str = "", kinds: Sequence[str] = (), hints: str = "", limit: int = _HITS
    ) -> Lookup:
        """Search the run's sources.

        Web and MCP services are asked first, so that their finds are ranked too.
        """
        notes = []
        for service in self.library.services:
            found = await self.library.discover(service, query)
            notes += [f"{problem.uri}: {problem.cause}" for problem in found.problems]
        asked = clip(f"{query} {hints}", _QUERY_CHARS)
        if not asked:
            return Lookup(asked=query, note="The search has no words.")
        chars = min(limit * _CHARS_A_HIT, self._chars_a_lookup)
        wanted = SearchQuery(queries=(asked,), subject=clip(subject, 200), chars=chars)
        return await self._lookup(query, await self.library.look(wanted, kinds=kinds), notes, limit, subject)

    async def read(self, target: str, goal: str) -> Lookup:
        """Read a passage's surroundings, a named part of a source, or the parts of a web page that fit
        `goal`.
        """
        asked = READ + target
        excerpt = self.excerpt(target)
        if not target.strip():
            return Lookup(asked=asked, note="That names nothing to read.")
        if not target.startswith(("http://", "https://")):
            wanted = SearchQuery(
                read=(excerpt.id if excerpt else clip(target, 300),), chars=self._chars_a_lookup
            )
            return await self._lookup(asked, await self.library.look(wanted))
        found = await self.library.discover("url" if "web" in self.library.services else "link", target)
        if not found.sources:
            cause = found.problems[0].cause if found.problems else "No source links to that page."
            return Lookup(asked=asked, note=cause)
        wanted = SearchQuery(queries=(clip(goal, _QUERY_CHARS) or target,), chars=self._chars_a_lookup)
        shown = await self.library.look(wanted, only=found.sources)
        if not shown.extracts:
            shown = await self.library.look(
                SearchQuery(read=(f"{found.sources[0][:16]}:2",), chars=wanted.chars)
            )
        return await self._lookup(asked, shown)

    @property
    def _chars_a_lookup(self) -> int:
        return max(min(DEFAULT_CHARS, self._limit_chars // 2), MAX_PASSAGE_CHARS + 200)

    async def _lookup(
        self,
        asked: str,
        shown: SearchResult,
        notes: Sequence[str] = (),
        limit: int | None = None,
        subject: str = "",
    ) -> Lookup:
        """Turn the librarian's answer into a `Lookup`.

        `limit` caps the hits, but keeps each extract's best.
        """
        ids = [line.id for each in shown.extracts for line in each.passages]
        excerpts = await self.library.read(ids)
        matching = [
            [line.id for line in sorted(each.passages, key=lambda line: -line.score) if line.score > 0]
            for each in shown.extracts
        ]
        hits = [each for turn in zip_longest(*matching) for each in turn if each]
        return Lookup(
            asked=asked,
            excerpts=tuple(excerpts.values()),
            note=clip("; ".join([*notes, *shown.notes]), 600),
            extracts=shown.extracts,
            matches=tuple(hits[: max(limit, sum(map(bool, matching)))] if limit else ids),
            subject=subject,
        )

    def _add(self, excerpt: Excerpt) -> str:
        alias = self._aliases.setdefault(excerpt.id, f"P{len(self._aliases) + 1}")
        self._excerpts[alias] = excerpt
        return alias

    def _size(self, alias: str) -> int:
        return len(json.dumps(_passage(alias, self._excerpts[alias]), ensure_ascii=False))


def _describe(source: Source) -> dict[str, Any]:
    return {
        **({"source": source.id} if source.id else {}),
        "title": source.title,
        "uri": clip(source.uri, 200),
        "kind": f"{source.kind} (a syndicated copy)" if source.copy_of else source.kind,
        "published": source.published.isoformat() if source.published else "unknown",
    }


def _passage(alias: str, excerpt: Excerpt) -> dict[str, Any]:
    passage = excerpt.passage
    links = [link.url for link in passage.links if len(link.url) <= 300][:_LINKS_SHOWN]
    fields = {"id": alias, "at": clip(passage.locator, 200), "text": passage.text, "links": links}
    return {name: value for name, value in fields.items() if value}
