"""A cancellation that arrives together with a reply still ends what it was meant to end."""

import asyncio
import contextlib

import pytest

from copydesk.bus import subjects
from copydesk.bus.cancellation import in_background
from copydesk.contracts.view import RunView
from copydesk.service.lease import TaskLease
from copydesk.settings import Settings
from copydesk_cli.launcher.stack import attach

# Only ends a test that would otherwise hang.
PATIENCE_S = 30


def on_next_reply(connection, action):
    """Run `action` in the very turn of the event loop in which a request's answer is handed over."""
    replies = next(each for each in connection._subs.values() if each.subject.endswith(".*"))
    hand_over = replies._cb

    async def handed_over(message):
        replies._cb = hand_over
        await hand_over(message)
        action()

    replies._cb = handed_over


async def poll(stack):
    while True:
        await stack.client.bus.get(subjects.RUNS_BUCKET, "none", RunView)


async def ping(stack):
    while True:
        await stack.is_up("nobody")


async def renew(stack):
    await TaskLease(stack.client.bus, "run.plan.t1", 1).keep_renewing(0)


async def follow(stack):
    async for _ in stack.client.events("none", follow=True):
        pass


@pytest.mark.parametrize("loop", [poll, ping, renew, follow])
async def test_one_cancellation_ends_a_loop_on_the_bus(tmp_path, loop):
    async with attach(Settings(data_dir=tmp_path)) as stack:
        task = asyncio.create_task(loop(stack))
        on_next_reply(stack.client.bus.client, task.cancel)

        await asyncio.wait([task], timeout=PATIENCE_S)

        assert task.cancelled()


async def test_a_command_ends_though_its_launcher_is_in_the_middle_of_a_ping(tmp_path):
    async def command():
        async with attach(Settings(data_dir=tmp_path)) as stack:
            connection, done = stack.client.bus.client, asyncio.get_running_loop().create_future()

            async def pong(message):
                await message.respond(b"ready")

            await connection.subscribe(subjects.ping("editor"), cb=pong)
            await stack.need("editor")
            on_next_reply(connection, lambda: done.set_result(None))
            await done

    finished, _ = await asyncio.wait([asyncio.create_task(command())], timeout=PATIENCE_S)

    assert [each.result() for each in finished] == [None]


async def test_a_background_loop_that_swallows_a_cancellation_is_stopped_all_the_same():
    swallowed = []

    async def stubborn():
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        swallowed.append(True)
        await asyncio.Event().wait()

    async with asyncio.timeout(PATIENCE_S), in_background(stubborn):
        await asyncio.sleep(0)

    assert swallowed == [True]


async def test_a_background_loop_that_fails_ends_the_block_with_its_own_error():
    async def failing():
        raise LookupError("gone")

    with pytest.raises(LookupError, match="gone"):
        async with in_background(failing):
            await asyncio.Event().wait()
