"""Wires the checker."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS
from copydesk.contracts.base import is_name
from copydesk.contracts.pipeline import FACTS
from copydesk.contracts.tasks import CheckWork
from copydesk.contracts.verdict import CheckReport
from copydesk.llm.model import Model, ModelJob, with_model
from copydesk.pipelines import Definitions
from copydesk.service.app import Service
from copydesk.service.job import TaskFailure
from copydesk.service.worker import Worker
from copydesk_checker import consistency, corrections, facts, omissions, style_checks


@asynccontextmanager
async def wire(service: Service, model: Model, domains: Sequence[str] = ()) -> AsyncIterator[None]:
    """With no `domains`, the checker takes every one, including any that is defined after it starts."""
    worker = Worker(service, with_model(model, _perform))
    taken: set[str] = set()

    def take(names: set[str]) -> None:
        for name in sorted(filter(is_name, names - taken)):
            worker.take(subjects.checker_queue(name), subjects.checker_tasks(name))
            taken.add(name)

    async def take_new_domains() -> None:
        await service.ready.wait()
        while True:
            await asyncio.sleep(2)
            with contextlib.suppress(*BUS_ERRORS):
                queues = await service.bus.js.stream_info(subjects.TASKS_STREAM, "copydesk.tasks.>")
                kinds = (each.split(".")[-2:] for each in queues.state.subjects or ())
                if waiting := {domain for kind, domain in kinds if kind == "checker"} - taken:
                    take(waiting)
                    await service.start_added()

    take({*domains} or {*Definitions(service.settings.pipelines_dir).domain_files})
    if not domains:
        service.background(take_new_domains)
    yield


async def _perform(job: ModelJob) -> CheckReport:
    work = job.task.work
    if not isinstance(work, CheckWork):
        raise TaskFailure("logic", f"The checker cannot do {work.kind} work.")
    if work.domain.name != FACTS:
        return await style_checks.check_style(job, work)
    report = await corrections.with_corrections(job, work, await facts.check_facts(job, work))
    report = await omissions.with_omissions(job, work, report)
    return await consistency.with_contradictions(job, work, report)
