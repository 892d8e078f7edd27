"""Finds the table rows that a sentence states exactly, wherever in a long source they stand."""

import asyncio
from collections import OrderedDict

from copydesk.contracts.library import Excerpts, Locate, Search
from copydesk.contracts.sources import Excerpt, Source
from copydesk.rules.row_index import RowIndex
from copydesk_librarian.store import SourceStore, SourceStores

_SOURCES = 8
_HITS = 40
_INDEXES_KEPT = 32
_MOST_PASSAGES = 50_000
"""Of a larger source, only the rows that a search finds are compared."""


class RowFinder:
    def __init__(self, stores: SourceStores) -> None:
        self._stores = stores
        self._indexes: OrderedDict[str, RowIndex] = OrderedDict()
        self._turn = asyncio.Lock()

    async def locate(self, request: Locate) -> Excerpts:
        """The rows that agree with the sentence or, if no source has any, those that have another value."""
        store = await self._stores.of(request.run_id)
        found: list[tuple[bool, list[Excerpt]]] = []
        for source in await self._sources(store, request):
            index = await self._index(store, source, request)
            if matched := await asyncio.to_thread(index.match, request.text, source):
                found.append(matched)
        return Excerpts(excerpts=tuple(max(found, key=lambda matched: matched[0])[1]) if found else ())

    async def _search(self, request: Locate, only: tuple[str, ...]) -> tuple[Excerpt, ...]:
        search = Search(
            run_id=request.run_id, query=request.text, limit=_HITS, only=only, without=request.without
        )
        return (await self._stores.search(search)).excerpts

    async def _sources(self, store: SourceStore, request: Locate) -> list[Source]:
        """All that are allowed or, if those are many, the ones that a search puts first."""
        allowed = [
            source
            for source in store.catalogue.sources.values()
            if (not request.only or source.sha256 in request.only) and source.sha256 not in request.without
        ]
        if len(allowed) <= _SOURCES:
            return allowed
        hits = await self._search(request, request.only)
        return [*{hit.source.key: hit.source for hit in hits}.values()][:_SOURCES]

    async def _index(self, store: SourceStore, source: Source, request: Locate) -> RowIndex:
        passages = store.passages(source)
        if len(passages) > _MOST_PASSAGES:
            hits = await self._search(request, (source.sha256,))
            return RowIndex(passages, sorted(hit.position for hit in hits))
        async with self._turn:
            if source.sha256 not in self._indexes:
                self._indexes[source.sha256] = await asyncio.to_thread(
                    RowIndex, passages, range(len(passages))
                )
            self._indexes.move_to_end(source.sha256)
            if len(self._indexes) > _INDEXES_KEPT:
                self._indexes.popitem(last=False)
            return self._indexes[source.sha256]
