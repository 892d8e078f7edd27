"""The passages in front of an agent, under short aliases, and the lookups that bring more."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from copydesk.bus.library import Library
from copydesk.contracts.base import Contract, Message
from copydesk.contracts.sources import Excerpt
from copydesk.text import clip

_HITS = 6
_LINKS_SHOWN = 4


class Lookup(Contract):
    asked: str
    excerpts: tuple[Excerpt, ...] = ()
    note: str = ""


class Lookups(Message):
    """Stored, so that a redelivered task sees the same passages under the same aliases."""

    lookups: tuple[Lookup, ...]


class EvidencePool:
    def __init__(self, library: Library, limit_chars: int) -> None:
        self.library = library
        self._limit_chars = limit_chars
        self._aliases: dict[str, str] = {}
        self._excerpts: dict[str, Excerpt] = {}
        self._pinned: list[str] = []
        self._recent: list[str] = []
        self.history: list[dict[str, Any]] = []
        """Each lookup so far, with the aliases that it found."""

    def pin(self, excerpts: Iterable[Excerpt]) -> None:
        """Passages that the agent must see in every turn."""
        self._pinned = list(dict.fromkeys([*self._pinned, *map(self._add, excerpts)]))

    def lay_out(self, found: Lookups) -> None:
        """The newest lookups come first, and each one's best hits before any one's worst."""
        aliases = [[self._add(each) for each in lookup.excerpts] for lookup in found.lookups]
        ranked = sorted(
            ((rank, alias) for each in aliases for rank, alias in enumerate(each)), key=lambda r: r[0]
        )
        self._recent = list(dict.fromkeys([*(alias for _, alias in ranked), *self._recent]))
        for lookup, hits in zip(found.lookups, aliases, strict=True):
            self.history.append(
                {"asked": lookup.asked, "found": hits, **({"note": lookup.note} if lookup.note else {})}
            )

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
        """An alias that the model made up stays recognisable, so that a rule can fail it."""
        excerpt = self.excerpt(alias)
        return excerpt.id if excerpt else f"unknown:{clip(alias, 80)}"

    def visible(self) -> list[str]:
        """The aliases of the pinned passages, and of as many others as fit the limit."""
        chosen, used = list(self._pinned), sum(self._size(alias) for alias in self._pinned)
        room = max(self._limit_chars - used, self._limit_chars // 4)
        for alias in self._recent:
            if alias not in chosen and self._size(alias) <= room:
                chosen.append(alias)
                room -= self._size(alias)
        return chosen

    def shown(self) -> list[dict[str, Any]]:
        """The visible passages, grouped by source."""
        sources: dict[str, dict[str, Any]] = {}
        for alias in sorted(self.visible(), key=lambda each: int(each[1:])):
            excerpt = self._excerpts[alias]
            entry = sources.setdefault(excerpt.source.sha256, _describe(excerpt))
            entry["passages"].append(_passage(alias, excerpt))
        return list(sources.values())

    async def search(
        self, query: str, *, subject: str = "", kinds: Sequence[str] = (), hints: str = "", limit: int = _HITS
    ) -> Lookup:
        """Ask any outside service first, so that what it finds is stored and ranked with the rest."""
        notes = []
        for service in self.library.services:
            found = await self.library.discover(service, query)
            notes += [f"{problem.uri}: {problem.cause}" for problem in found.problems]
        hits = await self.library.search(f"{query} {hints}", limit=limit, subject=subject, kinds=kinds)
        return Lookup(asked=query, excerpts=hits, note=clip("; ".join(notes), 600))

    async def read(self, target: str, goal: str) -> Lookup:
        """The surroundings of a passage, or the best passages of a page."""
        asked = f"read {target}"
        if excerpt := self.excerpt(target):
            return Lookup(
                asked=asked, excerpts=tuple((await self.library.read([excerpt.id], around=2)).values())
            )
        if not target.startswith(("http://", "https://")):
            return Lookup(asked=asked, note="That is neither a passage nor a URL.")
        found = await self.library.discover("url" if "web" in self.library.services else "link", target)
        if not found.sources:
            cause = found.problems[0].cause if found.problems else "No source links to that page."
            return Lookup(asked=asked, note=cause)
        best = await self.library.search(goal, limit=_HITS, only=found.sources)
        opening = (
            await self.library.read([f"{found.sources[0][:16]}:2"], around=2) if len(best) < _HITS else {}
        )
        return Lookup(asked=asked, excerpts=(*best, *opening.values()))

    def _add(self, excerpt: Excerpt) -> str:
        alias = self._aliases.setdefault(excerpt.id, f"P{len(self._aliases) + 1}")
        self._excerpts[alias] = excerpt
        return alias

    def _size(self, alias: str) -> int:
        return len(json.dumps(_passage(alias, self._excerpts[alias]), ensure_ascii=False))


def _describe(excerpt: Excerpt) -> dict[str, Any]:
    source = excerpt.source
    return {
        "title": source.title,
        "uri": clip(source.uri, 200),
        "kind": f"{source.kind} (a syndicated copy)" if source.copy_of else source.kind,
        "published": source.published.isoformat() if source.published else "unknown",
        "passages": [],
    }


def _passage(alias: str, excerpt: Excerpt) -> dict[str, Any]:
    passage = excerpt.passage
    links = [link.url for link in passage.links if len(link.url) <= 300][:_LINKS_SHOWN]
    fields = {"id": alias, "at": clip(passage.locator, 200), "text": passage.text, "links": links}
    return {name: value for name, value in fields.items() if value}
