"""Where a service meets its health checks, metrics and traces. What is not configured is not loaded."""

import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.bus.health import Health

if TYPE_CHECKING:
    from copydesk.bus.metrics import Metrics
    from copydesk.bus.service import Service
    from copydesk.bus.tracing import Tracer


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
