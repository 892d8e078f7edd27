"""The gateway: HTTP API, review desk and MCP server. It is only a client of the bus."""
