"""Searching the MCP servers that the operator has configured."""

from copydesk_librarian.connectors.config import BadServerConfig, ServerConfig, load_servers
from copydesk_librarian.connectors.results import ConnectorFailed, Found, Text
from copydesk_librarian.connectors.searches import Connectors

__all__ = [
    "BadServerConfig",
    "ConnectorFailed",
    "Connectors",
    "Found",
    "ServerConfig",
    "Text",
    "load_servers",
]
