"""What the orchestrator makes of malformed messages, and of several requests for one id."""

import asyncio
import json

import pytest

from copydesk.bus import subjects
from copydesk.client import IdTaken
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.tasks import DeadLetter
from tests.integration.conftest import PRICES


def request(run_id, question):
    sources = [{"name": "prices.md", "text": PRICES}]
    return ResearchRequest(
        id=run_id, question=question, pipeline="brief", engine="extractive", sources=sources
    )


async def dead_letters(client):
    async for stored in client.bus.follow(subjects.DEAD_STREAM, subjects.DEAD):
        yield DeadLetter.model_validate_json(stored.data)


@pytest.mark.parametrize(
    ("run_id", "subject", "message", "answer"),
    [
        ("no-type", subjects.commands("no-type"), {"type": 5}, "command.refused"),
        ("mistyped", subjects.commands("mistyped"), {"type": "cancle"}, "command.refused"),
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
async def test_what_is_malformed_is_a_dead_letter_at_once(client, run_id, subject, message, answer):
    await client.bus.js.publish(subject, json.dumps(message).encode())

    event = await anext(
        event async for _, event in client.events(run_id, follow=True) if event.type == answer
    )

    letter = await anext(letter async for letter in dead_letters(client) if letter.run_id == run_id)
    assert letter.reason == event.reason


async def test_of_requests_that_race_for_one_id_only_the_accepted_one_is_told_that_it_started(client):
    questions = [f"What does plan {number} cost?" for number in range(6)]

    answers = await asyncio.gather(
        *(client.start(request("raced", question)) for question in questions), return_exceptions=True
    )

    [winner] = [question for question, answer in zip(questions, answers, strict=True) if answer == "raced"]
    assert sum(isinstance(answer, IdTaken) for answer in answers) == 5
    assert (await client.wait("raced")).question == winner
    assert await client.start(request("raced", winner)) == "raced"


async def test_a_published_request_that_loses_its_id_is_kept_and_leaves_the_run_alone(client):
    view = await client.wait(await client.start(request("owned", "What does the Team plan cost?")))

    await client.bus.publish(subjects.REQUESTS, request("owned", "Who owns it?"))

    letter = await anext(letter async for letter in dead_letters(client) if "id owned" in letter.reason)
    assert b"Who owns it?" in await client.bus.get_blob(letter.payload)
    assert [event async for event in client.events("owned", after=view.sequence)] == []
