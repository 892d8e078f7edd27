"""What deploy/nats/users.conf allows each user, on a real server, and what TLS refuses."""

import asyncio
import contextlib
import json
import ssl
from datetime import UTC, datetime

import nats
import pytest

from copydesk.bus import streams, subjects
from copydesk.bus.access import Forbidden
from copydesk.bus.connection import connection_options
from copydesk.client import NoServer, connect
from copydesk.contracts.commands import Cancel
from copydesk.contracts.events import RunStopped
from copydesk.settings import Settings
from copydesk_cli.storage import store
from tests.deployment import Deployment, script

pytestmark = pytest.mark.system

VERIFIED = RunStopped(run_id="r1", at=datetime.now(UTC), status="verified")
RECORDS = [
    subjects.events("r1"),
    subjects.results("r1"),
    subjects.sources("r1"),
    subjects.checker_tasks("facts"),
    subjects.LEDGER,
    subjects.DEAD,
    f"$KV.{subjects.RUNS_BUCKET}.r1",
    f"$KV.{subjects.COSTS_BUCKET}.r1",
    f"$KV.{subjects.WORK_BUCKET}.r1.check.t1.result",
]
ADMINISTRATION = [
    "$JS.API.STREAM.CREATE.MINE",
    *(
        f"$JS.API.{call}.{subjects.EVENTS_STREAM}"
        for call in (
            "STREAM.UPDATE",
            "STREAM.DELETE",
            "STREAM.PURGE",
            "STREAM.MSG.DELETE",
            "STREAM.RESTORE",
            "STREAM.SNAPSHOT",
            "CONSUMER.CREATE",
        )
    ),
    f"$JS.API.CONSUMER.MSG.NEXT.{subjects.TASKS_STREAM}.checker-facts",
    f"$JS.API.CONSUMER.DURABLE.CREATE.{subjects.TASKS_STREAM}.checker-facts",
    f"$JS.API.DIRECT.GET.{store.BLOBS}",
    f"$JS.API.STREAM.MSG.GET.{store.WORK}",
    f"$JS.ACK.{subjects.TASKS_STREAM}.checker-facts.1.1.1.1.0",
]
PEOPLE = ["requester", "reviewer", "gateway"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    async def prepare():
        async with deployment.connect("orchestrator") as client:
            await streams.prepare(client.bus, 1)

    with Deployment(tmp_path_factory.mktemp("users"), tls=True) as deployment:
        deployment.start_server()
        asyncio.run(prepare())
        yield deployment


@contextlib.asynccontextmanager
async def plain(server, user):
    """A client that knows nothing of Copydesk. `denied` on it collects the server's refusals."""
    denied = []

    async def note(error):
        denied.append(str(error))

    tls = ssl.create_default_context(cafile=server.ca)
    client = await nats.connect(server.url, user=user, password=server.password(user), tls=tls, error_cb=note)
    client.denied = denied
    yield client
    await client.close()


async def allowed(server, user, *, publish=(), subscribe=()):
    async with plain(server, user) as client:
        for subject in publish:
            await client.publish(subject, VERIFIED.model_dump_json().encode())
        for subject in subscribe:
            await client.subscribe(subject)
        # The first flush can overtake what is still buffered.
        await client.flush()
        await client.flush()
        refused = " ".join(client.denied)
    return [each for each in (*publish, *subscribe) if f'"{each.lower()}"' not in refused]


async def positions(server):
    async with server.connect() as client:
        return {each: (await client.bus.js.stream_info(each)).state.last_seq for each in store.STREAMS}


async def test_a_requester_with_a_plain_client_publishes_requests_and_reads_events(server):
    async with plain(server, "requester") as client, server.connect("orchestrator") as orchestrator:
        live = await client.subscribe("copydesk.events.heard")
        stored = await client.jetstream().publish("copydesk.requests", b'{"question": "Why?", "web": true}')
        await orchestrator.bus.publish(subjects.events("heard"), VERIFIED)

        heard = await live.next_msg(30)
        kept = await client.jetstream().get_last_msg("COPYDESK_EVENTS", "copydesk.events.heard")

    assert stored.stream == subjects.INBOX_STREAM
    assert json.loads(heard.data)["type"] == json.loads(kept.data)["type"] == "run.stopped"


@pytest.mark.parametrize("user", PEOPLE)
async def test_a_client_can_write_no_verdict_event_or_record_and_administer_nothing(server, user):
    before = await positions(server)

    money = [subjects.RESERVE, subjects.SETTLE, subjects.DISCOVER]
    assert await allowed(server, user, publish=[*RECORDS, *ADMINISTRATION, *money]) == []
    assert await positions(server) == before


@pytest.mark.parametrize("user", PEOPLE)
async def test_a_client_can_neither_take_a_services_place_nor_hear_its_work(server, user):
    work = [
        ">",
        "copydesk.>",
        "copydesk.tasks.>",
        subjects.SEARCH,
        subjects.RESERVE,
        subjects.ping("checker"),
    ]

    assert await allowed(server, user, subscribe=work) == []


async def test_only_a_reviewer_decides_and_uploads(server):
    theirs = [subjects.commands("r1"), f"$O.{subjects.BLOBS_BUCKET}.C.x"]

    assert await allowed(server, "requester", publish=theirs) == []
    assert await allowed(server, "reviewer", publish=theirs) == theirs


@pytest.mark.parametrize("user", ["requester", "reviewer"])
async def test_a_reply_subject_gets_nothing_into_a_stream(server, user):
    async def pong(message):
        await message.respond(b"ready")

    asks = [
        subjects.REQUESTS,
        subjects.ping("orchestrator"),
        f"$JS.API.STREAM.MSG.GET.{subjects.EVENTS_STREAM}",
    ]
    before = await positions(server)
    async with plain(server, user) as client, server.connect("orchestrator") as orchestrator:
        await orchestrator.bus.client.subscribe(subjects.ping("orchestrator"), cb=pong)
        await streams.prepare(orchestrator.bus, 1)
        for ask in asks:
            for reply in [*RECORDS, *ADMINISTRATION[:-1]]:
                await client.publish(ask, b'{"seq": 1}', reply=reply)
            # Answers come in order, so this one follows all of those.
            await client.request(ask, b'{"seq": 1}', 30)

    requests = before[subjects.INBOX_STREAM] + len(RECORDS) + len(ADMINISTRATION)
    assert await positions(server) == {**before, subjects.INBOX_STREAM: requests}


@pytest.mark.parametrize(
    ("user", "writes"),
    [
        ("orchestrator", ["events", "tasks", "dead", "copydesk-runs"]),
        ("budget", ["ledger", "copydesk-costs"]),
        ("librarian", ["results", "sources", "dead", "copydesk-work"]),
        ("editor", ["results", "dead", "copydesk-work"]),
        ("checker", ["results", "dead", "copydesk-work"]),
    ],
)
async def test_a_service_writes_only_its_own_records_and_hears_only_its_own_replies(server, user, writes):
    assert [each.split(".")[1] for each in await allowed(server, user, publish=RECORDS)] == writes
    async with plain(server, user) as listener, server.connect() as operator:
        everyones, own = await listener.subscribe("_INBOX.>"), await listener.subscribe(f"_INBOX.{user}.>")
        await listener.flush()
        await listener.flush()
        await operator.bus.js.account_info()
        await operator.bus.client.publish(f"_INBOX.{user}.last", b"mine")
        assert (await own.next_msg(30)).data == b"mine"
        await listener.flush()
        overheard = [(await everyones.next_msg()).data for _ in range(everyones.pending_msgs)]
    assert set(overheard) <= {b"mine"}


@pytest.mark.parametrize("kind", ["", subjects.urgent_queue("")])
async def test_an_editor_and_a_checker_cannot_pull_each_others_tasks(server, kind):
    editors, checkers = (
        f"$JS.API.CONSUMER.MSG.NEXT.{subjects.TASKS_STREAM}.{kind}{each}"
        for each in ("editor", "checker-legal")
    )

    assert await allowed(server, "editor", publish=[editors, checkers]) == [editors]
    assert await allowed(server, "checker", publish=[editors, checkers]) == [checkers]


async def test_a_denial_is_an_error_that_names_the_subject_and_not_an_endless_wait(server):
    settings = Settings(_env_file=None, nats_ca=server.ca)
    url = server.url.replace("://", f"://requester:{server.password('requester')}@")
    async with connect(url, settings=settings, retry_forever=True) as client:
        client.bus.js = client.bus.client.jetstream(timeout=0.5)
        with pytest.raises(Forbidden, match=r"not permitted to use copydesk\.commands\.r1"):
            await client.bus.publish(subjects.commands("r1"), Cancel())


@pytest.mark.parametrize("wrong", ["password", "authority"])
async def test_no_connection_is_made_with_a_wrong_password_or_an_unknown_authority(server, tmp_path, wrong):
    script("make-certificates.sh", tmp_path / "other")
    settings = Settings(
        _env_file=None,
        nats_user="requester",
        nats_password="not-the-password" if wrong == "password" else server.password("requester"),
        nats_ca=server.ca if wrong == "password" else tmp_path / "other/ca.crt",
    )
    options = connection_options(server.url, settings) | {"allow_reconnect": False}

    with pytest.raises((nats.errors.Error, ssl.SSLError), match=r"(?i)authorization|certificate"):
        await nats.connect(**options)


async def test_a_server_can_ask_for_a_clients_certificate(tmp_path):
    with Deployment(tmp_path, tls=True) as strict:
        file = tmp_path / "nats/tls.conf"
        file.write_text(file.read_text().replace("tls {", f'tls {{\n verify: true\n ca_file: "{strict.ca}"'))
        strict.start_server()
        settings = Settings(
            _env_file=None,
            nats_user="operator",
            nats_password=strict.password("operator"),
            nats_ca=strict.ca,
            nats_cert=tmp_path / "tls/tls.crt",
            nats_cert_key=tmp_path / "tls/tls.key",
        )
        async with connect(strict.url, settings=settings) as client:
            assert (await client.bus.js.account_info()).streams == 0
        with pytest.raises(NoServer, match="must name readable PEM files"):
            async with connect(strict.url, settings=settings.model_copy(update={"nats_cert_key": file})):
                pass
