"""Turning a query into calls of a server's allowed tools."""

import asyncio
import re
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

import structlog

from copydesk.text import clip
from copydesk_librarian.mcp.config import ServerConfig
from copydesk_librarian.mcp.results import ConnectorFailed, Found, found_in, says_nothing, text_of

if TYPE_CHECKING:
    from mcp.types import Tool

    from copydesk_librarian.mcp.connection import Connection

log = structlog.get_logger()

_QUERY_NAMES = ("query", "q", "search", "searchquery", "searchterm", "question", "keywords", "text")
_SEARCHING = re.compile("^(?:search|query|find|retrieve)|[_-]search$", re.IGNORECASE)


class Connectors:
    """Connects to a server at its first search, and again after it has died."""

    def __init__(self, servers: Mapping[str, ServerConfig]) -> None:
        self._servers = {name: _Server(name, config) for name, config in servers.items()}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))

    async def search(self, server_name: str, query: str, subject: str = "") -> Found:
        """Search one server, or raise `ConnectorFailed`.

        A call is never repeated, since it may be paid for.
        """
        server = self._servers.get(server_name)
        if server is None:
            known = ", ".join(sorted(self._servers)) or "none"
            raise ConnectorFailed(f"no MCP server is named {clip(server_name, 64)} (configured: {known})")
        try:
            return await server.search(query, subject)
        except ConnectorFailed as failure:
            cause = failure.cause
            detail = clip(server.config.redact(failure.detail), 500)
            log.warning("connector.failed", server=server_name, cause=cause, detail=detail)
            raise ConnectorFailed(
                f"MCP server {server_name} {cause}", detail=detail, maybe_billed=failure.maybe_billed
            ) from None


class _Server:
    def __init__(self, name: str, config: ServerConfig) -> None:
        self._name = name
        self.config = config
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._failed_start: ConnectorFailed | None = None
        self._searches = 0
        self._suspect = False

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    async def search(self, query: str, subject: str) -> Found:
        connection = await self._connected()
        self._searches += 1
        try:
            return await self._search(connection, query, subject)
        except ConnectorFailed:
            self._suspect = True
            raise
        finally:
            self._searches -= 1

    async def _connected(self) -> "Connection":
        earlier_failure = self._failed_start
        async with self._connecting:
            # Searches that queued behind a failed start share its failure instead of each waiting anew.
            if self._failed_start and self._failed_start is not earlier_failure:
                raise self._failed_start
            # A server that is busy with another search may be slow to answer a probe.
            trusted = self._searches > 0 and not self._suspect
            if self._connection is None or not (trusted or await self._connection.answers()):
                await self.close()
                # Importing the client takes long enough to stall heartbeats.
                module = await asyncio.to_thread(import_module, "copydesk_librarian.mcp.connection")
                connection: Connection = module.Connection(self.config)
                self._connection = connection
                try:
                    await connection.open()
                except ConnectorFailed as failure:
                    self._failed_start = failure
                    await self.close()
                    raise
            self._suspect = False
            return self._connection

    async def _search(self, connection: "Connection", query: str, subject: str) -> Found:
        config = self.config
        tool = search_tool(config, connection.tools)
        arguments: dict[str, Any] = {**config.arguments, query_argument(config, tool): query}
        topic = None
        if lookup := config.lookup:
            asked = dict.fromkeys(lookup.query_arguments, query) | dict.fromkeys(
                lookup.subject_arguments, subject or query
            )
            text = text_of(await connection.call(lookup.tool, asked))
            if match := lookup.pattern.search(text):
                topic = arguments[lookup.into] = match[1]
            elif says_nothing(text, config):
                return Found([], [])
            else:
                cause = f"gave an answer to {lookup.tool} that was not understood"
                raise ConnectorFailed(cause, detail=text, maybe_billed=True)
        result = await connection.call(tool.name, arguments)
        closed_world = tool.annotations is not None and tool.annotations.open_world_hint is False
        return await asyncio.to_thread(
            found_in, result, config, server=self._name, topic=topic, closed_world=closed_world
        )


def search_tool(config: ServerConfig, listed: Mapping[str, "Tool"]) -> "Tool":
    names = [config.search_tool] if config.search_tool else list(config.allowed_tools)
    if len(names) > 1:
        names = [name for name in names if _SEARCHING.search(name)]
    if len(names) != 1:
        raise ConnectorFailed("has several allowed tools; name the one that searches in searchTool")
    if names[0] not in listed:
        raise ConnectorFailed(f"has no tool named {names[0]}; check allowedTools")
    return listed[names[0]]


def query_argument(config: ServerConfig, tool: "Tool") -> str:
    """The argument that takes the query. Raises if the tool needs one that nothing supplies."""
    properties = tool.input_schema.get("properties", {})
    given = {*config.arguments, *([config.lookup.into] if config.lookup else [])}
    required = [name for name in tool.input_schema.get("required", []) if name not in given]
    texts = [name for name, schema in properties.items() if name not in given and _takes_text(schema)]
    named = [name for usual in _QUERY_NAMES for name in texts if re.sub("[_-]", "", name).lower() == usual]
    needed = [name for name in texts if name in required]
    candidates = [name for name in named if name in needed][:1] or named[:1] or needed or texts
    argument = config.query_argument or (candidates[0] if len(candidates) == 1 else None)
    if argument is None or (properties and argument not in properties):
        options = ", ".join(texts) or "none takes text"
        raise ConnectorFailed(f"needs queryArgument to name an argument of {tool.name} ({options})")
    if missing := [name for name in required if name != argument]:
        raise ConnectorFailed(f"needs a value in arguments for {', '.join(missing)}")
    return argument


def _takes_text(schema: object) -> bool:
    if not isinstance(schema, dict) or "enum" in schema:
        return False
    return "string" in schema.get("type", ()) or any(map(_takes_text, schema.get("anyOf", ())))
