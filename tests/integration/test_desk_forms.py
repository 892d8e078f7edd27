"""The desk's forms and messages, on a phone: nothing typed is lost, and nothing speaks of a command line."""

import asyncio
import io
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import docx
import pytest
import uvicorn
from fastapi import HTTPException
from starlette.datastructures import FormData

from copydesk.bus import subjects
from copydesk.contracts.view import RunView
from copydesk_gateway.app import create_app
from copydesk_gateway.backend import Backend
from copydesk_gateway.desk.forms import SubmittedForm
from tests.fake_api import Status
from tests.integration import test_gateway_desk as desk
from tests.integration.test_desk_together import PHONE, fits, named
from tests.integration.test_gateway_api import NEW, OLD, finish, link_in, rested
from tests.integration.test_gateway_desk import arrive, expect, file, signed_in, status, unique_question

pytestmark, browser, http = desk.pytestmark, desk.browser, desk.http


@pytest.fixture(scope="module")
def phone(browser, stack):
    with signed_in(browser, stack, viewport=PHONE) as page:
        yield page


@pytest.fixture
def page(phone):
    return named(phone, "Ada")


def fill_in(page, question, engine="Extractive"):
    page.goto("/new")
    page.locator("[name=question]").fill(question)
    page.get_by_role("radio", name="brief").check()
    page.get_by_role("radio", name=engine).check()
    page.locator("[name=files]").set_input_files(file(OLD))


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def started(page, name="Start the research"):
    with page.expect_event("load"):
        press(page, name)
    return page.url.rpartition("/")[2]


def test_a_runs_page_holds_when_the_plan_is_in_the_log_and_not_yet_in_the_view(page, http, stack):
    run_id = finish(http, approve_plan=True)

    async def set_the_view_back():
        async with stack.connect() as client:
            revision, view = await client.bus.get(subjects.RUNS_BUCKET, run_id, RunView)
            earlier = view.model_copy(update={"parts": ()})
            await client.bus.set(subjects.RUNS_BUCKET, run_id, earlier, revision=revision)

    # Playwright has this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, set_the_view_back()).result()

    assert page.goto(f"/runs/{run_id}").status == 200
    expect(page.locator(".tracks")).to_contain_text("Findings")


def test_a_start_whose_reply_was_lost_is_tried_again_and_starts_no_second_run(page, http):
    fill_in(page, question := unique_question())
    page.route("**/new", lambda route: lose_reply(route, page), times=1)
    press(page, "Start the research")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")

    run_id = started(page)

    assert [each["run_id"] for each in http.get("/api/runs").json() if each["question"] == question] == [
        run_id
    ]


def lose_reply(route, page):
    """The request is made as the page made it. Playwright's own copy would leave out the files."""
    page.evaluate(
        """async (url) => {
            const body = new FormData(document.querySelector("form[aria-busy]"));
            await fetch(`${url}?delivered`, { method: "POST", body });
        }""",
        route.request.url,
    )
    route.abort()


def test_a_source_whose_reply_was_lost_is_added_once(page, http):
    run_id = finish(http)
    page.goto(f"/runs/{run_id}/sources")
    page.get_by_label("Files").set_input_files(file(NEW))
    page.route("**/sources", lambda route: lose_reply(route, page), times=1)
    press(page, "Add and check")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")

    started(page, "Add and check")

    expect(page.locator(".activity li", has_text="added sources")).to_have_count(1)


def save_name(page, name):
    page.locator(".menu summary").press("Enter")
    page.get_by_label("Your name").fill(name)


def test_saving_a_name_keeps_the_form_and_the_chosen_sentence(page, http):
    fill_in(page, "What does it cost?")
    save_name(page, "Zoë")
    page.keyboard.press("Enter")

    expect(page.locator(".menu summary")).to_have_text("Zoë")
    expect(page.locator("[name=question]")).to_have_value("What does it cost?")
    expect(page.get_by_label("Files")).to_have_value(re.compile(OLD["name"]))

    page.goto(f"/runs/{finish(http)}/text?claim=p1.c2")
    save_name(page, "Ben")
    arrive(page, "Enter")
    expect(page.locator(".menu summary")).to_have_text("Ben")
    expect(page.locator(".panel")).to_contain_text("p1.c2")


def test_an_added_part_needs_a_title_and_each_added_question_can_be_required(page, http):
    run_id = finish(http, approve_plan=True)
    page.goto(f"/runs/{run_id}/plan")
    page.get_by_text("Add a part").press("Enter")
    added = page.locator("details.card")
    added.get_by_label("More questions").fill("Is there a trial?")
    press(page, "Approve and start")
    expect(page.get_by_role("alert")).to_contain_text("needs a title")

    added.get_by_label("Title").fill("Trials")
    added.get_by_label("More questions").last.focus()
    page.keyboard.type("Is there a discount?")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert fits(page)
    started(page, "Approve and start")

    questions = http.get(f"/api/runs/{run_id}/plan").json()["parts"][-1]["questions"]
    assert [(each["text"], each["required"]) for each in questions] == [
        ("Is there a trial?", False),
        ("Is there a discount?", True),
    ]


def test_a_pause_and_a_cancel_say_who_and_the_run_starts_again_with_its_files(page, api, http):
    question, may_write = unique_question(), threading.Event()
    api.script(question, write=lambda call: may_write.wait(120) and None)
    fill_in(page, question, "Claude")
    try:
        first = started(page)
        started(page, "Pause")
        expect(page.locator("#standing")).to_contain_text("Paused by Ada")
        page.once("dialog", lambda dialog: dialog.accept())
        started(page, "Cancel the run")
    finally:
        may_write.set()
    expect(page.locator("#standing")).to_contain_text("Cancelled by Ada")

    page.get_by_role("link", name="Start again").press("Enter")
    expect(page.locator("[name=question]")).to_have_value(question)
    expect(page.get_by_role("checkbox", name=OLD["name"])).to_be_checked()
    assert fits(page)
    second = started(page)

    expect(status(page)).to_have_text("Verified")
    assert second != first and OLD["text"] in http.get(f"/api/runs/{second}/report.md").text


def test_a_run_with_no_evidence_starts_again_with_another_file(page, http):
    page.goto(f"/runs/{finish(http, sources=[{'name': 'lunch.md', 'text': 'Lunch is at noon.'}])}")
    page.get_by_role("link", name="Start again").press("Enter")
    page.get_by_role("checkbox", name="lunch.md").press(" ")
    page.get_by_label("Files").set_input_files(file(OLD))

    run_id = started(page)

    expect(status(page)).to_have_text("Quoted")
    assert [each["uri"] for each in http.get(f"/api/runs/{run_id}/report").json()["sources"]] == [OLD["name"]]


@pytest.mark.parametrize("pipeline", ["priced", "brief"], ids=["before its plan", "with an estimate"])
def test_a_run_at_its_cap_suggests_a_budget_that_finishes_it(page, http, pipeline):
    run_id = finish(http, question=unique_question(), engine="claude", pipeline=pipeline, budget_usd="0.01")
    page.goto(f"/runs/{run_id}")
    expect(page.locator("#standing")).to_contain_text("should finish")
    assert "--budget" not in page.inner_text("body") and fits(page)

    started(page, "Resume")

    assert rested(http, run_id)["status"] == "verified"


def test_a_failed_step_is_named_by_its_stage_and_its_parts_title(page, api, http):
    api.script(question := unique_question(), research=Status(500))
    page.goto(f"/runs/{finish(http, question=question, engine='claude')}")

    expect(page.locator("#standing")).to_contain_text("The research of “Findings” failed")
    assert "research.p1" not in page.inner_text("body")


def test_the_form_takes_a_languages_name_and_commas_and_refuses_in_its_own_words(page, http):
    fill_in(page, "Which is cheaper?")
    page.locator("[value=tech-comparison]").check()
    page.get_by_text("Length, audience").press("Enter")
    page.locator("[name=language]").fill("Elvish")
    press(page, "Start the research")
    expect(page.get_by_role("alert")).to_contain_text("Language: “Elvish” is not")

    page.locator("[name=language]").fill("German")
    press(page, "Start the research")
    expect(page.get_by_role("alert")).to_contain_text("Name them under Subjects.")

    page.locator("[name=subjects]").fill("Team, Inc., Scale")
    page.get_by_text("Let me approve the plan").check()
    run_id = started(page)
    rested(http, run_id)
    assert http.get(f"/api/runs/{run_id}/plan").json()["subjects"] == ["Team, Inc.", "Scale"]
    assert http.get(f"/api/runs/{run_id}/report").json()["language"] == "de"


@contextmanager
def keyless_gateway(stack):
    """In this process, which has no credentials. It stands in for the stack, to sign in to."""
    stopping, settings = threading.Event(), stack.settings()

    async def serve(listener):
        async with stack.connect() as client:
            app = create_app(Backend(client, settings, launched=True), "keyless")
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
            serving = asyncio.create_task(server.serve([listener]))
            await asyncio.to_thread(stopping.wait)
            server.should_exit = server.force_exit = True
            await serving

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        said = f"review desk is at http://127.0.0.1:{listener.getsockname()[1]}/?token=keyless"
        pool.submit(asyncio.run, serve(listener))
        try:
            yield SimpleNamespace(process=SimpleNamespace(output=lambda: said))
        finally:
            stopping.set()


def test_with_no_key_the_form_says_so_and_starts_nothing(browser, stack, http):
    with keyless_gateway(stack) as gateway, signed_in(browser, gateway) as page:
        fill_in(page, question := unique_question(), "Claude")
        expect(page.locator(".caution")).to_contain_text("Claude has no key here")
        press(page, "Start the research")

        expect(page.get_by_role("alert")).to_contain_text("Claude has no key here. Choose Extractive")

        page.goto("/check")
        page.locator("[name=document]").set_input_files(file(NEW))
        page.get_by_label("Files").set_input_files(file(OLD))
        page.get_by_role("radio", name="Claude").check()
        press(page, "Check it")
        expect(page.get_by_role("alert")).to_contain_text("Claude has no key here")
    assert question not in [each["question"] for each in http.get("/api/runs").json()]


def test_an_expired_sign_in_is_called_that_and_costs_no_text(browser, stack, http):
    run_id = finish(http)
    with signed_in(browser, stack, viewport=PHONE) as page:
        page.goto(f"/runs/{run_id}/text?claim=p1.c2")
        page.keyboard.press("e")
        page.get_by_label("New wording").fill("Team is $41 per month.")
        page.context.clear_cookies()
        page.keyboard.press("Enter")

        expect(page.get_by_role("alert")).to_contain_text("Your sign-in has expired")
        expect(page.locator(".offline")).to_contain_text("Your sign-in has expired")
        page.reload()
        page.get_by_label("Token").fill(link_in(stack.process)[1])
        arrive(page, "Enter")
        page.goto(f"/runs/{run_id}/text?claim=p1.c2")
        page.keyboard.press("e")
        expect(page.get_by_label("New wording")).to_have_value("Team is $41 per month.")


def test_a_second_choice_of_files_adds_to_the_first_and_a_closed_sections_mistake_is_shown(page, http):
    page.goto("/new")
    page.locator("[name=question]").fill("What does the Team plan cost?")
    page.locator("[value=brief]").check()
    page.get_by_role("radio", name="Extractive").check()
    for source in (OLD, NEW, {"name": "unwanted.md", "text": "No."}):
        page.locator("[name=files]").set_input_files(desk.file(source))
    page.get_by_role("button", name="Remove unwanted.md").click()
    page.locator("[name=words]").evaluate("field => (field.value = 3)")

    page.get_by_role("button", name="Start the research").click()
    expect(page.locator("[name=words]")).to_be_focused()
    page.locator("[name=words]").fill("")
    page.locator("[name=language]").fill("Gibberish")
    page.get_by_text("Length, audience").click()
    page.get_by_role("button", name="Start the research").click()
    expect(page.get_by_role("alert")).to_contain_text("Gibberish")
    expect(page.locator("[name=language]")).to_be_visible()
    page.locator("[name=language]").fill("")
    page.get_by_role("button", name="Start the research").click()

    page.wait_for_url("**/runs/*")
    rested(http, run_id := page.url.rpartition("/")[2])
    sources = http.get(f"/api/runs/{run_id}/report").json()["sources"]
    assert [source["uri"] for source in sources] == [OLD["name"], NEW["name"]]


def test_removing_a_table_still_removes_all_of_it_when_it_must_be_confirmed_again(http):
    rows = "| Plan | Price |\n|---|---|\n| Team | $41 |\n| Solo | $9 |"
    run_id = finish(
        http, question="What is the price of Team and Solo?", sources=[{"name": "a.md", "text": rows}]
    )
    report = http.get(f"/api/runs/{run_id}/report").json()
    [cell] = [claim["id"] for claim in report["claims"] if claim["text"] == "Team"]
    seen = {"claim": cell, "draft": report["drafts"]["p1"]}
    http.post(
        f"/api/runs/{run_id}/review", json={**seen, "action": "edit", "text": "Crew"}
    ).raise_for_status()
    rested(http, run_id)

    held = http.post(f"/runs/{run_id}/decide", data={**seen, "action": "drop", "whole": "true"})
    again = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', held.text))
    http.post(f"/runs/{run_id}/decide", data=again)

    assert held.status_code == 409
    assert not any(block["columns"] for block in http.get(f"/api/runs/{run_id}/report").json()["blocks"])


def test_plan_edits_outlast_another_tab_and_a_stale_resume_approves_nothing(page, http):
    run_id = finish(http, approve_plan=True)
    page.goto(f"/runs/{run_id}/plan")
    page.get_by_label("Question 1").first.fill("What is the price?")
    for at, question in enumerate(("Who answers?", "How fast?")):
        page.get_by_label("More questions").nth(at).fill(question)

    for tab in ("Cost", "Plan"):
        page.get_by_role("link", name=tab, exact=True).click()

    expect(page.get_by_label("Question 1").first).to_have_value("What is the price?")
    expect(page.get_by_label("More questions").nth(1)).to_have_value("How fast?")
    assert http.post(f"/runs/{run_id}/resume").headers["location"].endswith("/plan")
    assert http.get(f"/api/runs/{run_id}").json()["cause"] == "plan"


def test_a_report_is_found_by_its_subject_with_its_questions_and_nonsense_finds_nothing(page, http):
    run_id = finish(
        http, subjects=["Zanzibarco"], sources=[{"name": "a.md", "text": f"Zanzibarco: {OLD['text']}"}]
    )
    http.post(f"/api/runs/{run_id}/ask", json={"question": "What is the Team plan's price?"})

    page.goto("/?q=zanzibarco")

    expect(page.locator(".runs > li")).to_have_count(1)
    expect(page.locator(".questions")).to_contain_text("What is the Team plan's price?")
    assert "Nothing was found" in http.get(f"/runs/{run_id}/search?q=xyzzy").text


def test_a_refresh_replaces_the_chosen_namesake_and_lands_on_what_changed(page, http):
    other = {"name": OLD["name"], "text": "Support for the Team plan answers by email."}
    page.goto(f"/runs/{finish(http, sources=[other, OLD])}/refresh")

    page.get_by_label("New copy of").nth(1).set_input_files(desk.file(NEW))
    page.get_by_role("button", name="Start the refresh").click()

    expect(page.locator("#changes ins").first).to_contain_text("47")
    sources = http.get(f"/api/runs/{page.url.rpartition('/')[2]}/report").json()["sources"]
    assert sorted(source["lead"] for source in sources) == [other["text"], NEW["text"]]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Larkspur, Ottermill and Quillon", ["Larkspur", "Ottermill", "Quillon"]),
        ("Larkspur, Ottermill, and Quillon", ["Larkspur", "Ottermill", "Quillon"]),
        ('Larkspur, "Marks and Spencer"', ["Larkspur", "Marks and Spencer"]),
        ("Larkspur\nMarks and Spencer", ["Larkspur", "Marks and Spencer"]),
    ],
)
def test_a_list_of_subjects_may_end_with_and(typed, names):
    assert SubmittedForm(FormData({"subjects": typed})).names("subjects") == names
    with pytest.raises(HTTPException, match="one name or several"):
        SubmittedForm(FormData({"subjects": "Marks and Spencer"})).names("subjects")


def test_the_form_takes_sites_and_a_date_and_shows_them_again(page, http):
    typed = {"sites": "a.example\nb.example", "exclude_sites": "c.example", "since": "2025-01-02"}
    typed["official_sites"] = "Acme=a.example\n"
    fill_in(page, unique_question())
    page.get_by_text("Sites and dates").click()
    for name, text in typed.items():
        page.locator(f"[name={name}]").fill(text)

    page.goto(f"/new?again={started(page)}")

    for name, text in typed.items():
        expect(page.locator(f"[name={name}]")).to_have_value(text)


def test_no_internal_word_or_flag_reaches_a_page_or_a_word_comment(page, http):
    memo = {"name": "memo.md", "text": "Team is priced at $41 a month. The office has 12 dogs."}
    check = http.post("/api/checks", json={"document": memo, "sources": [OLD], "engine": "extractive"}).json()
    checked = rested(http, check["run_id"])["run_id"]
    poor = finish(http, question=desk.unique_question(), engine="claude", budget_usd="0.001")
    comments = docx.Document(io.BytesIO(http.get(f"/api/runs/{checked}/comments.docx").content)).comments
    texts = [comment.text for comment in comments]
    assert texts

    for address in (
        "/",
        f"/runs/{checked}/document",
        *(f"/runs/{run}{tab}" for run in (checked, poor) for tab in desk.TABS),
    ):
        page.goto(address)
        texts.append(page.inner_text("body"))

    assert re.findall(r"[Ee]scalat\w+|\b[a-z]+_[a-z]+\b|\s--[a-z]+", " ".join(texts)) == []
