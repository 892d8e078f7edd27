"""A task's finished steps, stored once so that a redelivery reads them instead of repeating them."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import BaseModel

from copydesk.bus.connection import Bus, WriteConflict
from copydesk.bus.subjects import WORK_BUCKET

T = TypeVar("T", bound=BaseModel)


class Journal:
    def __init__(self, bus: Bus, prefix: str, keys: set[str] | None = None) -> None:
        self._bus = bus
        self.prefix = prefix
        self._keys = set() if keys is None else keys
        """The entries that have been read or written, here or in a journal within this one."""

    def within(self, name: str) -> "Journal":
        return Journal(self._bus, f"{self.prefix}.{name}", self._keys)

    async def get(self, name: str, shape: type[T]) -> T | None:
        _, value = await self._bus.get(WORK_BUCKET, f"{self.prefix}.{name}", shape)
        if value is not None:
            self._keys.add(f"{self.prefix}.{name}")
        return value

    async def keep(self, name: str, value: T) -> T:
        """Store a value. If another delivery got there first, its value stands and is returned."""
        self._keys.add(f"{self.prefix}.{name}")
        try:
            await self._bus.set(WORK_BUCKET, f"{self.prefix}.{name}", value, revision=0)
        except WriteConflict:
            return await self.get(name, type(value)) or value
        return value

    async def once(self, name: str, shape: type[T], make: Callable[[], Awaitable[T]]) -> T:
        """Return the stored value of this name, or else make and store it."""
        return await self.get(name, shape) or await self.keep(name, await make())

    async def clear(self) -> None:
        """Drop every entry that was used, once the task's result has made them needless."""
        for key in self._keys:
            await self._bus.clear(WORK_BUCKET, key)
