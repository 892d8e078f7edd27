"""Checks each MCP preset against its real server, whose upstream is a loopback fake.

npm install --prefix DIR/node @perplexity-ai/mcp-server@1.2.1 @upstash/context7-mcp@4.7.1
uv venv DIR/py && uv pip install --python DIR/py/bin/python agent-brain-ag-mcp==10.7.0
python -m tests.benchmarks.presets DIR
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

import jsonschema

from copydesk_librarian.mcp import ConnectorFailed, Connectors, Found, load_servers
from copydesk_librarian.mcp.connection import Connection
from tests.site import Reply, Site, as_json

PAGE = "https://docs.example/retention"
FACT = "Messages are kept for 14 days."


def upstream(results):
    """The three services' routes, each with one result or none."""
    hit = {"title": "Retention", "url": PAGE, "snippet": f"{FACT} See https://other.example/."}
    library = {"id": "/acme/queue", "title": "Acme Queue", "description": "A queue."}
    chunk = {"text": FACT, "source": "/docs/retention.md", "score": 0.9, "chunk_id": "c1"}
    return {
        "/search": as_json({"results": [hit] * results}),
        "/v2/libs/search": as_json({"results": [library] * results}),
        "/v2/context": Reply(f"### Retention\n\nSource: {PAGE}\n\n{FACT}", type="text/plain"),
        "/health/": as_json({"status": "healthy", "version": "10.7.0"}),
        "/query/": as_json({"results": [chunk] * results}),
    }


def entries(folder, url):
    node = folder / "node/node_modules/.bin"
    commands = {
        "perplexity": (node / "perplexity-mcp", {"PERPLEXITY_BASE_URL": url}),
        "context7": (node / "context7-mcp", {"CONTEXT7_API_URL": url, "OTEL_SDK_DISABLED": "true"}),
        "agent-brain": (
            folder / "py/bin/agent-brain-mcp",
            {"AGENT_BRAIN_MCP_BACKEND": "http", "AGENT_BRAIN_MCP_BACKEND_URL": url},
        ),
    }
    return {
        name: {"preset": name, "command": str(path), "env": env} for name, (path, env) in commands.items()
    }


async def check_schemas(config):
    connection = Connection(config)
    try:
        await connection.open()
    finally:
        await connection.close()
    assert set(connection.tools) == set(config.allowed_tools), connection.tools.keys()
    search = {**config.arguments, config.query_argument: "text"}
    sent = {config.search_tool or config.allowed_tools[0]: search}
    if lookup := config.lookup:
        search[lookup.into] = "/acme/queue"
        sent[lookup.tool] = dict.fromkeys(lookup.query_arguments, "text")
    for tool, arguments in sent.items():
        jsonschema.validate(arguments, connection.tools[tool].input_schema | {"additionalProperties": False})


async def check_searches(name, connectors, site):
    found = await connectors.search(name, "Acme Queue retention")
    assert [FACT in each.text for each in found.documents] == ([] if name == "perplexity" else [True]), found
    assert found.leads == ([] if name == "agent-brain" else [PAGE]), found
    site.pages = upstream(0)
    assert await connectors.search(name, "zebra") == Found([], [])
    if name == "context7":
        site.pages = upstream(1) | {"/v2/context": Reply("")}
        assert await connectors.search(name, "zebra") == Found([], [])
    for status in (401, 500):
        site.pages = dict.fromkeys(upstream(0), as_json({"message": "It failed."}, status))
        try:
            found = await connectors.search(name, "Acme Queue retention")
        except ConnectorFailed:
            continue
        raise AssertionError(f"HTTP {status} upstream gave {found}")


async def main(folder):
    with Site() as site, tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "mcp.json"
        path.write_text(json.dumps({"mcpServers": entries(folder, site.url())}))
        servers = load_servers(path, {"PERPLEXITY_API_KEY": "fake-key"})
        async with Connectors(servers) as connectors:
            for name, config in servers.items():
                site.pages = upstream(1)
                await check_schemas(config)
                await check_searches(name, connectors, site)
                print(f"{name}: schemas, a result, no results and upstream errors are as expected")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).resolve()))
