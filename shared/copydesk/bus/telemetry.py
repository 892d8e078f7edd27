"""Where a service meets its health checks, metrics and traces. What is not configured is not loaded."""

import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

import structlog
from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.health import Health
from copydesk.bus.versions import UnknownType

if TYPE_CHECKING:
    from copydesk.bus.metrics import Metrics
    from copydesk.bus.service import Service
    from copydesk.bus.tracing import Tracer

log = structlog.get_logger()


class Telemetry:
    metrics: "Metrics | None" = None
    tracer: "Tracer | None" = None

    def __init__(self, service: "Service") -> None:
        self._service = service
        self.health = Health(service)
        self.queues: dict[str, str] = {}
        """The stream of each durable consumer that the service pulls from."""
        self.in_hand: Counter[str] = Counter()
        self.last_handled: dict[str, float] = {}
        self._left_at: dict[str, float] = {}

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """From before the service connects, so that a health check can say that it has not."""
        service = self._service
        with contextlib.ExitStack() as exits:
            if service.settings.otlp_url:
                from copydesk.bus.tracing import Tracer

                self.tracer = Tracer(service.name, str(service.settings.otlp_url))
                exits.callback(self.tracer.close)
            if service.settings.monitor_port:
                from copydesk.bus import monitor
                from copydesk.bus.metrics import Metrics

                self.metrics = Metrics()
                exits.enter_context(monitor.listening(service.settings, self.health, self.metrics))
            yield

    async def announce(self) -> None:
        """Answer `copydesk doctor`."""
        await self._service.bus.client.subscribe(subjects.health(self._service.name), cb=self.health.answer)

    def pulls(self, stream: str, queue: str) -> None:
        self.queues[queue] = stream
        self.last_handled[queue] = time.monotonic()

    def left(self, queue: str, message: Msg, error: UnknownType) -> None:
        """A message goes back to its queue for a newer replica. It keeps coming, and is logged only once."""
        what = f"{message.subject} ({error.unknown})"
        if what not in self.waiting_for_upgrade():
            log.warning("message.left", subject=message.subject, unknown=error.unknown)
        self._left_at[what] = time.monotonic()
        if self.metrics:
            self.metrics.left.labels(queue).inc()

    def waiting_for_upgrade(self) -> tuple[str, ...]:
        """What has been left so lately that it is probably still in its queue."""
        since = time.monotonic() - self._service.settings.ack_wait_s
        self._left_at = {what: at for what, at in self._left_at.items() if at > since}
        return tuple(self._left_at)

    @contextlib.contextmanager
    def handling(self, queue: str, message: Msg) -> Iterator[None]:
        """Around the handling of each message, from a queue or as a request."""
        began = time.monotonic()
        self.in_hand[queue] += 1
        try:
            with self.tracer.handling(message) if self.tracer else contextlib.nullcontext():
                yield
        finally:
            self.in_hand[queue] -= 1
            self.last_handled[queue] = time.monotonic()
            if self.metrics:
                self.metrics.handled.labels(queue).observe(time.monotonic() - began)
