"""One process's use of the bus: publishing, logs, key-value entries, blobs and requests."""

import asyncio
import base64
import contextlib
import hashlib
import io
import json
import time
import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any, Literal, NamedTuple, TypeVar, cast, overload

import nats.errors
import structlog
from nats.aio.client import Client
from nats.js import JetStreamContext
from nats.js.api import ObjectInfo
from nats.js.errors import APIError, NoStreamResponseError, ObjectNotFoundError
from nats.js.object_store import ObjectStore
from pydantic import BaseModel, TypeAdapter

from copydesk.bus import access, subjects
from copydesk.bus.cancellation import cancellable, still_cancelled
from copydesk.settings import Settings

log = structlog.get_logger()
T = TypeVar("T")

BUS_ERRORS = (nats.errors.Error, TimeoutError)
_OUTAGES = (
    TimeoutError,
    nats.errors.NoRespondersError,
    nats.errors.ConnectionReconnectingError,
    nats.errors.StaleConnectionError,
    nats.errors.OutboundBufferLimitError,
    NoStreamResponseError,
)
MAX_INLINE_BYTES = 256 * 1024
CHUNK_BYTES = 128 * 1024
_WHOLE_BLOB_BYTES = 32 * 2**20
_ENVELOPE = {"id", "type", "run_id", "at", "schema_version"}
_BLOB_REFERENCE = b'{"stored_as":'
_REPLACING = {"Nats-Rollup": "sub"}
_NO_MESSAGE, _WRONG_SEQUENCE, _WRITE_UNDER_WAY, _ACCOUNT_FULL = 10037, 10071, 10164, 10002
_NO_PEERS = 10005

BlobUse = Literal["", "awaited", "done"]
"""`awaited` is an upload whose request is still to come, and `done` one that was only searched."""

trace_headers: ContextVar[dict[str, str] | None] = ContextVar("trace_headers", default=None)
"""What a request to another service carries, so that its span joins the caller's."""


class WriteConflict(Exception):
    """Someone else wrote first."""


class Unreachable(Exception):
    """A service did not answer."""


class MissingBlob(ValueError):
    """The object store has nothing under this hash."""


class Stored(NamedTuple):
    sequence: int
    data: bytes


def connection_options(url: str, settings: Settings) -> dict[str, Any]:
    """Keyword arguments for `nats.connect`."""
    reconnecting = {"max_reconnect_attempts": -1, "reconnect_time_wait": 0.5}
    # By default, a server that has frozen or been cut off would be given up only after six minutes.
    pinging = {"ping_interval": 5, "max_outstanding_pings": 2}
    return {"servers": url.split(","), **reconnecting, **pinging, **access.credentials(url, settings)}


def is_transient(error: Exception) -> bool:
    """Whether a failed request to NATS may succeed if it is sent again unchanged."""
    if isinstance(error, APIError):
        # JetStream answers 5xx when it has no leader or no room, and 4xx when the request is wrong.
        # Two 4xx answers also pass: a full account, and a cluster whose servers have not all met yet.
        status = error.code or 500
        return status >= 500 or status in (408, 429) or error.err_code in (_ACCOUNT_FULL, _NO_PEERS)
    return isinstance(error, _OUTAGES)


def _entry_of(sha256: str) -> str:
    return f"$O.{subjects.BLOBS_BUCKET}.M.{base64.urlsafe_b64encode(sha256.encode()).decode()}"


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class _CancellableRequests:
    """A view of a connection whose requests cannot swallow a cancellation. See `bus.cancellation`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.request = still_cancelled(client.request)
        self.flush = cancellable(client.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)


class Bus:
    def __init__(self, client: Client, *, retry_forever: bool = False) -> None:
        """Wrap a connection.

        With `retry_forever` it waits out any outage, so that a service never gives up on work that it has
        paid for.
        """
        self.client = cast(Client, _CancellableRequests(client))
        self.js = JetStreamContext(self.client, timeout=5)
        self.group = ""
        """The services that this connection's requests and runs go to. See `bus.groups`."""
        self._retry_forever = retry_forever
        self._blobs = ObjectStore(subjects.BLOBS_BUCKET, f"OBJ_{subjects.BLOBS_BUCKET}", self.js)

    async def reconnected(self) -> None:
        """Wait until the connection is back.

        What is sent during an outage is buffered, and would arrive late and many times over.
        """
        while self.client.is_reconnecting:
            await asyncio.sleep(0.05)

    async def retry(self, operation: Callable[[], Awaitable[T]]) -> T:
        """Run an operation that is safe to repeat.

        With `retry_forever`, repeat it after each transient error.
        """
        while True:
            if self._retry_forever:
                await self.reconnected()
            earlier = self.client.last_error
            try:
                return await operation()
            except BUS_ERRORS as error:
                # The server reports a denial to the connection, and the request itself just times out.
                if self.client.last_error is not earlier and access.is_denial(self.client.last_error):
                    raise access.Forbidden(self.client.last_error) from error
                if not (self._retry_forever and is_transient(error)) or self.client.is_closed:
                    raise
                log.warning("bus.retrying", error=str(error) or type(error).__name__)
                await asyncio.sleep(0.5)

    async def probe(self, timeout_s: float | None = None) -> None:
        """Try a write, and raise if the store cannot grow.

        It writes two sizes, since a full stream still takes a value in place of one as large.
        """
        for size in (2, 1024):
            await self.js.publish(subjects.HEALTH_PROBE, b"{}".ljust(size), timeout=timeout_s)

    async def pack(self, message: BaseModel) -> bytes:
        """Serialise a message as JSON. A large one is stored as a blob, and a reference is returned."""
        data = message.model_dump_json().encode()
        if len(data) <= MAX_INLINE_BYTES:
            return data
        envelope = message.model_dump(mode="json", include=_ENVELOPE)
        return json.dumps({"stored_as": await self.put_blob(data), **envelope}).encode()

    async def expand(self, data: bytes) -> bytes:
        """Return a message's bytes, fetching the blob if `data` is only a reference to one."""
        return (
            await self.get_blob(str(json.loads(data)["stored_as"]))
            if data.startswith(_BLOB_REFERENCE)
            else data
        )

    @overload
    async def unpack(self, data: bytes, shape: type[T]) -> T: ...
    @overload
    async def unpack(self, data: bytes, shape: object) -> Any: ...
    async def unpack(self, data: bytes, shape: Any) -> Any:
        """Parse a message as `shape`, fetching it first if it is a blob. Raises `ValueError`."""
        return _adapter(shape).validate_json(await self.expand(data))

    async def publish(
        self,
        subject: str,
        message: BaseModel,
        *,
        dedupe_id: str | None = None,
        fallback_id: str | None = None,
    ) -> int:
        """Store a message in its stream, and return its sequence number.

        NATS drops a message whose `dedupe_id` it saw in the last two minutes. If that happens and
        `fallback_id` is given, publish again under that id: a new run can reuse a deleted one's task ids.
        """
        data = await self.pack(message)
        headers = {"Nats-Msg-Id": dedupe_id} if dedupe_id else None
        ack = await self.retry(lambda: self.js.publish(subject, data, headers=headers))
        if ack.duplicate and fallback_id:
            return await self.publish(subject, message, dedupe_id=fallback_id)
        return ack.seq

    async def append(self, subject: str, message: BaseModel, *, after: int) -> int:
        """Store a message only if `after` is still its subject's last sequence.

        A `WriteConflict` can be this very message, stored by a try whose answer was lost.
        """
        return await self.append_bytes(subject, await self.pack(message), after)

    async def append_bytes(
        self, subject: str, data: bytes, after: int, headers: dict[str, str] | None = None
    ) -> int:
        headers = {**(headers or {}), "Nats-Expected-Last-Subject-Sequence": str(after)}

        async def send() -> int:
            while True:
                try:
                    return (await self.js.publish(subject, data, headers=headers)).seq
                except APIError as error:
                    if error.err_code == _WRONG_SEQUENCE:
                        raise WriteConflict(subject) from error
                    if error.err_code != _WRITE_UNDER_WAY:
                        raise
                # A cluster has yet to commit another write, which may fail, and which nobody can read so far.
                await asyncio.sleep(0.01)

        return await self.retry(send)

    async def read(self, stream: str, subject: str, *, after: int = 0) -> AsyncGenerator[Stored, None]:
        """Yield a subject's stored messages.

        It asks the stream's leader for each, and so needs no consumer.
        """
        while found := await self._fetch(stream, {"seq": after + 1, "next_by_subj": subject}):
            yield found
            after = found.sequence

    async def follow(self, stream: str, subject: str, *, after: int = 0) -> AsyncGenerator[Stored, None]:
        """Yield a subject's stored messages and then each new one, without end or gap."""
        news = asyncio.Event()

        async def wake(_: object) -> None:
            news.set()

        subscription = await self.client.subscribe(subject, cb=wake)
        try:
            while True:
                woken = news.is_set()
                news.clear()
                async for found in self.read(stream, subject, after=after):
                    after = found.sequence
                    yield found
                # A subscriber hears of a message a moment before the stream has stored it.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0.05 if woken else 0.5):
                        await news.wait()
        finally:
            if self.client.is_connected:
                await subscription.unsubscribe()

    async def get(self, bucket: str, key: str, shape: type[T]) -> tuple[int, T | None]:
        """Read a key-value entry as its revision and value. The value is None if there is none."""
        found = await self._fetch(f"KV_{bucket}", {"last_by_subj": f"$KV.{bucket}.{key}"})
        if found is None:
            return 0, None
        return found.sequence, await self.unpack(found.data, shape) if found.data else None

    async def set(self, bucket: str, key: str, value: BaseModel, *, revision: int) -> int:
        """Write a key-value entry if it still has this revision, or raise `WriteConflict`. 0 creates it."""
        return await self.append(f"$KV.{bucket}.{key}", value, after=revision)

    async def clear(self, bucket: str, key: str) -> None:
        """Replace an entry with an empty one, which reads as missing."""
        await self.retry(lambda: self.js.publish(f"$KV.{bucket}.{key}", b""))

    async def values(self, bucket: str, shape: type[T]) -> list[T]:
        entries = self.read(f"KV_{bucket}", f"$KV.{bucket}.>")
        return [await self.unpack(entry.data, shape) async for entry in entries if entry.data]

    async def has_blob(self, sha256: str) -> bool:
        async def exists() -> bool:
            try:
                await self._blobs.get_info(sha256)
            except ObjectNotFoundError:
                return False
            return True

        return await self.retry(exists)

    async def put_blob(self, data: bytes) -> str:
        """Store bytes in the object store, and return their SHA-256."""
        pieces = (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))
        return await self.put_chunks(hashlib.sha256(data).hexdigest(), pieces)

    async def put_chunks(self, sha256: str, pieces: Iterable[bytes]) -> str:
        """Store a blob that comes in pieces.

        nats-py's own writer is not used, since it deletes a stored object's chunks if its ack is lost.
        """
        if await self.has_blob(sha256):
            return sha256
        bucket, nuid, last = subjects.BLOBS_BUCKET, uuid.uuid4().hex, 0
        chunks, sizes = f"$O.{bucket}.C.{nuid}", []
        for piece in pieces:
            sizes.append(len(piece))
            try:
                last = await self.append_bytes(chunks, piece, last)
            except WriteConflict:
                # Nobody else writes this subject, so the chunk is stored and only its ack was lost.
                [last] = [each.sequence async for each in self.read(f"OBJ_{bucket}", chunks, after=last)]
        info = ObjectInfo(
            name=sha256,
            bucket=bucket,
            nuid=nuid,
            size=sum(sizes),
            chunks=len(sizes),
            mtime=datetime.now(UTC).isoformat(),
            digest=f"SHA-256={base64.urlsafe_b64encode(bytes.fromhex(sha256)).decode()}",
        )
        described = json.dumps(info.as_dict()).encode()
        await self.retry(lambda: self.js.publish(_entry_of(sha256), described, headers=_REPLACING))
        return sha256

    async def mark_blob(self, sha256: str, use: BlobUse) -> bool:
        """Note what a blob is kept for, which tells a deletion whether to spare it. False if it is gone."""
        entry = _entry_of(sha256)
        while found := await self._fetch(f"OBJ_{subjects.BLOBS_BUCKET}", {"last_by_subj": entry}):
            info = json.loads(found.data)
            if info.get("deleted"):
                break
            if use != "awaited" and info.get("description", "") == use:
                return True
            # Conditional, since an entry that a deletion has just removed must not come back.
            with contextlib.suppress(WriteConflict):
                marked = json.dumps(info | {"description": use}).encode()
                await self.append_bytes(entry, marked, found.sequence, _REPLACING)
                return True
        return False

    async def get_blob(self, sha256: str) -> bytes:
        """Fetch a blob and check its hash. Raises `MissingBlob`."""

        async def get() -> bytes:
            try:
                info = await self._blobs.get_info(sha256)
            except ObjectNotFoundError as error:
                raise MissingBlob(f"nothing is stored under {sha256[:64]}") from error
            # The chunks are read directly: the client's own reader makes a consumer for each object.
            chunks = self.read(f"OBJ_{subjects.BLOBS_BUCKET}", f"$O.{subjects.BLOBS_BUCKET}.C.{info.nuid}")
            # Joining a list would hold a large blob twice over.
            joined = io.BytesIO()
            async for chunk in chunks:
                joined.write(chunk.data)
            data = joined.getvalue()
            if hashlib.sha256(data).hexdigest() == sha256:
                return data
            if (await self._blobs.get_info(sha256)).nuid != info.nuid:
                return await get()
            raise MissingBlob(f"what is stored under {sha256[:64]} is damaged")

        return await self.retry(get)

    async def blob_pieces(self, sha256: str) -> AsyncGenerator[bytes, None]:
        """Yield a large blob piece by piece. Trust none of it until it has ended without `MissingBlob`."""
        info = (
            await self.retry(partial(self._blobs.get_info, sha256)) if await self.has_blob(sha256) else None
        )
        if info is None or (info.size or 0) <= _WHOLE_BLOB_BYTES:
            yield await self.get_blob(sha256)
            return
        digest, bucket = hashlib.sha256(), subjects.BLOBS_BUCKET
        async for chunk in self.read(f"OBJ_{bucket}", f"$O.{bucket}.C.{info.nuid}"):
            digest.update(chunk.data)
            yield chunk.data
        if digest.hexdigest() != sha256:
            raise MissingBlob(f"what is stored under {sha256[:64]} is damaged")

    async def ask(
        self, subject: str, request: BaseModel, shape: type[T], *, patience_s: float, timeout_s: float = 10
    ) -> T:
        """Send a service a request that is safe to repeat. Raises `Unreachable` after `patience_s`."""
        data = await self.pack(request)
        give_up = time.monotonic() + patience_s
        while True:
            if self.client.is_reconnecting and patience_s:
                await self.reconnected()
                give_up = time.monotonic() + patience_s
            try:
                return await self.unpack(await self._request(subject, data, timeout_s), shape)
            except BUS_ERRORS as error:
                if time.monotonic() >= give_up and not (self.client.is_reconnecting and patience_s):
                    raise Unreachable(f"The {subject.split('.')[1]} service is not answering.") from error
                await asyncio.sleep(0.2)

    async def _request(self, subject: str, data: bytes, timeout_s: float) -> bytes:
        send = partial(self.client.request, payload=data, timeout=timeout_s, headers=trace_headers.get())
        if self.group:
            with contextlib.suppress(nats.errors.NoRespondersError):
                return (await send(subjects.for_group(subject, self.group))).data
        return (await send(subject)).data

    async def _fetch(self, stream: str, query: dict[str, object]) -> Stored | None:
        async def request() -> Stored | None:
            reply = await self.client.request(
                f"$JS.API.STREAM.MSG.GET.{stream}", json.dumps(query).encode(), 5
            )
            answer = json.loads(reply.data)
            if "error" not in answer:
                return Stored(answer["message"]["seq"], base64.b64decode(answer["message"].get("data", "")))
            if answer["error"].get("err_code") != _NO_MESSAGE:
                APIError.from_error(answer["error"])
            return None

        return await self.retry(request)
