"""The gateway's process: a socket, a connection to the bus, and the application between them."""

import asyncio
import contextlib
import socket
import sys

import structlog
import uvicorn
from nats.aio.msg import Msg

from copydesk.bus import streams, subjects
from copydesk.bus.access import Forbidden
from copydesk.bus.cancellation import in_background
from copydesk.bus.connection import BUS_ERRORS
from copydesk.client import Client, NoServer, connect
from copydesk.client.local import GatewaySettings
from copydesk.contracts.base import explain
from copydesk.readers.sandbox import retire_idle
from copydesk.service import logs
from copydesk.settings import Settings
from copydesk_gateway.app import create_app
from copydesk_gateway.backend import Backend

log = structlog.get_logger()

_GRACE_S = 5


def main() -> None:
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(_serve(Settings(), GatewaySettings()))
    except (ValueError, OSError) as error:
        cause = explain(error) if isinstance(error, ValueError) else str(error)
        print(f"The gateway cannot start. {logs.redact(cause)}", file=sys.stderr)
        sys.exit(2)


async def _serve(settings: Settings, own: GatewaySettings) -> None:
    if settings.nats_url is None:
        raise ValueError("A service needs COPYDESK_NATS_URL.")
    logs.configure("gateway", settings.log_level)
    token = own.secret(settings.data_dir)
    async with contextlib.AsyncExitStack() as exits:
        listener = exits.enter_context(_listen(own))
        client = await _connected(exits, settings)
        # On a new server with users, only the orchestrator may create the streams.
        with contextlib.suppress(Forbidden, *BUS_ERRORS):
            await streams.prepare(client.bus, settings.nats_replicas)
        # So that the first page of runs does not wait for them all.
        with contextlib.suppress(*BUS_ERRORS):
            await client.index.catch_up()
        config = uvicorn.Config(
            create_app(Backend(client, settings, launched=bool(own.launcher)), token),
            log_config=None,
            # The link that signs a browser in has the token in its query.
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_GRACE_S,
        )
        server = uvicorn.Server(config)

        async def pong(message: Msg) -> None:
            if server.started and not server.should_exit:
                await message.respond(b"ready")

        serving = asyncio.create_task(server.serve([listener]))
        while not (server.started or serving.done()):
            await asyncio.sleep(0.01)
        await client.bus.client.subscribe(subjects.ping("gateway"), cb=pong)
        url = _url(listener)
        if own.launcher:
            await client.bus.client.publish(own.launcher, url.encode())
        log.info("service.ready", url=url)
        async with in_background(retire_idle):
            await serving


def _listen(own: GatewaySettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in own.host else socket.AF_INET
    may_move = own.launcher and "port" not in own.model_fields_set
    for port in (own.port, 0) if may_move else (own.port,):
        try:
            listener = socket.create_server((own.host, port), family=family)
        except OSError as error:
            cause = error.strerror
        else:
            # asyncio sets this only on sockets of its own. Without it, each body waits 40 ms behind its head.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise ValueError(
        f"It cannot listen on {own.host}, port {own.port}: {cause}. "
        "Change COPYDESK_GATEWAY_HOST or COPYDESK_GATEWAY_PORT."
    )


async def _connected(exits: contextlib.AsyncExitStack, settings: Settings) -> Client:
    """Like every service, it waits for a server that is not up yet."""
    while True:
        try:
            return await exits.enter_async_context(connect(settings=settings))
        except NoServer as error:
            log.warning("bus.error", error=str(error))
            await asyncio.sleep(1)


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
