"""What is read once, and what is kept of it."""

import hashlib
import os
from datetime import date

import pytest

from copydesk.contracts.library import Search
from copydesk.contracts.sources import Snapshot, Stated
from copydesk.readers import read_document
from copydesk.sources.cache import Cache
from copydesk.sources.snapshots import Picker, passages_in
from copydesk_librarian.store import Arrival, snapshot_of

PAGE = b"""# Rates "passages":[

See [the list](https://example.com/list), not `{"text":"x","locator":` or `],"published":` or `"table":{`.

| Plan | 2024 | 2023 |
|---|---|---|
| Solo | $5 | $4 |
| Team | $9 | $8 |
"""


def files(shelf, kind):
    return sorted(shelf.cache.folder.glob(f"*.{kind}"))


@pytest.mark.parametrize("stated", [None, Stated(title="Ours", published=date(2024, 5, 1))])
async def test_a_volume_gives_back_the_snapshot_byte_for_byte(shelf, stated):
    document = read_document("a.md", PAGE)
    data = Snapshot(**dict(document), stated=stated).model_dump_json().encode()

    source, volume = await snapshot_of(Arrival("a.md", await shelf.parse("a.md", PAGE), stated=stated), shelf)

    assert b"".join(volume.snapshot(stated)) == data and source.sha256 == hashlib.sha256(data).hexdigest()
    assert tuple(volume) == document.passages and volume[-1].table is volume[-2].table
    assert tuple(passages_in(data)) == document.passages
    picker = Picker({2})
    picked = [each for at in range(0, len(data), 7) for each in picker.feed(data[at : at + 7])]
    assert [*picked, *picker.finish()] == [(2, document.passages[2])]
    assert volume.links == {"https://example.com/list"}


async def test_a_file_is_parsed_again_only_for_another_input_or_after_damage(shelf):
    await shelf.parse("a.md", PAGE)
    [kept] = files(shelf, "volume")
    written = kept.stat().st_ino

    await shelf.parse("a.md", PAGE)
    assert kept.stat().st_ino == written

    kept.write_bytes(kept.read_bytes().replace(b"$9", b"$7"))
    assert "$9" in (await shelf.parse("a.md", PAGE)).passages[-1].text
    assert (await shelf.parse("a.md", PAGE, "text/html")).passages[-1].table is None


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
    cache, names = Cache(tmp_path, 35_000), [f"{n:064}.volume" for n in range(5)]
    (tmp_path / "notes.txt").write_bytes(bytes(50_000))
    for age, name in enumerate(names[:3]):
        cache.write(name, bytes(10_000))
        os.utime(tmp_path / name, (age, age))

    cache.find(names[0])
    cache.write(names[3], bytes(10_000))
    cache.write(names[4], bytes(40_000))

    assert {each.name for each in tmp_path.iterdir()} == {names[0], names[2], names[3], "notes.txt"}


async def test_a_deletion_keeps_only_what_a_remaining_snapshot_uses(shelf):
    shared, alone = [(await shelf.parse("a.md", text)).passages for text in (b"Shared text.", b"Lone text.")]
    for snapshot, volume in [("a" * 64, shared), ("b" * 64, shared), ("c" * 64, alone)]:
        shelf.note_use(snapshot, volume)
        shelf.cache.write(f"{volume.digest}.01.vectors", b"vectors")

    shelf.cache.keep_only({"b" * 64})

    assert [each.name[:64] for each in files(shelf, "volume") + files(shelf, "vectors")] == [
        shared.digest
    ] * 2
    assert [each.name[0] for each in files(shelf, "snapshot")] == ["b"] and len(files(shelf, "reading")) == 1
    assert alone[0].text == "Lone text."
