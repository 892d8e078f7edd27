"""The MCP server, through which agents use Copydesk. `copydesk mcp` runs it."""
