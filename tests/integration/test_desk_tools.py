"""Sign-off, bundles, refresh, checks, questions and evidence, in real Chromium on a phone's screen."""

import asyncio
import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from PIL import Image

from copydesk.bus import subjects
from copydesk.contracts.library import SourcesStored
from copydesk_cli.storage import store
from tests.integration import test_gateway_desk as desk
from tests.integration.test_gateway_api import NEW, OLD, finish, rested
from tests.integration.test_gateway_desk import arrive, expect, file, signed_in, status
from tests.integration.test_roles import issue
from tests.site import Reply, Site
from tests.unit.readers.samples import pdf, put, saved, zipped
from tests.unit.readers.test_pdf import grid
from tests.unit.test_check_output import commented

pytestmark, browser, http = desk.pytestmark, desk.browser, desk.http

PHONE = {"width": 360, "height": 700}
MARKUP = "<x-mark>{{ 7*7 }}"
SUPPORT = {"name": "support.md", "text": "# Help\n\nSupport answers by email within 4 hours."}
SALES = [
    ["Region", "2023", "2024"],
    ["North", "1,200", "1,450"],
    ["South", "900", "1,200"],
    ["West", "5", "7"],
]
ANNUAL = pdf(put(72, 700, "The company sells tents."), put(72, 740, "Sales by region") + grid(SALES))


@pytest.fixture
def page(browser, stack):
    with signed_in(browser, stack, viewport=PHONE) as opened:
        yield opened


def press(page, control, key="Enter"):
    """Use a control that Tab reaches, on a page that fits the screen and shows markup as text."""
    control.focus()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    seen = "node => [node.matches(':focus'), document.documentElement.scrollWidth]"
    assert control.evaluate(seen) == [True, PHONE["width"]] and not page.locator("x-mark").count()
    page.keyboard.press(key)


def download(page, name):
    with page.expect_download() as coming:
        press(page, page.get_by_role("link", name=name))
    return coming.value


def check(http, text, *sources):
    order = {"document": {"name": "memo.md", "text": text}, "sources": sources, "engine": "extractive"}
    answer = http.post("/api/checks", json=order)
    assert answer.status_code == 201, answer.text
    return rested(http, answer.json()["run_id"])["run_id"]


def evidence_of(http, run_id):
    return http.get(f"/api/runs/{run_id}/findings").json()["claims"][0]["evidence"][0]["passage"]


def test_a_reader_watches_a_reviewer_sign_off_and_is_shut_out_once_revoked(page, browser, stack, http):
    run_id, name = finish(http, sources=[OLD, NEW]), f"Zoë {MARKUP}"
    with signed_in(browser, stack, viewport=PHONE) as watching:
        watching.goto(f"/runs/{run_id}/ask?token={issue(stack, 'Remy', 'reader')}")
        expect(watching.locator(".person")).to_have_text("Remy reader")
        expect(watching.locator("main form, [href='/new'], [href='/check'], [href$=refresh]")).to_have_count(
            0
        )

        page.context.clear_cookies()
        page.goto(f"/runs/{run_id}/review")
        page.keyboard.insert_text(issue(stack, name, "reviewer"))
        arrive(page, "Enter")
        page.keyboard.press("1")
        arrive(page, "Enter")
        expect(status(watching)).to_have_text("Quoted")
        assert http.get(f"/api/runs/{run_id}/report").json()["decisions"][0]["by"] == name

        with watching.expect_response(lambda answer: answer.status == 401):
            stack.run("token", "revoke", "Remy")
        watching.reload()
        expect(watching.locator("main")).to_contain_text("Your sign-in has ended.")

    press(page, page.get_by_role("button", name="Sign out"))
    expect(page.locator("main")).to_contain_text("You are signed out.")
    assert page.goto("/").status == 401


def test_the_bundle_says_what_it_discloses_and_verifies_once_unpacked(page, stack, http, tmp_path):
    page.goto(f"/runs/{finish(http)}")
    expect(page.locator(".downloads")).to_contain_text("discloses every cited source in full")

    zipfile.ZipFile(download(page, "Working bundle").path()).extractall(tmp_path)

    assert (tmp_path / "manifest.json").exists() and stack.run("verify", tmp_path).returncode == 0


def test_a_bundle_is_published_only_once_verified_and_needs_a_draft(http):
    disputed, waiting = finish(http, sources=[OLD, NEW]), finish(http, approve_plan=True)
    chosen = http.get(f"/api/runs/{disputed}/bundle.zip", params={"format": "md"})

    names = zipfile.ZipFile(io.BytesIO(chosen.content)).namelist()
    assert "report.md" in names and "report.html" not in names
    assert "open items" in http.get(f"/api/runs/{disputed}/bundle.zip?publish=true").json()["detail"]
    assert "no draft" in http.get(f"/api/runs/{waiting}/bundle.zip").json()["detail"]
    assert "Only a finished report" in http.post(f"/api/runs/{waiting}/refresh").json()["detail"]


def test_a_refresh_takes_a_new_copy_of_a_file_in_place_of_the_old(page, http):
    earlier = finish(http, sources=[{**OLD, "name": "vendor/prices.md"}])
    page.goto(f"/runs/{earlier}/refresh")
    new_id = page.locator("[name=id]").input_value()
    page.get_by_label("Files").set_input_files(file({**NEW, "name": "prices.md"}))
    press(page, page.get_by_role("button", name="Start the refresh"))
    page.wait_for_url(f"**/runs/{new_id}")
    expect(status(page)).to_have_text("Quoted")

    report = http.get(f"/api/runs/{new_id}/report").json()
    assert [each["uri"] for each in report["sources"]] == ["vendor/prices.md"]
    assert NEW["text"] in [each["new"] for each in report["changes"]["claims"]]
    assert http.post(f"/api/runs/{earlier}/refresh", json={"id": new_id}).json()["run_id"] == new_id
    assert http.post(f"/api/runs/{earlier}/refresh", json={"id": earlier}).status_code == 409


def test_a_word_file_is_checked_read_marked_up_and_comes_back_with_comments(page, http):
    memo = docx.Document()
    memo.add_heading(f"Costs {MARKUP}", 1)
    memo.add_paragraph("Support answers by email within 4 hours. The Team plan costs $59 per month.")
    document = {"name": 'Mémo "1".docx', "mimeType": "application/zip", "buffer": saved(memo)}
    page.goto("/check")
    page.locator("[name=document]").set_input_files(document)
    page.get_by_role("radio", name="Extractive").check()
    press(page, page.get_by_role("button", name="Check it"))
    expect(page.get_by_role("alert")).to_contain_text("Add its sources")
    page.get_by_label("Files").set_input_files([file(OLD), file(SUPPORT), document])
    press(page, page.get_by_role("button", name="Check it"))

    expect(page.locator(".notice")).to_contain_text("2 claims checked: 1 problem")
    expect(page.locator(".proof h2")).to_have_text(f"Costs {MARKUP}")
    expect(page.locator(".claim.wrong")).to_have_text("The Team plan costs $59 per month. (Contradicted)")
    expect(page.locator(".finding:visible blockquote")).to_have_text(OLD["text"])
    got = download(page, "Word file with comments")
    assert got.suggested_filename.startswith("Mémo")
    assert commented(io.BytesIO(got.path().read_bytes())) == ["The Team plan costs $59 per month"]
    press(page, page.locator(".claim.sound"))
    expect(page.locator(".finding:target")).to_contain_text("support.md")

    page.set_viewport_size({"width": 1200, "height": 700})
    claim, finding = (page.locator(each).bounding_box() for each in (".claim.wrong", ".finding.wrong"))
    assert finding["x"] > claim["x"] + claim["width"]


def test_a_checks_findings_follow_its_citations_and_keep_what_review_changed(http):
    text = "The Team plan costs $59 per month ([prices](prices.md)).\n\nSupport answers within 9 hours."
    run = f"/api/runs/{check(http, text, {**OLD, 'name': 'vendor/prices.md'}, SUPPORT)}"
    items = {each["claims"][0]: each["id"] for each in http.get(f"{run}/review").json()["review"]}
    http.post(f"{run}/review", json={"item": items["p1.c2"], "action": "drop"})
    rested(http, run.rpartition("/")[2])
    http.post(f"{run}/review", json={"item": items["p1.c1"], "action": "edit", "text": OLD["text"]})
    rested(http, run.rpartition("/")[2])

    claims = http.get(f"{run}/findings").json()["claims"]
    assert [(each["line"], each["review"]) for each in claims] == [(1, "reworded"), (3, "dropped")]
    comments = docx.Document(io.BytesIO(http.get(f"{run}/comments.docx").content)).comments
    assert [OLD["text"] in each.text for each in comments] == [True, False]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"name": "a.pdf", "text": "Not a PDF."}, "a.pdf cannot be read"),
        ({"name": "a.md", "text": "# Only a heading"}, "no sentences"),
        ({"name": "a.md", "upload": "0" * 64}, "nothing is stored"),
        ({"collection": "vendors"}, "as an upload or as a text"),
    ],
)
def test_a_document_that_cannot_be_checked_is_refused_with_its_cause(http, document, cause):
    answer = http.post("/api/checks", json={"document": document, "sources": [OLD]})

    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_with_no_model_the_editor_leaves_a_checked_documents_own_sentences(http):
    said = ["The Team plan costs $47 per month.", "The Team plan comes with a yacht."]
    run_id = check(http, " ".join(said), OLD)
    waiting = http.get(f"/api/runs/{run_id}/review").json()

    assert len(waiting["review"]) == 2
    for at in range(2):
        item = http.get(f"/api/runs/{run_id}/review").json()["review"][at]
        back = {"item": item["id"], "action": "send_back", "text": "Mend it.", "by": "Ana"}
        assert http.post(f"/api/runs/{run_id}/review", json=back).status_code == 200
        rested(http, run_id)

    report = http.get(f"/api/runs/{run_id}/report").json()
    assert [each["text"] for each in report["claims"]][-2:] == said and report["status"] == "needs_review"


def test_a_check_that_came_without_its_document_shows_its_sentences(page, http):
    page.goto(f"/runs/{finish(http, statements=[{'text': NEW['text']}])}/document")

    expect(page.locator(".proof")).to_contain_text("Only the document's sentences")
    expect(page.locator(".claim.wrong")).to_contain_text(NEW["text"])


def test_a_question_is_answered_seen_by_a_colleague_and_added_to_the_report(page, browser, stack, http):
    run_id = finish(http, sources=[OLD, SUPPORT])
    with signed_in(browser, stack) as colleague:
        colleague.goto(f"/runs/{run_id}/ask")
        page.goto(f"/runs/{run_id}/ask")
        page.get_by_label("Ask a follow-up").fill("How fast does support answer by email?")
        arrive(page, "Enter")
        expect(page.locator(".answer .says")).to_contain_text("within 4 hours")
        press(page, page.get_by_role("button", name="Add it to the report"))

        expect(page.locator(".answer")).to_contain_text("This answer is in the report.")
        expect(colleague.locator("#asked")).to_contain_text(re.compile("How fast.*in the report", re.DOTALL))
    assert rested(http, run_id)["status"] == "verified"
    assert "within 4 hours" in http.get(f"/api/runs/{run_id}/report.md").text


def test_a_passage_is_found_and_cited_in_an_edit(page, http):
    run_id = finish(http, sources=[OLD, {**SUPPORT, "name": f"{MARKUP}.md"}])
    page.goto(f"/runs/{run_id}/text?claim=p1.c2")
    page.keyboard.press("e")
    page.get_by_label("New wording").fill("Support answers by email within 4 hours.")
    page.keyboard.press("Tab")
    page.keyboard.type("email")
    page.keyboard.press("Enter")
    press(page, page.get_by_role("checkbox", name="within 4 hours"), "Space")
    arrive(page, "Enter")

    rested(http, run_id)
    [claim] = [each for each in http.get(f"/api/runs/{run_id}/report").json()["claims"] if each["citations"]]
    assert (claim["status"], claim["citations"][0]["source"]) == ("accepted", "s2")
    expect(page.locator(".record").first).to_contain_text(f"Cited: {MARKUP}.md")


def test_a_search_leads_to_the_section_around_a_passage(page, http):
    sections = {
        "Prices": ["ant", "bee", "cat"],
        "Help": ["dog", "eel", "fox", "gnu", "hen"],
        "Legal": ["owl"],
    }
    text = "".join(
        f"# {title}\n\n" + "".join(f"{f'The {each} is here {MARKUP[8:]}. ' * 35}\n\n" for each in animals)
        for title, animals in sections.items()
    )
    page.goto(f"/runs/{finish(http, sources=[OLD, {'name': 'zoo.md', 'text': text}])}/search")
    page.get_by_role("searchbox").fill(f"fox {MARKUP[:8]}")
    arrive(page, "Enter")
    press(page, page.locator(".hit", has_text="fox").get_by_role("link"))

    expect(page.locator(".cited")).to_contain_text("The fox")
    expect(page.locator(".cited")).to_be_in_viewport()
    shown = re.findall(r"The (\w+) is", page.locator(".source").inner_text())
    assert [*dict.fromkeys(shown)] == sections["Help"]


def test_a_figure_opens_its_whole_table_with_the_cell_marked_beside_the_pdfs_page(page, http):
    upload = http.post("/api/uploads?name=annual.pdf", content=ANNUAL).json()
    run_id = check(http, "Sales in the South region were 1,200 in 2024.", upload)
    page.goto(f"/runs/{run_id}/text?claim=p1.c1")
    press(page, page.locator(".passage", has_text="South").get_by_role("link", name="Open in its source"))

    expect(page.locator(".grid tbody th")).to_have_text(["North", "South", "West"])
    expect(page.locator(".cited td:last-child mark")).to_be_in_viewport()
    assert page.locator(".grid mark").count() == 1
    picture = Image.open(io.BytesIO(http.get(page.get_by_alt_text("Page 2").get_attribute("src")).content))
    points = picture.height / 792
    tinted = [
        any(
            r - b > 40
            for r, _, b in (picture.getpixel((x, int((792 - y) * points))) for x in range(150, 250))
        )
        for y in (687, 671, 655)
    ]
    assert tinted == [False, True, False]
    assert download(page, "Download the PDF").path().read_bytes() == ANNUAL


@pytest.mark.parametrize("way", ["link", "archive"])
def test_a_pdf_is_kept_however_it_came_until_no_run_needs_it(stack, http, way):
    data = pdf(put(72, 700, sentence := f"The tent came by {way} in 12 days."))
    with Site({"/a.pdf": Reply(data, type="application/pdf")}) as site:
        archive = http.post("/api/uploads?name=all.zip", content=zipped({"a.pdf": data})).json()
        first = check(http, sentence, {"url": site.url("/a.pdf")} if way == "link" else archive)
    second = check(http, sentence, {"run": first})
    stored = {
        "name": "a.pdf",
        "upload": http.get(f"/api/runs/{first}/report").json()["sources"][0]["original"],
    }

    assert stack.run("delete", first, "--now").returncode == 0
    assert http.get(f"/api/runs/{second}/sources/s1/original.pdf").content == data
    assert stack.run("delete", second, "--now").returncode == 0
    assert "nothing is stored" in http.post("/api/checks", json={"document": stored}).json()["detail"]


def test_a_run_from_before_pdfs_were_kept_shows_an_uploads_page_and_else_says_so(stack, http):
    async def as_first_released(run_id):
        async with stack.connect() as client:
            sources = (await client.catalogue(run_id)).sources.values()
            await store.purge(client.bus, subjects.SOURCES_STREAM, subjects.sources(run_id))
            entry = SourcesStored(sources=[each.model_copy(update={"original": None}) for each in sources])
            await client.bus.publish(subjects.sources(run_id), entry)

    shown = []
    for name, data in {"annual.pdf": ANNUAL, "all.zip": zipped({"annual.pdf": ANNUAL})}.items():
        upload = http.post("/api/uploads", params={"name": name}, content=data).json()
        run_id = check(http, "The company sells tents.", upload)
        # The browser's driver has this thread's event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, as_first_released(run_id)).result()
        text = http.get(f"/runs/{run_id}/evidence/{evidence_of(http, run_id)}").text
        shown.append(("sells tents" in text, "pages/1.png" in text, "did not keep the PDF" in text))

    assert shown == [(True, True, False), (True, False, True)]


def test_what_a_run_does_not_have_is_not_found(http):
    run_id = check(http, OLD["text"], OLD | {"text": f"{OLD['text']} It is billed yearly."})
    key = evidence_of(http, run_id).partition(":")[0]
    pages = [f"/runs/{run_id}/evidence/{each}" for each in (f"{key}:99", f"{key}:-1", f"{key}:²", "a:0", key)]
    files = [f"/api/runs/{run_id}/sources/{each}" for each in ("s1/pages/1.png", "s9/original.pdf")]

    assert {http.get(each).status_code for each in (*pages, *files)} == {404}
