"""Comparing two versions of a run's sources."""

import threading
from types import SimpleNamespace

from copydesk.contracts.refresh import Reread
from copydesk_librarian.refresh import task
from copydesk_librarian.refresh.source_diff import SourceVersion, compare
from copydesk_librarian.store import ParsedSource, snapshot_of


async def test_sources_are_compared_off_the_event_loop(indexes, monkeypatch):
    old = await indexes.parse("a.md", b"The fare is $9 for adults.\n\nDogs ride free.\n\nWe close in May.")
    new = await indexes.parse("a.md", b"Dogs ride free.\n\nThe fare is $12 for adults.")
    before = SourceVersion(*await snapshot_of(ParsedSource("a.md", old), indexes))
    cited = [before.source.passage_id(at) for at in range(3)]
    threads = []

    async def earlier(reread):
        return {"a.md": before}

    async def read(refs, revise):
        yield [ParsedSource("a.md", new)]

    def watched(*versions):
        threads.append(threading.current_thread())
        return compare(*versions)

    refresher = task.Refresher(None, SimpleNamespace(indexes=indexes), SimpleNamespace(read=read), None)
    monkeypatch.setattr(refresher, "_earlier", earlier)
    monkeypatch.setattr(task, "compare", watched)

    previewed = await refresher.dry_run(Reread(since_run="earlier", sources=(), passages=cited))

    assert [previewed.comparison.traces[each].fate for each in cited] == ["changed", "same", "removed"]
    assert threads and threading.main_thread() not in threads


async def test_among_many_like_passages_a_changed_one_is_traced_by_its_rarest_terms(indexes):
    async def version(fare):
        text = "\n\n".join(f"The fare on route R{n} is ${fare} for adults by day." for n in range(400))
        parsed = ParsedSource("a.md", await indexes.parse("a.md", text.encode()))
        return SourceVersion(*await snapshot_of(parsed, indexes))

    old, new = await version(9), await version(12)
    cited = old.source.passage_id(345)

    trace = compare({"a.md": old}, {"a.md": new}, [cited]).traces[cited]

    assert (trace.fate, trace.id) == ("changed", new.source.passage_id(345))
