"""Answering searches and reads, with `pending` while a run's sources are still being indexed."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from copydesk.contracts.base import Message
from copydesk.contracts.library import Excerpts, Read, Search
from copydesk.contracts.search import SearchRequest, SearchResult
from copydesk.contracts.sources import SourceProblem
from copydesk.service.job import TaskFailure
from copydesk_librarian.ingest.task import Ingester
from copydesk_librarian.store import ParsedSource, SourceStore, SourceStores

Reply = TypeVar("Reply", bound=Message)

_REPLY_S = 4
_KEPT_S = 30
_PROBLEMS_NAMED = 20


class PendingSearches:
    def __init__(self, stores: SourceStores, ingester: Ingester) -> None:
        self._stores = stores
        self._ingester = ingester
        self._under_way: dict[str, asyncio.Future[Message]] = {}

    async def search(self, request: Search) -> Excerpts:
        return await self._in_time(request, self._stores.search, Excerpts(pending=True))

    async def read(self, request: Read) -> Excerpts:
        return await self._in_time(request, self._stores.read, Excerpts(pending=True))

    async def look(self, request: SearchRequest) -> SearchResult:
        return await self._in_time(request, self._look, SearchResult(pending=True))

    async def _look(self, request: SearchRequest) -> SearchResult:
        if request.run_id:
            return await (await self._stores.of(request.run_id)).look(request)
        store = self._stores.scratch()
        try:
            problems = await self._read_into(store, request)
        except TaskFailure as error:
            return SearchResult(refused=error.failure.message)
        notes = [f"{problem.uri}: {problem.cause}" for problem in problems[:_PROBLEMS_NAMED]]
        if len(problems) > len(notes):
            notes.append(f"{len(problems) - len(notes):,} more sources were not read in full.")
        if not store.catalogue.sources:
            return SearchResult(refused=" ".join(["No source could be read.", *notes[:3]]))
        shown = await store.look(request)
        return shown.model_copy(update={"notes": (*notes, *shown.notes)})

    async def _read_into(self, store: SourceStore, request: SearchRequest) -> list[SourceProblem]:
        problems = await store.reuse_unstored(request.sources)
        async for loaded in self._ingester.read(request.sources):
            problems += [each for each in loaded if isinstance(each, SourceProblem)]
            problems += await store.add_unstored([each for each in loaded if isinstance(each, ParsedSource)])
        return problems

    async def _in_time(
        self, request: Message, answer: Callable[..., Awaitable[Reply]], pending: Reply
    ) -> Reply:
        """The answer if it is ready in time, or else `pending`.

        The work goes on meanwhile, and the same request joins it when it is sent again.
        """
        key = f"{type(request).__name__} {request.model_dump_json()}"
        if key not in self._under_way:
            self._under_way[key] = asyncio.ensure_future(answer(request))
        work = self._under_way[key]
        await asyncio.wait([work], timeout=_REPLY_S)
        if not work.done():
            # The asker may have gone, or be waiting on another replica.
            work.add_done_callback(lambda _: work.get_loop().call_later(_KEPT_S, self._drop, key, work))
            return pending
        self._drop(key, work)
        result = work.result()
        assert isinstance(result, type(pending))
        return result

    def _drop(self, key: str, work: asyncio.Future[Message]) -> None:
        if self._under_way.get(key) is work:
            del self._under_way[key]
