"""The worker loop: lease a task, do it once, store the result, publish it, and only then ack."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial

import structlog
from faststream.exceptions import NackMessage, SkipMessage
from nats.aio.msg import Msg

from copydesk.bus import groups, subjects
from copydesk.bus.cancellation import in_background
from copydesk.bus.connection import Bus, Unreachable
from copydesk.contracts.base import explain, is_name
from copydesk.contracts.budget import Settle, Settled
from copydesk.contracts.tasks import Deferred, Failure, Output, Task, TaskResult
from copydesk.contracts.view import RunView
from copydesk.service.app import Service
from copydesk.service.job import Job, RunHasStopped, ShuttingDown, Superseded, TaskFailure
from copydesk.service.journal import Journal
from copydesk.service.lease import TaskLease
from copydesk.service.logs import redact
from copydesk.service.queue import Delivered

log = structlog.get_logger()

MAX_STARTS = 3


class Worker:
    def __init__(self, service: Service, perform: Callable[[Job], Awaitable[Output]]) -> None:
        self._service = service
        self._bus = service.bus
        self._perform = perform
        self._busy: set[str] = set()

    def take(self, durable: str, subject: str, *, slots: int | None = None) -> None:
        """Start consuming the tasks on `subject`, through the durable consumer of that name.

        Urgent tasks have a queue and slots of their own, so that neither kind waits for the other.
        """
        slots = slots or self._service.settings.slots

        async def on_task(task: Task, message: Delivered) -> None:
            await self._deliver(task, message)

        for names in ((durable, subject), (subjects.urgent_queue(durable), subjects.urgent(subject))):
            queue = self._service.queue(subjects.TASKS_STREAM, *names, slots=slots)
            queue.subscriber(malformed=self._discard)(on_task)

    async def _deliver(self, task: Task, message: Msg) -> None:
        wait_s = (task.not_before - datetime.now(UTC)).total_seconds() if task.not_before else 0
        if wait_s > 0 or task.id in self._busy or self._service.stopping.is_set():
            raise NackMessage(delay=wait_s if wait_s > 0 else 1)
        self._busy.add(task.id)
        try:
            if self._bus.group and await groups.group_of(self._bus, task.run_id) != self._bus.group:
                raise NackMessage(delay=groups.delay_s(message.metadata.num_delivered))
            with structlog.contextvars.bound_contextvars(
                run_id=task.run_id, part=task.part, attempt=task.attempt, task_id=task.id
            ):
                await self._handle(message, task)
        except Superseded:
            log.info("task.superseded", run_id=task.run_id, task_id=task.id)
            # Neither ack nor nak: the holder's own heartbeats and ack count for this message too.
            raise SkipMessage from None
        finally:
            self._busy.discard(task.id)

    async def _handle(self, message: Msg, task: Task) -> None:
        journal, steps = Journal(self._bus, task.id), Journal(self._bus, task.memo)
        sequence = message.metadata.sequence.stream
        lease = TaskLease(self._bus, task.id, sequence)
        result = await journal.get("result", TaskResult) if await lease.read() else None
        takeover_s = self._service.settings.ack_wait_s / 2
        is_original = lease.found.sequence == sequence
        if result is None and is_original and lease.found.holder:
            if await lease.is_renewed_within(takeover_s):
                raise Superseded
            result = await journal.get("result", TaskResult)
        if result is None and is_original:
            restarted = lease.found.starts > 0
            if lease.found.starts >= MAX_STARTS:
                reason = (
                    f"The task was started {MAX_STARTS} times and never finished. {lease.found.last_error}"
                )
                await self._service.dead_letter(message, reason.strip(), task.run_id)
                output: Output | None = Failure(kind="dead", message=reason.strip())
            else:
                output = await self._start(task, lease, steps)
            if output is None:
                raise NackMessage(delay=0.5)
            # A worker that had the task before, or took it while this one was frozen, may have died.
            if restarted or await lease.was_taken_over(takeover_s):
                if await lease.is_deleted():
                    return
                await _abandon_holds(self._bus, task.run_id, task.step)
            result = await journal.keep(
                "result", TaskResult(task_id=task.id, run_id=task.run_id, result=output)
            )
        if result is not None:
            await self._bus.publish(subjects.results(task.run_id), result)
            # A task that failed or was put off is tried again, and then reads its stored steps.
            if not (isinstance(result.result, Failure | Deferred) or self._service.settings.keep_replies):
                await steps.clear()

    async def _start(self, task: Task, lease: TaskLease, steps: Journal) -> Output | None:
        """Take the lease and do the task once. None means that it is to be delivered again."""
        settings = self._service.settings
        await lease.take()

        async def ensure_lease() -> None:
            if self._service.stopping.is_set():
                raise ShuttingDown
            await lease.confirm()

        log.info("task.started", stage=task.stage, start=lease.found.starts + 1)
        began = time.monotonic()
        working = asyncio.create_task(self._attempt(Job(task, self._bus, settings, steps, ensure_lease)))
        shutdown = asyncio.create_task(self._grace_has_run_out())
        try:
            async with in_background(partial(lease.keep_renewing, settings.ack_wait_s / 4)):
                await asyncio.wait([working, shutdown], return_when=asyncio.FIRST_COMPLETED)
        finally:
            # Only once, since the work has a hold to settle and a process to end on its way out.
            working.cancel()
            shutdown.cancel()
        try:
            output = await working
        except (asyncio.CancelledError, ShuttingDown):
            log.warning("task.handed_back")
            await lease.hand_back()
            return None
        except Superseded:
            raise
        except Exception as error:
            # A fault of ours: it is logged in full, and three of them make the task a dead letter.
            log.exception("task.crashed")
            await lease.give_up(redact(f"{type(error).__name__}: {error}")[:500])
            return None
        log.info("task.finished", output=output.output, seconds=round(time.monotonic() - began, 3))
        return output

    async def _attempt(self, job: Job) -> Output:
        try:
            return await self._perform(job)
        except TaskFailure as error:
            return error.failure.model_copy(update={"message": redact(error.failure.message)})
        except Unreachable as error:
            return Failure(kind="transient", message=str(error))
        except RunHasStopped:
            return Deferred()

    async def _grace_has_run_out(self) -> None:
        await self._service.stopping.wait()
        await asyncio.sleep(self._service.settings.shutdown_grace_s)

    async def _discard(self, message: Msg, error: ValueError) -> None:
        """Make a dead letter of an unreadable task, and fail it in its run, whose id is in a header."""
        reason = f"The task cannot be read: {explain(error)}"
        task_id = (message.headers or {}).get("Nats-Msg-Id", "").partition("@")[0]
        prefix = task_id.partition(".")[0]
        run_id = prefix if is_name(prefix) else None
        await self._service.dead_letter(message, reason, run_id)
        if run_id:
            result = TaskResult(task_id=task_id, run_id=run_id, result=Failure(kind="dead", message=reason))
            await self._bus.publish(subjects.results(run_id), result)


async def _abandon_holds(bus: Bus, run_id: str, step: str) -> None:
    """Close what a dead worker reserved for a step that is over, so that it keeps nobody waiting."""
    request = Settle(hold_id="", run_id=run_id, usage=None, step=step)
    with contextlib.suppress(Unreachable):
        await bus.ask(subjects.SETTLE, request, Settled, patience_s=0, timeout_s=3)


_EVERY_S = 0.5


async def while_wanted(perform: Callable[[Job], Awaitable[Output]], job: Job) -> Output:
    """Do a job, and raise `RunHasStopped` if its run is cancelled or deleted. A pause lets it finish."""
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
