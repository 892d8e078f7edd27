"""`report` and `verify` on real runs, and the page in a real browser."""

import hashlib
import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from pydantic import TypeAdapter

from copydesk.contracts.commands import Decide
from copydesk.contracts.events import TaggedEvent
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.report import files
from copydesk.report.bundle import manifest
from copydesk.report.bundle.verification import verify_bundle
from copydesk.runs.fold import fold
from tests.workspace import EXAMPLES

PRICE = "The Larkspur Team plan costs $49 per month"


@pytest.fixture(scope="module")
def original(stack):
    subjects = ("--subject", "Larkspur", "--subject", "Ottermill", "--dimension", "Pricing")
    request = (
        "Which job queue?",
        "--pipeline",
        "tech-comparison",
        *subjects,
        "--source",
        EXAMPLES / "vendors",
    )
    assert stack.run("run", *request, "--engine", "extractive", "--id", "bundled").returncode == 0
    formats = [word for each in ("md", "html", "pdf", "docx") for word in ("--format", each)]
    done = stack.run("report", "bundled", "--out", "bundle", "--bundle", *formats)
    assert done.returncode == 0, done.stderr
    return stack.folder / "bundle"


@pytest.fixture
def bundle(original, tmp_path):
    return shutil.copytree(original, tmp_path / "bundle")


def load(path):
    return json.loads(path.read_bytes())


def priced(bundle):
    return next(each for each in load(bundle / "report.json")["claims"] if PRICE in each["text"])


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def reseal(bundle, **changes):
    """What a forger would do next."""
    listing = load(bundle / "manifest.json")
    present = [each for each in listing["files"] if (bundle / each).exists()]
    listing["files"] = {each: hashlib.sha256((bundle / each).read_bytes()).hexdigest() for each in present}
    (bundle / "manifest.json").write_text(json.dumps(listing | changes))


def problems(bundle):
    return "\n".join(verify_bundle(bundle).problems)


async def bundled(client, run_id, folder, publish=False):
    report, events = await client.report(run_id), [each.event async for each in client.events(run_id)]
    snapshots = {each.sha256: await client.bus.get_blob(each.sha256) for each in report.sources}
    files.save(manifest.assemble(report, events, snapshots, ["md", "html"], publish=publish), folder)
    return folder


def test_verify_needs_no_server_and_names_the_file_and_the_claim_that_were_changed(bundle, workspace):
    snapshots = list((bundle / "snapshots").iterdir())
    assert snapshots and all(each.stem == hashlib.sha256(each.read_bytes()).hexdigest() for each in snapshots)

    intact = workspace.run("verify", bundle, ANTHROPIC_API_KEY="")
    edit(bundle / "report.md", "$49", "$39\x1b[2J")
    changed = workspace.run("verify", bundle)

    assert intact.returncode == 0 and "is intact" in intact.stdout and not workspace.data.exists()
    assert hashlib.sha256((bundle / "manifest.json").read_bytes()).hexdigest() in intact.stdout
    assert changed.returncode == 1 and "\x1b" not in changed.stdout
    assert f"report.md: it differs at claim {priced(bundle)['id']}" in changed.stdout


@pytest.mark.parametrize("name", ["report.md", "report.html", "report.json"])
@pytest.mark.parametrize("cover", [{}, {"renderers": {}}], ids=["this release", "another release"])
def test_a_new_manifest_does_not_hide_a_changed_figure(bundle, name, cover):
    claim = priced(bundle)["id"]
    edit(bundle / name, "$49", "$39")
    reseal(bundle, **cover)

    found = verify_bundle(bundle).problems

    assert all(each.startswith(name) for each in found) and f"claim {claim}" in found[0]


def test_a_change_of_style_passes_only_as_another_releases_and_verify_says_so(bundle):
    edit(bundle / "report.html", "--paper: #fff", "--paper: #eee")
    reseal(bundle)
    assert problems(bundle).startswith("report.html: it is not the file that this report gives")

    reseal(bundle, renderers={})
    findings = verify_bundle(bundle)

    assert findings.problems == [] and len(findings.notes) == 5
    assert any(each.startswith("report.html is from another release") for each in findings.notes)


def test_a_changed_snapshot_names_itself_and_the_claims_on_it(bundle):
    claim = priced(bundle)
    [snapshot] = bundle.glob(f"snapshots/{claim['citations'][0]['passage'][:16]}*")
    edit(snapshot, "$49", "$39")
    reseal(bundle)

    found = problems(bundle)

    assert f"snapshots/{snapshot.name}: it is not the stored snapshot" in found and claim["id"] in found


def test_a_log_forged_down_to_its_rulings_still_breaks_a_rule(bundle):
    log = bundle / "log.jsonl"

    def fingerprints():
        events = map(TypeAdapter(TaggedEvent).validate_json, log.read_bytes().splitlines())
        return fold(events).fingerprints()

    before = fingerprints()
    edit(log, "$49", "$39")
    reseal(bundle)
    assert "the log leaves it unchecked, and yet calls the run verified" in problems(bundle)

    for claim, fingerprint in fingerprints().items():
        edit(log, before[claim], fingerprint)
    reseal(bundle)

    assert "it breaks the quotation rule" in problems(bundle)


@pytest.mark.parametrize("name", ["manifest.json", "log.jsonl", "report.json", "report.pdf", "report.docx"])
def test_a_file_that_is_damaged_or_gone_is_named(bundle, name):
    (bundle / name).write_bytes((bundle / name).read_bytes()[:700])
    assert problems(bundle).startswith(f"{name}: ")

    (bundle / name).unlink()
    assert problems(bundle).startswith(f"{name}: it is missing")


def test_a_manifest_cannot_hide_a_file_redate_a_source_or_reach_outside(bundle):
    listing = load(bundle / "manifest.json")
    del listing["files"]["report.md"]
    edit(bundle / "report.md", "$49", "$39")
    sources = [each | {"published": "2027-01-01"} for each in listing["sources"]]
    reseal(bundle, files=listing["files"], sources=sources)
    found = problems(bundle)
    assert "report.md: it differs" in found and "is not its snapshot's" in found

    reseal(bundle, files={"../secret.txt": "0" * 64})

    assert problems(bundle).startswith("manifest.json: it cannot be read")


def test_a_published_bundle_verifies_and_warns_of_private_sources_and_leftovers(original, stack, tmp_path):
    (tmp_path / "report.docx").write_bytes((original / "report.docx").read_bytes())

    done = stack.run("report", "bundled", "--out", tmp_path, "--publish", "--bundle")

    assert done.returncode == 0 and "Warning" not in done.stdout
    assert "private source" in done.stderr and "larkspur/pricing.html" in done.stderr
    assert "report.docx is left from earlier" in done.stderr and "report.docx" in problems(tmp_path)
    (tmp_path / "report.docx").unlink()
    assert problems(tmp_path) == ""
    assert not any("bundled" in each.read_text("utf-8") for each in tmp_path.glob("report.*"))


async def test_an_open_item_blocks_publishing_until_a_person_accepts_the_claim(
    stack, client, settle, tmp_path
):
    evidence = "The Team plan costs $41 per month."
    said = [Statement(text=evidence.replace("41", each), evidence=evidence) for each in ("41", "47")]
    request = ResearchRequest(question="Check it", pipeline="audit", engine="extractive", statements=said)
    run = await settle(await client.submit(request))

    refused = stack.run("report", run.id, "--out", tmp_path / "refused", "--publish")

    assert refused.returncode == 3 and "r1 (unsupported)" in refused.stderr
    assert not (tmp_path / "refused").exists()
    assert problems(await bundled(client, run.id, tmp_path / "working")) == ""
    await client.send(run.id, Decide(item="r1", action="accept", by="editor", reason="The price has risen."))
    await client.wait(run.id)
    assert problems(await bundled(client, run.id, tmp_path / "published", publish=True)) == ""


async def test_a_models_report_with_a_conflict_verifies_as_it_stands(research, client, tmp_path):
    pages = {"a.md": "41", "b.md": "45"}
    sources = [{"name": name, "text": f"The Team plan costs ${n} per month."} for name, n in pages.items()]
    run = await research({"sources": sources})

    findings = verify_bundle(await bundled(client, run.id, tmp_path))

    assert findings.problems == [] and [each.kind for each in findings.report.review] == ["conflict"]
    assert len(list(tmp_path.glob("snapshots/*"))) == 2


def test_selecting_a_claim_in_a_browser_opens_its_evidence(original):
    claim, trouble = priced(original)["id"], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, scripts in ((1280, True), (375, True), (1280, False)):
            page = browser.new_page(viewport={"width": width, "height": 800}, java_script_enabled=scripts)
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", lambda error: trouble.append(error))
            page.goto((original / "report.html").as_uri())
            panel = page.get_by_role("dialog")
            expect(panel).to_have_count(0)

            page.locator(f'[data-claim="{claim}"]').click()

            expect(panel.locator("mark")).to_contain_text(PRICE)
            for words in ("larkspur/pricing.html", "published 2026-10-01", "Checks passed"):
                expect(panel).to_contain_text(words)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            page.keyboard.press("Escape") if scripts else panel.get_by_label("Close").click()
            expect(panel).to_have_count(0)
        browser.close()

    assert trouble == []
