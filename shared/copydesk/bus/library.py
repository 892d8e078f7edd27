"""Requests to the librarian, and the catalogue of a run's sources that it keeps."""

from collections.abc import Iterable
from typing import TypeVar

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.contracts.base import Message
from copydesk.contracts.library import Excerpts, SourcesStored
from copydesk.contracts.search import SearchResult
from copydesk.contracts.sources import Source, SourceProblem
from copydesk.contracts.versions import newer_version, without_version
from copydesk.contracts.view import RunView, Withdrawn
from copydesk.contracts.web import WebSearch, host_of

_Reply = TypeVar("_Reply", Excerpts, SearchResult)


async def ask_librarian(
    bus: Bus, subject: str, request: Message, shape: type[_Reply], patience_s: float
) -> _Reply:
    """Send the librarian a request, and repeat it while the librarian is still reading the sources."""
    while True:
        reply = await bus.ask(subject, request, shape, patience_s=patience_s)
        if not reply.pending:
            return reply


class Catalogue:
    """A run's sources, in the order in which they were stored."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.sequence = 0
        self.sources: dict[str, Source] = {}
        """By key: the first part of a passage id."""
        self.problems: list[SourceProblem] = []
        self.searches: dict[str, WebSearch] = {}
        """The web searches that have been made, by query."""
        self.withdrawn: dict[str, Source] = {}
        """Those whose adding was cancelled. They keep their numbers."""
        self._withdrawal = Withdrawn()
        self._numbers: dict[str, int] = {}
        self._by_uri: dict[str, str] = {}
        self._versions: dict[str, list[str]] = {}

    @property
    def hosts_found(self) -> set[str]:
        """The hosts that web searches have shown."""
        return {host_of(result.url) for search in self.searches.values() for result in search.results}

    def at(self, uri: str) -> Source | None:
        """The source that was read from this address, directly or through a redirect."""
        return self.sources.get(self._by_uri.get(uri, "")[:16])

    def named(self, uris: Iterable[str]) -> list[str]:
        """Look up the SHA-256 of each source that was read. A file that came twice has both names."""
        return [*dict.fromkeys(self._by_uri[each] for each in uris if each in self._by_uri)]

    def add(self, source: Source) -> None:
        number = self._numbers.setdefault(source.key, len(self._numbers) + 1)
        source = source.model_copy(update={"id": f"s{number}"})
        if self._withdrawal.covers(source):
            self.withdrawn.setdefault(source.key, source)
            return
        self._by_uri |= dict.fromkeys(filter(None, [source.uri, source.requested]), source.sha256)
        if source.key in self.sources:
            return
        self.sources[source.key] = source
        keys = self._versions.setdefault(without_version(source.uri), [])
        keys.append(source.key)
        versions = [self.sources[key] for key in keys]
        for each in versions:
            newer = newer_version(each, versions)
            self.sources[each.key] = each.model_copy(update={"superseded_by": newer.id if newer else None})

    async def is_outdated(self, bus: Bus) -> bool:
        """Whether sources have been withdrawn, or added again, since this catalogue was first read."""
        return bool(self.sequence) and await self._withdrawal_now(bus) != self._withdrawal

    async def _withdrawal_now(self, bus: Bus) -> Withdrawn:
        _, view = await bus.get(subjects.RUNS_BUCKET, self.run_id, RunView)
        return view.withdrawn if view else Withdrawn()

    async def catch_up(self, bus: Bus) -> None:
        """Read the sources that have been stored since the last call."""
        if self.run_id and not self.sequence:
            self._withdrawal = await self._withdrawal_now(bus)
        async for stored in bus.read(
            subjects.SOURCES_STREAM, subjects.sources(self.run_id), after=self.sequence
        ):
            entry = await bus.unpack(stored.data, SourcesStored)
            for source in entry.sources:
                self.add(source)
            self.problems = list(dict.fromkeys([*self.problems, *entry.problems]))
            self.searches |= {search.query: search for search in entry.searches}
            self.sequence = stored.sequence
