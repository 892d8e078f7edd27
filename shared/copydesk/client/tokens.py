"""People's tokens for the gateway. Every replica reads them from one bucket, which holds only hashes."""

import contextlib
import hashlib
import hmac
import re
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from nats.js.api import KeyValueConfig
from nats.js.errors import NotFoundError

from copydesk.bus.connection import Bus, WriteConflict
from copydesk.contracts.people import Grant, Role
from copydesk.text import printable

BUCKET = "copydesk-tokens"
"""Created with the first token, by the operator, who alone may write to it."""

_TOKEN = re.compile(r"cdk_([0-9a-f]{16})_[0-9a-f]{40}")
_KEY = re.compile(r"[0-9a-f]{16}")


def key_of(name: str) -> str:
    """Make the bucket key for a person. Names that differ only in case or spacing get the same one."""
    return _sha256(" ".join(unicodedata.normalize("NFKC", name).casefold().split()))[:16]


class Tokens:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def issue(self, name: str, role: Role, replicas: int) -> str:
        """Create a person's token and return it. Only its hash is stored. Raises `ValueError`."""
        name = " ".join(name.split())
        if not any(map(str.isalnum, name)) or printable(name) != name or name.casefold() == "anonymous":
            raise ValueError("Give the person's name, as their decisions should show it.")
        token = f"cdk_{key_of(name)}_{secrets.token_hex(20)}"
        grant = Grant(name=name, role=role, sha256=_sha256(token), issued_at=datetime.now(UTC))
        await self._prepare(replicas)
        while True:
            revision, earlier = await self._entry(key_of(name))
            if earlier == grant:
                return token
            if earlier and not earlier.revoked_at:
                raise ValueError(f"{earlier.name} already has a token. Revoke it first.")
            await self._try_to_store(grant, revision)

    async def revoke(self, name: str) -> Grant:
        """Revoke a person's token. Raises `ValueError` if they never had one."""
        while True:
            revision, grant = await self._entry(key_of(name))
            if grant is None:
                raise ValueError(f"There is no token for {name}. `copydesk token list` lists them.")
            if grant.revoked_at:
                return grant
            await self._try_to_store(grant.model_copy(update={"revoked_at": datetime.now(UTC)}), revision)

    async def grant_of(self, token: str) -> Grant | None:
        """Look up whose token this is. None unless it is valid now."""
        shaped = _TOKEN.fullmatch(token)
        grant = await self.valid(shaped[1]) if shaped else None
        return grant if grant and hmac.compare_digest(grant.sha256, _sha256(token)) else None

    async def valid(self, key: str) -> Grant | None:
        grant = (await self._entry(key))[1] if _KEY.fullmatch(key) else None
        return grant if grant and not grant.revoked_at else None

    async def all(self) -> list[Grant]:
        """List each person's latest token, revoked or not."""
        try:
            return sorted(await self._bus.values(BUCKET, Grant), key=lambda grant: grant.name.casefold())
        except NotFoundError:
            return []

    async def restore(self, grants: Iterable[Grant], replicas: int) -> None:
        """Store the tokens of a backup. One that the server already has is newer, and stays."""
        for grant in grants:
            await self._prepare(replicas)
            await self._try_to_store(grant, 0)

    async def _entry(self, key: str) -> tuple[int, Grant | None]:
        try:
            return await self._bus.get(BUCKET, key, Grant)
        except NotFoundError:
            return 0, None

    async def _try_to_store(self, grant: Grant, revision: int) -> None:
        with contextlib.suppress(WriteConflict):
            await self._bus.set(BUCKET, key_of(grant.name), grant, revision=revision)

    async def _prepare(self, replicas: int) -> None:
        js = self._bus.js
        try:
            await self._bus.retry(lambda: js.stream_info(f"KV_{BUCKET}"))
        except NotFoundError:
            await self._bus.retry(lambda: js.create_key_value(KeyValueConfig(BUCKET, replicas=replicas)))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
