"""Ending a task's work when its run no longer wants it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from copydesk.bus import subjects
from copydesk.bus.cancellation import in_background
from copydesk.contracts.tasks import Output
from copydesk.contracts.view import RunView
from copydesk.service.job import Job, RunHasStopped

_EVERY_S = 0.5


async def while_wanted(perform: Callable[[Job], Awaitable[Output]], job: Job) -> Output:
    """Raises `RunHasStopped` soon after the run is cancelled or deleted. A pause lets the work finish."""
    await _confirm(job)
    async with in_background(partial(_keep_confirming, job)):
        return await perform(job)


async def _keep_confirming(job: Job) -> None:
    while True:
        await asyncio.sleep(_EVERY_S)
        await _confirm(job)


async def _confirm(job: Job) -> None:
    _, view = await job.bus.get(subjects.RUNS_BUCKET, job.task.run_id, RunView)
    if view is None or view.status not in ("running", "paused"):
        raise RunHasStopped
