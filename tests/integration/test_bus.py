"""How the bus fails, and how much it reads and keeps."""

import asyncio

import nats.errors
import pytest
from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.client import Client
from copydesk.contracts.request import ResearchRequest
from copydesk_cli.storage import deletion, erasure, store
from tests.integration.conftest import PRICES


def requests_sent(client):
    return client.bus.client.stats["out_msgs"]


async def finished(client, run_id, question="What does the Team plan cost?"):
    sources = [{"name": "prices.md", "text": PRICES}]
    request = ResearchRequest(
        id=run_id, question=question, pipeline="brief", engine="extractive", sources=sources
    )
    return await client.wait(await client.start(request))


async def test_a_bus_that_outwaits_outages_still_raises_a_permanent_error(client):
    bus = Bus(client.bus.client, retry_forever=True)

    async with asyncio.timeout(20):
        with pytest.raises(NotFoundError):
            await bus.get("no-such-bucket", "key", dict)
        with pytest.raises(nats.errors.MaxPayloadError):
            await bus.retry(lambda: bus.js.publish(subjects.HEALTH_PROBE, bytes(bus.client.max_payload + 1)))


async def test_it_retries_what_may_pass(client):
    errors = [TimeoutError(), nats.errors.NoRespondersError(), ServiceUnavailableError(code=503)]
    errors.append(APIError(code=400, err_code=10002, description="resource limits exceeded for account"))

    async def operation():
        if errors:
            raise errors.pop()
        return "done"

    assert await Bus(client.bus.client, retry_forever=True).retry(operation) == "done"


async def test_a_bus_leaves_the_nats_client_as_it_was(stack):
    async with stack.connect() as client:
        connection = await nats.connect(client.bus.client.connected_url.geturl())
    await Bus(connection).probe()

    assert not {"request", "flush"} & vars(connection).keys()
    await connection.close()


async def test_an_erasure_that_the_server_refuses_is_an_error_and_one_done_already_is_not(client):
    js = client.bus.js
    for name, locked in (("LOCKED", True), ("OPEN", False)):
        await js.add_stream(name=name, subjects=[f"erasing.{name}"], deny_delete=locked)
        await js.publish(f"erasing.{name}", b"secret")

    with pytest.raises(APIError):
        await erasure.erase_one(client.bus, "LOCKED", 1)
    await erasure.erase_one(client.bus, "OPEN", 1)
    await erasure.erase_one(client.bus, "OPEN", 1)

    assert [(await js.stream_info(name)).state.messages for name in ("LOCKED", "OPEN")] == [1, 0]


async def test_a_finished_task_keeps_its_result_and_no_model_reply(client, research):
    run = await research()

    async def stored():
        prefix = f"$KV.{subjects.WORK_BUCKET}."
        keys = await store.subjects_in(client.bus, store.WORK, f"{prefix}{run.id}.>")
        return {
            key.rpartition(".")[2] for key in keys if (await client.bus.js.get_last_msg(store.WORK, key)).data
        }

    assert run.script.calls
    # The last task's replies are dropped just after its result is sent.
    async with asyncio.timeout(20):
        while await stored() != {"claim", "result"}:
            await asyncio.sleep(0.05)


async def test_reading_a_log_again_takes_two_requests_however_long_it_is(client):
    await finished(client, "read-twice")
    first = [event async for event in client.events("read-twice")]
    before = requests_sent(client)

    again = [event async for event in Client(client.bus, client).events("read-twice")]

    assert again == first and len(first) > 10 and requests_sent(client) - before == 2


async def test_a_new_run_with_a_deleted_runs_id_is_not_read_from_memory(client):
    await finished(client, "reborn")
    await client.state("reborn")
    await deletion.delete_run(client.bus, "reborn")

    await finished(client, "reborn", "How does support answer?")

    assert (await client.state("reborn")).request.question == "How does support answer?"


async def test_listing_a_runs_questions_again_opens_no_log(client):
    run, other = await finished(client, "asked-of"), await finished(client, "also-asked")
    answers = [await client.ask(view.run_id, "How does support answer?") for view in (run, other, other)]
    await client.index.questions_on(run)
    before = requests_sent(client)
    await client.runs()
    listing = requests_sent(client) - before

    found = await client.index.questions_on(run)

    assert [view.run_id for view in found] == [answers[0].run_id]
    assert requests_sent(client) - before == 2 * listing
