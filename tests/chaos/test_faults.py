"""Single faults in the middle of a model call, on one set of real processes."""

import asyncio
import signal

import pytest
import pytest_asyncio

from copydesk.bus import subjects
from copydesk.contracts.budget import Reservation, Reserve, Settle, Settled, Spender, Usage
from copydesk.contracts.commands import Pause
from tests.chaos.rig import until
from tests.chaos.scene import scene
from tests.workspace import alive

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def at(tmp_path_factory):
    """With one slot each, a task that is delivered again goes to the editor that does not have it."""
    async with scene(tmp_path_factory.mktemp("scene"), env={"COPYDESK_SLOTS": "1"}) as running:
        yield running


async def test_deleted_consumers_come_back_and_a_live_worker_keeps_its_task(at):
    def redelivery_is_turned_away():
        return any("task.superseded" in each.said() for each in at.rig.of("editor"))

    async with at.in_mid_call("searching") as (runs, _):
        for stream in (subjects.INBOX_STREAM, subjects.TASKS_STREAM):
            for each in await at.js.consumers_info(stream):
                await at.js.delete_consumer(stream, each.name)
        await until(redelivery_is_turned_away, "the other editor has been given the task")

    counts = await at.finish(runs)
    assert (counts["requests repeated"], await at.starts(runs[0])) == (0, 1)


async def test_on_sigterm_a_worker_stores_the_call_in_flight_and_leaves_the_next_to_another(at):
    async with at.in_mid_call("searching") as (runs, answer):
        worker = at.caller()
        ending = asyncio.create_task(worker.end(signal.SIGTERM))
        await until(lambda: "service.stopping" in worker.said(), "the worker is stopping")
        answer()
        assert await ending == 0
    assert "task.handed_back" in worker.said()
    worker.start()

    counts = await at.finish(runs)
    assert (counts["requests repeated"], counts["holds charged in full"], await at.starts(runs[0])) == (
        0,
        0,
        1,
    )


async def test_a_call_that_outlasts_the_grace_is_cut_and_charged_and_its_start_is_not_counted(at):
    async with at.in_mid_call("searching") as (runs, _):
        worker = at.caller()
        cli = worker.children()
        assert await worker.end(signal.SIGTERM) == 0
        assert not alive(cli)
        assert len((await at.client.cost(runs[0].id)).unconfirmed) == 1
    worker.start()

    counts = await at.finish(runs)
    assert (counts["requests repeated"], await at.starts(runs[0])) == (1, 1)


async def test_the_hold_of_a_killed_worker_is_closed_though_its_run_is_paused(at):
    async def is_closed():
        return not (await at.client.cost(runs[0].id)).open

    async with at.in_mid_call("searching") as (runs, _):
        await at.client.send(runs[0].id, Pause())
        worker = at.caller()
        await worker.end(signal.SIGKILL)
        await until(is_closed, "the hold no longer takes up one of the five", 60)
    worker.start()

    assert (await at.finish(runs))["holds charged in full"] == 1


async def test_a_task_that_becomes_a_dead_letter_leaves_no_hold_open(at):
    async def is_paused():
        return (await at.client.status(run.id)).status == "paused"

    async with at.in_mid_call("searching") as ([run], _):
        for calls in (1, 2, 3):
            await until(lambda calls=calls: len(run.script.calls) == calls, "a worker has the task")
            worker = at.caller()
            await worker.end(signal.SIGKILL)
            worker.start()
        await until(is_paused, "the task is given up")
        statement = await at.client.cost(run.id)

    await at.finish([run])
    assert (len(statement.open), len(statement.unconfirmed)) == (0, 3)


async def test_a_frozen_worker_that_finishes_closes_the_hold_of_its_dead_successor(at):
    async with at.in_mid_call("revised") as ([run], answer):
        first = at.caller()
        with first.paused():
            await until(lambda: len(run.script.calls) == 2, "another worker has taken over")
            [second] = [each for each in at.rig.of("editor") if each is not first]
            await second.end(signal.SIGKILL)
            answer()
    await at.workload.see_through(run)
    second.start()
    await second.ready()
    at.workload.runs.clear()

    assert not (await at.client.cost(run.id)).open


async def test_a_late_copy_of_a_reservation_opens_no_second_hold(at):
    async with at.in_mid_call("searching") as ([run], _):
        spender = Spender(
            run_id=run.id, step="extra", stage="research", role="editor", model="claude-sonnet-5-5"
        )
        reserve = Reserve(hold_id="late", spender=spender, most=Usage(output_tokens=100), lifetime_s=300)
        settle = Settle(hold_id="late", run_id=run.id, usage=Usage())
        ask = at.client.bus.ask

        first = await ask(subjects.RESERVE, reserve, Reservation, patience_s=30)
        await ask(subjects.SETTLE, settle, Settled, patience_s=30)
        late = await ask(subjects.RESERVE, reserve, Reservation, patience_s=30)

    await at.finish([run])
    assert (first.outcome, late.outcome) == ("granted", "used")
