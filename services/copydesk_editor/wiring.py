"""Wires the editor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import assert_never

from copydesk.bus import subjects
from copydesk.contracts.tasks import CiteWork, Output
from copydesk.llm.model import Model, ModelJob, with_model
from copydesk.service.app import Service
from copydesk.service.worker import Worker
from copydesk_editor import claude, extractive
from copydesk_editor.citing import cite


@asynccontextmanager
async def wire(service: Service, model: Model) -> AsyncIterator[None]:
    Worker(service, with_model(model, _perform)).take("editor", subjects.EDITOR_TASKS)
    yield


async def _perform(job: ModelJob) -> Output:
    if isinstance(job.task.work, CiteWork):
        return await cite(job, job.task.work)
    match job.task.brief.engine:
        case "claude":
            return await claude.perform(job)
        case "extractive":
            return await extractive.perform(job)
        case unknown:
            assert_never(unknown)
