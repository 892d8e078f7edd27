"""What every service is made of: a FastStream application with safe defaults."""

import asyncio
import contextlib
import gc
import logging
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any, TypeVar

import structlog
from faststream import AckPolicy, FastStream
from faststream.nats import JStream, NatsBroker, PullSub
from faststream.nats.security import NatsSecurity, NatsUserPassword
from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from nats.js.errors import NotFoundError
from pydantic import BaseModel

from copydesk import logs
from copydesk.bus import streams, subjects
from copydesk.bus.access import Forbidden
from copydesk.bus.connection import BUS_ERRORS, Bus, connection_options
from copydesk.bus.slot import PacedPulls
from copydesk.bus.telemetry import Telemetry
from copydesk.bus.versions import UnknownType
from copydesk.cancellation import in_background
from copydesk.contracts.base import explain
from copydesk.contracts.tasks import DeadLetter
from copydesk.settings import Settings

log = structlog.get_logger()
Request = TypeVar("Request", bound=BaseModel)
Handler = Callable[[Msg], Awaitable[None]]
Wiring = Callable[["Service"], AbstractAsyncContextManager[None]]


def serve(name: str, wire: Wiring) -> None:
    """Be one service. A wrong setting ends the process with one line."""
    try:
        asyncio.run(Service(name, Settings()).run(wire))
    except (ValueError, Forbidden) as error:
        cause = explain(error) if isinstance(error, ValueError) else f"It has the wrong user: {error}"
        print(f"The {name} cannot start. {logs.redact(cause)}", file=sys.stderr)
        sys.exit(2)


async def _undecoded(message: Any) -> Msg:
    """Handlers parse for themselves, so that a bad payload reaches the dead letters."""
    raw: Msg = message.raw_message
    return raw


async def _log_error(error: Exception) -> None:
    log.warning("bus.error", error=str(error) or type(error).__name__)


def _broker_options(url: str, settings: Settings) -> dict[str, Any]:
    """FastStream takes credentials and TLS as one object."""
    options = connection_options(url, settings)
    tls = options.pop("tls", None)
    if "user" in options:
        options["security"] = NatsUserPassword(options.pop("user"), options.pop("password"), ssl_context=tls)
    elif tls:
        options["security"] = NatsSecurity(ssl_context=tls)
    return options


class Service:
    bus: Bus

    def __init__(self, name: str, settings: Settings) -> None:
        if settings.nats_url is None:
            raise ValueError("A service needs COPYDESK_NATS_URL.")
        self.name = name
        self.settings = settings
        self.broker = NatsBroker(
            **_broker_options(settings.nats_url.get_secret_value(), settings),
            name=f"copydesk-{name}",
            error_cb=_log_error,
            graceful_timeout=settings.shutdown_grace_s + 5,
            apply_types=False,
            logger=logging.getLogger("copydesk.bus"),
        )
        self.stopping = asyncio.Event()
        self.ready = asyncio.Event()
        self.telemetry = Telemetry(self)
        self._unstarted: list[Callable[[], Awaitable[None]]] = []
        self._consumers: list[tuple[str, ConsumerConfig]] = []
        self._chores: list[Callable[[], Coroutine[None, None, None]]] = [
            self._keep_consumers,
            self._send_heartbeats,
        ]
        self._in_hand: dict[int, Msg] = {}

    def consume(
        self, stream: str, durable: str, subject: str | None, handler: Handler, *, slots: int, batch: int = 1
    ) -> None:
        """Pull from a work queue. Each slot subscribes, so that no message waits without heartbeats."""
        self._consumers.append((stream, streams.consumer(durable, subject, self.settings.ack_wait_s)))
        self.telemetry.pulls(stream, durable)

        async def handle(message: Msg) -> None:
            self._in_hand[id(message)] = message
            try:
                with self.telemetry.handling(durable, message):
                    await handler(message)
            except UnknownType as error:
                self.telemetry.left(durable, message, error)
                await message.nak(delay=self.settings.ack_wait_s / 4)
            finally:
                del self._in_hand[id(message)]

        for _ in range(slots):
            subscriber = self.broker.subscriber(
                subject or "copydesk.>",
                stream=JStream(stream, declare=False),
                durable=durable,
                pull_sub=PullSub(batch, timeout=1),
                # FastStream's default is outside the prefix that keeps users from hearing each other.
                inbox_prefix=f"{self.bus.client.new_inbox()}.".encode(),
                ack_policy=AckPolicy.MANUAL,
                decoder=_undecoded,
                no_reply=True,
            )
            subscriber(handle)
            self._unstarted.append(partial(self._start_slot, subscriber))

    async def start_added(self) -> None:
        """Start on the queues that were added since the last start, however long the server takes."""
        await self.bus.insist(self._declare_consumers)
        while self._unstarted:
            await self.bus.insist(self._unstarted.pop())

    async def _start_slot(self, subscriber: Any) -> None:
        await subscriber.start()
        subscriber.subscription = PacedPulls(subscriber.subscription, self._may_pull)

    def _may_pull(self) -> bool:
        return self.ready.is_set() and self.bus.client.is_connected and not self.stopping.is_set()

    def answer(
        self, subject: str, shape: type[Request], handler: Callable[[Request], Awaitable[BaseModel]]
    ) -> None:
        """Answer requests. Replicas share them."""

        async def handle(message: Msg) -> None:
            with self.telemetry.handling(subject, message):
                reply = await handler(await self.bus.unpack(message.data, shape))
            await self.bus.client.publish(message.reply, await self.bus.pack(reply))

        self.broker.subscriber(subject, queue=self.name, max_workers=64, decoder=_undecoded, no_reply=True)(
            handle
        )

    def chore(self, work: Callable[[], Coroutine[None, None, None]]) -> None:
        """Run this for as long as the service does. If it raises, the service ends."""
        self._chores.append(work)

    async def bury(
        self, message: Msg, reason: str, run_id: str | None = None, *, announce: bool = True
    ) -> None:
        """Keep a message that cannot be handled and, to announce it, have the orchestrator log it."""
        log.error("message.dead", subject=message.subject, reason=reason)
        payload = await self.bus.put_blob(message.data)
        letter = DeadLetter(subject=message.subject, reason=reason, payload=payload, run_id=run_id)
        once = f"dead.{message.metadata.stream}.{message.metadata.sequence.stream}"
        await self.bus.publish(subjects.DEAD, letter, once=once)
        if announce:
            await self.bus.publish(subjects.results(subjects.NO_RUN), letter, once=once)

    async def run(self, wire: Wiring) -> None:
        """Connect, let `wire` register the handlers, and serve until SIGTERM or SIGINT."""
        logs.configure(self.name, self.settings.log_level)

        async def own_the_process(app: FastStream) -> None:
            # What is loaded by now stays for good, and the collector need not keep walking it.
            gc.freeze()
            await app.run()

        async with self.telemetry.running():
            await self._serve(wire, own_the_process)

    async def run_until(self, done: asyncio.Event, wire: Wiring) -> None:
        """Serve inside another program, whose signals and logs are left as they are."""

        async def share_the_process(app: FastStream) -> None:
            async with app:
                await done.wait()

        async with self.telemetry.running():
            await self._serve(wire, share_the_process)

    async def _serve(self, wire: Wiring, run: Callable[[FastStream], Awaitable[None]]) -> None:
        self.bus = Bus(await self.broker.connect(), patient=True)
        await streams.prepare(self.bus, self.settings.nats_replicas, wait=True)
        async with wire(self):
            app = FastStream(
                self.broker,
                logger=None,
                # FastStream would start the slots too, but gives up if the server is away just then.
                on_startup=[self.start_added],
                after_startup=[self._ready],
                on_shutdown=[self._stop],
            )
            async with in_background(*self._chores):
                try:
                    await run(app)
                except BUS_ERRORS:
                    # A connection that is down cannot be drained.
                    if not self.stopping.is_set():
                        raise

    async def _ready(self) -> None:
        async def pong(message: Msg) -> None:
            if not self.stopping.is_set():
                await message.respond(b"ready")

        await self.telemetry.announce()
        await self.bus.client.subscribe(subjects.ping(self.name), cb=pong)
        self.ready.set()
        log.info("service.ready")

    async def _stop(self) -> None:
        log.info("service.stopping")
        self.stopping.set()
        # FastStream stops them one by one, and through an outage each would use up the whole grace.
        await asyncio.gather(*(each.stop() for each in self.broker.subscribers), return_exceptions=True)

    async def _declare_consumers(self) -> None:
        for stream, config in self._consumers:
            await self.bus.js.add_consumer(stream, config)

    async def _keep_consumers(self) -> None:
        """A deleted consumer leaves its subscribers waiting for ever, with no error."""
        while True:
            await asyncio.sleep(self.settings.ack_wait_s)
            for stream, config in self._consumers:
                with contextlib.suppress(*BUS_ERRORS):
                    try:
                        await self.bus.js.consumer_info(stream, str(config.durable_name))
                    except NotFoundError:
                        log.warning("consumer.restored", consumer=config.durable_name)
                        await self.bus.js.add_consumer(stream, config)

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(self.settings.ack_wait_s / 4)
            await self.bus.reconnected()
            for message in [*self._in_hand.values()]:
                with contextlib.suppress(*BUS_ERRORS):
                    await message.in_progress()
