"""The worker loop: claim a task, do it once, store the result, publish it, and only then ack."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

import structlog
from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.connection import Conflict, Unreachable
from copydesk.bus.job import Job, RunHasStopped, Superseded, TaskFailure
from copydesk.bus.journal import Journal
from copydesk.bus.service import Service
from copydesk.contracts.base import Message, explain, is_name
from copydesk.contracts.tasks import Deferred, Failure, Output, Task, TaskResult
from copydesk.logs import redact

log = structlog.get_logger()

MAX_STARTS = 3


class TaskClaim(Message):
    sequence: int
    """The one copy of the task that may run, by its place in the stream."""
    starts: int
    last_error: str = ""


class Worker:
    def __init__(self, service: Service, perform: Callable[[Job], Awaitable[Output]]) -> None:
        self._service = service
        self._bus = service.bus
        self._perform = perform
        self._busy: set[str] = set()

    def take(self, durable: str, subject: str) -> None:
        slots = self._service.settings.slots
        self._service.consume(subjects.TASKS_STREAM, durable, subject, self._deliver, slots=slots)

    async def _deliver(self, message: Msg) -> None:
        try:
            task = await self._bus.unpack(message.data, Task)
        except ValueError as error:
            await self._bury_unreadable(message, f"The task cannot be read: {explain(error)}")
            return
        wait_s = (task.not_before - datetime.now(UTC)).total_seconds() if task.not_before else 0
        if wait_s > 0 or task.id in self._busy or self._service.stopping.is_set():
            await message.nak(delay=wait_s if wait_s > 0 else 1)
            return
        self._busy.add(task.id)
        try:
            with structlog.contextvars.bound_contextvars(
                run_id=task.run_id, part=task.part, attempt=task.attempt, task_id=task.id
            ):
                await self._handle(message, task)
        except (Conflict, Superseded):
            log.info("task.superseded", run_id=task.run_id, task_id=task.id)
        finally:
            self._busy.discard(task.id)

    async def _handle(self, message: Msg, task: Task) -> None:
        journal = Journal(self._bus, task.id)
        sequence = message.metadata.sequence.stream
        revision, claim = await self._bus.get(subjects.WORK_BUCKET, _claim_key(task), TaskClaim)
        result = await journal.get("result", TaskResult) if claim else None
        claim = claim or TaskClaim(sequence=sequence, starts=0)
        if result is None and claim.sequence == sequence:
            if claim.starts >= MAX_STARTS:
                reason = f"The task was started {MAX_STARTS} times and never finished. {claim.last_error}"
                await self._service.bury(message, reason.strip(), task.run_id)
                output: Output | None = Failure(kind="dead", message=reason.strip())
            else:
                output = await self._start(task, claim, revision)
            if output is None:
                await message.nak(delay=0.5)
                return
            result = await journal.keep(
                "result", TaskResult(task_id=task.id, run_id=task.run_id, result=output)
            )
        if result is not None:
            await self._bus.publish(subjects.results(task.run_id), result, once=task.id)
        await message.ack()

    async def _start(self, task: Task, claim: TaskClaim, revision: int) -> Output | None:
        """One recorded start. With no output, the task is to be delivered again."""
        key = _claim_key(task)
        started = claim.model_copy(update={"starts": claim.starts + 1})
        revision = await self._bus.set(subjects.WORK_BUCKET, key, started, revision=revision)

        async def still_mine() -> None:
            if (await self._bus.get(subjects.WORK_BUCKET, key, TaskClaim))[0] != revision:
                raise Superseded

        log.info("task.started", stage=task.stage, start=started.starts)
        began = time.monotonic()
        working = asyncio.create_task(self._attempt(Job(task, self._bus, self._service.settings, still_mine)))
        shutdown = asyncio.create_task(self._grace_has_run_out())
        try:
            await asyncio.wait([working, shutdown], return_when=asyncio.FIRST_COMPLETED)
        finally:
            shutdown.cancel()
            working.cancel()
        try:
            output = await working
        except asyncio.CancelledError:
            log.warning("task.handed_back")
            await self._bus.set(subjects.WORK_BUCKET, key, claim, revision=revision)
            return None
        except Superseded:
            raise
        except Exception as error:
            # A fault of ours: it is logged in full, and three of them make the task a dead letter.
            log.exception("task.crashed")
            crashed = started.model_copy(
                update={"last_error": redact(f"{type(error).__name__}: {error}")[:500]}
            )
            await self._bus.set(subjects.WORK_BUCKET, key, crashed, revision=revision)
            return None
        log.info("task.finished", output=output.output, seconds=round(time.monotonic() - began, 3))
        return output

    async def _attempt(self, job: Job) -> Output:
        try:
            return await self._perform(job)
        except TaskFailure as error:
            return Failure(kind=error.failure.kind, message=redact(error.failure.message))
        except Unreachable as error:
            return Failure(kind="transient", message=str(error))
        except RunHasStopped:
            return Deferred()

    async def _grace_has_run_out(self) -> None:
        await self._service.stopping.wait()
        await asyncio.sleep(self._service.settings.shutdown_grace_s)

    async def _bury_unreadable(self, message: Msg, reason: str) -> None:
        """The orchestrator sends a task's id as a header, so its run can hear of it even so."""
        task_id = (message.headers or {}).get("Nats-Msg-Id", "")
        prefix = task_id.partition(".")[0]
        run_id = prefix if is_name(prefix) else None
        await self._service.bury(message, reason, run_id)
        if run_id:
            result = TaskResult(task_id=task_id, run_id=run_id, result=Failure(kind="dead", message=reason))
            await self._bus.publish(subjects.results(run_id), result)
        await message.ack()


def _claim_key(task: Task) -> str:
    return f"{task.id}.claim"
