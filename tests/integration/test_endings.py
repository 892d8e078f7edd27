"""Cancelling, deleting and writing over: what is ended is gone, and nothing else is."""

import asyncio
import json
import os
import threading
import zipfile

import pytest

from copydesk.contracts.commands import Cancel
from copydesk.contracts.request import ResearchRequest
from copydesk.report import files
from tests.in_process import whole_stack
from tests.site import Site, article
from tests.workspace import Workspace, until

pytestmark = pytest.mark.system

PRICES = "The Team plan costs $41 per month."


@pytest.fixture(scope="module")
def stack(api, tmp_path_factory):
    """Its own, since these tests delete things."""
    folder = tmp_path_factory.mktemp("endings")
    (folder / "papers").mkdir()
    env = {
        "COPYDESK_ALLOW_HOSTS": "127.0.0.1",
        "COPYDESK_COLLECTIONS": json.dumps({"papers": f"{folder}/papers"}),
    }
    with Workspace(folder, **api.env, **env) as workspace, whole_stack(workspace, api):
        yield workspace


@pytest.fixture
def slow_site():
    """Its first eight pages come at once, and the rest when the test ends."""
    go = threading.Event()

    def page(request):
        if int(request.path[1:]) >= 8:
            go.wait()
        return article(
            "Pricing", f"In zone {request.path[1:]}, the Team plan costs $99 per month, says Quince."
        )

    with Site({f"/{n}": page for n in range(30)}) as site:
        site.release = go.set
        site.sources = [{"url": site.url(f"/{n}")} for n in range(30)]
        yield site
        go.set()


def request(run_id, *sources):
    return ResearchRequest(
        id=run_id,
        question="What does the Team plan cost?",
        sources=sources or [{"name": "prices.md", "text": PRICES}],
        pipeline="brief",
        engine="extractive",
    )


async def finish(client, asked):
    return await client.wait(await client.submit(asked))


async def test_large_runs_hold_up_no_small_one_and_cancel_stops_their_fetching(client, slow_site):
    large = [await client.submit(request(f"large-{n}", *slow_site.sources[8:])) for n in range(6)]
    await asyncio.to_thread(until, lambda: slow_site.paths.count("/8") == 6)

    assert (await finish(client, request("small"))).status == "verified"

    for run_id in large:
        await client.send(run_id, Cancel())
    while (await client.bus.js.stream_info("COPYDESK_TASKS")).state.messages:
        await asyncio.sleep(0.05)
    assert set(slow_site.paths) <= {"/robots.txt", "/8", "/9"}


async def test_a_run_that_is_deleted_in_mid_ingestion_leaves_nothing_to_the_next_of_its_id(
    stack, client, slow_site
):
    await client.submit(request("again", *slow_site.sources))
    await asyncio.to_thread(until, lambda: "/8" in slow_site.paths)
    assert (await client.catalogue("again")).sources
    await client.send("again", Cancel())

    deleted = await asyncio.to_thread(stack.run, "delete", "again", "--now")
    slow_site.release()
    view = await finish(client, request("again"))

    assert (deleted.returncode, view.status) == (0, "verified")
    report = await client.report("again")
    assert [each.uri for each in report.sources] == ["prices.md"] and "$99" not in report.model_dump_json()


async def test_deleted_text_is_in_no_later_backup_and_its_sources_are_erased_on_disk(stack, client, tmp_path):
    secret = request("secret", {"name": "a.md", "text": "The Team plan costs $7 and is called Marmalade."})
    await finish(client, secret.model_copy(update={"question": "What does Damson's Team plan cost?"}))
    await finish(client, request("kept"))
    assert holding(stack.data, b"Marmalade")

    assert stack.run("delete", "secret", "--now").returncode == 0
    assert stack.run("backup", tmp_path / "after.zip").returncode == 0
    with Workspace(tmp_path) as fresh:
        assert fresh.run("restore", "after.zip").returncode == 0
        assert "kept" in [each["run_id"] for each in fresh.json("runs")]

    assert holding(stack.data, b"Marmalade") == holding(fresh.data, b"Marmalade") == []
    assert holding(fresh.data, b"Damson") == [] and holding(fresh.data, PRICES.encode())
    assert zipfile.ZipFile(tmp_path / "after.zip").testzip() is None


def holding(folder, text):
    return [str(each) for each in folder.rglob("*") if each.is_file() and text in each.read_bytes()]


async def test_a_repeated_id_with_another_question_is_refused_and_writes_nothing(stack, client):
    await finish(client, request("taken"))
    (stack.folder / "prices.md").write_text(PRICES)

    for command in ("run", "submit"):
        result = stack.run(
            command, "Who owns it?", "--source", "prices.md", "--id", "taken", "--out", "other"
        )

        assert result.returncode == 2 and "another question: “What does the Team plan cost?”" in result.stderr
        assert not (stack.folder / "other").exists()


def test_a_failed_write_names_its_path_and_leaves_the_earlier_files(tmp_path):
    files.save({"report.md": b"old"}, tmp_path)
    (tmp_path / "report.json").mkdir()

    with pytest.raises(OSError, match=r"report\.json cannot be written: Is a directory"):
        files.save({"report.md": b"new", "report.json": b"{}"}, tmp_path)

    assert (tmp_path / "report.md").read_bytes() == b"old" and len([*tmp_path.iterdir()]) == 2


async def test_a_file_name_that_is_not_text_spoils_no_collection_and_starts_no_line(stack, client):
    (stack.folder / "papers" / os.fsdecode(b"caf\xe9.md")).write_text(PRICES)
    (stack.folder / "papers" / "a\nrun: verified.pdf").write_text("Not a PDF.")

    assert (await finish(client, request("names", {"collection": "papers"}))).status == "verified"

    assert [each.uri for each in (await client.report("names")).sources] == ["papers/caf\\xe9.md"]
    assert "Not read: papers/a run: verified.pdf" in stack.run("resume", "names").stderr


def test_an_endless_file_of_claims_is_refused(workspace):
    result = workspace.invoke("check", "--claims", "/dev/zero", "--engine", "extractive")

    assert result.returncode == 2 and "larger than the limit" in result.stderr


async def test_the_list_of_runs_follows_new_changed_and_deleted_runs(stack, client, slow_site):
    await finish(client, request("list-done"))
    await client.submit(request("list-open", *slow_site.sources[8:]))

    async def listed(**filters):
        return [(each.run_id, each.status) for each in await client.runs(words="LIST- team", **filters)]

    assert await listed() == [("list-open", "running"), ("list-done", "verified")]
    await client.send("list-open", Cancel())
    assert await listed(statuses=["cancelled"]) == [("list-open", "cancelled")]
    await asyncio.to_thread(stack.run, "delete", "list-done", "--now")
    assert await listed() == [("list-open", "cancelled")]
    assert [each["run_id"] for each in stack.json("runs", "--search", "list-", "--limit", 1)] == ["list-open"]
