"""The librarian, as other services call it, and the catalogue that it keeps."""

from collections.abc import Iterable
from typing import TypeVar

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.contracts.base import Message
from copydesk.contracts.library import Discover, Discovered, Excerpts, Locate, Read, Search, Shelved
from copydesk.contracts.search import Look, Shown, Wanted
from copydesk.contracts.sources import Excerpt, Source, SourceProblem
from copydesk.llm.billing import RequestFailed
from copydesk.service.job import Job, RunHasStopped

_DISCOVERY_TIMEOUT_S = 180

_Reply = TypeVar("_Reply", Excerpts, Shown)


async def enquire(bus: Bus, subject: str, request: Message, shape: type[_Reply], patience_s: float) -> _Reply:
    """For as long as a librarian says that it is still reading the sources."""
    while True:
        reply = await bus.ask(subject, request, shape, patience_s=patience_s)
        if not reply.pending:
            return reply


class Library:
    """Raises `Unreachable` when no librarian answers, so that nothing can pass unread."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._run_id = job.task.run_id
        self._failed: set[str] = set()

    @property
    def services(self) -> tuple[str, ...]:
        """The search services that the request allows."""
        brief = self._job.task.brief
        return (*(["web"] if brief.web else []), *(f"mcp:{name}" for name in brief.mcp))

    @property
    def subjects(self) -> tuple[str, ...]:
        return self._job.task.brief.subjects

    async def search(
        self,
        query: str,
        *,
        limit: int = 6,
        subject: str = "",
        only: Iterable[str] = (),
        without: Iterable[str] = (),
        kinds: Iterable[str] = (),
    ) -> tuple[Excerpt, ...]:
        request = Search(
            run_id=self._run_id,
            query=query,
            limit=limit,
            subject=subject,
            only=tuple(only),
            without=tuple(without),
            kinds=tuple(kinds),
            subjects=self.subjects,
            waits=True,
        )
        return await self._excerpts(subjects.SEARCH, request)

    async def look(self, wanted: Wanted, *, only: Iterable[str] = (), kinds: Iterable[str] = ()) -> Shown:
        """Whole tables and stretches of prose, found by a query or read by name."""
        part = getattr(self._job.task.work, "part", None)
        request = Look(
            run_id=self._run_id,
            wanted=wanted,
            subjects=self.subjects,
            about=getattr(part, "subject", ""),
            only=tuple(only),
            kinds=tuple(kinds),
        )
        return await enquire(
            self._job.bus, subjects.LOOK, request, Shown, self._job.settings.service_patience_s
        )

    async def read(self, ids: Iterable[str], *, around: int = 0) -> dict[str, Excerpt]:
        """The passages that exist, by id."""
        request = Read(run_id=self._run_id, ids=tuple(dict.fromkeys(ids)), around=around, waits=True)
        return {each.id: each for each in await self._excerpts(subjects.READ, request)} if request.ids else {}

    async def locate(
        self, text: str, *, only: Iterable[str] = (), without: Iterable[str] = ()
    ) -> tuple[Excerpt, ...]:
        """The table rows that a sentence's figures are about."""
        request = Locate(run_id=self._run_id, text=text, only=tuple(only), without=tuple(without))
        return await self._excerpts(subjects.LOCATE, request)

    async def discover(self, service: str, query: str) -> Discovered:
        job = self._job
        await job.still_mine()
        request = Discover(spender=job.spender("librarian", service), service=service, query=query)
        found = await job.bus.ask(
            subjects.DISCOVER,
            request,
            Discovered,
            patience_s=job.settings.service_patience_s,
            timeout_s=_DISCOVERY_TIMEOUT_S,
        )
        if found.deferred:
            raise RunHasStopped
        if found.failure is None:
            return found
        if found.problems:
            self._failed.add(service)
            # The gap gets a note. Only a run with no other way to evidence must wait for the service.
            if found.has_sources or not self._failed >= set(self.services):
                return found
        failure = found.failure
        raise RequestFailed(failure.kind, failure.message, None, retry_after_s=failure.retry_after_s)

    async def _excerpts(self, subject: str, request: Search | Read | Locate) -> tuple[Excerpt, ...]:
        patience_s = self._job.settings.service_patience_s
        return (await enquire(self._job.bus, subject, request, Excerpts, patience_s)).excerpts


class Catalogue:
    """A run's sources, in the order in which they were stored."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.sequence = 0
        self.sources: dict[str, Source] = {}
        """By key: the first part of a passage id."""
        self.problems: list[SourceProblem] = []
        self._by_uri: dict[str, str] = {}

    def named(self, uris: Iterable[str]) -> list[str]:
        """The SHA-256 of each that was read. A document that came twice is one source with both names."""
        return [*dict.fromkeys(self._by_uri[each] for each in uris if each in self._by_uri)]

    def add(self, source: Source) -> None:
        self.sources.setdefault(source.key, source.model_copy(update={"id": f"s{len(self.sources) + 1}"}))
        self._by_uri[source.uri] = source.sha256

    async def catch_up(self, bus: Bus) -> None:
        async for stored in bus.read(
            subjects.SOURCES_STREAM, subjects.sources(self.run_id), after=self.sequence
        ):
            entry = await bus.unpack(stored.data, Shelved)
            for source in entry.sources:
                self.add(source)
            self.problems = list(dict.fromkeys([*self.problems, *entry.problems]))
            self.sequence = stored.sequence
