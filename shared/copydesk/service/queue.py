"""A work queue: a durable consumer, and a FastStream subscriber for each of its slots."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, TypeVar, get_type_hints

import structlog
from fast_depends.library import CustomField
from faststream import AckPolicy, StreamMessage
from faststream.exceptions import AckMessage
from faststream.nats import JStream, NatsRouter, PullSub
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.errors import NotFoundError
from pydantic import BaseModel

from copydesk.bus import streams
from copydesk.bus.connection import BUS_ERRORS
from copydesk.contracts.base import check_size, is_name
from copydesk.service.middleware import Deliveries, Observed, Redelivery
from copydesk.service.state import ServiceState

log = structlog.get_logger()
H = TypeVar("H", bound=Callable[..., Awaitable[None]])
Malformed = Callable[[Msg, ValueError], Awaitable[None]]


class _RawMessage(CustomField):
    async def use(self, /, **given: Any) -> dict[str, Any]:  # type: ignore[override]
        return {**given, str(self.param_name): given["context__"].get_local("message").raw_message}


Delivered = Annotated[Msg, _RawMessage(cast=False)]
"""The type of a handler's parameter for the message itself. FastStream's own is looked up in a thread."""


class Queue:
    """A work queue. A message is acked when its handler returns, unless that raises `NackMessage`."""

    def __init__(
        self,
        service: ServiceState,
        deliveries: Deliveries,
        stream: str,
        subject: str | None,
        *,
        slots: int,
        batch: int,
    ) -> None:
        self._service = service
        self._deliveries = deliveries
        self._stream = stream
        self._consumer = streams.consumer(deliveries.queue, subject, service.settings.ack_wait_s)
        self.router = NatsRouter(
            middlewares=[
                partial(Observed, deliveries.telemetry, deliveries.queue),
                partial(Redelivery, deliveries),
            ]
        )
        # One subscriber with several workers would hoard messages, and those get no heartbeats.
        self._slots = [
            self.router.subscriber(
                subject or "copydesk.>",
                stream=JStream(stream, declare=False),
                durable=deliveries.queue,
                pull_sub=PullSub(batch, timeout=1),
                # FastStream's default is outside the prefix that keeps users from hearing each other.
                inbox_prefix=f"{service.bus.client.new_inbox()}.".encode(),
                ack_policy=AckPolicy.NACK_ON_ERROR,
                # A sender's `reply_to` header must not make a service publish for it.
                no_reply=True,
                include_in_schema=slot == 0,
            )
            for slot in range(slots)
        ]
        self._unstarted = [*self._slots]

    def subscriber(
        self, subject: str | None = None, *, malformed: Malformed | None = None, from_people: bool = False
    ) -> Callable[[H], H]:
        """Register a handler for the messages that no earlier one takes.

        The type of its first parameter is its contract, and a message that does not meet it goes to
        `malformed`. A `*` at the end of `subject` stands for a name.
        """

        def register(handler: H) -> H:
            contract = next(iter(get_type_hints(handler, include_extras=True).values()))
            if isinstance(contract, type) and issubclass(contract, BaseModel):
                # Contracts are built on first use. Until then, FastStream would build a copy of its own.
                contract.model_rebuild()

            # Validated from the bytes, so that a sender's mistake is explained in the terms of its JSON.
            async def decode(message: StreamMessage[Msg]) -> Any:
                if contract == Delivered:
                    return None
                try:
                    data = await self._service.bus.expand(message.body)
                    if from_people:
                        check_size(data)
                    return await self._service.bus.unpack(data, contract)
                except ValueError as error:
                    if malformed is None:
                        raise
                    await malformed(message.raw_message, error)
                    raise AckMessage from error

            async def is_for_it(message: StreamMessage[Msg]) -> bool:
                return subject is None or _matches(subject, message.raw_message.subject)

            for slot in self._slots:
                slot(handler, filter=is_for_it, decoder=decode)
            return handler

        return register

    async def start(self) -> None:
        """Declare the consumer and start its subscribers, waiting out any outage.

        FastStream would give up.
        """
        if self._unstarted:
            await self._service.bus.retry(self._declare)
        while self._unstarted:
            await self._service.bus.retry(partial(self._start_slot, self._unstarted.pop()))

    async def restore(self) -> None:
        """Create the consumer again if it was deleted, which would leave its subscribers waiting silently."""
        with contextlib.suppress(*BUS_ERRORS):
            try:
                await self._service.bus.js.consumer_info(self._stream, self._deliveries.queue)
            except NotFoundError:
                log.warning("consumer.restored", consumer=self._deliveries.queue)
                await self._declare()

    async def send_heartbeats(self) -> None:
        for message in [*self._deliveries.active.values()]:
            with contextlib.suppress(*BUS_ERRORS):
                await message.in_progress()

    async def _declare(self) -> None:
        """Create or update the consumer. FastStream would not change the settings of one that exists."""
        await self._service.bus.js.add_consumer(self._stream, self._consumer)

    async def _start_slot(self, subscriber: Any) -> None:
        await subscriber.start()
        subscriber.subscription = PacedPulls(subscriber.subscription, self._may_pull)

    def _may_pull(self) -> bool:
        service = self._service
        return service.ready.is_set() and service.bus.client.is_connected and not service.stopping.is_set()


def _matches(pattern: str, subject: str) -> bool:
    prefix, _, last = subject.rpartition(".")
    return is_name(last) if pattern == f"{prefix}.*" else pattern == subject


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
