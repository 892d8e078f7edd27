"""A work queue: a durable consumer, and a FastStream subscriber for each of its slots."""

import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar, get_type_hints

import structlog
from faststream import AckPolicy, StreamMessage
from faststream.exceptions import AckMessage
from faststream.nats import JStream, NatsMessage, NatsRouter, PullSub
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError
from pydantic import BaseModel

from copydesk.bus import streams
from copydesk.bus.connection import BUS_ERRORS
from copydesk.contracts.base import is_name
from copydesk.service.middleware import Deliveries, Observed, Redelivery
from copydesk.service.slot import PacedPulls
from copydesk.service.state import ServiceState

log = structlog.get_logger()
H = TypeVar("H", bound=Callable[..., Awaitable[None]])
Malformed = Callable[[Msg, ValueError], Awaitable[None]]


class Queue:
    """FastStream acks a message when its handler returns. A handler can raise `NackMessage` instead."""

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
        self, subject: str | None = None, *, malformed: Malformed | None = None
    ) -> Callable[[H], H]:
        """Registers a handler, whose first parameter's type is its contract, for what no earlier one takes.

        A `*` at the end of `subject` stands for a name. A message that does not meet the contract goes to
        `malformed`.
        """

        def register(handler: H) -> H:
            contract = next(iter(get_type_hints(handler, include_extras=True).values()))
            if isinstance(contract, type) and issubclass(contract, BaseModel):
                # Contracts are built on first use. Until then, FastStream would build it anew for each slot.
                contract.model_rebuild()

            # Validated from the bytes, so that a sender's mistake is explained in the terms of its JSON.
            async def decode(message: StreamMessage[Msg]) -> Any:
                if contract == NatsMessage:
                    return None
                try:
                    return await self._service.bus.unpack(message.body, contract)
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
        """However long the server takes. FastStream would give up if it were away just then."""
        if self._unstarted:
            await self._service.bus.retry(self._declare)
        while self._unstarted:
            await self._service.bus.retry(partial(self._start_slot, self._unstarted.pop()))

    async def restore(self) -> None:
        """A deleted consumer leaves its subscribers waiting for ever, with no error."""
        with contextlib.suppress(*BUS_ERRORS):
            try:
                await self._service.bus.js.consumer_info(self._stream, self._deliveries.queue)
            except NotFoundError:
                log.warning("consumer.restored", consumer=self._deliveries.queue)
                await self._declare()

    async def send_heartbeats(self) -> None:
        for message in [*self._deliveries.in_hand.values()]:
            with contextlib.suppress(*BUS_ERRORS):
                await message.in_progress()

    async def _declare(self) -> None:
        """FastStream would not change the settings of a consumer that exists."""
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
