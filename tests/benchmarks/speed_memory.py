"""The memory of `copydesk up`, idle, as runs go through it."""

import asyncio

import psutil

from tests.benchmarks.speed_steps import BRIEF, flood
from tests.desk import Desk, descendants
from tests.fake_api import FakeApi


async def _idle(up, label):
    """Resident memory counts a shared library once for every process, so the sum errs high."""
    await asyncio.sleep(3)
    sizes = {
        each.cmdline()[-1].removeprefix("copydesk_")
        if "python" in each.name()
        else each.name(): each.memory_info().rss / 1e6
        for each in (psutil.Process(up.pid), *descendants(up))
    }
    detail = ", ".join(f"{name} {size:.0f}" for name, size in sizes.items())
    return f"Idle MB {label}", sum(sizes.values()), detail


async def memory(folder, options):
    at_once = max(2, round(25 * options.scale))
    with FakeApi() as api, Desk(folder, **api.env) as desk:
        up = desk.up()
        async with desk.connect() as client:
            yield await _idle(up, "when just started")
            await flood(client, {**BRIEF, "engine": "claude"}, 1)
            yield await _idle(up, "after a run with a model")
            for quarter in range(1, 5):
                for _ in range(10):
                    await flood(client, BRIEF, at_once - 1)
                    await flood(client, {**BRIEF, "engine": "claude"}, 1)
                yield await _idle(up, f"after {quarter * 10 * at_once} more runs")
