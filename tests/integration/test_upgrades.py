"""What a newer release could send waits for a newer replica. What no release could send does not."""

import asyncio
import contextlib
import json
from datetime import UTC, datetime

import pytest

from copydesk.bus import subjects
from copydesk.contracts.commands import Cancel
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.tasks import DeadLetter
from tests.integration.conftest import PRICES
from tests.workspace import Workspace, until


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """With no editor, so that a run stays in its first stage and its task in the queue."""
    quick = {"COPYDESK_ACK_WAIT_S": "1", "COPYDESK_SERVICE_PATIENCE_S": "1"}
    with Workspace(tmp_path_factory.mktemp("upgrades"), **quick) as workspace:
        workspace.process = workspace.up("--editors", 0, "--checkers", 0)
        yield workspace


async def waiting_run(client, run_id):
    """Start a run, and give its task for the editor."""
    sources = [{"name": "prices.md", "text": PRICES}]
    await client.submit(
        ResearchRequest(id=run_id, question="Cost?", pipeline="brief", engine="extractive", sources=sources)
    )
    tasks = (
        json.loads(each.data)
        async for each in client.bus.follow(subjects.TASKS_STREAM, subjects.EDITOR_TASKS)
    )
    return await anext(each async for each in tasks if each["run_id"] == run_id)


async def send(client, subject, message):
    return (await client.bus.js.publish(subject, json.dumps(message).encode())).seq


async def is_left(stack, subject, unknown):
    def logged():
        lines = stack.process.output().splitlines()
        return [each for each in lines if "message.left" in each and subject in each and unknown in each]

    return await asyncio.to_thread(until, logged)


async def outlasts_deliveries(client, stream, queue, sequence):
    """Whether a message is still queued after more deliveries than it takes to give up on a crashing one."""

    async def delivered():
        return (await client.bus.js.consumer_info(stream, queue)).delivered.consumer_seq

    enough = await delivered() + 4
    while await delivered() < enough:
        await asyncio.sleep(0.05)
    await client.bus.js.get_msg(stream, sequence)
    return await client.bus.js.delete_msg(stream, sequence)


async def taken_by_another_replica(client):
    replica = await client.bus.js.pull_subscribe_bind("orchestrator", subjects.INBOX_STREAM)
    while True:
        with contextlib.suppress(TimeoutError):
            [message] = await replica.fetch(timeout=5)
            await message.ack()
            return message


async def letters(client, run_id):
    stored = [each.data async for each in client.bus.read(subjects.DEAD_STREAM, subjects.DEAD)]
    return [each for each in map(DeadLetter.model_validate_json, stored) if each.run_id == run_id]


async def next_event(client, run_id, kind):
    return await anext(event async for _, event in client.events(run_id, follow=True) if event.type == kind)


async def test_a_task_of_a_new_kind_stays_queued_and_the_doctor_names_it(stack, client):
    task = await waiting_run(client, "new-work")
    sequence = await send(client, subjects.LIBRARIAN_TASKS, {**task, "work": {"kind": "translate"}})

    assert await is_left(stack, subjects.LIBRARIAN_TASKS, "kind translate")
    findings = await asyncio.to_thread(stack.json, "doctor")

    [warning] = [each for each in findings if "kind translate" in each["found"]]
    assert (warning["level"], warning["fix"]) == ("warning", "Upgrade every librarian.")
    assert await outlasts_deliveries(client, subjects.TASKS_STREAM, "librarian", sequence)
    assert await letters(client, "new-work") == [] and (await client.status("new-work")).status == "running"


@pytest.mark.parametrize(
    ("run_id", "fields", "unknown"),
    [
        ("new-output", {"result": {"output": "translation"}}, "output translation"),
        ("new-failure", {"result": {"output": "failure", "kind": "quota", "message": "No."}}, "kind quota"),
        ("new-version", {"schema_version": 2}, "schema_version 2"),
    ],
)
async def test_a_newer_workers_result_stays_queued(stack, client, run_id, fields, unknown):
    task = await waiting_run(client, run_id)
    sequence = await send(
        client, subjects.results(run_id), {"task_id": task["id"], "run_id": run_id, **fields}
    )

    assert await is_left(stack, subjects.results(run_id), unknown)
    assert await outlasts_deliveries(client, subjects.INBOX_STREAM, "orchestrator", sequence)
    assert await letters(client, run_id) == [] and (await client.status(run_id)).status == "running"


async def test_a_run_with_a_new_event_in_its_log_is_left_alone_for_a_replica_that_can_read_it(stack, client):
    task = await waiting_run(client, "new-event")
    event = {"type": "run.forked", "run_id": "new-event", "at": datetime.now(UTC).isoformat()}
    await send(client, subjects.events("new-event"), event)
    failure = {"output": "failure", "kind": "setup", "message": "No key."}
    result = {"task_id": task["id"], "run_id": "new-event", "result": failure}

    sequence = await send(client, subjects.results("new-event"), result)
    assert await outlasts_deliveries(client, subjects.INBOX_STREAM, "orchestrator", sequence)
    await client.bus.publish(subjects.commands("new-event"), Cancel())
    assert await is_left(stack, subjects.commands("new-event"), "type run.forked")

    assert await waiting_run(client, "bystander")
    assert await letters(client, "new-event") == [] and (await client.status("new-event")).status == "running"
    shown = await asyncio.to_thread(stack.run, "events", "new-event")
    assert shown.returncode == 2 and "does not know the type run.forked. Upgrade it." in shown.stderr
    assert (await taken_by_another_replica(client)).subject == subjects.commands("new-event")


async def test_a_command_of_an_unknown_type_waits_briefly_and_is_then_refused_with_the_types(stack, client):
    await waiting_run(client, "mistyped")
    await send(client, subjects.commands("mistyped"), {"type": "cancle", "id": "mine"})

    refused = await next_event(client, "mistyped", "command.refused")

    assert await is_left(stack, subjects.commands("mistyped"), "type cancle")
    assert refused.command_id == "mine" and "'cancle'" in refused.reason and "'cancel'" in refused.reason
    assert [each.reason for each in await letters(client, "mistyped")] == [refused.reason]


@pytest.mark.parametrize(
    ("run_id", "subject", "message", "answer"),
    [
        ("no-type", subjects.commands("no-type"), {"type": 5}, "command.refused"),
        ("action", subjects.commands("action"), {"type": "decide", "action": "ok"}, "command.refused"),
        ("no-task", subjects.results("no-task"), {"result": {"output": "translation"}}, "message.dead"),
        (
            "engine",
            subjects.REQUESTS,
            {"id": "engine", "question": "Why?", "web": True, "engine": "other"},
            "request.rejected",
        ),
    ],
)
async def test_what_is_malformed_is_a_dead_letter_at_once(stack, client, run_id, subject, message, answer):
    await send(client, subject, message)

    event = await next_event(client, run_id, answer)

    assert [each.reason for each in await letters(client, run_id)] == [event.reason]
    assert not any("message.left" in each and subject in each for each in stack.process.output().splitlines())
