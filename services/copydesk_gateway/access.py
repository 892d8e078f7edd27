"""How a route gets at the backend, as the person who is asking."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request

from copydesk.client import NoServer
from copydesk_gateway.backend import Backend
from copydesk_gateway.people import BUS_DOWN, People, Person, person_of
from copydesk_gateway.roles import PersonsClient

T = TypeVar("T")

_RECHECK_S = 1


async def connected(request: Request) -> Backend:
    """Bound by no role, so only for what needs no token."""
    backend: Backend = request.app.state.backend
    # What is published during an outage is buffered, and would be sent after the caller was told no.
    if not backend.client.bus.client.is_connected:
        raise NoServer(BUS_DOWN)
    return backend


async def _person(request: Request) -> Person:
    if person := person_of(request):
        return person
    raise HTTPException(401, "This needs a token.")


ThePerson = Annotated[Person, Depends(_person)]


async def _backend(backend: Annotated[Backend, Depends(connected)], person: ThePerson) -> Backend:
    return replace(backend, client=PersonsClient(backend.client, person, backend.settings.run_budget_usd))


TheBackend = Annotated[Backend, Depends(_backend)]


async def until_revoked(request: Request, items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    """A stream outlasts the guard's check, so the token is checked again for each item, and while idle."""
    people: People = request.app.state.people
    session = (await _person(request)).session
    ready: asyncio.Queue[T] = asyncio.Queue(1)

    async def read() -> None:
        async with contextlib.aclosing(items):
            async for each in items:
                await ready.put(each)

    reading, taking = asyncio.create_task(read()), asyncio.create_task(ready.get())
    try:
        while True:
            await asyncio.wait([reading, taking], timeout=_RECHECK_S, return_when=asyncio.FIRST_COMPLETED)
            if not await people.with_session(session):
                return
            if taking.done():
                yield taking.result()
                taking = asyncio.create_task(ready.get())
            elif reading.done() and ready.empty():
                reading.result()
                return
    finally:
        reading.cancel()
        taking.cancel()
