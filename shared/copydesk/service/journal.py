"""A task's finished steps, stored once so that a redelivery reads them instead of repeating them."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import BaseModel

from copydesk.bus.connection import Bus, WriteConflict
from copydesk.bus.subjects import WORK_BUCKET

T = TypeVar("T", bound=BaseModel)


class Journal:
    def __init__(self, bus: Bus, prefix: str) -> None:
        self._bus = bus
        self.prefix = prefix

    def within(self, name: str) -> "Journal":
        return Journal(self._bus, f"{self.prefix}.{name}")

    async def get(self, name: str, shape: type[T]) -> T | None:
        return (await self._bus.get(WORK_BUCKET, f"{self.prefix}.{name}", shape))[1]

    async def keep(self, name: str, value: T) -> T:
        """Store a value. If another delivery got there first, its value stands and is returned."""
        try:
            await self._bus.set(WORK_BUCKET, f"{self.prefix}.{name}", value, revision=0)
        except WriteConflict:
            return await self.get(name, type(value)) or value
        return value

    async def once(self, name: str, shape: type[T], make: Callable[[], Awaitable[T]]) -> T:
        return await self.get(name, shape) or await self.keep(name, await make())
