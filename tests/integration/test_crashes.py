"""A fault in the orchestrator's own code ends somewhere visible, and leaves no run `running`."""

import asyncio

import pytest

from copydesk.client import Refused
from copydesk.contracts.commands import Decide
from copydesk.contracts.request import ResearchRequest
from copydesk.pipelines import Definitions
from copydesk.runs import fold
from copydesk_orchestrator.core import machine
from copydesk_orchestrator.runs import Runs
from tests.in_process import whole_stack
from tests.workspace import Workspace

REQUEST = ResearchRequest(
    question="What does the Team plan cost?",
    pipeline="brief",
    engine="extractive",
    sources=[{"name": "prices.md", "text": "The Team plan costs $41 per month."}],
)


@pytest.fixture(scope="module")
def own_stack(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("crashes")) as workspace, whole_stack(workspace, api=None):
        yield workspace


@pytest.fixture
async def client(own_stack):
    async with own_stack.connect() as connected:
        yield connected


def break_on(monkeypatch, owner, name, condition=lambda *_: True):
    working = getattr(owner, name)

    def broken(*arguments):
        if condition(*arguments):
            raise RuntimeError("a bug")
        return working(*arguments)

    monkeypatch.setattr(owner, name, broken)


async def ending(client, run_id):
    async with asyncio.timeout(60):
        view = await client.wait(run_id)
    stops = [event.status async for _, event in client.events(run_id) if event.type == "run.stopped"]
    return view.status, "a bug" in view.reason, stops


async def test_a_run_whose_log_cannot_be_replayed_fails(client, monkeypatch):
    break_on(monkeypatch, fold, "apply", lambda _, event: event.type == "plan.made")

    assert await ending(client, await client.submit(REQUEST)) == ("failed", True, ["failed"])


async def test_a_result_comes_again_if_failing_its_run_is_cut_short(client, monkeypatch):
    first_time = iter([True])
    break_on(monkeypatch, machine, "on_result")
    break_on(monkeypatch, Runs, "fail", lambda *_: next(first_time, False))

    assert await ending(client, await client.submit(REQUEST)) == ("failed", True, ["failed"])


async def test_a_run_that_crashes_after_a_decision_fails(client, monkeypatch):
    run_id = await client.submit(REQUEST)
    await client.wait(run_id)
    draft = (await client.report(run_id)).drafts["p1"]
    break_on(monkeypatch, machine, "next_events", lambda state, _: state.status == "running")

    async with asyncio.timeout(60):
        await client.send(run_id, Decide(claim="p1.c2", draft=draft, action="drop"))

    assert await ending(client, run_id) == ("failed", True, ["verified", "failed"])


async def test_a_command_that_crashes_is_refused_and_its_run_is_unharmed(client, monkeypatch):
    run_id = await client.submit(REQUEST)
    await client.wait(run_id)
    break_on(monkeypatch, machine, "on_command")

    with pytest.raises(Refused, match="a bug"):
        async with asyncio.timeout(60):
            await client.send(run_id, Decide(item="r1", action="accept"))

    assert await ending(client, run_id) == ("verified", False, ["verified"])


async def test_a_request_that_crashes_is_rejected(client, monkeypatch):
    break_on(monkeypatch, Definitions, "for_request")

    with pytest.raises(Refused, match="a bug"):
        async with asyncio.timeout(60):
            await client.submit(REQUEST)
