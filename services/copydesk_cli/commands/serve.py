"""`serve`."""

import os
import sys
from typing import Annotated

import typer

from copydesk.client import BadInput
from copydesk.client.local import Address
from copydesk.contracts.base import is_name
from copydesk_cli.console.terminal import command, load_settings
from copydesk_cli.launcher.stack import SERVABLE


@command
async def serve(
    service: Annotated[str, typer.Argument(metavar="SERVICE", help=", ".join(SERVABLE))],
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="For a checker: take only this domain. Repeatable."),
    ] = None,
) -> None:
    settings = load_settings()
    if service not in SERVABLE:
        raise BadInput(f"There is no service {service}. Choose from: {', '.join(SERVABLE)}.")
    if domain and not (service == "checker" and all(map(is_name, domain))):
        raise BadInput("--domain takes the name of a checker domain, and is only for the checker.")
    if not settings.nats_url:
        address = Address.read(settings.data_dir)
        if address is None:
            raise BadInput("There is no server to join. Set COPYDESK_NATS_URL, or start `copydesk up` first.")
        os.environ["COPYDESK_NATS_URL"] = address.url
    os.execv(sys.executable, [sys.executable, "-P", "-m", f"copydesk_{service}", *(domain or ())])
