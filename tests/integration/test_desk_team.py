"""Where the desk's features meet: roles with forms, citing with gaps and colleagues, evidence on a phone."""

import re

import pytest

from tests.integration import test_gateway_desk as desk
from tests.integration.test_desk_tools import PHONE, SUPPORT, check, evidence_of, press
from tests.integration.test_gateway_api import NEW, OLD, finish, rested
from tests.integration.test_gateway_desk import arrive, expect, file, signed_in, status
from tests.integration.test_roles import issue

pytestmark, browser, http = desk.pytestmark, desk.browser, desk.http

UNANSWERED = "What does the Team plan cost? Who picks up complaints?"


@pytest.fixture(scope="module")
def tokens(stack):
    return {role: issue(stack, f"The {role}", role) for role in ("reader", "reviewer")}


@pytest.fixture
def reviewer(browser, stack, tokens):
    with signed_in(browser, stack, viewport=PHONE) as page:
        page.goto(f"/?token={tokens['reviewer']}")
        yield page


def cite(page, words):
    page.locator(".action[open]").get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    press(page, page.get_by_role("checkbox", name=words), "Space")


def test_a_gap_is_answered_from_its_item_with_a_passage_and_undo_opens_it_again(reviewer, http):
    run_id = finish(http, question=UNANSWERED, sources=[OLD, SUPPORT])
    reviewer.goto(f"/runs/{run_id}/review")
    reviewer.keyboard.press("e")
    reviewer.keyboard.type("Support answers by email within 4 hours.")
    reviewer.keyboard.press("Enter")
    expect(reviewer.get_by_role("alert")).to_contain_text("needs its evidence")

    cite(reviewer, "within 4 hours")
    arrive(reviewer, "Enter")

    expect(status(reviewer)).to_have_text("Quoted")
    assert "Nothing was found" not in http.get(f"/api/runs/{run_id}/report.md?publish=true").text
    reviewer.keyboard.press("u")
    arrive(reviewer, "Enter")
    expect(reviewer.locator(".item h2")).to_contain_text("Gap")


def test_a_ticked_passage_stays_with_the_edit_until_its_author_signs_out(reviewer, http, tokens):
    address = f"/runs/{finish(http, sources=[OLD, SUPPORT])}/text?claim=p1.c2"
    reviewer.goto(address)
    reviewer.keyboard.press("e")
    cite(reviewer, "within 4 hours")

    reviewer.reload()
    reviewer.keyboard.press("e")
    expect(reviewer.get_by_role("checkbox", name="within 4 hours")).to_be_checked()

    with reviewer.expect_event("load"):
        reviewer.get_by_role("button", name="Sign out").click()
    reviewer.goto(f"{address}&token={tokens['reviewer']}")
    expect(reviewer.locator(".found li")).to_have_count(0)


def test_a_reader_is_asked_to_do_nothing(reviewer, http, tokens):
    waiting, gap = finish(http, approve_plan=True), finish(http, question=UNANSWERED)
    reviewer.goto(f"/?token={tokens['reader']}")

    for address in (f"/runs/{waiting}", f"/runs/{gap}", f"/runs/{gap}/review"):
        reviewer.goto(address)
        assert not re.search("for you|you approve|Start the|add that", reviewer.locator("main").inner_text())


def test_a_reviewer_starts_an_admins_run_again_within_their_own_limit(reviewer, http):
    run_id = finish(http, approve_plan=True, budget_usd=500)
    http.post(f"/api/runs/{run_id}/cancel", json={})

    for address in (f"/runs/{finish(http)}/refresh", "/check", f"/new?again={run_id}"):
        reviewer.goto(address)
        expect(reviewer.get_by_label("Only an admin can give it more")).to_have_value("")
    expect(reviewer.locator("[name=pipeline][value=ask]")).to_have_count(0)
    press(reviewer, reviewer.get_by_role("button", name="Start the research"))
    expect(reviewer.locator("#standing")).to_contain_text("The plan waits for you")


def test_a_late_approval_says_who_was_first_and_a_late_pause_speaks_plainly(reviewer, http):
    run_id = finish(http, approve_plan=True, sources=[OLD, NEW])
    reviewer.goto(f"/runs/{run_id}/plan")
    reviewer.get_by_label("Goal").first.fill("Mine")
    http.post(f"/api/runs/{run_id}/resume", json={"by": "Ben"})
    rested(http, run_id)

    press(reviewer, reviewer.get_by_role("button", name="Approve and start"))

    expect(reviewer.get_by_role("alert")).to_contain_text("Ben has already approved the plan")
    assert "finished, and needs review" in http.post(f"/runs/{run_id}/pause").json()["detail"]


def test_a_check_takes_its_language_by_name(reviewer, http):
    reviewer.goto("/check")
    reviewer.locator("[name=document]").set_input_files(file({**NEW, "name": "memo.md"}))
    reviewer.get_by_label("Files").set_input_files(file(OLD))
    reviewer.get_by_role("radio", name="Extractive").check()
    reviewer.get_by_label("Language").fill("German")
    arrive(reviewer, "Enter")

    expect(reviewer.locator(".proof")).to_have_attribute("lang", "de")


def test_an_answers_own_run_leads_back_to_its_report(reviewer, http):
    run_id = finish(http)
    asked = http.post(f"/api/runs/{run_id}/ask", json={"question": "Who is the zookeeper?"}).json()
    reviewer.goto(f"/runs/{asked['run_id']}")
    expect(reviewer.get_by_role("link", name="Start again")).to_have_count(0)

    press(reviewer, reviewer.get_by_role("link", name="The report that it was asked of"))

    expect(reviewer.locator(".answer")).to_contain_text("zookeeper")


def test_a_conflict_says_where_each_sentence_stands_and_none_of_its_parts_is_settled(reviewer, http):
    text = "{0} is a queue designed for teams.\n\nThe {0} price is {1} per month."
    prices = [("Larkspur", "$49"), ("Larkspur", "$59"), ("Quillon", "$900")]
    sources = [{"name": f"{name}{price[1:]}.md", "text": text.format(name, price)} for name, price in prices]
    asked = {"subjects": ["Larkspur", "Quillon"], "dimensions": ["price"], "sources": sources}
    run_id = finish(http, question="Larkspur or Quillon?", pipeline="tech-comparison", **asked)

    reviewer.goto(f"/runs/{run_id}")
    expect(reviewer.locator(".tracks li", has_text="Summary")).to_contain_text("Needs review")
    reviewer.goto(f"/runs/{run_id}/review")
    expect(reviewer.locator(".where").last).to_have_text(re.compile(r"Sentence \d, in Summary"))


def test_a_cell_deep_in_a_wide_table_is_shown_with_its_row_and_its_column(reviewer, http):
    years = range(2018, 2025)
    rows = [f"Depot {row}," + ",".join(str(row * 10_000 + year) for year in years) for row in range(1, 80)]
    table = {"name": "sales.csv", "text": "\n".join([f"Place,{','.join(map(str, years))}", *rows])}
    claim = "Depot 50 had 502024 in 2024."
    run_id = check(http, claim, table)

    reviewer.goto(f"/runs/{run_id}/evidence/{evidence_of(http, run_id)}?claim={claim}#cited")

    for each in (".cited mark", ".cited th", ".grid thead th:last-child"):
        expect(reviewer.locator(each)).to_be_in_viewport(ratio=0.9)
