"""Usage: python -m copydesk_gateway.agents [FOLDER]..."""

import asyncio
import sys
from pathlib import Path

from copydesk import logs
from copydesk.client import connect
from copydesk.local import GatewaySettings
from copydesk.settings import Settings
from copydesk_gateway.agents.tools import create_server
from copydesk_gateway.backend import Backend


async def _serve(launcher: str, folders: list[Path]) -> None:
    settings = Settings()
    async with connect(settings=settings) as client:
        server = create_server(Backend(client, settings, launched=True), folders, launcher)
        logs.configure("mcp", settings.log_level)
        await server.run_stdio_async()


if __name__ == "__main__":
    subject = GatewaySettings().launcher or sys.exit("Start the MCP server with `copydesk mcp`.")
    asyncio.run(_serve(subject, [Path(each) for each in sys.argv[1:]]))
