"""What a second run on the same sources costs, and the memory that a large CSV file takes.

Usage: python -m tests.benchmarks.read_once FOLDER [--mb 20] [--csv-mb 100]

The first corpus is made of FOLDER's Markdown files, as in `corpus`. A size of 0 skips that measurement.
"""

import argparse
import asyncio
import contextlib
import json
import random
import tempfile
import time
from pathlib import Path

import psutil

from copydesk.contracts.request import ResearchRequest
from tests.benchmarks.corpus import QUESTION, corpus, librarian
from tests.workspace import Workspace, descendants


def cpu_s(up):
    """The librarian's, with that of its readers, whether they have ended or not."""
    return sum(sum(each.cpu_times()[:4]) for each in librarian(up))


async def twice(folder, megabytes):
    with tempfile.TemporaryDirectory() as scratch, Workspace(scratch) as workspace:
        spent, quotes = [], []
        for _ in range(2):
            # A new stack each time, so that only the disk is warm.
            up = workspace.up()
            async with workspace.connect() as client:
                sources = [await client.upload(*each) for each in corpus(folder, megabytes)]
                before = cpu_s(up)
                request = ResearchRequest(
                    question=QUESTION, pipeline="brief", engine="extractive", sources=sources
                )
                run_id = (await client.wait(await client.submit(request))).run_id
                spent.append(cpu_s(up) - before)
                quotes.append([each.text for each in (await client.report(run_id)).claims])
            up.terminate()
            up.wait()
    assert quotes[0] and quotes[0] == quotes[1]
    first, second = spent
    print(
        f"{megabytes} MB, {len(sources)} files: {first:.1f} CPU s, then {second:.2f} ({second / first:.1%})"
    )


def write_orders(path, megabytes):
    """Gives the id of the last."""
    pick, number = random.Random(0), 0
    towns = ["Leeds", "Porto", "Graz", "Lyon", "Turku", "Malmö", "Bari", "Ghent"]
    goods = ["steel bracket", "copper valve", "drive belt", "oak panel", "glass filter", "rubber seal"]
    with path.open("w", encoding="utf-8") as file:
        file.write("Order,Date,Customer,Town,Item,Quantity,Price,Status\n")
        while number % 100 or file.tell() < megabytes * 2**20 - 20_000:
            number += 1
            day = f"{pick.randint(2019, 2025)}-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}"
            cells = [f"ORD-{number:07}", day, f"Customer {pick.randrange(50_000)}", pick.choice(towns)]
            cells += [pick.choice(goods), pick.randint(1, 500), pick.randrange(10**6) / 100, "shipped"]
            file.write(",".join(map(str, cells)) + "\n")
    return f"ORD-{number:07}"


def peak_of(workspace, *arguments):
    """The command's output, and the most memory that it and all under it held at one time."""
    process, peak, began = workspace.start(*arguments), 0, time.monotonic()
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [psutil.Process(process.pid), *descendants(process)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.1)
    print(
        f"  {arguments[0]}: {peak / 1e6:,.0f} MB in all processes, {time.monotonic() - began:.0f} s",
        flush=True,
    )
    assert process.returncode == 0, process.output()
    return process.output()


def large_csv(megabytes):
    with tempfile.TemporaryDirectory() as scratch, Workspace(scratch) as workspace:
        last = write_orders(workspace.folder / "orders.csv", megabytes)
        print(f"{megabytes} MB of CSV, up to {last}")
        asked = f"What was the price of {last}?"
        peak_of(
            workspace, "run", asked, "--source", "orders.csv", "--pipeline", "brief", "--engine", "extractive"
        )
        shown = peak_of(workspace, "search", f"price of {last}", "--source", "orders.csv", "--json")
        assert last in json.loads(shown.splitlines()[0])["text"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mb", type=int, default=20)
    parser.add_argument("--csv-mb", type=int, default=100)
    given = parser.parse_args()
    if given.mb:
        asyncio.run(twice(given.folder, given.mb))
    if given.csv_mb:
        large_csv(given.csv_mb)
