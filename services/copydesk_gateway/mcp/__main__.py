"""Usage: python -m copydesk_gateway.mcp [FOLDER]..."""

import asyncio
import sys
from pathlib import Path

from copydesk.client import connect
from copydesk.client.local import GatewaySettings
from copydesk.service import logs
from copydesk.settings import Settings
from copydesk_gateway.backend import Backend
from copydesk_gateway.mcp.tools import create_server


async def _serve(launcher: str, folders: list[Path]) -> None:
    settings = Settings()
    async with connect(settings=settings) as client:
        server = create_server(Backend(client, settings, launched=True), folders, launcher)
        logs.configure("mcp", settings.log_level)
        await server.run_stdio_async()


if __name__ == "__main__":
    subject = GatewaySettings().launcher or sys.exit("Start the MCP server with `copydesk mcp`.")
    asyncio.run(_serve(subject, [Path(each) for each in sys.argv[1:]]))
