"""Writes that have to be exact: those whose ack is lost, and those of replicas."""

import asyncio
import contextlib
import random
from urllib.parse import urlsplit

import pytest

from copydesk.bus import streams, subjects
from copydesk.bus.streams import OLDEST_CLUSTER, UnsafeCluster
from copydesk.client import connect
from copydesk.service.lease import TaskLease
from tests.chaos.rig import Rig


@pytest.fixture
async def rig(tmp_path):
    async with Rig(tmp_path, {}) as running, running.connect() as client:
        await streams.prepare(client.bus, 1)
        yield running


@contextlib.asynccontextmanager
async def losing_the_ack_of(subject, rig):
    """A bus behind a relay, which passes on the first write to the subject and hangs up on its answer."""
    write, sent, lost = f"PUB {subject}".encode(), asyncio.Event(), asyncio.Event()

    async def upstream(reader, writer):
        while data := await reader.read(2**20):
            if write in data:
                sent.set()
            writer.write(data)

    async def relay(reader, writer):
        answers, server = await asyncio.open_connection("127.0.0.1", urlsplit(rig.url).port)
        sending = asyncio.create_task(upstream(reader, server))
        while data := await answers.read(2**20):
            if sent.is_set() and not lost.is_set() and b'"seq"' in data:
                lost.set()
                break
            writer.write(data)
        sending.cancel()
        writer.close()
        server.close()

    listener = await asyncio.start_server(relay, "127.0.0.1")
    url = f"nats://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    async with listener, connect(url, retry_forever=True) as client:
        client.bus.js = client.bus.client.jetstream(timeout=1)
        yield client.bus
    assert lost.is_set()


async def test_a_blob_is_whole_whichever_ack_is_lost(rig):
    async def store(kind):
        data = random.Random(kind).randbytes(300_000)
        async with losing_the_ack_of(f"$O.{subjects.BLOBS_BUCKET}.{kind}.", rig) as bus:
            sha256 = await bus.put_blob(data)
            standard = await (await bus.js.object_store(subjects.BLOBS_BUCKET)).get(sha256)
            assert await bus.get_blob(sha256) == standard.data == data

    await asyncio.gather(store("C"), store("M"))


async def test_a_worker_knows_its_own_lease_when_the_ack_is_lost(rig):
    async with losing_the_ack_of(f"$KV.{subjects.WORK_BUCKET}.", rig) as bus:
        lease, later = TaskLease(bus, "run.plan.t1", 1), TaskLease(bus, "run.plan.t1", 1)
        await lease.take()
        await lease.confirm()
        await later.read()

    assert later.found.starts == 1


async def test_replicas_are_refused_on_a_server_too_old_to_keep_them_in_agreement(rig):
    if rig.version >= OLDEST_CLUSTER:
        pytest.skip("this server is new enough")
    async with rig.connect() as client:
        with pytest.raises(UnsafeCluster, match="Upgrade it"):
            await streams.prepare(client.bus, 3)
