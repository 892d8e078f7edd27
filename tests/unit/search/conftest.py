import pytest

from copydesk.contracts.search import SearchQuery, SearchRequest
from copydesk.readers import read_document
from copydesk.sources.cache import Cache
from copydesk_librarian.index.cache import IndexCache
from copydesk_librarian.search.semantic import Semantic
from copydesk_librarian.store import ParsedSource, SourceStore


class Stocked(SourceStore):
    async def shown(self, *queries, subjects=(), about="", **wanted):
        return await self.look(
            SearchRequest(wanted=SearchQuery(queries=queries, **wanted), subjects=subjects, about=about)
        )


@pytest.fixture
def indexes(tmp_path):
    return IndexCache(Cache(tmp_path / "cache", 2**30))


@pytest.fixture
def stock(indexes):
    """A store of these files, each a text or a document, that belongs to no run."""

    async def store_of(files, embedder=None, model=None):
        semantic = Semantic(model, indexes.cache)
        semantic.embedder = embedder
        store = Stocked(None, "", indexes, semantic)
        await store.add_unstored(
            [
                ParsedSource(
                    name, read_document(name, each.encode("utf-8-sig")) if isinstance(each, str) else each
                )
                for name, each in files.items()
            ]
        )
        return store

    return store_of
