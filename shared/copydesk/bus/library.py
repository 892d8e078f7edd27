"""The librarian, as other services call it, and the catalogue that it keeps."""

from collections.abc import Iterable

from copydesk.bus import subjects
from copydesk.bus.budget import RequestFailed
from copydesk.bus.connection import Bus
from copydesk.bus.job import Job, RunHasStopped
from copydesk.contracts.library import Discover, Discovered, Excerpts, Locate, Read, Search, Shelved
from copydesk.contracts.sources import Excerpt, Source, SourceProblem

_DISCOVERY_TIMEOUT_S = 180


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
        )
        return await self._excerpts(subjects.SEARCH, request)

    async def read(self, ids: Iterable[str], *, around: int = 0) -> dict[str, Excerpt]:
        """The passages that exist, by id."""
        request = Read(run_id=self._run_id, ids=tuple(dict.fromkeys(ids)), around=around)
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
        return (await self._job.bus.ask(subject, request, Excerpts, patience_s=patience_s)).excerpts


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

    async def catch_up(self, bus: Bus) -> None:
        async for stored in bus.read(
            subjects.SOURCES_STREAM, subjects.sources(self.run_id), after=self.sequence
        ):
            entry = await bus.unpack(stored.data, Shelved)
            for source in entry.sources:
                numbered = source.model_copy(update={"id": f"s{len(self.sources) + 1}"})
                self.sources.setdefault(source.key, numbered)
                self._by_uri[source.uri] = source.sha256
            self.problems = list(dict.fromkeys([*self.problems, *entry.problems]))
            self.sequence = stored.sequence
