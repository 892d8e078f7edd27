"""The review desk, in real Chromium."""

import json
import re
import shutil
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import fake_model as model
from tests.integration.test_gateway_api import NEW, OLD, caller, finish, link_in, rested

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = [pytest.mark.system, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]
expect = playwright.expect
expect.set_options(timeout=60_000)

TABS = ("", "/plan", "/review", "/text", "/revisions", "/sources", "/cost")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def http(stack):
    with caller(stack.process) as connected:
        yield connected


@contextmanager
def signed_in(browser, stack, **options):
    """A page that must end with no script error, nothing blocked by its policy, and no outside request."""
    url, token = link_in(stack.process)
    faults = []
    with browser.new_context(base_url=url, **options) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        page.goto(f"/?token={token}")
        yield page
        # A live update can show a form's result before its page has loaded, and closing then can hang.
        expect(page.locator("form[aria-busy]")).to_have_count(0)
        page.wait_for_load_state()
    assert not faults


@pytest.fixture
def page(browser, stack):
    with signed_in(browser, stack) as opened:
        yield opened


def file(source):
    return {"name": source["name"], "mimeType": "text/markdown", "buffer": source["text"].encode()}


def unique_question():
    """The fake knows a run by its question."""
    return f"What does the Team plan cost?{''.join('?!'[bit % 2] for bit in uuid.uuid4().bytes)}"


def status(page):
    return page.locator("#run [role=status]")


def arrive(page, key):
    """Press a key that leads to a new page."""
    with page.expect_event("load"):
        page.keyboard.press(key)


def test_a_request_with_files_is_watched_its_conflict_settled_and_a_claims_evidence_opened(page, api):
    question, may_write = unique_question(), threading.Event()
    script = api.script(question, write=lambda call: may_write.wait(120) and None)
    page.get_by_text("Add your name").click()
    page.keyboard.type("Zoë")
    arrive(page, "Enter")

    page.get_by_role("link", name="New report").click()
    page.locator("[name=question]").fill(question)
    page.get_by_role("radio", name="brief").check()
    page.get_by_label("Files").set_input_files([file(OLD), file(NEW)])
    page.get_by_label("Budget").fill("3")
    page.get_by_role("button", name="Start the research").click()

    expect(page.locator(".step.active")).to_contain_text("Write")
    expect(page.locator(".meter")).to_contain_text(re.compile(r"of \$3\.00.*reserved", re.DOTALL))
    may_write.set()
    page.get_by_role("link", name="Start the review").click()

    left, right = page.locator(".sides .passage").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert sorted(page.locator("mark.differs").all_inner_texts()) == ["$41", "$47"]
    [claim] = page.locator(".says").all_inner_texts()
    lost, won = (OLD, NEW) if "$41" in claim else (NEW, OLD)
    page.keyboard.press("1" if won["name"] in left.inner_text() else "2")
    page.keyboard.type("Sales confirmed it")
    arrive(page, "Enter")
    expect(status(page)).to_have_text("Verified")
    expect(page.locator(".decided")).to_contain_text(re.compile("Sales confirmed it.*Zoë", re.DOTALL))

    page.get_by_role("link", name="Revisions").click()
    assert (
        page.locator("del").inner_text() in lost["text"] and page.locator("ins").inner_text() in won["text"]
    )
    page.get_by_role("link", name="Cost").click()
    expect(page.locator("tfoot")).to_contain_text(f"${script.bill:.4f}")

    page.get_by_role("link", name="Read the report").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.locator("[data-claim]", has_text=won["text"]).click()
    expect(page.get_by_role("dialog")).to_contain_text(won["name"])
    expect(page.get_by_role("dialog")).to_contain_text(won["text"])


def test_the_queue_is_worked_through_by_keyboard_and_suggestions_are_applied_together(page, api, http):
    facts = ["costs $41 per month", "includes 1,200 build minutes", "has 5 seats", "keeps logs for 30 days"]
    source = {"name": "plans.md", "text": " ".join(f"The Team plan {each}." for each in facts)}
    question = unique_question()

    def judge(call):
        first = len(script.of("judge")) <= 1
        rulings = {each["id"]: each for each in model.judge(call.prompt)["rulings"]}
        for each in model.drafted(call.prompt) if first else ():
            rulings[each["id"]] |= {
                "verdict": "minor" if "logs" in each["text"] else "major",
                "problem": "No.",
            }
        return model.result(call, {"rulings": [*rulings.values()]})

    def revise(call):
        return model.result(call, json.loads(json.dumps(model.revise(call.prompt)).replace("The ", "That ")))

    script = api.script(question, judge=judge, revise=revise)
    statements = [{"text": f"The Team plan {each}."} for each in facts]
    run_id = finish(http, question=question, engine="claude", sources=[source], statements=statements)
    page.goto(f"/runs/{run_id}/review")
    first, second, third = (each["id"] for each in http.get(f"/api/runs/{run_id}/review").json()["review"])
    current = page.locator(".queue [aria-current] small")

    arrive(page, "j")
    expect(current).to_have_text(second)
    arrive(page, "k")
    page.keyboard.press("d")
    page.keyboard.press("Escape")
    page.keyboard.press("a")
    arrive(page, "Enter")
    expect(current).to_have_text(second)
    page.keyboard.press("d")
    arrive(page, "Enter")
    expect(current).to_have_text(third)
    page.keyboard.press("b")
    page.keyboard.type("Say it as the source does")
    arrive(page, "Enter")
    expect(status(page)).to_have_text("Verified")
    page.get_by_role("button", name="Apply all suggestions").click()
    expect(page.locator(".decided li")).to_have_count(4)

    rested(http, run_id)
    decisions = http.get(f"/api/runs/{run_id}/report").json()["decisions"]
    assert [(each["item"], each["action"]) for each in decisions[:3]] == [
        (first, "accept"),
        (second, "drop"),
        (third, "send_back"),
    ]
    assert "Say it as the source does" in json.dumps(script.of("revise")[0].prompt)


def test_a_verified_sentence_is_edited_against_a_rule_only_with_a_reason_and_a_source_is_added(page, http):
    run_id = finish(http)
    page.goto(f"/runs/{run_id}/text")
    with page.expect_event("load"):
        page.get_by_role("link", name="costs $41").click()
    page.keyboard.press("e")
    wording = page.get_by_label("New wording")
    wording.fill("The Team plan costs $45 per month.")
    page.keyboard.press("Enter")

    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"\$45.*Give a reason"))
    page.get_by_label("Override the figure rule").check()
    expect(wording).to_have_value("The Team plan costs $45 per month.")
    page.get_by_role("textbox", name="Reason").fill("The price rose today")
    arrive(page, "Enter")
    expect(page.locator(".sentence.accepted")).to_contain_text("$45")
    page.get_by_role("link", name="Revisions").click()
    expect(page.locator(".change")).to_contain_text(re.compile(r"\$41\$45.*rose today.*Overrode", re.DOTALL))

    rested(http, run_id)
    page.get_by_role("link", name="Sources").click()
    page.get_by_label("Files").set_input_files(file({"name": "más.md", "text": "Support answers by email."}))
    page.get_by_role("button", name="Add and check").click()
    expect(page.locator(".activity")).to_contain_text("added sources")
    page.get_by_role("link", name="Sources").click()
    expect(page.locator("#sources")).to_contain_text("más.md")


def test_a_plan_is_edited_and_a_run_that_meets_its_cap_is_given_more_and_cancelled(page, http):
    run_id = finish(http, question=unique_question(), engine="claude", approve_plan=True, budget_usd="0.001")
    page.goto(f"/runs/{run_id}")
    page.get_by_role("link", name="Read the plan").click()
    page.get_by_label("Title").first.fill("The price")
    page.get_by_label("More questions").first.fill("Is there a trial?\nIs there a discount?")
    page.get_by_role("button", name="Approve and start").click()

    expect(page.locator("#standing")).to_contain_text("used up")
    [part] = http.get(f"/api/runs/{run_id}/plan").json()["parts"]
    assert part["title"] == "The price"
    assert [(each["id"], each["required"]) for each in part["questions"]] == [
        ("p1.q1", True),
        ("p1.q2", False),
        ("p1.q3", False),
    ]

    page.get_by_label("Total budget").fill("0.02")
    arrive(page, "Enter")
    expect(page.locator("#standing")).to_contain_text("$0.02 is used up")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Cancel the run").click()
    expect(status(page)).to_have_text("Cancelled")


def test_a_refused_form_keeps_its_text_and_files(page):
    page.goto("/new")
    page.locator("[name=question]").fill("What does it cost?")
    page.get_by_label("Files").set_input_files(file(OLD))
    page.get_by_role("textbox", name="Links").fill("prices.md")
    page.get_by_role("button", name="Start the research").click()

    expect(page.get_by_role("alert")).to_contain_text("must start with http")
    expect(page.locator("[name=question]")).to_have_value("What does it cost?")
    expect(page.get_by_label("Files")).to_have_value(re.compile("prices.md"))


def test_users_text_stays_text_and_every_page_fits_a_phone_without_javascript(browser, stack, http):
    markup = "</textarea><x-mark onclick='1'>{{ 7*7 }}\u202e" + "W" * 90
    sources = [{"name": f"{markup}{each['name']}", "text": each["text"]} for each in (OLD, NEW)]
    sources.append({"name": markup, "unreadable": markup})
    run_id = finish(http, question=f"What does the Team plan cost? {markup}", sources=sources)
    waiting = finish(http, question=markup, approve_plan=True)
    paths = ["/", "/new", f"/runs/{waiting}/plan", f"/runs/{run_id}/text?claim=p1.c2"]

    with signed_in(browser, stack, java_script_enabled=False, viewport={"width": 360, "height": 700}) as page:
        for path in [*paths, *(f"/runs/{run_id}{tab}" for tab in TABS)]:
            answer = page.goto(path)
            assert answer.status == 200 and "\u202e" not in answer.text(), path
            assert page.locator("x-mark").count() == 0, path
            assert path == "/new" or "<x-mark onclick='1'>{{ 7*7 }}" in page.inner_text("body"), path
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        page.goto(f"/runs/{waiting}/plan")
        page.get_by_role("button", name="Approve and start").click()
        expect(page.locator(".activity")).to_contain_text("resumed it")


def test_a_page_on_another_port_cannot_make_a_signed_in_browser_cancel_a_run(page, http):
    run_id = finish(http, approve_plan=True)
    form = f'<form method="post" action="{http.base_url}/runs/{run_id}/cancel"><button>Go</button></form>'

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{form}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.get_by_role("button").click()
        expect(page.get_by_role("alert")).to_contain_text("did not come from the review desk")
        server.shutdown()

    assert http.get(f"/api/runs/{run_id}").json()["status"] == "paused"


def test_a_browser_without_the_link_is_asked_for_the_token_and_then_gets_the_page_it_wanted(page, stack):
    page.context.clear_cookies()
    page.goto("/new")
    page.get_by_label("Token").fill(f" {link_in(stack.process)[1]} ")
    arrive(page, "Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text("New report")
    assert page.url.endswith("/new")
