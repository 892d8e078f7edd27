import asyncio
import json
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest

from copydesk_librarian.mcp import ConnectorFailed, Connectors, Found, ServerConfig, Text
from tests.mcp_server import calls, serving, stdio_entry

pytestmark = pytest.mark.system

RETENTION = Text("wiki://retention", "Retention", "Messages are kept for 14 days in C:\\queue, café.")
MANUAL = Text("wiki://manual", "Manual", "word " * 400_000 + "end")


@pytest.fixture
def documents(tmp_path):
    path = tmp_path / "documents.json"
    path.write_text(json.dumps([vars(RETENTION), vars(MANUAL)]))
    return path


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls"


def connect(entry):
    return Connectors({"docs": ServerConfig.model_validate(entry)})


async def ends(pid):
    with suppress(psutil.NoSuchProcess):
        for _ in range(200):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            await asyncio.sleep(0.05)
        return False
    return True


async def test_tasks_share_one_server_which_gets_no_credentials_and_ends_with_us(documents, log, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "fake-key")
    async with connect(stdio_entry(documents, "--log", log, env={"STORE_KEY": "k"})) as connectors:
        queries = ["retention", "manual", "zebra"] * 2
        found = await asyncio.gather(*(connectors.search("docs", query) for query in queries))
    assert found == [Found([RETENTION], []), Found([MANUAL], []), Found([], [])] * 2
    ((tool, pid),) = {(call["tool"], call["pid"]) for call in calls(log)}
    assert tool == "search"
    safe = {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE", "__CF_USER_TEXT_ENCODING"}
    assert set(calls(log)[0]["env"]) - safe == {"STORE_KEY"}
    assert await ends(pid)


async def test_failures_have_stable_causes_and_a_later_search_works(documents, log):
    entry = stdio_entry(documents, "--log", log, env={"STORE_KEY": "s3cret-value"})
    async with connect(entry) as connectors:
        for query, cause in [("!error", "failed in search")] * 2 + [("!exit", "closed the connection")]:
            with pytest.raises(ConnectorFailed) as failure:
                await connectors.search("docs", query)
            assert (failure.value.cause, failure.value.maybe_billed) == (f"MCP server docs {cause}", True)
            assert query == "!exit" or failure.value.detail.endswith("key ***")
        assert (await connectors.search("docs", "retention")).documents == [RETENTION]
        psutil.Process(calls(log)[-1]["pid"]).kill()
        assert await ends(calls(log)[-1]["pid"])
        assert (await connectors.search("docs", "retention")).documents == [RETENTION]
    assert len(calls(log)) == 5


async def test_a_hanging_or_cancelled_search_does_not_harm_the_others(documents):
    with serving(documents) as entry:
        async with connect(entry | {"timeoutS": 4}) as connectors:
            cancelled, hanging = (asyncio.create_task(connectors.search("docs", "!hang")) for _ in range(2))
            assert (await connectors.search("docs", "manual")).documents == [MANUAL]
            cancelled.cancel()
            with pytest.raises(ConnectorFailed, match="did not answer in 4 s"):
                await hanging
            assert (await connectors.search("docs", "retention")).documents == [RETENTION]


@pytest.mark.parametrize("sse", [False, True])
async def test_a_remote_server_gets_its_headers_and_is_found_again_after_a_restart(documents, sse):
    with serving(documents, "--token", "right", sse=sse) as entry:
        async with connect(entry) as stranger:
            with pytest.raises(ConnectorFailed, match="HTTP 401"):
                await stranger.search("docs", "retention")
        connectors = connect(entry | {"headers": {"Authorization": "Bearer right"}})
        assert (await connectors.search("docs", "retention")).documents == [RETENTION]
    async with connectors:
        with pytest.raises(ConnectorFailed, match="could not be reached") as failure:
            await connectors.search("docs", "retention")
        assert not failure.value.maybe_billed
        with serving(documents, "--port", urlsplit(entry["url"]).port, sse=sse):
            assert (await connectors.search("docs", "retention")).documents == [RETENTION]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"command": "no-such-server"}, "not on PATH"),
        ({"args": ["-c", "print('hello')"]}, "did not start"),
        ({"args": ["-c", "import sys; sys.stdin.read()"], "timeoutS": 0.5}, "did not answer"),
        ({"allowedTools": ["lookup"]}, "no tool named lookup"),
    ],
)
async def test_a_server_that_cannot_search_is_an_error_and_nothing_is_called(documents, log, fields, cause):
    async with connect(stdio_entry(documents, "--log", log) | fields) as connectors:
        with pytest.raises(ConnectorFailed, match=cause):
            await connectors.search("docs", "retention")
        with pytest.raises(ConnectorFailed, match="configured: docs"):
            await connectors.search("other", "retention")
    assert calls(log) == []


async def test_a_lookup_feeds_the_search(documents, log):
    lookup = {"tool": "search", "queryArguments": ["query"], "pattern": r"for (\d+) days", "into": "limit"}
    async with connect(
        stdio_entry(documents, "--log", log, lookup=lookup, nothingPattern="No libraries found")
    ) as connectors:
        assert (await connectors.search("docs", "retention")).documents == [RETENTION]
        assert await connectors.search("docs", "zebra") == Found([], [])
        assert await connectors.search("docs", "!none") == Found([], [])
    assert [call["query"] for call in calls(log)] == ["retention", "retention", "zebra", "!none"]


async def test_a_server_does_not_outlive_a_killed_librarian(documents, log):
    librarian = """if True:
        import asyncio, sys
        from copydesk_librarian.mcp import Connectors, ServerConfig
        async def main():
            await Connectors({"docs": ServerConfig.model_validate_json(sys.argv[1])}).search("docs", "!hang")
        asyncio.run(main())"""
    entry = json.dumps(stdio_entry(documents, "--log", log, "--linger"))
    with subprocess.Popen([sys.executable, "-c", librarian, entry]) as process:
        while not calls(log) and process.poll() is None:
            await asyncio.sleep(0.05)
        process.kill()
    assert await ends(calls(log)[0]["pid"])
