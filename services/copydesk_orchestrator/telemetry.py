"""Metrics and spans from the runs' logs. Replicas share one consumer, so an event counts once."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import structlog
from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.contracts import events as e
from copydesk.contracts.base import explain
from copydesk.service.app import Service
from copydesk.service.queue import Delivered

if TYPE_CHECKING:
    from copydesk.service.tracing import Attributes, Tracer

log = structlog.get_logger()

_HISTORY = timedelta(hours=1)
"""A new consumer starts at the first event ever, and what is older than this is not news."""


def observe(service: Service) -> None:
    """Subscribe to every run's events, if metrics or tracing are turned on."""
    metrics, tracer = service.telemetry.metrics, service.telemetry.tracer
    if not (metrics or tracer):
        return
    counts = None
    if metrics:
        from copydesk_orchestrator.metrics import RunMetrics

        counts = RunMetrics(service.bus, metrics)

    queue = service.queue(
        subjects.EVENTS_STREAM, "telemetry", subjects.events("*"), slots=1, batch=64, give_up=_skip
    )

    @queue.subscriber(malformed=_skip)
    async def on_event(event: e.TaggedEvent, message: Delivered) -> None:
        if _is_news(message):
            if tracer:
                await _trace(tracer, service.bus, event, message.metadata.sequence.stream)
            if counts:
                counts.count(event)


def _is_news(message: Msg) -> bool:
    return message.metadata.timestamp > datetime.now(UTC) - _HISTORY


async def _skip(message: Msg, error: Exception) -> None:
    if _is_news(message):
        reason = explain(error) if isinstance(error, ValueError) else type(error).__name__
        log.warning("event.unreadable", subject=message.subject, reason=reason)


async def _trace(tracer: "Tracer", bus: Bus, event: e.Event, sequence: int) -> None:
    """Record a span for a verdict, a failure or the end of a stretch of work."""
    moment = (event.at, event.at)
    about: Attributes
    match event:
        case e.VerdictReached(verdict=verdict):
            about = {"copydesk.part": event.part, "copydesk.attempt": verdict.attempt}
            tracer.record(event.run_id, f"verdict {verdict.status}", moment, about)
        case e.TaskFailed():
            about = {"copydesk.task_id": str(event.task_id), "copydesk.response": event.response}
            tracer.record(event.run_id, f"failure {event.failure.kind}", moment, about, failed=True)
        case e.RunStopped():
            began, first = await _stretch(bus, event, sequence)
            tracer.record(
                event.run_id,
                "run" if first else "run continued",
                (began, event.at),
                {"copydesk.status": event.status, "copydesk.cause": event.cause},
                root=first,
                failed=event.status == "failed",
            )


async def _stretch(bus: Bus, stop: e.RunStopped, sequence: int) -> tuple[datetime, bool]:
    """When the work that this stop ends began, and whether it is the run's first stop."""
    began, first = None, True
    async for stored in bus.read(subjects.EVENTS_STREAM, subjects.events(stop.run_id)):
        if stored.sequence >= sequence:
            break
        event: e.Event = await bus.unpack(stored.data, e.TaggedEvent)
        if isinstance(event, e.RunStopped):
            began, first = None, False
        elif not isinstance(event, e.RequestRejected | e.CommandRefused | e.MessageDead):
            began = began or event.at
    return began or stop.at, first
