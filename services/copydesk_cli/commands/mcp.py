"""`mcp`."""

import asyncio
import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from nats.aio.msg import Msg
from pydantic import TypeAdapter

from copydesk.client import BadInput
from copydesk.client.local import Launched
from copydesk.contracts.request import Engine
from copydesk.service import die_with_parent
from copydesk_cli.console.terminal import command, load_settings
from copydesk_cli.following import need_workers
from copydesk_cli.launcher.stack import LAUNCHER, attach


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
    async with attach(load_settings()) as stack:

        async def start_workers(message: Msg) -> None:
            """Start the services only when a tool needs them, since most sessions never use one."""
            try:
                await need_workers(stack, TypeAdapter(Engine).validate_python(message.data.decode()))
            except BadInput as error:
                answer = Launched(refused=str(error))
            else:
                answer = Launched(group=stack.client.bus.group)
            await message.respond(answer.model_dump_json().encode())

        connection = stack.client.bus.client
        asks = await connection.subscribe(connection.new_inbox(), cb=start_workers)
        program = [sys.executable, "-P", "-m", "copydesk_gateway.mcp", *map(str, folder or ())]
        server = await asyncio.create_subprocess_exec(
            *die_with_parent.command(signal.SIGKILL, *program),
            env={**os.environ, "COPYDESK_NATS_URL": stack.url, LAUNCHER: asks.subject},
        )

        def stop() -> None:
            with contextlib.suppress(ProcessLookupError):
                server.kill()

        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stop)
        return max(await server.wait(), 0)
