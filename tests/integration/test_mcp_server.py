"""`copydesk mcp`, through a real MCP client."""

import sys

import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.workspace import Workspace, alive, until

pytestmark = pytest.mark.system

PRICE = {"name": "prices.md", "text": "The Team plan costs $41 per month. The Team plan has 5 seats."}
ASKED = {"question": "What does the Team plan cost?", "pipeline": "brief", "engine": "extractive"}


def agent(workspace, *options, **env):
    return Client(
        StdioServerParameters(
            command=sys.executable,
            args=["-m", "copydesk_cli", "mcp", *map(str, options)],
            env={**workspace.env, **env},
            cwd=workspace.folder,
        )
    )


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content or result.content[0].text


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


def started_for(workspace):
    """What this workspace's `copydesk mcp` has started."""
    found = psutil.process_iter(["cmdline", "cwd"])
    [command] = [
        each
        for each in found
        if "mcp" in (each.info["cmdline"] or ()) and each.info["cwd"] == str(workspace.folder)
    ]
    return command.children(recursive=True)


async def test_with_no_stack_up_an_agent_starts_follows_and_reads_a_run_and_nothing_is_left_behind(tmp_path):
    with Workspace(tmp_path) as workspace:
        async with agent(workspace) as client:
            assert "brief" in await call(client, "list_pipelines")
            keyless = await refusal(client, "start_research", question="Why?", sources=[PRICE])
            assert "ANTHROPIC_API_KEY" in keyless
            assert "--folder" in await refusal(client, "start_research", **ASKED, sources=[{"path": "a.md"}])
            assert not any("copydesk_editor" in each.cmdline() for each in started_for(workspace))

            run_id = (await call(client, "start_research", **ASKED, sources=[PRICE]))["run_id"]
            standing = await call(client, "follow_run", run_id=run_id, wait_s=120)
            assert (standing["status"], standing["findings"]) == ("verified", [])
            assert "41 per month" in await call(client, "read_report", run_id=run_id)
            assert [each["run_id"] for each in (await call(client, "list_runs"))["result"]] == [run_id]
            reply = await call(client, "ask", run_id=run_id, question="How many seats are there?", wait_s=120)
            assert [each["text"] for each in reply["sentences"]] == ["The Team plan has 5 seats."]
            assert "cap is $10" in await refusal(client, "ask", run_id=run_id, question="Why?", budget_usd=11)
            started = started_for(workspace)
        until(lambda: not alive(started))


async def test_an_agent_checks_a_draft_but_cannot_decide_spend_more_or_read_outside_its_folder(
    stack, tmp_path
):
    folder = tmp_path / "project"
    (folder / "notes").mkdir(parents=True)
    (folder / "notes" / "prices.md").write_text(PRICE["text"])
    for private in (tmp_path / "outside.md", folder / ".hidden.md"):
        private.write_text("The Team plan costs $47 per month.")
    (folder / "notes" / "link.md").symlink_to(tmp_path / "outside.md")
    draft = "# Prices\n\nThe Team plan has 5 seats.\nThe Team plan costs $47 per month.\n"

    async with agent(stack, "--folder", folder, COPYDESK_RUN_BUDGET_USD="2") as client:
        assert {each.name for each in (await client.list_tools()).tools} == {
            *("start_research", "follow_run", "read_report", "check_draft", "list_runs", "list_pipelines"),
            "ask",
            "search",
        }
        found = await call(client, "search", queries=["Team plan"], sources=[{"path": "notes"}])
        assert "The Team plan costs" in found["extracts"][0]["text"]
        checked = await call(
            client, "check_draft", draft=draft, sources=[{"path": "notes"}], engine="extractive", wait_s=120
        )
        [finding] = checked["findings"]
        assert finding["sentences"] == [{"text": "The Team plan costs $47 per month.", "line": 4}]
        assert finding["blocking"] and "$41" in finding["evidence"][0]["quote"]
        assert (checked["status"], checked["budget_usd"]) == ("needs_review", "2")
        assert checked["unread"] == ["link.md: it is a link that leads out of its folder"]

        citing = (
            "The Team plan has 5 seats.[^1] It costs $41 per month.[^2]\n\n[^1]: prices.md\n[^2]: gone.md\n"
        )
        checked = await call(
            client, "check_draft", draft=citing, sources=[{"path": "notes"}], engine="extractive", wait_s=120
        )
        [finding] = checked["findings"]
        assert "$41" in finding["sentences"][0]["text"] and "gone.md" in finding["problem"]

        hedged = {"draft": "The Team plan may have 5 seats.", "sources": [PRICE], "engine": "extractive"}
        for fail_on, blocking in ((["unjudged"], True), (["contradicted"], False)):
            checked = await call(client, "check_draft", **hedged, fail_on=fail_on, wait_s=120)
            [finding] = checked["findings"]
            assert (finding["finding"], finding["blocking"]) == ("unjudged", blocking)
            assert finding["differences"]["claim"] == ["may have"] and "--nli" in checked["notes"][0]

        for tool, arguments in (("start_research", ASKED), ("check_draft", {"draft": draft})):
            assert "cap is $2" in await refusal(client, tool, **arguments, sources=[PRICE], budget_usd=2.01)
        for path in ("../outside.md", str(tmp_path / "outside.md"), ".hidden.md", "notes/link.md"):
            assert "cannot be used" in await refusal(
                client, "check_draft", draft=draft, sources=[{"path": path}]
            )
        assert "nothing to read" in await refusal(client, "start_research", question="Why?")
        assert "There is no run" in await refusal(client, "follow_run", run_id="nonesuch")
