"""Runs that were reviewed with an earlier release read as they did, go on, and their bundles verify."""

import asyncio
import json
import shutil
import tarfile
from pathlib import Path

import pytest

from copydesk.client import Refused
from copydesk.contracts.commands import AddSources, Decide, Resume, Undo
from copydesk.contracts.request import Refresh
from copydesk.report.bundle.manifest import sha256
from copydesk.report.bundle.verification import verify_bundle
from tests import fake_model as model
from tests.fake_api import FakeApi
from tests.in_process import whole_stack
from tests.workspace import Workspace

HERE = Path(__file__).parent
REVIEWED = ["format1-reviews", "format2-reviews"]
ALL = [*REVIEWED, "format2-continued"]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    root = tmp_path_factory.mktemp("recorded")
    for name in ALL:
        with tarfile.open(HERE / f"{name}.tar.xz") as archive:
            archive.extractall(root / name, filter="data")
    return root


@pytest.fixture(params=REVIEWED)
def folder(request, unpacked):
    return unpacked / request.param


every_recording = pytest.mark.parametrize("folder", ALL, indirect=True)
second_release = pytest.mark.parametrize("folder", ["format2-reviews"], indirect=True)


def recorded_reports(folder):
    """What the release itself said of each run."""
    paths = sorted(path for path in folder.glob("bundles/*/report.json") if path.parent.name != "published")
    assert len(paths) >= 8
    return {path.parent.name: json.loads(path.read_text("utf-8")) for path in paths}


@pytest.fixture
def api():
    with FakeApi() as fake:
        yield fake


@pytest.fixture
async def client(folder, api, tmp_path):
    with Workspace(tmp_path, **api.env) as workspace:
        shutil.copytree(folder / "jetstream", workspace.data / "jetstream")
        with whole_stack(workspace, api):
            async with workspace.connect() as connected:
                yield connected


def standing(report):
    claims = [(each["id"], each["text"], each["status"]) for each in report["claims"]]
    return report["status"], claims, [(each["id"], each["kind"], each["claims"]) for each in report["review"]]


async def now(client, run_id):
    await client.wait(run_id)
    return (await client.report(run_id)).model_dump(mode="json")


@every_recording
async def test_every_claim_keeps_its_status_on_opening_and_through_a_refresh(client, folder, api):
    for run_id, recorded in recorded_reports(folder).items():
        opened = await now(client, run_id)
        assert standing(opened) == standing(recorded), run_id
        assert len(opened["decisions"]) == len(recorded["decisions"])

        state = await client.state(run_id)
        if state.request.is_check:
            continue
        sources = tuple(source for batch in state.source_batches for source in batch)
        again = {"id": None, "sources": sources, "refresh": Refresh(of=run_id, known_sources=True)}
        calls = len(api.default.calls)
        refreshed = await now(client, await client.submit(state.request.model_copy(update=again)))
        assert standing(refreshed)[:2] == standing(recorded)[:2], run_id

        # The first release stored no file's hash, so its sources are read anew, and an open conflict
        # between them is judged again. Nothing else may cost a call.
        read_anew = not all(source.get("original") for source in recorded["sources"])
        in_conflict = any(item["kind"] == "conflict" for item in recorded["review"])
        expected = ["judge"] if read_anew and in_conflict and state.engine.judges else []
        assert [call.role for call in api.default.calls[calls:]] == expected, run_id


@second_release
async def test_a_check_with_no_judge_keeps_the_findings_that_its_release_gave(client, folder):
    """That release passed a false sentence. Its log is a record, and is not judged again on opening."""
    recorded = recorded_reports(folder)["checked-no-judge"]
    findings = {claim["text"]: claim.get("finding") for claim in recorded["claims"]}
    assert findings["Revenue was less than $55 million in 2024."] == "supported"

    opened = await client.report("checked-no-judge")
    assert {claim.text: claim.finding for claim in opened.claims} == findings

    for item in opened.review:
        await client.send("checked-no-judge", Decide(item=item.id, action="accept"))
    assert (await client.wait("checked-no-judge")).status == "verified"


@second_release
async def test_a_plan_that_was_waiting_is_approved_and_an_old_decision_is_undone(client):
    assert (await client.status("awaiting")).cause == "plan"
    await client.send("awaiting", Resume())
    assert (await client.wait("awaiting")).status == "verified"

    await client.send("overridden", Undo(decision=(await client.report("overridden")).decisions[-1].id))
    status, claims, _ = standing(await now(client, "overridden"))
    assert (status, claims[1][1:]) == (
        "verified",
        ("The Larkspur Team plan costs $49 per month.", "supported"),
    )


async def test_a_backup_is_restored_with_every_status_and_can_be_reviewed(folder, api, tmp_path):
    with Workspace(tmp_path, **api.env) as workspace:
        restored = await asyncio.to_thread(workspace.run, "restore", folder / "backup.zip")
        assert restored.returncode == 0, restored.stderr
        with whole_stack(workspace, api):
            async with workspace.connect() as client:
                for run_id, recorded in recorded_reports(folder).items():
                    assert standing(await now(client, run_id)) == standing(recorded), run_id
                await client.send("failed", Decide(item="r1", action="accept"))
                assert (await client.wait("failed")).status == "verified"


async def test_an_old_run_is_reviewed_and_its_rulings_lapse_only_where_the_context_changes(client, api):
    async def drop(run_id, claim):
        draft = (await client.report(run_id)).drafts["p1"]
        await client.send(run_id, Decide(claim=claim, draft=draft, action="drop"))
        return standing(await now(client, run_id))

    assert (await drop("plain", "p1.c3"))[0] == "verified"
    [judge] = api.default.calls
    assert [each["text"] for each in model.drafted(judge.prompt)] == ["It has no audit log."]

    status, claims, [(_, kind, named)] = await drop("accepted", "p1.c3")
    assert (status, kind, named, claims[-1][2]) == ("needs_review", "unsupported", ["p1.c4"], "unsupported")

    await client.send("failed", Decide(item="r1", action="accept"))
    assert (await now(client, "failed"))["status"] == "verified"

    for _ in range(3):
        for item in (await now(client, "conflict"))["review"][:1]:
            await client.send("conflict", Decide(item=item["id"], action="choose", text="49.md"))
    status, claims, _ = standing(await now(client, "conflict"))
    assert (status, [text[-14:] for _, text, _ in claims if "$" in text]) == ("verified", ["$49 per month."])

    await client.send("chosen", AddSources(sources=[{"text": "The Larkspur Team plan costs $79 per month."}]))
    assert [len(each["evidence"]) for each in (await now(client, "chosen"))["review"]] == [3]


@every_recording
def test_every_old_bundle_verifies_and_says_what_matches_only_its_manifest(folder):
    results = {path.name: verify_bundle(path) for path in folder.glob("bundles/*")}

    assert (
        len(results) >= 8
        and {name: result.problems for name, result in results.items() if result.problems} == {}
    )
    assert "report.md is from another release" in " ".join(results["plain"].notes)


@pytest.mark.parametrize("folder", ["format1-reviews"], indirect=True)
def test_a_newer_rule_gives_only_a_note(folder):
    result = verify_bundle(folder / "bundles" / "polished")

    assert result.problems == [] and any("today's rules" in note and "99.9%" in note for note in result.notes)


@every_recording
def test_a_changed_file_in_an_old_bundle_is_named(folder, tmp_path):
    bundle = shutil.copytree(
        next(folder.glob("bundles/published"), folder / "bundles/chosen"), tmp_path / "b"
    )
    names = json.loads((bundle / "manifest.json").read_text("utf-8"))["files"]

    assert len(names) >= 5
    for name in names:
        original = (bundle / name).read_bytes()
        (bundle / name).write_bytes(original + b" ")
        assert verify_bundle(bundle).problems[0].startswith(f"{name}: it has been changed")
        (bundle / name).write_bytes(original)


@pytest.mark.parametrize("name", ["report.json", "log.jsonl", "snapshots/*"])
def test_changed_data_in_an_old_bundle_is_found_even_under_a_new_manifest(folder, tmp_path, name):
    bundle = shutil.copytree(folder / "bundles" / "chosen", tmp_path / "bundle")
    manifest = json.loads((bundle / "manifest.json").read_text("utf-8"))
    for path in bundle.glob(name):
        path.write_bytes(path.read_bytes().replace(b"$59", b"$39"))
        manifest["files"][path.relative_to(bundle).as_posix()] = sha256(path.read_bytes())
    (bundle / "manifest.json").write_text(json.dumps(manifest))

    assert verify_bundle(bundle).problems


@pytest.mark.parametrize("folder", ["format1-reviews"], indirect=True)
async def test_a_new_decision_on_an_old_run_can_be_undone_and_an_old_one_cannot(client):
    before = await now(client, "conflict")
    await client.send("conflict", Decide(id="new", item=before["review"][0]["id"], action="accept"))
    await client.wait("conflict")

    await client.send("conflict", Undo(decision="new"))

    assert standing(await now(client, "conflict")) == standing(before)
    with pytest.raises(Refused, match="can no longer be undone"):
        await client.send("accepted", Undo(decision="old"))
