import pytest

from copydesk.contracts.search import Look, Wanted
from copydesk.readers import read_document
from copydesk.sources.cache import Cache
from copydesk_librarian.semantic import Semantic
from copydesk_librarian.store import Arrival, SourceStore
from copydesk_librarian.volumes.shelf import Shelf


class Stocked(SourceStore):
    async def shown(self, *queries, subjects=(), about="", **wanted):
        return await self.look(Look(wanted=Wanted(queries=queries, **wanted), subjects=subjects, about=about))


@pytest.fixture
def shelf(tmp_path):
    return Shelf(Cache(tmp_path / "cache", 2**30))


@pytest.fixture
def stock(shelf):
    """A store of these files, each a text or a document, that belongs to no run."""

    async def store_of(files, embedder=None, model=None):
        semantic = Semantic(model, shelf.cache)
        semantic.embedder = embedder
        store = Stocked(None, "", shelf, semantic)
        await store.add_unstored(
            [
                Arrival(
                    name, read_document(name, each.encode("utf-8-sig")) if isinstance(each, str) else each
                )
                for name, each in files.items()
            ]
        )
        return store

    return store_of
