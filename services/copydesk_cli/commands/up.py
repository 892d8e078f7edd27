"""`up`."""

import asyncio
import os
import signal
from typing import Annotated
from urllib.parse import urlencode, urlsplit

import typer

from copydesk.client import BadInput
from copydesk.client.local import Address, GatewaySettings
from copydesk.client.waiting import announce_if_slow
from copydesk.contracts.base import explain
from copydesk.service.logs import redact
from copydesk_cli.console.terminal import command, load_settings, tell, tell_waiting
from copydesk_cli.launcher.stack import LAUNCHER, SERVABLE, Stack, attach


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
    async with attach(settings) as stack:
        desk = await _start(stack, dict.fromkeys(SERVABLE, 1) | {"editor": editors, "checker": checkers})
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stopping.set)
        token = (
            "" if settings.nats_url else f" Its URL, with the token, is in {Address.file(settings.data_dir)}."
        )
        tell(
            f"Copydesk is up on {redact(stack.url).replace('[redacted]@', '')}.{token} Ctrl-C stops it.\n"
            f"The review desk is at {desk}/?{urlencode({'token': secret})}",
            "green",
        )
        if advice := settings.missing_credentials("editor", "checker"):
            tell(advice, "yellow")
        await stopping.wait()


async def _start(stack: Stack, replicas: dict[str, int]) -> str:
    """Start the services, and return the URL that this command's own gateway reports."""
    connection = stack.client.bus.client
    news = await connection.subscribe(connection.new_inbox())
    os.environ[LAUNCHER] = news.subject
    await stack.add(replicas)
    with announce_if_slow("the gateway to say where it listens", tell_waiting):
        url = (await news.next_msg(timeout=None)).data.decode()
    # A gateway that is restarted must be where the printed link leads.
    os.environ["COPYDESK_GATEWAY_PORT"] = str(urlsplit(url).port)
    return url
