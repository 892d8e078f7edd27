"""A real MCP server that searches a JSON list of `{"uri", "title", "text"}` documents.

Usage: python -P mcp_server.py DOCUMENTS.json [--http | --sse] [--port N] [--token TOKEN] [--log FILE]

The file is read at each search. The queries `!exit`, `!hang` and `!error` do what they say.
`stdio_entry` and `serving` give entries for an `mcpServers` file.
"""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

# Without -P this folder comes first on the path, where a test module could hide a library.
COMMAND = [sys.executable, "-P", __file__]


def stdio_entry(documents, *options, **fields):
    arguments = [*COMMAND[1:], str(documents), *map(str, options)]
    return {"command": COMMAND[0], "args": arguments, "allowedTools": ["search"], **fields}


@contextmanager
def serving(documents, *options, sse=False):
    """Runs the server over HTTP and gives its entry."""
    command = [*COMMAND, str(documents), "--sse" if sse else "--http", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            yield {"type": "sse" if sse else "http", "url": url, "allowedTools": ["search"]}
        finally:
            process.kill()


def calls(log):
    """The calls in a `--log` file: tool, query, pid and the names in the server's environment."""
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def build(options):
    import anyio
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("documents", log_level="CRITICAL")

    def record(tool, query):
        if options.log:
            with options.log.open("a") as log:
                call = {"tool": tool, "query": query, "pid": os.getpid(), "env": list(os.environ)}
                print(json.dumps(call), file=log)

    @server.tool()
    async def search(query: str, limit: int = 5) -> list[dict[str, str]]:
        record("search", query)
        if query == "!exit":
            os._exit(1)
        if query == "!hang":
            await anyio.sleep_forever()
        if query == "!none":
            raise ToolError("No libraries found for this name.")
        if query == "!error":
            raise ToolError(f"request {uuid.uuid4()} failed with key {os.environ.get('STORE_KEY')}")
        words = set(re.findall(r"\w{3,}", query.lower()))
        scored = [
            (len(words & set(re.findall(r"\w+", f"{each['title']} {each['text']}".lower()))), each)
            for each in json.loads(options.documents.read_bytes())
        ]
        return [each for score, each in sorted(scored, key=lambda pair: -pair[0]) if score][:limit]

    @server.tool()
    def delete_documents(query: str) -> str:
        record("delete_documents", query)
        return "Deleted."

    return server


def serve_http(server, options):
    import uvicorn
    from starlette.responses import Response

    app = server.sse_app() if options.sse else server.streamable_http_app()

    async def guarded(scope, receive, send):
        given = dict(scope.get("headers", [])).get(b"authorization", b"").decode()
        refused = scope["type"] == "http" and options.token and given != f"Bearer {options.token}"
        await (Response(status_code=401) if refused else app)(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", options.port))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/{'sse' if options.sse else 'mcp'}", flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("documents", type=Path)
    parser.add_argument("--http", action="store_true")
    parser.add_argument("--sse", action="store_true")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--token")
    parser.add_argument("--log", type=Path)
    parser.add_argument("--linger", action="store_true", help="stay for a minute after standard input closes")
    options = parser.parse_args()
    if options.linger:
        threading.Thread(target=time.sleep, args=(60,)).start()
    if options.http or options.sse:
        serve_http(build(options), options)
    else:
        build(options).run()


if __name__ == "__main__":
    main()
