"""Runs that were reviewed with an earlier release read as they did, go on, and their bundles verify."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from copydesk.client import Refused
from copydesk.contracts.commands import AddSources, Decide, Undo
from copydesk.contracts.request import Refresh
from copydesk.report.bundle.manifest import sha256
from copydesk.report.bundle.verification import verify_bundle
from tests import fake_model as model
from tests.fake_api import FakeApi
from tests.in_process import whole_stack
from tests.workspace import Workspace

RECORDED = sorted(Path(__file__).parent.glob("*-reviews.tar.xz"))
RUNS = ["accepted", "chosen", "conflict", "edited", "failed", "plain", "polished", "refreshed"]


@pytest.fixture(scope="module", params=RECORDED, ids=lambda path: path.name)
def folder(request, tmp_path_factory):
    with tarfile.open(request.param) as archive:
        archive.extractall(target := tmp_path_factory.mktemp("recorded"), filter="data")
    return target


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


async def test_every_claim_keeps_its_status_on_opening_and_through_a_refresh(client, folder, api):
    for run_id in RUNS:
        recorded = json.loads((folder / "bundles" / run_id / "report.json").read_text("utf-8"))
        assert standing(await now(client, run_id)) == standing(recorded)

        request = (await client.state(run_id)).request
        again = request.model_copy(update={"id": None, "refresh": Refresh(of=run_id, known_sources=True)})
        assert standing(await now(client, await client.submit(again)))[:2] == standing(recorded)[:2]
    assert api.default.calls == []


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
    assert (status, [text[-14:] for _, text, _ in claims[1:]]) == ("verified", ["$49 per month."])

    await client.send("chosen", AddSources(sources=[{"text": "The Larkspur Team plan costs $79 per month."}]))
    assert [len(each["evidence"]) for each in (await now(client, "chosen"))["review"]] == [3]


@pytest.mark.parametrize("name", [*RUNS, "published"])
def test_an_old_bundle_verifies(folder, name):
    assert verify_bundle(folder / "bundles" / name).problems == []


def test_a_newer_rule_gives_only_a_note(folder):
    findings = verify_bundle(folder / "bundles" / "polished")

    assert findings.problems == [] and any("newer" in each and "99.9%" in each for each in findings.notes)


@pytest.mark.parametrize("name", ["report.md", "report.html", "report.json", "log.jsonl", "snapshots/*"])
def test_a_change_to_an_old_bundle_is_found_even_under_a_new_manifest(folder, tmp_path, name):
    bundle = shutil.copytree(folder / "bundles" / "chosen", tmp_path / "bundle")
    manifest = json.loads((bundle / "manifest.json").read_text("utf-8"))
    for path in bundle.glob(name):
        path.write_bytes(path.read_bytes().replace(b"$59", b"$39"))
        manifest["files"][path.relative_to(bundle).as_posix()] = sha256(path.read_bytes())
    (bundle / "manifest.json").write_text(json.dumps(manifest))

    assert verify_bundle(bundle).problems


async def test_a_new_decision_on_an_old_run_can_be_undone_and_an_old_one_cannot(client):
    before = await now(client, "conflict")
    await client.send("conflict", Decide(id="new", item=before["review"][0]["id"], action="accept"))
    await client.wait("conflict")

    await client.send("conflict", Undo(decision="new"))

    assert standing(await now(client, "conflict")) == standing(before)
    with pytest.raises(Refused, match="can no longer be undone"):
        await client.send("accepted", Undo(decision="old"))
