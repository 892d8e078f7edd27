"""A report that weighs, advises and draws, through the running services."""

import hashlib
import io
import json
import shutil
import zipfile

import pytest
from playwright.async_api import async_playwright, expect

from copydesk.report import charts as drawing
from copydesk.report import files
from copydesk.report.bundle import manifest
from copydesk.report.bundle.verification import verify_bundle
from tests import fake_model as model
from tests import memo
from tests.integration.conftest import judging, texts, writing

PRICE = {"text": "The Team plan costs $41 per month.", "cites": ["P1"], "label": "price"}


def polish(call):
    [key] = [key for key, text in model.open_to_panel(call.prompt).items() if "One queue" in text]
    return {
        "changes": [
            {"id": key, "text": "One queue reached 12,500 messages per second in the vendor's own test."}
        ]
    }


async def test_natural_prose_passes_the_rules_and_its_charts_are_drawn_linked_and_verified(
    research, client, tmp_path
):
    run = await research(memo.REQUEST, **memo.SCRIPT, polish=polish)

    assert [issue.problem for each in run.of("verdict.reached") for issue in each.verdict.issues] == []
    assert run.report.status == "verified"
    charts = [each for each in run.report.blocks if each.kind == "chart"]
    assert [(each.form, each.values) for each in charts] == [
        ("line", (7400, 9900, 12500)),
        ("bars", (6250, 12500)),
    ]
    # The summary rests on the polished fact, and was judged with it.
    assert run.claim("One queue reached").status == "supported"
    assert "Made equally safe, Tessary is twice as fast as Norvane." in texts(run.script.of("judge")[-1])
    assert {call.model for call in run.script.of("grammar")} == {"claude-haiku-5-5"}
    assert not any("subheading" in call.system for call in run.script.of("research"))
    page = files.render(run.report, "md").decode()
    assert "was already acknowledged. Two settings close that gap. [" in page
    assert (
        "hold it in memory. It writes to disk only every 90 seconds unless `flush.mode` is `always`. On its"
        in page
    )
    assert "**Our advice:** *Set `dead_letter` on the first day," in page and "before you commit.*\n" in page
    assert "```\n# flush before each acknowledgement\nflush.mode = always\nmin.copies = 2\n```" in page
    assert "is the author's own judgement" in page and not run.claim("first day").citations
    assert run.claim("Choose Tessary").citations and "by default. [" in page

    snapshots = {each.sha256: await client.bus.get_blob(each.sha256) for each in run.report.sources}
    files.save(manifest.assemble(run.report, run.events, snapshots, files.FORMATS, publish=False), tmp_path)
    await _a_mark_opens_its_evidence(tmp_path / "report.html", charts[1].claims[-1])
    assert forged(tmp_path) == []
    [_, bars] = files.compose(run.report, "docx", publish=False)[0].charts
    longer = bars._replace(marks=(bars.marks[0]._replace(value=9000), bars.marks[1]))
    _swap_picture(tmp_path / "report.docx", drawing.png(bars), drawing.png(longer))
    html = (tmp_path / "report.html").read_text("utf-8")
    (tmp_path / "report.html").write_text(html.replace(">7,400</text>", ">1,400</text>"), "utf-8")
    assert forged(tmp_path) == [
        "report.html: it is not the file that the log and the snapshots give.",
        "report.docx: it is not the file that the log and the snapshots give.",
    ]


def forged(bundle):
    """Its problems, once its manifest has the files' hashes."""
    listing = json.loads((bundle / "manifest.json").read_bytes())
    hashes = {each: hashlib.sha256((bundle / each).read_bytes()).hexdigest() for each in listing["files"]}
    (bundle / "manifest.json").write_text(json.dumps(listing | {"files": hashes}))
    return verify_bundle(bundle).problems


def _swap_picture(path, old, new):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, new if source.read(name) == old else source.read(name))


async def _a_mark_opens_its_evidence(path, cell):
    if not shutil.which("chromium"):
        pytest.skip("It needs Chromium.")
    trouble = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        await page.goto(path.as_uri())
        await page.locator(f'.chart:not(.narrow) [data-claim="{cell}"]').click()
        await expect(page.get_by_role("dialog")).to_contain_text("In Tessary's own test")
        await browser.close()
    assert trouble == []


async def test_advice_brings_no_figure_and_bears_no_claim(research):
    written = writing(
        PRICE,
        {"text": "Keep $500 aside for overruns.", "kind": "judgement", "rests_on": ["price"]},
        {"text": "Review the bill often.", "kind": "judgement", "label": "advice"},
        {"text": "So the bill is safe.", "kind": "analysis", "rests_on": ["advice"]},
        {"text": "Set `spend_cap` early.", "kind": "judgement", "rests_on": ["price"]},
    )

    run = await research({"pipeline": "chain"}, write=written)

    broken = {each.current_text: each.rule for each in run.of("verdict.reached")[0].verdict.issues}
    assert broken == {
        "Keep $500 aside for overruns.": "figure",
        "So the bill is safe.": "basis",
        "Set `spend_cap` early.": "setting",
    }
    assert (run.claim("Review the bill").status, run.claim("Review the bill").citations) == ("supported", ())


async def test_a_claim_that_failed_cannot_come_back_as_advice(research):
    def revise(call):
        advice = {"text": "Count on the plan never changing.", "kind": "judgement"}
        edit = {"op": "replace", "target": call.prompt["issues"][0]["claim"], "sentences": [advice]}
        return model.result(call, {"edits": [edit]})

    written = writing(PRICE, {"text": "The plan will never change.", "cites": ["P1"]})

    run = await research(
        write=written, judge=judging(lambda claim: "never change." in claim["text"]), revise=revise
    )

    assert (run.report.status, run.claim("never chang").kind) == ("needs_review", "fact")
    assert "cannot become advice" in run.of("draft.revised")[0].refused[0]
    assert "cannot become a judgement" in str(run.script.of("revise")[1].prompt)


async def test_a_judges_passage_ids_reach_the_reviser_as_the_passages_themselves(research):
    def judge(call):
        form = model.judge(call.prompt)
        for claim, ruling in zip(call.prompt["claims"], form["rulings"], strict=True):
            if "cheap" in claim["text"]:
                ruling |= {"verdict": "major", "problem": f"{claim['cites'][0]} gives only a price."}
        return model.result(call, form)

    run = await research(
        write=writing(PRICE, {"text": "The Team plan is cheap.", "cites": ["P1"]}), judge=judge
    )

    asked = run.script.of("revise")[0].prompt
    [issue] = asked["issues"]
    assert issue["problem"] == "“prices.md” gives only a price."
    assert "$41" in model.passages(asked)[issue["see_also"][0]]
