"""Creating the streams, buckets and consumers. Safe to repeat, and to run in several processes at once."""

import nats.errors
import structlog
from nats.js import JetStreamContext
from nats.js.api import (
    AckPolicy,
    ConsumerConfig,
    DiscardPolicy,
    ObjectStoreConfig,
    RetentionPolicy,
    StreamConfig,
)
from nats.js.errors import NotFoundError

from copydesk.bus import subjects
from copydesk.bus.access import Forbidden
from copydesk.bus.connection import Bus

log = structlog.get_logger()

OLDEST_CLUSTER = (2, 10, 26)
"""A cluster of 2.9 stores every one of several racing writes that expect the same sequence."""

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


class UnsafeCluster(nats.errors.Error, ValueError):
    def __str__(self) -> str:
        found, needed = (".".join(map(str, each)) for each in (self.args[0], OLDEST_CLUSTER))
        return (
            f"Replicated streams need nats-server {needed} or later, and this is {found}, on which replicas "
            "could overspend a budget or lose a result. Upgrade it, or set COPYDESK_NATS_REPLICAS=1."
        )


async def prepare(bus: Bus, replicas: int, *, wait: bool = False) -> None:
    """Create what is missing, and leave alone what an operator may have tuned.

    A user who may not create streams gets `Forbidden`, or can wait for one who may.
    """
    server = bus.client.connected_server_version
    if replicas > 1 and (version := (server.major, server.minor, server.patch)) < OLDEST_CLUSTER:
        raise UnsafeCluster(version)
    while True:
        try:
            return await bus.retry(lambda: _provision(bus.js, replicas))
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
    for bucket in (
        subjects.RUNS_BUCKET,
        subjects.WORK_BUCKET,
        subjects.COSTS_BUCKET,
        subjects.SESSIONS_BUCKET,
    ):
        if not await _exists(js, f"KV_{bucket}"):
            await js.add_stream(_bucket(bucket, replicas))
    if not await _exists(js, f"OBJ_{subjects.BLOBS_BUCKET}"):
        await js.create_object_store(subjects.BLOBS_BUCKET, ObjectStoreConfig(replicas=replicas))


def _bucket(name: str, replicas: int) -> StreamConfig:
    """Configure a key-value bucket's stream. nats-py's own forbids deleting, and so erasing, a message."""
    return StreamConfig(
        name=f"KV_{name}",
        subjects=[f"$KV.{name}.>"],
        max_msgs_per_subject=1,
        allow_rollup_hdrs=True,
        discard=DiscardPolicy.NEW,
        num_replicas=replicas,
    )


def consumer(durable: str, subject: str | None, ack_wait_s: float) -> ConsumerConfig:
    """Configure a work queue's consumer.

    Deliveries are unlimited, since putting a task off counts as one; workers count real starts themselves.
    """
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
