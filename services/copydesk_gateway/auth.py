"""Who a request is from, and what their role allows.

Routes reach the bus only through `RoleLimitedClient`, so a new route is bound by the roles too.
"""

import asyncio
import contextlib
import hmac
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request
from starlette.requests import HTTPConnection

from copydesk.bus.connection import Bus
from copydesk.client import Client, CopydeskError, NoServer
from copydesk.client.tokens import Tokens, key_of
from copydesk.contracts.commands import Command, Resume
from copydesk.contracts.events import Event
from copydesk.contracts.people import Grant, Role
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk_gateway.backend import Backend

BUS_DOWN = "The NATS server cannot be reached. Try again when it is back."


@dataclass(frozen=True)
class Person:
    name: str
    """Empty for the gateway's own token, whose holders say who they are."""
    role: Role
    session: str
    """What their browser's cookie holds."""

    @property
    def may_decide(self) -> bool:
        return self.role in ("reviewer", "admin")

    @property
    def may_raise_budget(self) -> bool:
        return self.role == "admin"


def person_of(request: HTTPConnection) -> Person | None:
    """The person whom the guard found for this request, if any."""
    person: Person | None = request.scope.get("person")
    return person


class People:
    """Identifies a person by token or cookie. Nothing is cached, so a revocation holds at once everywhere."""

    def __init__(self, bus: Bus, token: str) -> None:
        self._bus = bus
        self._tokens = Tokens(bus)
        self._token = token
        self._owner = Person("", "admin", self._signed("session"))
        # A browser shares cookies between ports, and each stack on this machine has its own token.
        self.cookie = f"copydesk-{self._signed('name')[:8]}"

    async def with_token(self, token: str) -> Person | None:
        if not token or _same(token, self._token):
            return self._owner if token else None
        return self._holder(await self._stored().grant_of(token))

    async def with_session(self, session: str) -> Person | None:
        if not session or _same(session, self._owner.session):
            return self._owner if session else None
        person = self._holder(await self._stored().valid(session.partition(".")[0]))
        return person if person and _same(session, person.session) else None

    def _stored(self) -> Tokens:
        if not self._bus.client.is_connected:
            raise NoServer(BUS_DOWN)
        return self._tokens

    def _holder(self, grant: Grant | None) -> Person | None:
        """Make the person of a grant. Their cookie is signed, so that a stored hash alone lets nobody in."""
        if grant is None:
            return None
        return Person(grant.name, grant.role, f"{key_of(grant.name)}.{self._signed(grant.sha256)}")

    def _signed(self, text: str) -> str:
        return hmac.digest(self._token.encode(), text.encode(), "sha256").hex()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


ONLY_READS = "You are a reader, who can read and search but change nothing. Ask a reviewer or an admin."


class NotAllowed(CopydeskError):
    """The person's role does not cover it."""


class RoleLimitedClient(Client):
    def __init__(self, shared: Client, person: Person, default_budget_usd: Decimal) -> None:
        super().__init__(shared.bus, shared)
        self._person = person
        self._default_usd = default_budget_usd

    async def upload(self, name: str, data: bytes) -> SourceRef:
        self._must_be_able_to_decide()
        return await super().upload(name, data)

    async def start(self, request: ResearchRequest) -> str:
        self._must_be_able_to_decide()
        if not self._person.may_raise_budget:
            if (request.budget_usd or 0) > self._default_usd and not request.within_default_budget:
                raise NotAllowed(
                    f"Only an admin can give a run more than ${self._default_usd:,.2f}. "
                    "Lower the budget, or leave it out."
                )
            # The orchestrator's default may be lower than the gateway's.
            request = request.model_copy(update={"within_default_budget": True})
        return await super().start(request)

    async def send(self, run_id: str, command: Command) -> Event:
        self._must_be_able_to_decide()
        if isinstance(command, Resume) and command.budget_usd and not self._person.may_raise_budget:
            budget_usd = (await self.status(run_id)).budget_usd
            if command.budget_usd > budget_usd:
                raise NotAllowed(f"Only an admin can raise this run's budget of ${budget_usd:,.2f}.")
        return await super().send(run_id, command.model_copy(update={"by": self._person.name or command.by}))

    def _must_be_able_to_decide(self) -> None:
        if not self._person.may_decide:
            raise NotAllowed(ONLY_READS)


T = TypeVar("T")

_RECHECK_S = 1


async def connected(request: Request) -> Backend:
    """Give the backend with no role's limits, for routes that need no token. Raises during an outage."""
    backend: Backend = request.app.state.backend
    # What is published during an outage is buffered, and would be sent after the caller was told no.
    if not backend.client.bus.client.is_connected:
        raise NoServer(BUS_DOWN)
    return backend


async def _person(request: Request) -> Person:
    if person := person_of(request):
        return person
    raise HTTPException(401, "This needs a token.")


CurrentPerson = Annotated[Person, Depends(_person)]


async def _backend(backend: Annotated[Backend, Depends(connected)], person: CurrentPerson) -> Backend:
    return replace(backend, client=RoleLimitedClient(backend.client, person, backend.settings.run_budget_usd))


CallersBackend = Annotated[Backend, Depends(_backend)]


async def until_revoked(request: Request, items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    """Pass on a stream's items until the caller's token is revoked."""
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
