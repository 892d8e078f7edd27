"""How ingestion, memory, search and prompts grow with the corpus.

Usage: python -m tests.benchmarks.corpus FOLDER

The corpora are made of FOLDER's Markdown files, with the words of each copy's lines shuffled.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from copydesk.bus import subjects
from copydesk.contracts.library import Excerpts, Search
from copydesk.contracts.request import ResearchRequest
from tests.fake_api import FakeApi
from tests.workspace import Workspace, descendants

QUESTION = "How are messages replicated and kept on disk?"


def corpus(folder, megabytes):
    texts = [path.read_text("utf-8") for path in sorted(folder.rglob("*.md"))]
    shuffle, size, number = random.Random(0), 0, 0
    while size < megabytes * 2**20:
        lines = [line.split(" ") for line in texts[number % len(texts)].splitlines()]
        data = "\n".join(" ".join([*w[:1], *shuffle.sample(w[1:], len(w) - 1)]) for w in lines).encode()
        size, number = size + len(data), number + 1
        yield f"{number}.md", data


def librarian(up):
    [service] = [each for each in psutil.Process(up.pid).children() if "copydesk_librarian" in each.cmdline()]
    return [service, *descendants(service)]


async def measure(folder, megabytes):
    with (
        tempfile.TemporaryDirectory() as scratch,
        FakeApi() as api,
        Workspace(scratch, **api.env) as workspace,
    ):
        up = workspace.up()
        async with workspace.connect() as client:
            warm = ResearchRequest(
                question="Warm", engine="extractive", sources=[{"text": f"Text {n}."} for n in range(8)]
            )
            await client.wait(await client.submit(warm))
            idle = sum(each.memory_info().rss for each in librarian(up))
            sources = [await client.upload(*each) for each in corpus(folder, megabytes)]
            script = api.script(QUESTION)
            run_id = await client.submit(
                ResearchRequest(question=QUESTION, pipeline="brief", sources=sources)
            )
            peak = 0
            while (await client.status(run_id)).status == "running":
                peak = max(peak, sum(each.memory_info().rss for each in librarian(up)))
                await asyncio.sleep(0.1)
            at = {each.event.type: each.event.at async for each in client.events(run_id)}
            words = random.Random(1).choices(next(corpus(folder, 1))[1].decode().split(), k=1_000)
            times = []
            for start in range(0, 1_000, 5):
                began = time.perf_counter()
                search = Search(run_id=run_id, query=" ".join(words[start : start + 5]))
                await client.bus.ask(subjects.SEARCH, search, Excerpts, patience_s=5)
                times.append(1_000 * (time.perf_counter() - began))
    seconds = (at["sources.ingested"] - at["run.accepted"]).total_seconds()
    print(f"{megabytes} MB, {len(sources)} files: ingestion {seconds:.1f} s")
    print(f"  memory +{(peak - idle) / 2**20:.0f} MB, first prompt {len(script.calls[0].raw):,} bytes")
    print(f"  search {statistics.median(times):.1f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.1f} ms")


if __name__ == "__main__":
    for megabytes in (2, 20):
        asyncio.run(measure(Path(sys.argv[1]), megabytes))
