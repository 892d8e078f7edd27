"""`search` and the librarians' caches, through the running services."""

import asyncio
import json

import httpx
import pytest

from copydesk.client import NoSuchRun
from copydesk.contracts.request import SourceRef
from copydesk_gateway.app import create_app
from copydesk_gateway.backend import Backend
from copydesk_librarian import wiring as librarian
from tests import fake_model as model
from tests.in_process import Services
from tests.workspace import until


def test_the_command_searches_files_and_names_those_it_cannot_read(stack):
    (folder := stack.folder / "searched").mkdir()
    (folder / "ferries.csv").write_text("Route,Fare\nHarbour,$4\nIsland,$11\n")
    (folder / "broken.pdf").write_text("No PDF.")

    result = stack.run("search", "island fare", "--source", folder, "--json")

    [line] = map(json.loads, result.stdout.splitlines())
    assert (line["source"], line["locator"]) == ("ferries.csv", "rows 2-3")
    assert "Route: Island | Fare: $11" in line["text"] and "broken.pdf" in result.stderr


@pytest.mark.parametrize(
    "arguments", [["fare"], ["--run", "r"], [" ", "--run", "r"], ["fare", "--run", "r", "--chars", 0]]
)
def test_bad_usage_is_refused_before_anything_starts(workspace, arguments):
    assert workspace.invoke("search", *arguments).returncode == 2
    assert not workspace.data.exists()


async def test_an_agent_reads_by_name_and_a_run_is_searched_over_http(stack, client, research):
    def reading(call):
        if "outlines" not in call.prompt:
            return {"reads": ["s1 outline"]}
        assert call.prompt["outlines"] == {"s1": "Plans"}
        return model.answer(call)

    source = {"name": "plans.md", "text": "# Plans\n\nThe Team plan costs $43 per month."}
    run = await research({"sources": [source]}, research=reading)
    await client.search("quinces", sources=[SourceRef(text="Quinces ripen late.")])
    app = create_app(Backend(client, stack.settings(), launched=True), "token")
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app),
        base_url="http://127.0.0.1",
        headers={"Authorization": "Bearer token"},
    ) as http:
        found = await http.post(f"/api/runs/{run.id}/search", json={"queries": ["quinces", "plan"]})
        given = await http.post("/api/search", json={"queries": ["plan"], "sources": [source]})
        empty = await http.post(f"/api/runs/{run.id}/search", json={})

    assert run.report.status == "verified" and empty.status_code == 422
    assert [each["text"] for each in found.json()["extracts"]] == ["The Team plan costs $43 per month."]
    assert given.json()["extracts"][0]["text"] == "The Team plan costs $43 per month."
    with pytest.raises(NoSuchRun):
        await client.search("plan", run_id="no-such-run")


async def test_delete_clears_every_replicas_cache_of_what_no_other_run_uses(
    stack, client, research, tmp_path
):
    shared, own = (
        {"name": f"{word}.md", "text": f"The {word} plan costs $7."} for word in ("Medlar", "Sloe")
    )
    doomed, kept = await research({"sources": [shared, own]}), await research({"sources": [shared]})
    folders = [stack.data / "cache", tmp_path / "up", tmp_path / "down"]

    def replica(folder):
        return Services(stack.settings().model_copy(update={"cache_dir": folder}), librarian=librarian.wire)

    def holds(folder, word):
        return any(word in each.read_bytes() for each in folder.glob("*.sqlite"))

    async def warm(folder):
        while not holds(folder, b"Sloe"):
            await client.search("plan", run_id=doomed.id)

    with replica(folders[2]):
        await warm(folders[2])
    with replica(folders[1]):
        await warm(folders[1])
        result = await asyncio.to_thread(stack.run, "delete", doomed.id, "--now")
        assert [holds(each, b"Sloe") for each in folders] == [False, False, True], result.stderr
    with replica(folders[2]):
        await asyncio.to_thread(until, lambda: (folders[2] / "last-deletion").exists())

    assert "did not confirm" not in result.stderr
    assert [(holds(each, b"Sloe"), holds(each, b"Medlar")) for each in folders] == [(False, True)] * 3
    assert "Medlar" in (await client.search("plan", run_id=kept.id)).extracts[0].text
