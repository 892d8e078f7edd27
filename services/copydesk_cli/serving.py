"""`up`, `serve` and `mcp`."""

import asyncio
import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode, urlsplit

import typer
from nats.aio.msg import Msg

from copydesk import die_with_parent
from copydesk.contracts.base import explain, is_name
from copydesk.local import Address, GatewaySettings
from copydesk.logs import redact
from copydesk.settings import has_credentials
from copydesk_cli.stack import SERVICES, Stack, attach
from copydesk_cli.terminal import BadInput, command, load_settings, tell

_SERVABLE = (*SERVICES, "gateway")
_LAUNCHER = "COPYDESK_GATEWAY_LAUNCHER"


@command
async def up(
    editors: Annotated[int, typer.Option(min=0, max=64, metavar="N", help="Editor processes.")] = 1,
    checkers: Annotated[int, typer.Option(min=0, max=64, metavar="N", help="Checker processes.")] = 1,
) -> None:
    settings = load_settings()
    try:
        secret = GatewaySettings().secret(settings.data_dir)
    except ValueError as error:
        raise BadInput(f"A COPYDESK_GATEWAY_ setting is wrong. {explain(error)}") from error
    stopping = asyncio.Event()
    async with attach(settings, foreground=True) as stack:
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stopping.set)
        desk = await _start(stack, dict.fromkeys(_SERVABLE, 1) | {"editor": editors, "checker": checkers})
        token = (
            "" if settings.nats_url else f" Its URL, with the token, is in {Address.file(settings.data_dir)}."
        )
        tell(
            f"Copydesk is up on {redact(stack.url).replace('[redacted]@', '')}.{token} Ctrl-C stops it.\n"
            f"The review desk is at {desk}/?{urlencode({'token': secret})}",
            "green",
        )
        if not has_credentials():
            tell("ANTHROPIC_API_KEY is not set, so only the extractive engine will work.", "yellow")
        await stopping.wait()


async def _start(stack: Stack, replicas: dict[str, int]) -> str:
    """The address of this command's own gateway, since a ping can be answered by any on the server."""
    connection = stack.client.bus.client
    news = await connection.subscribe(connection.new_inbox())
    os.environ[_LAUNCHER] = news.subject
    await stack.add(replicas)
    url = (await news.next_msg(timeout=None)).data.decode()
    # A gateway that is restarted must be where the printed link leads.
    os.environ["COPYDESK_GATEWAY_PORT"] = str(urlsplit(url).port)
    return url


@command
async def serve(
    service: Annotated[str, typer.Argument(metavar="SERVICE", help=", ".join(_SERVABLE))],
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="For a checker: take only this domain. Repeatable."),
    ] = None,
) -> None:
    settings = load_settings()
    if service not in _SERVABLE:
        raise BadInput(f"There is no service {service}. Choose from: {', '.join(_SERVABLE)}.")
    if domain and not (service == "checker" and all(map(is_name, domain))):
        raise BadInput("--domain takes the name of a checker domain, and is only for the checker.")
    if not settings.nats_url:
        address = Address.read(settings.data_dir)
        if address is None:
            raise BadInput("There is no server to join. Set COPYDESK_NATS_URL, or start `copydesk up` first.")
        os.environ["COPYDESK_NATS_URL"] = address.url
    os.execv(sys.executable, [sys.executable, "-P", "-m", f"copydesk_{service}", *(domain or ())])


@command
async def mcp(
    folder: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Let the agent use this folder's files as sources. Repeatable.",
        ),
    ] = None,
) -> int:
    # Imported here because it loads the document readers, which `up` would then hold in memory for nothing.
    from copydesk_cli.running import need_workers

    async with attach(load_settings()) as stack:

        async def start_workers(message: Msg) -> None:
            """Only once a tool needs them: a client starts this command in every session, used or not."""
            try:
                await need_workers(stack, message.data.decode())
            except BadInput as error:
                await message.respond(str(error).encode())
            else:
                await message.respond(b"")

        connection = stack.client.bus.client
        asks = await connection.subscribe(connection.new_inbox(), cb=start_workers)
        program = [sys.executable, "-P", "-m", "copydesk_gateway.agents", *map(str, folder or ())]
        server = await asyncio.create_subprocess_exec(
            *die_with_parent.command(signal.SIGKILL, *program),
            env={**os.environ, "COPYDESK_NATS_URL": stack.url, _LAUNCHER: asks.subject},
        )

        def stop() -> None:
            with contextlib.suppress(ProcessLookupError):
                server.kill()

        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stop)
        return max(await server.wait(), 0)
