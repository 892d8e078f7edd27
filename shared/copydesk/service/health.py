"""Whether a service can work, found by trying what its work depends on."""

import asyncio
import os
import time
from collections.abc import Awaitable

from nats.aio.msg import Msg
from nats.js.errors import NotFoundError

from copydesk.bus import subjects
from copydesk.bus.connection import BUS_ERRORS
from copydesk.contracts.base import Message
from copydesk.service.state import ServiceState
from copydesk.settings import Settings

_PATIENCE_S = 3
_STALLED_AFTER_ACK_WAITS = 3
_NEEDS = {"editor": ("budget", "librarian"), "checker": ("budget", "librarian"), "librarian": ("budget",)}


class HealthReport(Message):
    """What a replica answers on `copydesk.health.<service>`. It holds no secret."""

    service: str
    problems: tuple[str, ...]
    has_credentials: bool
    models: tuple[str, ...]
    """Those that it calls, unless a pipeline names another."""
    collections: dict[str, bool]
    """Whether it can read each."""


def readable_collections(settings: Settings) -> dict[str, bool]:
    return {
        name: os.access(folder, os.R_OK | os.X_OK) and folder.is_dir()
        for name, folder in settings.collections.items()
    }


class Health:
    def __init__(self, service: ServiceState) -> None:
        self._service = service

    async def problems(self) -> list[str]:
        """List all that keeps the service from working now, for `/healthz`."""
        service = self._service
        if not service.ready.is_set():
            return ["It has not started yet: it needs the NATS server and its streams."]
        if service.stopping.is_set():
            return ["It is stopping."]
        if not service.bus.client.is_connected:
            return ["It is not connected to the NATS server."]
        return await _found(
            self._store(),
            *(self._queue(*each) for each in service.streams.items()),
            *(self._peer(each) for each in _NEEDS.get(service.name, ())),
        )

    async def faults(self) -> list[str]:
        """List what a restart would fix, for `/livez`. An outage elsewhere must not cut off paid calls."""
        service = self._service
        if not service.ready.is_set() or service.stopping.is_set():
            return []
        if service.bus.client.is_closed:
            return ["Its connection to the NATS server is closed for good."]
        return await _found(*(self._stalled(*each) for each in service.streams.items()))

    async def answer(self, message: Msg) -> None:
        settings = self._service.settings
        condition = HealthReport(
            service=self._service.name,
            problems=tuple(await self.problems()),
            has_credentials=not settings.missing_credentials(self._service.name),
            models=settings.models_of(self._service.name),
            collections=readable_collections(settings),
        )
        await message.respond(condition.model_dump_json().encode())

    async def _store(self) -> str | None:
        """Try a write, which shows a full disk or a cluster with no leader where a ping would not."""
        try:
            await self._service.bus.probe(_PATIENCE_S)
        except BUS_ERRORS as error:
            return f"JetStream does not store messages: {error}"
        return None

    async def _queue(self, queue: str, stream: str) -> str | None:
        try:
            await self._service.bus.js.consumer_info(stream, queue, timeout=_PATIENCE_S)
        except NotFoundError:
            return f"Its queue {queue} is gone."
        except BUS_ERRORS as error:
            return f"Its queue {queue} does not answer: {error}"
        return await self._stalled(queue, stream)

    async def _stalled(self, queue: str, stream: str) -> str | None:
        service = self._service

        def idle() -> bool:
            limit_s = _STALLED_AFTER_ACK_WAITS * service.settings.ack_wait_s
            return not service.active[queue] and time.monotonic() - service.last_handled[queue] > limit_s

        # Twice, since a message can arrive between two pulls.
        for pause_s in (0, 0.5):
            await asyncio.sleep(pause_s)
            try:
                info = await self._service.bus.js.consumer_info(stream, queue, timeout=_PATIENCE_S)
            except BUS_ERRORS:
                return None
            if not (info.num_pending and idle()):
                return None
        return f"It is idle, and takes nothing from its queue {queue}, where work is waiting."

    async def _peer(self, name: str) -> str | None:
        try:
            await self._service.bus.client.request(subjects.ping(name), b"", timeout=_PATIENCE_S)
        except BUS_ERRORS:
            return f"The {name} service, which it needs, is not answering."
        return None


async def _found(*checks: Awaitable[str | None]) -> list[str]:
    return [problem for problem in await asyncio.gather(*checks) if problem]
