"""What every service is made of: a FastStream application with safe defaults."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import partial
from typing import Any, TypeVar

import structlog
from fast_depends.library.serializer import OptionItem
from fast_depends.pydantic import PydanticSerializer
from faststream import FastStream
from faststream.nats import NatsBroker, NatsRouter
from faststream.nats.security import NatsSecurity, NatsUserPassword
from faststream.specification import AsyncAPI
from nats.aio.msg import Msg
from pydantic import BaseModel

from copydesk.bus import replicas, streams, subjects
from copydesk.bus.access import Forbidden
from copydesk.bus.cancellation import Loop, cancellable, in_background
from copydesk.bus.connection import BUS_ERRORS, Bus, connection_options
from copydesk.contracts.base import explain
from copydesk.contracts.tasks import DeadLetter
from copydesk.service import logs
from copydesk.service.middleware import Deliveries, GiveUp, LargeMessages, Observed
from copydesk.service.queue import Queue
from copydesk.service.state import ServiceState
from copydesk.service.telemetry import Telemetry
from copydesk.settings import Settings

log = structlog.get_logger()
Responder = TypeVar("Responder", bound=Callable[[Any], Awaitable[BaseModel]])
Wiring = Callable[["Service"], AbstractAsyncContextManager[None]]

_REQUESTS_AT_ONCE = 64


def serve(name: str, wire: Wiring) -> None:
    """Run this process as one service. A wrong setting ends it with a one-line message."""
    gc.freeze()
    gc.enable()
    with _exiting_if_misconfigured(name):
        asyncio.run(Service(name, Settings()).run(wire))


def serve_together(*turns: Mapping[str, Wiring]) -> None:
    """Run this process as several services. On SIGTERM they stop in these turns."""

    # A service that missed its cancellation would keep the process up without the one that failed.
    @cancellable
    async def serve_one(name: str, wire: Wiring, done: asyncio.Event) -> None:
        structlog.contextvars.bind_contextvars(service=name)
        with _exiting_if_misconfigured(name):
            await Service(name, settings).run_until(done, wire)

    async def serve_all() -> None:
        done = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, done.set)
        async with asyncio.TaskGroup() as group:
            for turn in turns:
                running = asyncio.gather(
                    *(group.create_task(serve_one(*each, done)) for each in turn.items())
                )
                done = asyncio.Event()
                running.add_done_callback(partial(lambda ended, _: ended.set(), done))

    gc.freeze()
    gc.enable()
    settings = Settings()
    logs.configure("services", settings.log_level)
    asyncio.run(serve_all())


@contextmanager
def _exiting_if_misconfigured(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, Forbidden) as error:
        cause = explain(error) if isinstance(error, ValueError) else f"It has the wrong user: {error}"
        print(f"The {name} cannot start. {logs.redact(cause)}", file=sys.stderr)
        sys.exit(2)


async def _log_error(error: Exception) -> None:
    log.warning("bus.error", error=str(error) or type(error).__name__)


def _broker_options(url: str, settings: Settings) -> dict[str, Any]:
    """Translate the connection options for FastStream, which takes credentials and TLS as one object."""
    options = connection_options(url, settings)
    tls = options.pop("tls", None)
    if "user" in options:
        options["security"] = NatsUserPassword(options.pop("user"), options.pop("password"), ssl_context=tls)
    elif tls:
        options["security"] = NatsSecurity(ssl_context=tls)
    return options


class _SharedValidators(PydanticSerializer):
    """Builds a handler's validator once. FastStream would build it twice for each slot of a queue."""

    def __init__(self) -> None:
        super().__init__(use_fastdepends_errors=False)
        self._built: dict[str, Any] = {}

    def __call__(self, *, name: str, options: list[OptionItem], response_type: Any) -> Any:
        key = repr((name, [(each.field_name, each.field_type) for each in options], response_type))
        if key not in self._built:
            self._built[key] = super().__call__(name=name, options=options, response_type=response_type)
        return self._built[key]


class Service(ServiceState):
    def __init__(self, name: str, settings: Settings) -> None:
        if settings.nats_url is None:
            raise ValueError("A service needs COPYDESK_NATS_URL.")
        super().__init__(name, settings)
        self.broker = NatsBroker(
            **_broker_options(settings.nats_url.get_secret_value(), settings),
            name=f"copydesk-{name}",
            error_cb=_log_error,
            # The real address can hold a password.
            specification_url="nats://127.0.0.1:4222",
            graceful_timeout=settings.shutdown_grace_s + 5,
            logger=logging.getLogger("copydesk.bus"),
            serializer=_SharedValidators(),
        )
        self.telemetry = Telemetry(self, self.asyncapi)
        self._queues: list[Queue] = []
        self._background: list[Loop] = [self._keep_consumers, self._send_heartbeats]

    def queue(
        self,
        stream: str,
        durable: str,
        subject: str | None = None,
        *,
        slots: int,
        batch: int = 1,
        give_up: GiveUp | None = None,
    ) -> Queue:
        """Add a work queue that replicas share. `give_up` gets a message whose handler keeps crashing."""
        deliveries = Deliveries(durable, self.settings, self.telemetry, give_up)
        queue = Queue(self, deliveries, stream, subject, slots=slots, batch=batch)
        self.broker.include_router(queue.router)
        self.telemetry.pulls(stream, durable)
        self._queues.append(queue)
        return queue

    def responder(self, subject: str, *, every_replica: bool = False) -> Callable[[Responder], Responder]:
        """Registers a handler of requests, which replicas share unless every one is to answer.

        FastStream validates a request as the handler's parameter, and replies with what the handler returns.
        """
        router = NatsRouter(
            middlewares=[partial(Observed, self.telemetry, subject), partial(LargeMessages, self.bus)]
        )
        subscriber = router.subscriber(
            subject if every_replica else subjects.for_group(subject, self.settings.worker_group),
            queue="" if every_replica else self.name,
            max_workers=_REQUESTS_AT_ONCE,
        )
        self.broker.include_router(router)

        def register(handler: Responder) -> Responder:
            subscriber(handler)
            return handler

        return register

    def background(self, work: Loop) -> None:
        """Run this for as long as the service does. If it raises, the service ends."""
        self._background.append(work)

    async def start_added(self) -> None:
        """Start consuming the queues that were added since the last start."""
        for queue in self._queues:
            await queue.start()

    def asyncapi(self) -> str:
        """FastStream's AsyncAPI document of what this process subscribes to now."""
        return AsyncAPI(self.broker, title=f"Copydesk {self.name}").to_specification().to_json()

    async def dead_letter(
        self, message: Msg, reason: str, run_id: str | None = None, *, announce: bool = True
    ) -> None:
        """Store a message that cannot be handled. With `announce`, the orchestrator also logs an event."""
        log.error("message.dead", subject=message.subject, reason=reason)
        payload = await self.bus.put_blob(message.data)
        letter = DeadLetter(subject=message.subject, reason=reason, payload=payload, run_id=run_id)
        dedupe_id = f"dead.{message.metadata.stream}.{message.metadata.sequence.stream}"
        await self.bus.publish(subjects.DEAD, letter, dedupe_id=dedupe_id)
        if announce:
            await self.bus.publish(subjects.results(subjects.NO_RUN), letter, dedupe_id=dedupe_id)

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
        self.bus = Bus(await self.broker.connect(), retry_forever=True)
        self.bus.group = self.settings.worker_group
        await streams.prepare(self.bus, self.settings.nats_replicas, wait=True)
        async with wire(self):
            app = FastStream(
                self.broker,
                logger=None,
                on_startup=[self.start_added],
                after_startup=[self._ready],
                on_shutdown=[self._stop],
            )
            async with in_background(*self._background):
                try:
                    await run(app)
                except BUS_ERRORS:
                    # A connection that is down cannot be drained.
                    if not self.stopping.is_set():
                        raise

    async def _ready(self) -> None:
        async def pong(message: Msg) -> None:
            if not self.stopping.is_set():
                await message.respond(replicas.answer(self.bus.group))

        await self.telemetry.announce()
        await self.bus.client.subscribe(subjects.ping(self.name), cb=pong)
        self.ready.set()
        log.info("service.ready")

    async def _stop(self) -> None:
        log.info("service.stopping")
        self.stopping.set()
        # FastStream stops them one by one, and through an outage each would use up the whole grace.
        await asyncio.gather(*(each.stop() for each in self.broker.subscribers), return_exceptions=True)

    async def _keep_consumers(self) -> None:
        while True:
            await asyncio.sleep(self.settings.ack_wait_s)
            for queue in self._queues:
                await queue.restore()

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(self.settings.ack_wait_s / 4)
            await self.bus.reconnected()
            for queue in self._queues:
                await queue.send_heartbeats()
