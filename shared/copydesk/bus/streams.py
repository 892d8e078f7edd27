"""Creating the streams, buckets and consumers. Safe to repeat, and to run in several processes at once."""

import structlog
from nats.js import JetStreamContext
from nats.js.api import (
    AckPolicy,
    ConsumerConfig,
    KeyValueConfig,
    ObjectStoreConfig,
    RetentionPolicy,
    StreamConfig,
)
from nats.js.errors import NotFoundError

from copydesk.bus import subjects
from copydesk.bus.access import Forbidden
from copydesk.bus.connection import Bus

log = structlog.get_logger()

_QUEUES = {
    subjects.INBOX_STREAM: [subjects.REQUESTS, subjects.commands("*"), subjects.results("*")],
    subjects.TASKS_STREAM: ["copydesk.tasks.>"],
}
_LOGS = {
    subjects.EVENTS_STREAM: [subjects.events("*")],
    subjects.LEDGER_STREAM: [subjects.LEDGER],
    subjects.SOURCES_STREAM: [subjects.sources("*")],
    subjects.DEAD_STREAM: [subjects.DEAD],
}


async def prepare(bus: Bus, replicas: int, *, wait: bool = False) -> None:
    """Create what is missing, and leave alone what an operator may have tuned.

    A user who may not create streams gets `Forbidden`, or can wait for one who may.
    """
    while True:
        try:
            return await bus.insist(lambda: _provision(bus.js, replicas))
        except Forbidden as error:
            if not wait:
                raise
            log.warning("streams.awaited", reason=str(error))


async def _provision(js: JetStreamContext, replicas: int) -> None:
    for name, captured in {**_QUEUES, **_LOGS}.items():
        if not await _exists(js, name):
            retention = RetentionPolicy.WORK_QUEUE if name in _QUEUES else RetentionPolicy.LIMITS
            await js.add_stream(
                StreamConfig(name=name, subjects=captured, retention=retention, num_replicas=replicas)
            )
    for bucket in (subjects.RUNS_BUCKET, subjects.WORK_BUCKET, subjects.COSTS_BUCKET):
        if not await _exists(js, f"KV_{bucket}"):
            await js.create_key_value(KeyValueConfig(bucket=bucket, replicas=replicas))
    if not await _exists(js, f"OBJ_{subjects.BLOBS_BUCKET}"):
        await js.create_object_store(subjects.BLOBS_BUCKET, ObjectStoreConfig(replicas=replicas))


def consumer(durable: str, subject: str | None, ack_wait_s: float) -> ConsumerConfig:
    """Deliveries are unlimited: workers count starts themselves, since waiting is a delivery too."""
    return ConsumerConfig(
        durable_name=durable,
        filter_subject=subject,
        ack_policy=AckPolicy.EXPLICIT,
        ack_wait=ack_wait_s,
        max_deliver=-1,
        max_ack_pending=-1,
    )


async def _exists(js: JetStreamContext, stream: str) -> bool:
    try:
        await js.stream_info(stream)
    except NotFoundError:
        return False
    return True
