"""One slot's pulls from a work queue."""

import asyncio
from collections.abc import Callable

from nats.aio.msg import Msg
from nats.js import JetStreamContext

from copydesk.bus.connection import BUS_ERRORS

_PAUSE_S = 0.1


class PacedPulls:
    """Stands in for a FastStream subscriber's subscription, and pulls only when a pull can be used.

    Left alone, a subscriber spins for as long as its consumer is gone. Through an outage it buffers a pull a
    second, and on its return is handed a message for each, which it then holds without heartbeats.
    """

    def __init__(self, subscription: JetStreamContext.PullSubscription, may_pull: Callable[[], bool]) -> None:
        self._subscription = subscription
        self._may_pull = may_pull

    async def fetch(self, batch: int, timeout: float) -> list[Msg]:
        if self._may_pull():
            try:
                return await self._subscription.fetch(batch, timeout)
            except TimeoutError:
                return []
            except BUS_ERRORS:
                pass
        await asyncio.sleep(_PAUSE_S)
        return []

    async def unsubscribe(self) -> None:
        await self._subscription.unsubscribe()
