"""Who a request is from: the gateway's own token, a person's, or the cookie that either was swapped for."""

import hmac
from dataclasses import dataclass

from starlette.requests import HTTPConnection

from copydesk.bus.connection import Bus
from copydesk.client import NoServer
from copydesk.client.tokens import Tokens, key_of
from copydesk.contracts.people import Grant, Role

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
    """As the guard found them."""
    person: Person | None = request.scope.get("person")
    return person


class People:
    """Nothing is cached, so a revocation holds on every replica from the next request on."""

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
        """The cookie is signed, so that a stored hash alone lets nobody in."""
        if grant is None:
            return None
        return Person(grant.name, grant.role, f"{key_of(grant.name)}.{self._signed(grant.sha256)}")

    def _signed(self, text: str) -> str:
        return hmac.digest(self._token.encode(), text.encode(), "sha256").hex()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
