"""One OpenTelemetry trace a run. Its ids follow from the run's, so it outlives any process."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from datetime import datetime

from nats.aio.msg import Msg
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from copydesk.bus.connection import trace_headers

Attributes = Mapping[str, str | int | None]
_HEADERS = TraceContextTextMapPropagator()
_EXPORT_S = 3


def _root(run_id: str) -> trace.SpanContext:
    digest = hashlib.sha256(run_id.encode()).digest()
    return trace.SpanContext(
        int.from_bytes(digest[:16]),
        int.from_bytes(digest[16:24]),
        is_remote=True,
        trace_flags=trace.TraceFlags(trace.TraceFlags.SAMPLED),
    )


def _under_root(run_id: str) -> Context:
    return trace.set_span_in_context(trace.NonRecordingSpan(_root(run_id)))


class _Ids(RandomIdGenerator):
    """Generates ids, or gives the `chosen` ones. OpenTelemetry lets a span's ids be set only this way."""

    chosen: trace.SpanContext | None = None

    def generate_trace_id(self) -> int:
        return self.chosen.trace_id if self.chosen else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.chosen.span_id if self.chosen else super().generate_span_id()


class Tracer:
    """Exports spans. They hold ids, counts and costs, and never the text of a question, source or draft."""

    def __init__(self, service: str, url: str) -> None:
        self._ids = _Ids()
        self._provider = TracerProvider(
            resource=Resource.create({"service.name": f"copydesk-{service}"}), id_generator=self._ids
        )
        endpoint = url.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=_EXPORT_S)))
        self._tracer = self._provider.get_tracer("copydesk")

    def close(self) -> None:
        self._provider.shutdown()

    @contextlib.contextmanager
    def handling(self, message: Msg) -> Iterator[None]:
        """A span for a task, or for a request that a task has made of another service."""
        name = message.subject.removeprefix("copydesk.").removeprefix("tasks.")
        attributes: Attributes = {}
        if task := _task(message):
            parent = _under_root(str(task["run_id"]))
            name = f"{name} {task.get('stage', '')}".strip()
            attributes = {f"copydesk.{key}": task.get(key) for key in ("run_id", "part", "attempt")}
            attributes = {**attributes, "copydesk.task_id": task.get("id")}
        elif "traceparent" in (message.headers or {}):
            parent = _HEADERS.extract(message.headers)
        else:
            yield
            return
        with self._tracer.start_as_current_span(
            name, parent, trace.SpanKind.CONSUMER, _known(attributes), record_exception=False
        ):
            headers: dict[str, str] = {}
            _HEADERS.inject(headers)
            token = trace_headers.set(headers)
            try:
                yield
            finally:
                trace_headers.reset(token)

    def record(
        self,
        run_id: str,
        name: str,
        period: tuple[datetime, datetime],
        attributes: Attributes,
        *,
        root: bool = False,
        failed: bool = False,
    ) -> None:
        """Export a span that is already over, under the run's open span or else under its root."""
        inside = trace.get_current_span().get_span_context().trace_id == _root(run_id).trace_id
        parent = Context() if root else None if inside else _under_root(run_id)
        start, end = (int(moment.timestamp() * 1e9) for moment in period)
        self._ids.chosen = _root(run_id) if root else None
        span = self._tracer.start_span(
            name, parent, attributes=_known({"copydesk.run_id": run_id, **attributes}), start_time=start
        )
        self._ids.chosen = None
        if failed:
            span.set_status(trace.StatusCode.ERROR)
        span.end(end)


def _task(message: Msg) -> Attributes | None:
    if message.subject.startswith("copydesk.tasks."):
        with contextlib.suppress(ValueError, RecursionError):
            match json.loads(message.data):
                case {"run_id": str()} as task:
                    return dict(task)
    return None


def _known(attributes: Attributes) -> dict[str, str | int]:
    return {key: value for key, value in attributes.items() if value is not None}
