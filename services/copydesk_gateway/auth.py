"""Who a request is from, and what their role allows.

Routes reach the bus only through `RoleLimitedClient`, so a new route is bound by the roles too.
"""

import asyncio
import contextlib
import hmac
import secrets
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated, TypeVar
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request
from starlette.requests import HTTPConnection

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.client import Client, CopydeskError, NoServer
from copydesk.client.tokens import Tokens, key_of
from copydesk.contracts.base import Message
from copydesk.contracts.commands import Command, Resume
from copydesk.contracts.events import Event
from copydesk.contracts.people import Grant, Role
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk.text import clip
from copydesk_gateway.backend import Backend

BUS_DOWN = "The NATS server cannot be reached. Try again when it is back."
NAME_COOKIE = "copydesk-name"
SIGNED_IN_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Person:
    name: str
    """Empty for the gateway's own token, whose holders say who they are."""
    role: Role
    token_sha256: str = ""
    """Their cookies are signed with it, and so end with that token."""

    @property
    def may_decide(self) -> bool:
        return self.role in ("reviewer", "admin")

    @property
    def may_raise_budget(self) -> bool:
        return self.role == "admin"


_OWNER = Person("", "admin")


class _Session(Message):
    until: datetime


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
        # A browser shares cookies between ports, and each stack on this machine has its own token.
        self.cookie = f"copydesk-{self._signed('name')[:8]}"

    async def identify(self, request: HTTPConnection) -> Person | None:
        """Find who a request is from. Its token comes before its cookie, even if that is wrong."""
        if (token := bearer_token(request)) is not None:
            return await self.with_token(token)
        return await self._with_cookie(request.cookies.get(self.cookie, ""))

    async def with_token(self, token: str) -> Person | None:
        if not token or _same(token, self._token):
            return _OWNER if token else None
        return _holder(await self._stored().grant_of(token))

    async def sign_in(self, person: Person) -> str:
        """Start a session, and return its cookie. That is signed, so that what is stored lets nobody in."""
        self._stored()
        session = secrets.token_hex(16)
        until = datetime.now(UTC) + SIGNED_IN_FOR
        await self._bus.set(subjects.SESSIONS_BUCKET, session, _Session(until=until), revision=0)
        return self._cookie_of(person, session)

    async def sign_out(self, request: HTTPConnection) -> None:
        """End the session of a request's cookie, on every replica."""
        if await self._with_cookie(cookie := request.cookies.get(self.cookie, "")):
            await self._bus.clear(subjects.SESSIONS_BUCKET, cookie.partition(".")[0])

    async def _with_cookie(self, cookie: str) -> Person | None:
        if cookie.count(".") != 2:
            return None
        session, holder, _ = cookie.split(".")
        tokens = self._stored()
        person = _holder(await tokens.valid(holder)) if holder else _OWNER
        if not (person and _same(cookie, self._cookie_of(person, session))):
            return None
        _, stored = await self._bus.get(subjects.SESSIONS_BUCKET, session, _Session)
        return person if stored and stored.until > datetime.now(UTC) else None

    def _cookie_of(self, person: Person, session: str) -> str:
        holder = key_of(person.name) if person.name else ""
        return f"{session}.{holder}.{self._signed(f'{session} {person.token_sha256}')}"

    def _stored(self) -> Tokens:
        if not self._bus.client.is_connected:
            raise NoServer(BUS_DOWN)
        return self._tokens

    def _signed(self, text: str) -> str:
        return hmac.digest(self._token.encode(), text.encode(), "sha256").hex()


def bearer_token(request: HTTPConnection) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _holder(grant: Grant | None) -> Person | None:
    return Person(grant.name, grant.role, grant.sha256) if grant else None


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
        return await super().start(
            request.model_copy(update={"by": self._person.name or request.by or self.user})
        )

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


def name_of(request: HTTPConnection) -> str:
    """The name that a caller's actions go on record under: their token's, or the one their browser gave."""
    if (person := person_of(request)) and person.name:
        return person.name
    return clip(unquote(request.cookies.get(NAME_COOKIE, "")), 100)


async def _backend(
    request: Request, backend: Annotated[Backend, Depends(connected)], person: CurrentPerson
) -> Backend:
    client = RoleLimitedClient(backend.client, person, backend.settings.run_budget_usd)
    client.user = name_of(request) or "operator"
    return replace(backend, client=client)


CallersBackend = Annotated[Backend, Depends(_backend)]


async def until_revoked(request: Request, items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    """Pass on a stream's items until the caller's token is revoked, or they sign out."""
    people: People = request.app.state.people
    ready: asyncio.Queue[T] = asyncio.Queue(1)

    async def read() -> None:
        async with contextlib.aclosing(items):
            async for each in items:
                await ready.put(each)

    reading, taking = asyncio.create_task(read()), asyncio.create_task(ready.get())
    try:
        while True:
            await asyncio.wait([reading, taking], timeout=_RECHECK_S, return_when=asyncio.FIRST_COMPLETED)
            if not await people.identify(request):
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
