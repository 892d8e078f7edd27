"""`report` and `verify` on real runs, and the page in a real browser."""

import hashlib
import json
import shutil

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from playwright.sync_api import expect, sync_playwright
from pydantic import TypeAdapter

from copydesk.contracts.commands import Decide
from copydesk.contracts.events import TaggedEvent
from copydesk.contracts.request import ResearchRequest, Statement
from copydesk.report import files
from copydesk.report.bundle import manifest, signing
from copydesk.report.bundle.verification import verify_bundle
from copydesk.runs.log import replay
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


def test_verify_needs_no_server_and_names_the_file_that_was_changed(bundle, workspace):
    snapshots = list((bundle / "snapshots").iterdir())
    assert snapshots and all(each.stem == hashlib.sha256(each.read_bytes()).hexdigest() for each in snapshots)

    intact = workspace.run("verify", bundle, ANTHROPIC_API_KEY="")
    edit(bundle / "report.md", "$49", "$39\x1b[2J")
    changed = workspace.run("verify", bundle)

    assert intact.returncode == 0 and "is intact" in intact.stdout and not workspace.data.exists()
    assert hashlib.sha256((bundle / "manifest.json").read_bytes()).hexdigest() in intact.stdout
    assert changed.returncode == 1 and "\x1b" not in changed.stdout
    assert "report.md: it has been changed" in changed.stdout


@pytest.mark.parametrize("name", ["report.md", "report.html"])
def test_a_new_manifest_does_not_hide_a_change_to_a_file_of_this_renderer(bundle, name):
    edit(bundle / name, "$49", "$39")
    reseal(bundle)

    assert problems(bundle) == f"{name}: it is not the file that the log and the snapshots give."


def test_a_file_of_another_renderer_matches_only_the_manifest_and_verify_says_so(bundle):
    edit(bundle / "report.html", "--paper: #fff", "--paper: #eee")
    reseal(bundle, renderers={})

    result = verify_bundle(bundle)

    assert result.problems == []
    assert [note.split()[0] for note in result.notes if note.endswith("matches only the manifest.")] == [
        f"report.{name}" for name in ("md", "html", "pdf", "docx")
    ]


FORGERIES = {
    "text": lambda data, claim: claim.update(text=claim["text"].replace("$49", "$39")),
    "status": lambda data, claim: claim.update(status="accepted"),
    "checks": lambda data, claim: claim["checked_by"].append("judge"),
    "finding": lambda data, claim: claim.update(finding="supported"),
    "quote": lambda data, claim: claim["citations"][0].update(quote="It is free."),
    "no citation": lambda data, claim: claim.update(citations=[]),
    "more citations": lambda data, claim: claim["citations"].extend(
        citation for other in data["claims"] if other is not claim for citation in other["citations"]
    ),
    "removed": lambda data, claim: data["claims"].remove(claim),
    "added": lambda data, claim: data["claims"].append(claim | {"id": "p1.c999"}),
    "doubled": lambda data, claim: data["claims"].insert(0, claim | {"text": "It is free."}),
    "order": lambda data, claim: data["blocks"].reverse(),
    "source": lambda data, claim: data["sources"][0].update(uri="https://other.example/"),
    "title": lambda data, claim: data.update(title="Another"),
    "decision": lambda data, claim: data["decisions"].append({"action": "accept", "by": "nobody"}),
    "shape": lambda data, claim: data.update(claims=7),
}


@pytest.mark.parametrize("forgery", FORGERIES)
@pytest.mark.parametrize("cover", [{}, {"renderers": {}}], ids=["this release", "another release"])
def test_a_new_manifest_does_not_hide_a_change_to_the_data(bundle, forgery, cover):
    data = load(bundle / "report.json")
    claim = next(claim for claim in data["claims"] if PRICE in claim["text"])
    FORGERIES[forgery](data, claim)
    (bundle / "report.json").write_text(json.dumps(data))
    for name in ("report.pdf", "report.docx", "report.html"):  # Slow to render again, and beside the point.
        (bundle / name).unlink()
    reseal(bundle, **cover)

    found = verify_bundle(bundle).problems

    assert found and all(problem.startswith("report.json: ") for problem in found)
    assert forgery not in ("text", "status", "quote") or f"claim {claim['id']} " in found[0]


def key_pair(folder, name, form):
    """The paths of a new private key and its public key, as `openssl` or `ssh-keygen` writes them."""
    key, private, public = Ed25519PrivateKey.generate(), folder / name, folder / f"{name}.pub"
    private_format, encoding, public_format = {
        "openssl": (PrivateFormat.PKCS8, Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
        "ssh": (PrivateFormat.OpenSSH, Encoding.OpenSSH, PublicFormat.OpenSSH),
    }[form]
    private.write_bytes(key.private_bytes(Encoding.PEM, private_format, NoEncryption()))
    public.write_bytes(key.public_key().public_bytes(encoding, public_format))
    return private, public


@pytest.mark.parametrize("form", ["openssl", "ssh"])
def test_a_signature_holds_only_for_its_key_and_its_manifest(original, stack, tmp_path, form):
    (key, public), (_, stranger) = (key_pair(tmp_path, name, form) for name in ("ours", "theirs"))
    signed = tmp_path / "signed"
    assert stack.run("report", "bundled", "--out", signed, "--bundle", "--sign", key).returncode == 0

    def verify(folder, *options):
        result = stack.invoke("verify", folder, *options)
        return result.returncode, " ".join(result.stdout.split())

    assert verify(signed, "--signer", public)[0] == 0
    assert verify(signed)[0] == 0 and "signature was not checked" in verify(signed)[1]
    assert verify(signed, "--signer", stranger)[0] == 1
    code, said = verify(original, "--signer", public)
    assert code == 1 and "nobody has signed" in said

    edit(signed / "report.md", "$49", "$39")
    reseal(signed, renderers={})
    code, said = verify(signed, "--signer", public)
    assert code == 1 and "that key did not sign this manifest" in said


def test_a_wrong_key_file_is_bad_input_and_nothing_is_written(original, stack, tmp_path):
    key, public = key_pair(tmp_path, "ours", "ssh")
    report = ("report", "bundled", "--out", tmp_path / "out")

    for arguments, cause in (
        ((*report, "--sign", key), "Add --bundle"),
        ((*report, "--bundle", "--sign", public), "not an Ed25519 private key"),
        ((*report, "--bundle", "--sign", tmp_path / "gone"), "No such file"),
        (("verify", original, "--signer", key), "not an Ed25519 public key"),
    ):
        result = stack.invoke(*arguments)
        assert result.returncode == 2 and cause in " ".join(result.stderr.split())
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("form", [PrivateFormat.PKCS8, PrivateFormat.OpenSSH])
def test_an_encrypted_key_needs_its_passphrase(form):
    key = Ed25519PrivateKey.generate()
    data = key.private_bytes(Encoding.PEM, form, BestAvailableEncryption(b"sesame"))

    assert signing.load_private_key(data, lambda: "sesame").public_key() == key.public_key()
    for wrong in ("", "barley"):
        with pytest.raises(signing.BadKey, match="passphrase is wrong"):
            signing.load_private_key(data, lambda wrong=wrong: wrong)


def test_a_changed_snapshot_names_itself_and_the_claims_on_it(bundle):
    claim = priced(bundle)
    [snapshot] = bundle.glob(f"snapshots/{claim['citations'][0]['passage'][:16]}*")
    edit(snapshot, "$49", "$39")
    reseal(bundle)

    found = problems(bundle)

    assert f"snapshots/{snapshot.name}: it is not the stored snapshot" in found and claim["id"] in found


def test_a_log_forged_down_to_its_rulings_still_misquotes_its_snapshot(bundle):
    log = bundle / "log.jsonl"

    def fingerprints():
        events = map(TypeAdapter(TaggedEvent).validate_json, log.read_bytes().splitlines())
        return replay(events).fingerprints()

    before = fingerprints()
    edit(log, "$49", "$39")
    reseal(bundle)
    assert "the log leaves it unchecked, and yet calls the run verified" in problems(bundle)

    for claim, fingerprint in fingerprints().items():
        edit(log, before[claim], fingerprint)
    reseal(bundle)

    assert "it is shown as a quotation, but its passages lack those words" in problems(bundle)
    assert any("breaks the quotation rule" in note for note in verify_bundle(bundle).notes)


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
    assert "report.md: it is not in the manifest" in found and "is not its snapshot's" in found

    reseal(bundle, files={"../secret.txt": "0" * 64})

    assert problems(bundle).startswith("manifest.json: it cannot be read")


def test_a_published_bundle_replaces_the_working_one_and_holds_nothing_private(bundle, stack):
    done = stack.run("report", "bundled", "--out", bundle, "--publish", "--bundle")

    assert done.returncode == 0 and "Warning" not in done.stdout, done.stderr
    assert "private source" in done.stderr and "larkspur/pricing.html" in done.stderr
    left = [path for path in bundle.rglob("*") if path.is_file()]
    assert {path.name for path in left} == {"report.md", "report.json", "report.html", "manifest.json"}
    assert not any(b"bundled" in path.read_bytes() or b"larkspur/" in path.read_bytes() for path in left)
    verified = stack.invoke("verify", bundle)
    assert verified.returncode == 0 and "Not included, and not checked" in verified.stdout


def test_publishing_is_refused_beside_a_file_that_cannot_be_written_again(original, stack, tmp_path):
    (tmp_path / "report.docx").write_bytes(b"Someone's own edits")

    done = stack.run("report", "bundled", "--out", tmp_path, "--publish")

    assert done.returncode == 2 and "report.docx is left from earlier" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["report.docx"]


async def test_a_published_bundle_holds_quotes_to_its_public_sources(research, client, tmp_path):
    public = {
        "name": "inside/prices.md",
        "text": "The Team plan costs $41.",
        "public_url": "https://example.com/p",
    }
    run = await research({"sources": [public], "engine": "extractive"})
    folder = await bundled(client, run.id, tmp_path, publish=True)
    assert problems(folder) == "" and "inside" not in (folder / "manifest.json").read_text()

    edit(folder / "report.json", "$41", "$14")
    reseal(folder)

    assert "quotes what is not in the snapshots" in problems(folder)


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
