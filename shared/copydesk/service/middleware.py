"""What surrounds a FastStream handler: telemetry, large replies, and what becomes of a message that fails."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import structlog
from faststream import BaseMiddleware, ContextRepo, PublishCommand, StreamMessage
from faststream.exceptions import HandlerException, NackMessage
from nats.aio.msg import Msg

from copydesk.bus.connection import Bus
from copydesk.service.telemetry import Telemetry
from copydesk.settings import Settings

log = structlog.get_logger()
GiveUp = Callable[[Msg, Exception], Awaitable[None]]
_Next = Callable[[Any], Awaitable[Any]]

MAX_CRASHES = 3


class Observed(BaseMiddleware):
    """Reports each handled message to the telemetry.

    FastStream's own metrics are labelled by subject, and so by run, and its traces end with a process.
    """

    def __init__(self, telemetry: Telemetry, name: str, msg: Msg, /, *, context: ContextRepo) -> None:
        super().__init__(msg, context=context)
        self._telemetry = telemetry
        self._name = name

    async def consume_scope(self, call_next: _Next, msg: StreamMessage[Msg]) -> Any:
        with self._telemetry.handling(self._name, msg.raw_message):
            return await call_next(msg)


class LargeMessages(BaseMiddleware):
    """Passes a request or reply that is too large for NATS through the object store."""

    def __init__(self, bus: Bus, msg: Msg, /, *, context: ContextRepo) -> None:
        super().__init__(msg, context=context)
        self._bus = bus

    async def consume_scope(self, call_next: _Next, msg: StreamMessage[Msg]) -> Any:
        msg.body = await self._bus.expand(msg.body)
        return await call_next(msg)

    async def publish_scope(self, call_next: _Next, cmd: PublishCommand) -> Any:
        cmd.body = await self._bus.pack(cmd.body)
        return await call_next(cmd)


@dataclass
class Deliveries:
    """What the slots of one queue share."""

    queue: str
    settings: Settings
    telemetry: Telemetry
    give_up: GiveUp | None
    active: dict[int, Msg] = field(default_factory=dict)
    """These get heartbeats, which FastStream does not send."""
    crashes: Counter[int] = field(default_factory=Counter)
    """By stream sequence. The server's own count also includes deliveries that were only put off."""


class Redelivery(BaseMiddleware):
    """Redelivers a failed message after a delay. FastStream would drop it, or redeliver it at once."""

    def __init__(self, deliveries: Deliveries, msg: Msg, /, *, context: ContextRepo) -> None:
        super().__init__(msg, context=context)
        self._deliveries = deliveries

    async def consume_scope(self, call_next: _Next, msg: StreamMessage[Msg]) -> None:
        shared, message = self._deliveries, msg.raw_message
        crashes = shared.crashes.pop(message.metadata.sequence.stream, 0) if shared.crashes else 0
        shared.active[id(message)] = message
        try:
            await call_next(msg)
        except HandlerException:
            raise
        except Exception as error:
            # A fault of ours. It must end somewhere visible, and must not hold up other runs.
            log.exception("message.crashed", subject=message.subject)
            if shared.give_up is None:
                raise NackMessage(delay=shared.settings.ack_wait_s) from error
            if crashes + 1 < MAX_CRASHES:
                shared.crashes[message.metadata.sequence.stream] = crashes + 1
                # Less than a pull's second: a message that comes just as its pull ends can be missed.
                raise NackMessage(delay=0.6) from error
            await self._give_up(shared.give_up, message, error)
        finally:
            del shared.active[id(message)]

    async def _give_up(self, give_up: GiveUp, message: Msg, error: Exception) -> None:
        try:
            await give_up(message, error)
        except Exception as second:
            log.exception("message.crashed", subject=message.subject)
            raise NackMessage(delay=self._deliveries.settings.ack_wait_s) from second
