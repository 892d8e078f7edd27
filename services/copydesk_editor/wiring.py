"""Wires the editor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.bus.job import Job
from copydesk.bus.model import Model
from copydesk.bus.service import Service
from copydesk.bus.worker import Worker
from copydesk.contracts.tasks import CiteWork, Output
from copydesk_editor import claude, extractive
from copydesk_editor.citing import cite


@asynccontextmanager
async def wire(service: Service, model: Model) -> AsyncIterator[None]:
    Worker(service, _perform, model).take("editor", subjects.EDITOR_TASKS)
    yield


async def _perform(job: Job) -> Output:
    if isinstance(job.task.work, CiteWork):
        return await cite(job, job.task.work)
    return await (claude.perform if job.task.brief.engine == "claude" else extractive.perform)(job)
