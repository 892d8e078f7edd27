"""Counts what runs do, and measures the queues."""

import contextlib

from prometheus_client import Counter, Gauge

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS, Bus
from copydesk.contracts import events as e
from copydesk.contracts.pipeline import FACTS
from copydesk.service.metrics import Metrics


class RunMetrics:
    def __init__(self, bus: Bus, metrics: Metrics) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"copydesk_{name}", meaning, labels, registry=metrics.registry)

        self._bus = bus
        self._started = counter("runs_started", "Requests accepted.")
        self._stopped = counter("runs_stopped", "Times that a run came to rest.", "status")
        self._attempts = counter("attempts", "Verdicts on a part, by attempt.", "attempt", "status")
        self._escalations = counter("escalations", "Parts and tasks that were left to a person.", "of")
        self._items = counter("review_items", "Review items opened.", "kind")
        self._failures = counter("task_failures", "Failed tasks, by class.", "kind")
        self._backlog = Gauge(
            "copydesk_backlog", "Messages waiting or being worked on.", ["queue"], registry=metrics.registry
        )
        self._dead = Gauge("copydesk_dead_letters", "Dead letters kept.", registry=metrics.registry)
        self._queues = {"editor", "librarian", subjects.checker_queue(FACTS)}
        self._queues |= {*map(subjects.urgent_queue, self._queues)}
        # Prometheus sees no increase in a series whose first sample is already 1.
        for status in ("pass", "fail"):
            self._attempts.labels("1", status)
        for of in ("part", "task"):
            self._escalations.labels(of)
        metrics.before_scrape.append(self._measure)

    def count(self, event: e.Event) -> None:
        match event:
            case e.RunAccepted():
                self._started.inc()
            case e.RunStopped():
                self._stopped.labels(event.status).inc()
            case e.VerdictReached():
                self._attempts.labels(str(event.verdict.attempt), event.verdict.status).inc()
            case e.PartClosed(outcome="escalated"):
                self._escalations.labels("part").inc()
            case e.ReviewOpened():
                self._items.labels(event.kind).inc()
            case e.TaskFailed():
                self._failures.labels(event.failure.kind).inc()
                if event.response == "escalate":
                    self._escalations.labels("task").inc()

    async def _measure(self) -> None:
        """From the streams, not the consumers: a queue that no worker has ever taken has none."""
        self._backlog.clear()
        if not self._bus.client.is_connected:
            return
        js = self._bus.js
        with contextlib.suppress(*BUS_ERRORS):
            tasks = (await js.stream_info(subjects.TASKS_STREAM, "copydesk.tasks.>")).state.subjects or {}
            inbox = (await js.stream_info(subjects.INBOX_STREAM)).state.messages
            self._dead.set((await js.stream_info(subjects.DEAD_STREAM)).state.messages)
            waiting = {"-".join(subject.split(".")[2:]): count for subject, count in tasks.items()}
            self._queues |= set(waiting)
            for queue in self._queues:
                self._backlog.labels(queue).set(waiting.get(queue, 0))
            self._backlog.labels("orchestrator").set(inbox)
