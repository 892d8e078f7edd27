"""deploy/nats/cluster.conf as three processes: TLS between them, the users, and what KEDA reads."""

import asyncio
import subprocess

import httpx
import pytest

from copydesk.bus import streams, subjects
from copydesk.bus.connection import Bus
from copydesk.client import connect
from copydesk.contracts.commands import Cancel
from copydesk.settings import Settings
from copydesk_cli.launcher import nats_server
from copydesk_cli.storage import backups, store
from tests.deployment import Deployment, copy_configuration, free_ports
from tests.workspace import until

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(
        nats_server.find()[1] < streams.OLDEST_CLUSTER, reason="this nats-server is too old for a cluster"
    ),
]


@pytest.fixture
def cluster(tmp_path):
    with Deployment(tmp_path, tls=True) as deployment:
        ports = free_ports(9)
        clients, routes, deployment.monitors = ports[:3], ports[3:6], ports[6:]
        for n in range(3):
            changes = {
                **{
                    f"nats-{other}.nats.copydesk.svc:6222": f"localhost:{routes[other]}" for other in range(3)
                },
                "0.0.0.0:4222": f"127.0.0.1:{clients[n]}",
                "0.0.0.0:6222": f"127.0.0.1:{routes[n]}",
                "0.0.0.0:8222": f"127.0.0.1:{deployment.monitors[n]}",
                '"/data"': f'"{tmp_path}/store-{n}"',
                "/tls/": f"{tmp_path}/tls/",
            }
            copy_configuration(tmp_path / f"nats-{n}", changes)
            with (tmp_path / f"nats-{n}.log").open("wb") as log:
                command = [nats_server.find()[0], "--config", tmp_path / f"nats-{n}/cluster.conf"]
                env = deployment.environment("nats") | {"POD_NAME": f"nats-{n}"}
                deployment.adopt(subprocess.Popen(command, env=env, stdout=log, stderr=log))
        for n, port in enumerate(deployment.monitors):
            until(lambda n=n: "Server is ready" in (tmp_path / f"nats-{n}.log").read_text())
            until(lambda port=port: monitored(port, "/healthz")["status"] == "ok")
        deployment.port, deployment.clients = clients[0], clients
        yield deployment


def monitored(port, path):
    return httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False, timeout=30).json()


async def test_a_backup_moves_into_the_cluster_where_keda_can_read_a_checkers_backlog(cluster, tmp_path):
    (tmp_path / "single").mkdir()
    file = tmp_path / "backup.zip"
    with Deployment(tmp_path / "single") as single:
        single.start_server()
        async with single.connect() as client:
            await streams.prepare(client.bus, 1)
            upload = await client.upload("large.md", b"word " * 200_000)
            with file.open("wb") as output:
                await backups.save(client.bus, output)

    async with cluster.connect() as client, asyncio.timeout(120):
        bus, queue = client.bus, subjects.checker_queue("facts")
        await streams.prepare(Bus(bus.client, retry_forever=True), 3)
        await backups.load(bus, file, backups.inspect(file), 3)
        assert {(await bus.js.stream_info(each)).config.num_replicas for each in store.STREAMS} == {3}
        await bus.js.add_consumer(
            subjects.TASKS_STREAM, streams.consumer(queue, subjects.checker_tasks("facts"), 10)
        )
        await bus.publish(subjects.checker_tasks("facts"), Cancel())
        leader = (await bus.js.consumer_info(subjects.TASKS_STREAM, queue)).cluster.leader

    for port in cluster.clients:
        settings = Settings(
            _env_file=None,
            nats_user="requester",
            nats_password=cluster.password("requester"),
            nats_ca=cluster.ca,
        )
        async with connect(f"tls://127.0.0.1:{port}", settings=settings) as client:
            assert await client.bus.get_blob(upload.upload) == b"word " * 200_000
            assert await client.bus.publish(subjects.REQUESTS, Cancel())
    page = monitored(cluster.monitors[int(leader[-1])], "/jsz?acc=COPYDESK&consumers=true&config=true")
    [account] = page["account_details"]
    [tasks] = [each for each in account["stream_detail"] if each["name"] == subjects.TASKS_STREAM]
    assert [(each["name"], each["num_pending"]) for each in tasks["consumer_detail"]] == [(queue, 1)]
