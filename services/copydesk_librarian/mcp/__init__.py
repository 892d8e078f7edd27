"""Searching the MCP servers that the operator has configured."""

from copydesk_librarian.mcp.config import BadServerConfig, ServerConfig, load_servers
from copydesk_librarian.mcp.results import ConnectorFailed, Found, Text
from copydesk_librarian.mcp.searches import Connectors

__all__ = [
    "BadServerConfig",
    "ConnectorFailed",
    "Connectors",
    "Found",
    "ServerConfig",
    "Text",
    "load_servers",
]
