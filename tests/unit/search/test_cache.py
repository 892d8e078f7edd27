"""What is read once, and what is kept of it."""

import hashlib
import json
import os
import threading
from datetime import date

import pytest

from copydesk.contracts.library import Search
from copydesk.contracts.sources import Snapshot, SourceDetails
from copydesk.readers import read_document
from copydesk.sources.cache import Cache
from copydesk.sources.snapshots import Picker, passages_in
from copydesk_librarian.index import writing
from copydesk_librarian.store import ParsedSource, snapshot_of

PAGE = b"""# Rates "passages":[

See [the list](https://example.com/list), not `{"text":"x","locator":` or `],"published":` or `"table":{`.

| Plan | 2024 | 2023 |
|---|---|---|
| Solo | $5 | $4 |
| Team | $9 | $8 |
"""


def files(indexes, kind):
    return sorted(indexes.cache.folder.glob(f"*.{kind}"))


@pytest.mark.parametrize("stated", [None, SourceDetails(title="Ours", published=date(2024, 5, 1))])
async def test_an_index_gives_back_the_snapshot_byte_for_byte(indexes, stated):
    document = read_document("a.md", PAGE)
    data = Snapshot(**dict(document), stated=stated).model_dump_json().encode()

    source, index = await snapshot_of(
        ParsedSource("a.md", await indexes.parse("a.md", PAGE), stated=stated), indexes
    )

    assert b"".join(index.snapshot(stated)) == data and source.sha256 == hashlib.sha256(data).hexdigest()
    assert tuple(index) == document.passages and index[-1].table is index[-2].table
    assert tuple(passages_in(data)) == document.passages
    picker = Picker({2})
    picked = [each for at in range(0, len(data), 7) for each in picker.feed(data[at : at + 7])]
    assert [*picked, *picker.finish()] == [(2, document.passages[2])]
    assert index.links == {"https://example.com/list"}


async def test_a_file_is_parsed_again_only_for_another_input_or_after_damage(indexes):
    await indexes.parse("a.md", PAGE)
    [kept] = files(indexes, "sqlite")
    written = kept.stat().st_ino

    await indexes.parse("a.md", PAGE)
    assert kept.stat().st_ino == written

    kept.write_bytes(kept.read_bytes().replace(b"$9", b"$7"))
    assert "$9" in (await indexes.parse("a.md", PAGE)).passages[-1].text
    assert (await indexes.parse("a.md", PAGE, "text/html")).passages[-1].table is None


async def test_ranking_and_names_are_each_runs_own_whatever_the_cache_holds(stock):
    ours = {"a.md": "Owls hunt voles.\n\nOwls nest in barns."}

    async def hits(store):
        found = (await store.search(Search(run_id="", query="owls voles"))).excerpts
        return [(each.source.uri, each.id, each.score) for each in found]

    cold = await hits(await stock(ours))
    other = await hits(await stock({"voles.md": ours["a.md"], "secret.md": "Voles, voles and more voles."}))

    assert await hits(await stock(ours)) == cold
    assert {uri for uri, *_ in other} == {"voles.md", "secret.md"} and {uri for uri, *_ in cold} == {"a.md"}


def test_over_its_limit_the_cache_drops_what_was_used_longest_ago_and_nothing_of_others(tmp_path):
    cache, names = Cache(tmp_path, 35_000), [f"{n:064}.sqlite" for n in range(5)]
    (tmp_path / "notes.txt").write_bytes(bytes(50_000))
    for age, name in enumerate(names[:3]):
        cache.write(name, bytes(10_000))
        os.utime(tmp_path / name, (age, age))

    cache.find(names[0])
    cache.write(names[3], bytes(10_000))
    cache.write(names[4], bytes(40_000))

    assert {each.name for each in tmp_path.iterdir()} == {names[0], names[2], names[3], "notes.txt"}


async def test_a_deletion_keeps_only_what_a_remaining_snapshot_uses(indexes):
    shared, alone = [
        (await indexes.parse("a.md", text)).passages for text in (b"Shared text.", b"Lone text.")
    ]
    for snapshot, index in [("a" * 64, shared), ("b" * 64, shared), ("c" * 64, alone)]:
        await indexes.link_snapshot(snapshot, index)
        indexes.cache.write(f"{index.digest}.01.vectors", b"vectors")

    indexes.cache.keep_only({"b" * 64})

    assert [each.name[:64] for each in files(indexes, "sqlite") + files(indexes, "vectors")] == [
        shared.digest
    ] * 2
    assert [each.name[0] for each in files(indexes, "snapshot")] == ["b"] and len(
        files(indexes, "reading")
    ) == 1
    assert alone[0].text == "Lone text."


@pytest.mark.parametrize("piece", [1, 5, 10_000])
def test_a_snapshot_is_read_in_pieces_whatever_the_order_of_its_fields(piece):
    document = read_document("a.md", PAGE + "\nÉté, 夏.".encode())
    fields = json.loads(Snapshot(**dict(document)).model_dump_json())
    data = json.dumps(fields, sort_keys=True, indent=1, ensure_ascii=False).encode()
    picker = Picker()

    picked = [one for at in range(0, len(data), piece) for _, one in picker.feed(data[at : at + piece])]

    assert (tuple(picked), picker.finish()) == (document.passages, [])
    assert picked[1].table is picked[2].table is not None and picker.fields["title"] == document.title
    with pytest.raises(ValueError, match="not whole"):
        list(passages_in(data[:-40]))


async def test_the_cache_is_never_trimmed_on_the_event_loop(indexes, monkeypatch):
    threads = []
    monkeypatch.setattr(indexes.cache, "trim", lambda: threads.append(threading.current_thread()))

    await indexes.link_snapshot("a" * 64, (await indexes.parse("a.md", PAGE)).passages)

    assert len(threads) == 3 and threading.main_thread() not in threads


async def test_a_large_source_with_its_own_full_text_index_is_ranked_with_the_small_ones(stock, monkeypatch):
    monkeypatch.setattr(writing, "_LARGE_PASSAGES", 50)
    rows = "".join(f"T-{n + 100},{'owls' if n == 140 else 'voles'}\n" for n in range(200))
    store = await stock({"a.md": "Voles hide.\n\nOwls hunt voles.", "seen.csv": f"Tag,Animal\n{rows}"})

    hits = (await store.search(Search(run_id="", query="owls voles", limit=2))).excerpts

    assert [bool(store.passages(source).full_text) for source in store.catalogue.sources.values()] == [
        False,
        True,
    ]
    assert {hit.passage.text for hit in hits} == {"Owls hunt voles.", "Tag: T-240 | Animal: owls"}
    assert hits[1].score > hits[0].score / 2
    assert any("T-240" in extract.text for extract in (await store.shown("owls", chars=200)).extracts)


async def test_sources_that_arrive_between_searches_rank_as_if_they_had_come_together(stock):
    texts = {"a.md": "Owls hunt voles at night.", "b.md": "Voles hide.\n\nOwls nest in barns."}
    together, apart = await stock(texts), await stock({"a.md": texts["a.md"]})
    request = Search(run_id="", query="owls voles")

    await apart.search(request)
    await apart.add_unstored([ParsedSource("b.md", read_document("b.md", texts["b.md"].encode()))])

    one, other = [
        [(hit.id, hit.score) for hit in (await store.search(request)).excerpts] for store in (together, apart)
    ]
    assert len(one) == 3 and one == other
