"""The rows that a sentence's figures are about, wherever in a long document they stand."""

import asyncio
from collections import OrderedDict

from copydesk.contracts.library import Excerpts, Locate, Search
from copydesk.contracts.sources import Excerpt, Source
from copydesk.rules.binding.assertions import Sentence, read_sentence
from copydesk.rules.binding.outcomes import Binder
from copydesk.rules.binding.periods import names_years_by_start
from copydesk.rules.binding.rows import RowIndex
from copydesk.rules.breach import Evidence
from copydesk.rules.wording import without_references
from copydesk_librarian.store import SourceStore, SourceStores

_SOURCES = 8
_HITS = 40
_INDEXES_KEPT = 32
_MOST_PASSAGES = 50_000
"""A larger source is a data set, whose rows a search tells apart well enough."""


class Locator:
    def __init__(self, stores: SourceStores) -> None:
        self._stores = stores
        self._indexes: OrderedDict[tuple[str, str], RowIndex] = OrderedDict()
        self._turn = asyncio.Lock()

    async def locate(self, request: Locate) -> Excerpts:
        sentence = read_sentence(without_references(request.text))
        if not sentence.assertions:
            return Excerpts()
        store = await self._stores.of(request.run_id)
        found: list[Excerpt] = []
        for source in await self._sources(store, request):
            passages = store.passages(source)
            if len(passages) <= _MOST_PASSAGES:
                positions = (await self._index(store, source)).candidates(sentence)
                found += [
                    Excerpt(id=source.passage_id(at), passage=passages[at], source=source) for at in positions
                ]
        return Excerpts(excerpts=await asyncio.to_thread(_deciding, sentence, found))

    async def _sources(self, store: SourceStore, request: Locate) -> list[Source]:
        """All that are allowed, or those of them that a search puts first."""
        allowed = [
            each
            for each in store.catalogue.sources.values()
            if (not request.only or each.sha256 in request.only) and each.sha256 not in request.without
        ]
        if len(allowed) <= _SOURCES:
            return allowed
        hits = await self._stores.search(
            Search(
                run_id=request.run_id,
                query=request.text,
                limit=_HITS,
                only=request.only,
                without=request.without,
            )
        )
        return [*{each.source.key: each.source for each in hits.excerpts}.values()][:_SOURCES]

    async def _index(self, store: SourceStore, source: Source) -> RowIndex:
        key = (source.sha256, source.uri)
        async with self._turn:
            if key not in self._indexes:
                about = f"{source.title}\n{source.uri}"
                self._indexes[key] = await asyncio.to_thread(RowIndex, store.passages(source), about)
            self._indexes.move_to_end(key)
            if len(self._indexes) > _INDEXES_KEPT:
                self._indexes.popitem(last=False)
            return self._indexes[key]


def _deciding(sentence: Sentence, candidates: list[Excerpt]) -> tuple[Excerpt, ...]:
    outcomes = Binder(sentence, [Evidence.of(each) for each in candidates]).outcomes()
    used = {fact.evidence.id for each in outcomes for fact in (*each.facts, *each.rivals)}
    explaining = {
        each.id for each in candidates if not each.passage.table or names_years_by_start(each.passage.text)
    }
    return tuple(each for each in candidates if each.id in used or (used and each.id in explaining))
