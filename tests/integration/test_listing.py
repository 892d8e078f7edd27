"""The list of runs: on the desk, in the API and on the command line."""

import uuid

import pytest

from tests.integration import test_gateway_desk as desk
from tests.integration.test_gateway_api import NEW, OLD, finish
from tests.integration.test_gateway_desk import arrive, expect, signed_in

pytestmark, browser, http = desk.pytestmark, desk.browser, desk.http

WORD = "z" + uuid.uuid4().hex.translate(str.maketrans("0123456789", "ghijklmnop"))


@pytest.fixture(scope="module")
def runs(http):
    """Oldest first."""
    asked = {"question": f"What does the Team plan cost? {WORD}"}
    disputed = finish(http, sources=[OLD, NEW], **asked)
    return disputed, finish(http, approve_plan=True, **asked), finish(http, id=f"{WORD}-plain")


def test_the_desk_leads_with_what_needs_a_person_and_filters_by_keyboard(browser, stack, runs):
    with signed_in(browser, stack, viewport={"width": 360, "height": 700}) as page:
        page.get_by_label("Search").fill(WORD.upper())
        arrive(page, "Enter")
        links = page.locator(".runs a").evaluate_all("all => all.map(each => each.pathname)")
        assert links == [f"/runs/{runs[1]}/plan", f"/runs/{runs[0]}/review", f"/runs/{runs[2]}"]
        tabs = page.get_by_role("navigation", name="Status").get_by_role("link")
        expect(tabs).to_have_text(["All 3", "Needs review 1", "Paused 1", "Finished 1"])
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        tabs.last.focus()
        arrive(page, "Enter")
        expect(page.locator("#found")).to_contain_text("1 to 1 of 1 report")

        page.get_by_label("Search").fill("<x-mark>")
        arrive(page, "Enter")
        expect(page.locator("#found")).to_contain_text("No report matches")
        assert not page.locator("x-mark").count()


def test_the_api_filters_and_counts_before_it_pages(http, runs):
    answer = http.get("/api/runs", params={"q": WORD, "status": ["paused", "needs_review"], "limit": 1})

    assert [each["run_id"] for each in answer.json()] == [runs[1]] and answer.headers["X-Total-Count"] == "2"
    assert http.get("/api/runs", params={"status": "done"}).status_code == 422


def test_the_command_has_the_same_filter(stack, runs):
    found = stack.json("runs", "--search", WORD, "--status", "needs_review")

    assert [each["run_id"] for each in found] == [runs[0]]
