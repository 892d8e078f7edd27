"""Starts a service's health checks, metrics and traces. What is not configured is not loaded."""

import contextlib
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import TYPE_CHECKING

import structlog
from nats.aio.msg import Msg

from copydesk.bus import subjects
from copydesk.service.health import Health
from copydesk.service.state import ServiceState

if TYPE_CHECKING:
    from copydesk.service.metrics import Metrics
    from copydesk.service.tracing import Tracer

log = structlog.get_logger()


class Telemetry:
    metrics: "Metrics | None" = None
    tracer: "Tracer | None" = None

    def __init__(self, service: ServiceState, asyncapi: Callable[[], str] | None = None) -> None:
        self._service = service
        self.health = Health(service)
        self._asyncapi = asyncapi

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Serve the monitoring pages and export traces during the block, which starts before NATS is up."""
        service = self._service
        with contextlib.ExitStack() as exits:
            if service.settings.otlp_url:
                from copydesk.service.tracing import Tracer

                self.tracer = Tracer(service.name, str(service.settings.otlp_url))
                exits.callback(self.tracer.close)
            if service.settings.monitor_port:
                from copydesk.service import monitor
                from copydesk.service.metrics import Metrics

                self.metrics = Metrics()
                exits.enter_context(
                    monitor.listening(service.settings, self.health, self.metrics, self._asyncapi)
                )
            yield

    async def announce(self) -> None:
        """Answer `copydesk doctor`."""
        await self._service.bus.client.subscribe(subjects.health(self._service.name), cb=self.health.answer)

    def pulls(self, stream: str, queue: str) -> None:
        """Note a queue that the service consumes, for its health checks."""
        self._service.streams[queue] = stream
        self._service.last_handled[queue] = time.monotonic()

    @contextlib.contextmanager
    def handling(self, queue: str, message: Msg) -> Iterator[None]:
        """Count, time and trace the handling of one message."""
        began = time.monotonic()
        self._service.active[queue] += 1
        try:
            with self.tracer.handling(message) if self.tracer else contextlib.nullcontext():
                yield
        finally:
            self._service.active[queue] -= 1
            self._service.last_handled[queue] = time.monotonic()
            if self.metrics:
                self.metrics.handled.labels(queue).observe(time.monotonic() - began)
