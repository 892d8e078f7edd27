"""A service's Prometheus metrics. No label holds a run's id, so their number stays small."""

from collections.abc import Awaitable, Callable

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import generate_latest

_SECONDS = (0.01, 0.05, 0.25, 1, 5, 15, 30, 60, 120, 300, 600)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.handled = Histogram(
            "copydesk_handled_seconds",
            "Time taken over one message.",
            ["queue"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.before_scrape: list[Callable[[], Awaitable[None]]] = []
        """For gauges that are read only when someone asks."""

    async def text(self) -> str:
        for refresh in self.before_scrape:
            await refresh()
        return generate_latest(self.registry).decode()
