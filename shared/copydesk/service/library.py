"""How a worker searches and reads its run's sources, through the librarian."""

from collections.abc import Iterable

from copydesk.bus import subjects
from copydesk.bus.library import Catalogue, ask_librarian
from copydesk.contracts.library import Discover, Discovered, Excerpts, Locate, Read, Search
from copydesk.contracts.search import SearchQuery, SearchRequest, SearchResult
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.web import OfficialSites
from copydesk.service.job import Job, RunHasStopped, TaskFailure
from copydesk.sources.owners import named_in

_DISCOVERY_TIMEOUT_S = 180
UNSEEN_PAGES = 5
"""How many of a search's first results to fetch where no model can choose among them."""


class Library:
    """Raises `Unreachable` when no librarian answers, so that nothing can pass unread."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._run_id = job.task.run_id
        self._failed: set[str] = set()
        self._catalogue = Catalogue(self._run_id)

    @property
    def services(self) -> tuple[str, ...]:
        """The search services that the request allows."""
        brief = self._job.task.brief
        return (*(["web"] if brief.web else []), *(f"mcp:{name}" for name in brief.mcp))

    @property
    def subjects(self) -> tuple[str, ...]:
        return self._job.task.brief.subjects

    @property
    def official_sites(self) -> OfficialSites:
        return self._job.task.brief.official_sites

    async def catalogue(self) -> Catalogue:
        """The run's sources and web searches, as they are now."""
        await self._catalogue.catch_up(self._job.bus)
        return self._catalogue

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
            official_sites=self.official_sites,
        )
        return await self._excerpts(subjects.SEARCH, request)

    async def look(
        self, wanted: SearchQuery, *, only: Iterable[str] = (), kinds: Iterable[str] = ()
    ) -> SearchResult:
        """Whole tables and stretches of prose, found by a query or read by name."""
        part = getattr(self._job.task.work, "part", None)
        request = SearchRequest(
            run_id=self._run_id,
            wanted=wanted,
            subjects=self.subjects,
            official_sites=self.official_sites,
            about=getattr(part, "subject", ""),
            only=tuple(only),
            kinds=tuple(kinds),
        )
        return await ask_librarian(
            self._job.bus, subjects.LOOK, request, SearchResult, self._job.settings.service_patience_s
        )

    async def read(self, ids: Iterable[str], *, around: int = 0) -> dict[str, Excerpt]:
        """The passages that exist, by id."""
        request = Read(
            run_id=self._run_id,
            ids=tuple(dict.fromkeys(ids)),
            around=around,
            subjects=self.subjects,
            official_sites=self.official_sites,
        )
        return (
            {excerpt.id: excerpt for excerpt in await self._excerpts(subjects.READ, request)}
            if request.ids
            else {}
        )

    async def locate(
        self, text: str, *, only: Iterable[str] = (), without: Iterable[str] = ()
    ) -> tuple[Excerpt, ...]:
        """The table rows that a sentence's figures are about."""
        request = Locate(run_id=self._run_id, text=text, only=tuple(only), without=tuple(without))
        return await self._excerpts(subjects.LOCATE, request)

    def discovery(self, service: str, query: str, fetch: int = 0) -> Discover:
        """The request for a search or a page, under the user's filters."""
        brief, part = self._job.task.brief, getattr(self._job.task.work, "part", None)
        subjects = [*named_in(query, self.subjects), getattr(part, "subject", "")]
        return Discover(
            spender=self._job.spender("librarian", service),
            service=service,
            query=query,
            subject=subjects[0] if service.startswith("mcp:") else "",
            fetch=fetch,
            filters=brief.filters,
            users_words="\n".join([*(brief.given or [brief.question]), *brief.filters.sites]),
        )

    async def discover(self, service: str, query: str, fetch: int = 0) -> Discovered:
        job = self._job
        await job.ensure_lease()
        request = self.discovery(service, query, fetch)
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
        raise TaskFailure(failure.kind, failure.message, retry_after_s=failure.retry_after_s)

    async def _excerpts(self, subject: str, request: Search | Read | Locate) -> tuple[Excerpt, ...]:
        patience_s = self._job.settings.service_patience_s
        return (await ask_librarian(self._job.bus, subject, request, Excerpts, patience_s)).excerpts
