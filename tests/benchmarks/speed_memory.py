"""The memory of `copydesk up`, idle, as runs go through it."""

import asyncio

import psutil

from tests.benchmarks.speed_steps import BRIEF, flood
from tests.fake_api import FakeApi
from tests.workspace import Workspace, descendants


def _name(process):
    return process.cmdline()[-1].removeprefix("copydesk_") if "python" in process.name() else process.name()


async def _idle(up, label, rest_s=15):
    """The resident sum counts a shared library once for every process. The proportional one shares it out."""
    await asyncio.sleep(rest_s)
    sizes = [(_name(each), each.memory_full_info()) for each in (psutil.Process(up.pid), *descendants(up))]
    shared_out = sum(size.pss for _, size in sizes) / 1e6
    each = ", ".join(f"{name} {size.rss / 1e6:.0f}" for name, size in sizes)
    return (
        f"Idle MB {label}",
        sum(size.rss for _, size in sizes) / 1e6,
        f"{shared_out:.0f} proportional; {each}",
    )


async def memory(folder, options):
    at_once = max(2, round(25 * options.scale))
    with FakeApi() as api, Workspace(folder, **api.env) as workspace:
        up = workspace.up()
        async with workspace.connect() as client:
            yield await _idle(up, "when just started")
            await flood(client, {**BRIEF, "engine": "claude"}, 1)
            yield await _idle(up, "after a run with a model")
            for quarter in range(1, 5):
                for _ in range(10):
                    await flood(client, BRIEF, at_once - 1)
                    await flood(client, {**BRIEF, "engine": "claude"}, 1)
                yield await _idle(up, f"after {quarter * 10 * at_once} more runs")
            yield await _idle(up, "six minutes later", rest_s=360 * options.scale)
