"""Cancellation that cannot get lost.

On Python 3.11, `asyncio.wait_for` returns a result that arrives together with a cancellation, and forgets the
cancellation. nats-py waits that way for every reply, and on any Python drops one that comes during a flush.
"""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Loop = Callable[[], Coroutine[Any, Any, None]]

_AGAIN_S = 0.1


def cancellable(call: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Wrap `call` to run in a task of its own, so that it cannot swallow its caller's cancellation."""

    @wraps(call)
    async def apart(*args: P.args, **kwargs: P.kwargs) -> T:
        task = asyncio.create_task(call(*args, **kwargs))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
            _cancel_until_done(task)
            raise

    return apart


def still_cancelled(call: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Wrap `call` to raise a cancellation that it has swallowed. It costs no task, but waits for the call."""

    @wraps(call)
    async def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        task = asyncio.current_task()
        assert task
        before = task.cancelling()
        try:
            return await call(*args, **kwargs)
        finally:
            if task.cancelling() > before and not isinstance(sys.exception(), asyncio.CancelledError):
                raise asyncio.CancelledError

    return checked


@contextlib.asynccontextmanager
async def in_background(*loops: Loop) -> AsyncIterator[None]:
    """Run these for as long as the block does. If one raises, the block ends with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each()) for each in loops]
            try:
                yield
            finally:
                for task in tasks:
                    _cancel_until_done(task)
    except BaseExceptionGroup as errors:
        first = errors.exceptions[0]
        raise first from first.__cause__


def _cancel_until_done(task: asyncio.Task[Any]) -> None:
    if task.cancel():
        task.get_loop().call_later(_AGAIN_S, _cancel_until_done, task)
