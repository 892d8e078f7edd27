"""What a user can start, written once for the command line, the HTTP API, the desk and MCP."""
