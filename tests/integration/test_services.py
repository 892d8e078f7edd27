"""What FastStream does for a service: contracts, replies, redelivery and its AsyncAPI document."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from urllib.parse import unquote

import pytest

from copydesk.bus import subjects
from copydesk.bus.connection import MAX_INLINE_BYTES, Unreachable
from copydesk.contracts.base import Message
from copydesk.service.middleware import MAX_CRASHES
from copydesk.service.queue import Delivered
from copydesk_cli.commands.schemas import asyncapi
from tests.in_process import Services, whole_stack
from tests.workspace import Workspace


class Note(Message):
    text: str


@pytest.fixture(scope="module")
def stack(api, tmp_path_factory):
    with (
        Workspace(tmp_path_factory.mktemp("services")) as workspace,
        whole_stack(workspace, api) as running,
    ):
        workspace.services = running.named
        yield workspace


async def emptied(client, queue):
    while True:
        info = await client.bus.js.consumer_info(subjects.TASKS_STREAM, queue)
        if info.delivered.consumer_seq and not (info.num_pending or info.num_ack_pending):
            return
        await asyncio.sleep(0.02)


async def test_a_responder_gets_its_contract_and_large_messages_pass_both_ways(stack, client):
    heard = []

    @asynccontextmanager
    async def wire(service):
        @service.responder("copydesk.shout")
        async def shout(note: Note) -> Note:
            heard.append(note)
            return Note(text=note.text.upper())

        yield

    large = Note(text="a" * 5 * MAX_INLINE_BYTES)
    with Services(stack.settings(), shouter=wire):
        with pytest.raises(Unreachable):
            await client.bus.ask("copydesk.shout", Message(), Note, patience_s=0, timeout_s=0.2)
        reply = await client.bus.ask("copydesk.shout", large, Note, patience_s=30)

    assert heard == [large] and reply.text == large.text.upper()


async def test_a_message_that_keeps_crashing_is_given_up_and_holds_up_no_other(stack, client):
    tries, given_up = [], []

    async def give_up(message, error):
        given_up.append(str(error))

    @asynccontextmanager
    async def wire(service):
        queue = service.queue(
            subjects.TASKS_STREAM, "notes", "copydesk.tasks.notes", slots=1, give_up=give_up
        )

        @queue.subscriber()
        async def on_note(note: Note, message: Delivered) -> None:
            tries.append((note.text, message.metadata.num_delivered))
            if note.text == "bad":
                raise ValueError("a fault of ours")

        yield

    with Services(stack.settings(), reader=wire):
        for text in ("bad", "good"):
            await client.bus.publish("copydesk.tasks.notes", Note(text=text))
        await emptied(client, "notes")

    assert sorted(tries) == [*(("bad", n + 1) for n in range(MAX_CRASHES)), ("good", 1)]
    assert given_up == ["a fault of ours"]


async def test_a_subject_that_names_no_run_is_a_dead_letter_whatever_it_carries(client):
    await client.bus.js.publish("copydesk.commands.a!b", b'{"type": "cancel"}')

    _, event = await anext(client.events(follow=True))

    assert (event.type, event.subject) == ("message.dead", "copydesk.commands.a!b")
    assert event.reason == "The subject does not end in a run's id."


def contracts_by_subject(document):
    """The names of the schemas that each channel's messages are, directly or as one of several."""

    def names(node):
        if "$ref" in node:
            _, *_, kind, name = map(unquote, node["$ref"].split("/"))
            return (
                {name}
                if kind == "schemas" and name[0].isupper() and ":" not in name
                else names(document["components"][kind][name])
            )
        members = node.get("oneOf", ())
        below = (
            [node["payload"]]
            if "payload" in node
            else members.values()
            if isinstance(members, dict)
            else members
        )
        return {name for each in below for name in names(each)}

    return {
        channel["address"]: {
            name.partition("-")[0] for each in channel["messages"].values() for name in names(each)
        }
        for channel in document["channels"].values()
    }


@pytest.mark.parametrize("name", ["budget", "librarian", "editor", "checker"])
def test_the_published_asyncapi_document_agrees_with_what_a_service_subscribes_to(stack, name):
    published = contracts_by_subject(asyncapi())
    text = stack.services[name].asyncapi()

    subscribed = contracts_by_subject(json.loads(text))

    assert subscribed and stack.url.partition("@")[0] not in text
    for subject, contracts in subscribed.items():
        assert contracts == published[re.sub(r"(?<=checker\.).*", "{domain}", subject)] - {"Stored"}


def test_the_orchestrators_asyncapi_document_names_all_that_its_inbox_takes(stack):
    [taken] = contracts_by_subject(json.loads(stack.services["orchestrator"].asyncapi())).values()

    assert taken >= {"ResearchRequest", "TaskResult", "DeadLetter", "Resume", "Decide"}
