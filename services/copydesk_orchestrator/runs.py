"""The I/O around the state machine: load a run, append its events, and publish its view and tasks."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from weakref import WeakValueDictionary

import structlog

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS, Bus, WriteConflict
from copydesk.contracts.events import Event, RunStopped, TaggedEvent, TaskScheduled
from copydesk.contracts.tasks import CheckWork, IngestWork, RereadWork, Task
from copydesk.contracts.view import RunView
from copydesk.runs.log import event_header, replay
from copydesk.runs.state import RunState
from copydesk.runs.view import view_of
from copydesk_orchestrator.core import machine

log = structlog.get_logger()

_CACHED_RUNS = 4_000
_CACHED_IN_REVIEW = 8
Record = Callable[[RunState | None, datetime], Event | None]


@dataclass
class _Loaded:
    """A run's state in this replica's memory, and how far it has been stored and published."""

    state: RunState | None = None
    sequence: int = 0
    view_revision: int = 0
    published: set[str] = field(default_factory=set)
    scheduled: set[str | None] = field(default_factory=set)
    """The tasks that this replica has only just put into the log."""


class Runs:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._cache: OrderedDict[str, _Loaded] = OrderedDict()
        self._in_review: OrderedDict[str, _Loaded] = OrderedDict()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def advance(self, run_id: str, record: Record) -> RunState | None:
        """Append the event that `record` returns, and all that follow. Safe to repeat after a crash."""
        async with self._locks.setdefault(run_id, asyncio.Lock()):
            # Out of the cache while in use, so that a failure leaves nothing half-applied there.
            run = self._cache.pop(run_id, None) or await self._at_rest(run_id)
            current = run is None
            if run is None:
                run = _Loaded()
                await self._catch_up(run_id, run)
            while True:
                try:
                    event = record(run.state, _now())
                    if event is None and not current:
                        # What is stale to the cache may be news to the log, if a replica has written since.
                        raise WriteConflict
                    if event:
                        await self._append(run, event)
                    while run.state and (events := machine.next_events(run.state, _now())):
                        for each in events:
                            await self._append(run, each)
                    break
                except WriteConflict:
                    run = run if await self._is_still_logged(run_id, run) else _Loaded()
                    await self._catch_up(run_id, run)
                    current = True
            if run.state:
                await self._announce(run, run.state)
            if run.state and run.state.status == "running":
                _keep(self._cache, run_id, run, _CACHED_RUNS)
            elif run.state and run.state.has_full_draft:
                _keep(self._in_review, run_id, run, _CACHED_IN_REVIEW)
            return run.state

    async def recover(self, run_id: str, reason: str) -> bool:
        """Carry a run on after a crash, or fail it if that crashes too. Returns whether the run exists."""
        try:
            return await self.advance(run_id, lambda state, now: None) is not None
        except BUS_ERRORS:
            raise
        except Exception:
            log.exception("run.stuck", run_id=run_id)
            await self.fail(run_id, reason)
            return True

    async def fail(self, run_id: str, reason: str) -> None:
        """End a run that is still running, even if its log can no longer be replayed."""

        def record(state: RunState | None, now: datetime) -> Event | None:
            running = state is not None and state.status == "running"
            return (
                RunStopped(**event_header(run_id, now), status="failed", reason=reason) if running else None
            )

        try:
            await self.advance(run_id, record)
        except BUS_ERRORS:
            raise
        except Exception:
            log.exception("run.unreadable", run_id=run_id)
            await self._fail_by_view(run_id, reason)

    async def _fail_by_view(self, run_id: str, reason: str) -> None:
        """Log the failure and update the view, without a state. A stop that is already logged stands."""
        revision, view = await self._bus.get(subjects.RUNS_BUCKET, run_id, RunView)
        if view and view.status != "running":
            return
        subject = subjects.events(run_id)
        last = await self._bus.js.get_last_msg(subjects.EVENTS_STREAM, subject)
        sequence = last.seq or 0
        try:
            stop = await self._bus.unpack(last.data or b"", RunStopped)
        except ValueError:
            stop = RunStopped(**event_header(run_id, _now()), status="failed", reason=reason)
            sequence = await self._bus.append(subject, stop, after=sequence)
        if view:
            stopped = {"status": stop.status, "reason": stop.reason, "cause": stop.cause, "stage": ""}
            view = view.model_copy(update={**stopped, "sequence": sequence, "updated_at": stop.at})
            await self._bus.set(subjects.RUNS_BUCKET, run_id, view, revision=revision)

    async def _at_rest(self, run_id: str) -> _Loaded | None:
        """The cached state of a report that people are reviewing, unless it has been deleted since."""
        run = self._in_review.pop(run_id, None)
        return run if run and await self._is_still_logged(run_id, run) else None

    async def _is_still_logged(self, run_id: str, run: _Loaded) -> bool:
        """Whether the log still has the last event that `run` saw. A deleted run's id can be reused."""
        if not run.sequence:
            return True
        events = self._bus.read(subjects.EVENTS_STREAM, subjects.events(run_id), after=run.sequence - 1)
        async with aclosing(events):
            last = await anext(events, None)
        return last is not None and last.sequence == run.sequence

    async def _catch_up(self, run_id: str, run: _Loaded) -> None:
        """Apply the events that were logged after those that `run` has."""
        events = []
        async for stored in self._bus.read(
            subjects.EVENTS_STREAM, subjects.events(run_id), after=run.sequence
        ):
            events.append(await self._bus.unpack(stored.data, TaggedEvent))
            run.sequence = stored.sequence
        run.state = replay(events, run.state)

    async def _append(self, run: _Loaded, event: Event) -> None:
        run.sequence = await self._bus.append(subjects.events(event.run_id), event, after=run.sequence)
        run.state = replay([event], run.state)
        if isinstance(event, TaskScheduled):
            run.scheduled.add(event.task_id)
        bound = {
            name: value for name in ("part", "attempt", "task_id") if (value := getattr(event, name, None))
        }
        log.info(event.type, run_id=event.run_id, **bound)

    async def _announce(self, run: _Loaded, state: RunState) -> None:
        """Store the run's view, then publish its tasks. Workers read the status and the cap from it."""
        view = view_of(state, run.sequence)
        while True:
            try:
                run.view_revision = await self._bus.set(
                    subjects.RUNS_BUCKET, state.run_id, view, revision=run.view_revision
                )
                break
            except WriteConflict:
                run.view_revision, stored = await self._bus.get(subjects.RUNS_BUCKET, state.run_id, RunView)
                if stored and stored.sequence >= view.sequence:
                    break
        unsent = {step.task_id for step in state.steps.values() if step.status == "open"} - run.published
        for task in machine.tasks_out(state, but=run.published) if unsent else ():
            # The server remembers an id for minutes, so one that is new here can be a deleted run's there.
            fallback_id = f"{task.id}@{view.sequence}" if task.id in run.scheduled else None
            subject = subjects.urgent(_queue(task)) if view.urgent else _queue(task)
            await self._bus.publish(subject, task, dedupe_id=task.id, fallback_id=fallback_id)
            run.published.add(task.id)
        run.scheduled.clear()


def _keep(cache: OrderedDict[str, _Loaded], run_id: str, run: _Loaded, most: int) -> None:
    cache[run_id] = run
    if len(cache) > most:
        cache.popitem(last=False)


def _queue(task: Task) -> str:
    if isinstance(task.work, CheckWork):
        return subjects.checker_tasks(task.work.domain.name)
    return (
        subjects.LIBRARIAN_TASKS if isinstance(task.work, IngestWork | RereadWork) else subjects.EDITOR_TASKS
    )


def _now() -> datetime:
    return datetime.now(UTC)
