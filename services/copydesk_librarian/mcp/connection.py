"""One session with one server."""

import asyncio
import os
import shutil
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import CallToolResult, Tool

from copydesk_librarian.mcp.config import ServerConfig
from copydesk_librarian.mcp.results import MAX_RESULT_BYTES, ConnectorFailed

MAX_TOOL_PAGES = 100
PROBE_TIMEOUT_S = 5.0

# The client raises RuntimeError for a result that breaks the tool's own schema.
_CLIENT_ERRORS = (MCPError, ValueError, RuntimeError, anyio.ClosedResourceError, anyio.BrokenResourceError)


class Connection:
    """A session, held by a task of its own, since the client must be entered and left in one task."""

    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self._ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        # Cancelling the task itself would break through the shield under which the client stops a server.
        self._scope = anyio.CancelScope()
        self._holder = asyncio.create_task(self._hold())
        self._status: int | None = None
        self.tools: dict[str, Tool] = {}
        """The allowed tools that the server lists."""

    async def open(self) -> None:
        timeout_s = self._config.timeout_s
        outcomes: list[asyncio.Future[Any]] = [self._ready, self._holder]
        await asyncio.wait(outcomes, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
        if self._holder.done():
            error = self._holder.exception()
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, ConnectorFailed):
                raise error
            if isinstance(error, httpx2.HTTPStatusError):
                self._status = error.response.status_code
            failed = "did not start; check its command" if self._config.command else "could not be reached"
            raise ConnectorFailed(self._refusal() or failed, detail=repr(error))
        if not self._ready.done():
            raise ConnectorFailed(f"did not answer in {timeout_s:g} s")

    async def close(self) -> None:
        self._scope.cancel()
        await asyncio.shield(asyncio.gather(self._holder, return_exceptions=True))

    async def answers(self) -> bool:
        """Whether the server still responds. This lists its tools, which is free and changes nothing."""
        if self._holder.done() or not self._ready.done():
            return False
        try:
            async with asyncio.timeout(min(PROBE_TIMEOUT_S, self._config.timeout_s)):
                await self._list_tools(self._ready.result())
        except (TimeoutError, *_CLIENT_ERRORS):
            return False
        return True

    async def call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        if tool not in self.tools:
            raise ConnectorFailed(f"has no allowed tool named {tool}; check allowedTools")
        try:
            async with asyncio.timeout(self._config.timeout_s):
                result = await self._ready.result().call_tool(tool, arguments)
        except TimeoutError:
            raise ConnectorFailed(
                f"did not answer in {self._config.timeout_s:g} s", maybe_billed=True
            ) from None
        except _CLIENT_ERRORS as error:
            closed = isinstance(error, ConnectionClosedError)
            cause = self._refusal() or ("closed the connection" if closed else f"failed in {tool}")
            raise ConnectorFailed(cause, detail=str(error), maybe_billed=True) from None
        if result.is_error:
            detail = " ".join(block.text for block in result.content if block.type == "text")
            # Some servers report that they found nothing as an error.
            if not (self._config.nothing_pattern and self._config.nothing_pattern.search(detail[:1_000])):
                raise ConnectorFailed(f"failed in {tool}", detail=detail, maybe_billed=True)
        return result

    async def _hold(self) -> None:
        with self._scope:
            async with AsyncExitStack() as stack:
                client = await stack.enter_async_context(await self._client(stack))
                await self._list_tools(client)
                self._ready.set_result(client)
                await anyio.sleep_forever()

    async def _client(self, stack: AsyncExitStack) -> Client:
        config = self._config
        if config.url is None:
            return Client(stdio_client(self._process(), errlog=sys.__stderr__ or sys.stderr), cache=None)
        url = config.url.get_secret_value()
        headers = {name: value.get_secret_value().strip() for name, value in config.headers.items()}
        if config.type == "sse":
            return Client(sse_client(url, headers, max_sse_event_size=MAX_RESULT_BYTES), cache=None)
        http = httpx2.AsyncClient(
            headers=headers, timeout=None, event_hooks={"response": [self._note_status]}
        )
        transport = streamable_http_client(
            url,
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=MAX_RESULT_BYTES,
            keep_open_on_network_error=True,
        )
        return Client(transport, cache=None)

    def _process(self) -> StdioServerParameters:
        config = self._config
        # The client adds only HOME, LOGNAME, PATH, SHELL, TERM and USER.
        env = {name: text for name, value in config.env.items() if (text := value.get_secret_value())}
        program = config.command or ""
        if os.sep not in program and shutil.which(program, path=env.get("PATH")) is None:
            raise ConnectorFailed("did not start: its command is not on PATH", detail=program)
        command = [program, *config.args]
        # On Windows the client's job object does the group killer's work.
        if os.name == "posix":
            killer = Path(__file__).with_name("group_killer.py")
            command = [sys.executable, "-I", "-S", str(killer), str(os.getpid()), *command]
        return StdioServerParameters(command=command[0], args=command[1:], env=env, cwd=config.cwd)

    async def _list_tools(self, client: Client) -> None:
        tools: dict[str, Tool] = {}
        cursor = None
        for _ in range(MAX_TOOL_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools |= {tool.name: tool for tool in page.tools if tool.name in self._config.allowed_tools}
            if not (cursor := page.next_cursor):
                break
        self.tools = tools

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code

    def _refusal(self) -> str | None:
        if self._status in (401, 403):
            return f"refused the credentials with HTTP {self._status}; check its headers"
        return f"answered HTTP {self._status}" if self._status and self._status >= 300 else None
