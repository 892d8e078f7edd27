"""Metrics and spans from the runs' logs. Replicas share one consumer, so an event counts once."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import structlog
from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.bus.service import Service
from copydesk.bus.versions import UnknownType
from copydesk.contracts import events as e
from copydesk.contracts.base import explain

if TYPE_CHECKING:
    from copydesk.bus.tracing import Attributes, Tracer

log = structlog.get_logger()

_HISTORY = timedelta(hours=1)
"""A new consumer starts at the first event ever, and what is older than this is not news."""


def observe(service: Service) -> None:
    metrics, tracer = service.telemetry.metrics, service.telemetry.tracer
    if not (metrics or tracer):
        return
    counts = None
    if metrics:
        from copydesk_orchestrator.metrics import RunMetrics

        counts = RunMetrics(service.bus, metrics)

    async def note(message: Msg) -> None:
        try:
            if message.metadata.timestamp > datetime.now(UTC) - _HISTORY:
                event: e.Event = await service.bus.unpack(message.data, e.TaggedEvent)
                if tracer:
                    await _trace(tracer, service.bus, event, message.metadata.sequence.stream)
                if counts:
                    counts.count(event)
        except UnknownType:
            raise
        except ValueError as error:
            log.warning("event.unreadable", subject=message.subject, reason=explain(error))
        await message.ack()

    service.consume(subjects.EVENTS_STREAM, "telemetry", subjects.events("*"), note, slots=1, batch=64)


async def _trace(tracer: "Tracer", bus: Bus, event: e.Event, sequence: int) -> None:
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
