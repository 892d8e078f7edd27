"""Runs that have the same sources share what is held of them in memory."""

import gc
import weakref

from copydesk_librarian.search.run_index import IndexedSource, RunIndex
from copydesk_librarian.store import ParsedSource, snapshot_of


async def indexed(indexes, *texts):
    documents = [await indexes.parse("file.md", text.encode()) for text in texts]
    return RunIndex(
        [IndexedSource(*await snapshot_of(ParsedSource("a.md", each), indexes)) for each in documents]
    )


async def test_runs_share_an_index_only_of_the_same_sources_in_the_same_order(indexes):
    texts = ("Otters swim.", "Larks sing.")

    first, same, reordered = [await indexed(indexes, *each) for each in (texts, texts, texts[::-1])]

    assert first._small is same._small and first.held[0].contents is reordered.held[1].contents
    assert [each.matches("words", "sing").nonzero()[0].tolist() for each in (same, reordered)] == [[1], [0]]
    kept = [weakref.ref(first._small), weakref.ref(first.held[0].contents)]
    del first, same, reordered
    gc.collect()
    assert [each() for each in kept] == [None, None]
