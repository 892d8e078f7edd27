"""`up` and `serve`."""

import asyncio
import os
import signal
import sys
from typing import Annotated

import typer

from copydesk.contracts.base import is_name
from copydesk.local import Address
from copydesk.logs import redact
from copydesk.settings import has_credentials
from copydesk_cli.stack import SERVICES, attach
from copydesk_cli.terminal import BadInput, command, load_settings, tell


@command
async def up(
    editors: Annotated[int, typer.Option(min=0, max=64, metavar="N", help="Editor processes.")] = 1,
    checkers: Annotated[int, typer.Option(min=0, max=64, metavar="N", help="Checker processes.")] = 1,
) -> None:
    settings = load_settings()
    stopping = asyncio.Event()
    async with attach(settings, foreground=True) as stack:
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stopping.set)
        await stack.add(dict.fromkeys(SERVICES, 1) | {"editor": editors, "checker": checkers})
        token = (
            "" if settings.nats_url else f" Its URL, with the token, is in {Address.file(settings.data_dir)}."
        )
        tell(
            f"Copydesk is up on {redact(stack.url).replace('[redacted]@', '')}.{token} Ctrl-C stops it.",
            "green",
        )
        if not has_credentials():
            tell("ANTHROPIC_API_KEY is not set, so only the extractive engine will work.", "yellow")
        await stopping.wait()


@command
async def serve(
    service: Annotated[str, typer.Argument(metavar="SERVICE", help=", ".join(SERVICES))],
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="For a checker: take only this domain. Repeatable."),
    ] = None,
) -> None:
    settings = load_settings()
    if service not in SERVICES:
        raise BadInput(f"There is no service {service}. Choose from: {', '.join(SERVICES)}.")
    if domain and not (service == "checker" and all(map(is_name, domain))):
        raise BadInput("--domain takes the name of a checker domain, and is only for the checker.")
    if not settings.nats_url:
        address = Address.read(settings.data_dir)
        if address is None:
            raise BadInput("There is no server to join. Set COPYDESK_NATS_URL, or start `copydesk up` first.")
        os.environ["COPYDESK_NATS_URL"] = address.url
    os.execv(sys.executable, [sys.executable, "-P", "-m", f"copydesk_{service}", *(domain or ())])
