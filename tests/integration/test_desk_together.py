"""Two people at the review desk at once, one of them on a phone. Decisions are made by keyboard."""

import re
import threading
from urllib.parse import urljoin

import pytest

from tests import fake_model as model
from tests.integration import test_gateway_desk as desk
from tests.integration.test_gateway_api import NEW, OLD, finish, rested
from tests.integration.test_gateway_desk import arrive, expect, file, signed_in, status, unique_question
from tests.rendered import read

pytestmark, browser, http = desk.pytestmark, desk.browser, desk.http

PHONE = {"width": 375, "height": 667}
FACTS = [
    f"The Team plan {each}."
    for each in (
        "costs $41 per month",
        "includes 1,200 build minutes",
        "has 5 seats",
        "keeps logs for 30 days",
    )
]


def named(page, name):
    page.context.add_cookies([{"name": "copydesk-name", "value": name, "url": urljoin(page.url, "/")}])
    return page


@pytest.fixture(scope="module")
def ada(browser, stack):
    with signed_in(browser, stack, viewport=PHONE) as page:
        yield named(page, "Ada")


@pytest.fixture(scope="module")
def ben(browser, stack):
    with signed_in(browser, stack) as page:
        yield named(page, "Ben")


def written(api, http, fails=lambda claim: False, **roles):
    """A report of FACTS in two paragraphs, whose editor mends nothing."""
    question = unique_question()
    said = [{"text": each, "cites": ["P1"]} for each in FACTS]
    script = api.script(
        question,
        write={"heading": "Findings", "paragraphs": [{"sentences": said[:2]}, {"sentences": said[2:]}]},
        judge=lambda call: model.result(call, model.judge(call.prompt, fails)),
        revise=lambda call: model.result(call, {"edits": []}),
        **roles,
    )
    sources = [{"name": "plans.md", "text": " ".join(FACTS)}]
    return finish(http, question=question, engine="claude", sources=sources), script


def doubted(api, http):
    """With three items open."""
    return written(api, http, lambda claim: claim["text"] in FACTS[1:])


def report(http, run_id):
    rested(http, run_id)
    return http.get(f"/api/runs/{run_id}/report").json()


def decide(page, key, words=""):
    page.keyboard.press(key)
    page.keyboard.type(words)
    arrive(page, "Enter")


def begin_edit(page, run_id, claim, wording):
    page.goto(f"/runs/{run_id}/text?claim={claim}")
    page.keyboard.press("e")
    page.get_by_label("New wording").fill(wording)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_an_item_that_a_colleague_settles_stays_until_its_reader_moves_on(ada, ben, api, http):
    run_id, _ = doubted(api, http)
    for page in (ada, ben):
        page.goto(f"/runs/{run_id}/review")
    reading = ada.locator(".says").inner_text()

    decide(ben, "a", "Seen in the contract")

    expect(ada.locator("#settled")).to_contain_text(
        re.compile("Ben settled.*Seen in the contract", re.DOTALL)
    )
    expect(ada.locator("#settled")).to_contain_text(reading)
    expect(ada.locator("[data-key=d]")).to_have_count(0)
    assert fits(ada)
    arrive(ada, "j")
    assert ada.locator(".says").inner_text() == ben.locator(".says").inner_text() != reading


def test_a_half_written_reason_outlasts_the_news_that_a_colleague_was_first(ada, ben, api, http):
    run_id, _ = doubted(api, http)
    for page in (ada, ben):
        page.goto(f"/runs/{run_id}/review")
    ada.keyboard.press("d")
    ada.keyboard.type("Not ours to say")

    decide(ben, "a")

    expect(ada.locator("#settled")).to_contain_text("Ben settled")
    ada.keyboard.press("Enter")
    expect(ada.get_by_role("alert")).to_contain_text("already decided by Ben")
    expect(ada.locator(".action[open] [name=reason]")).to_have_value("Not ours to say")
    assert [each["by"] for each in report(http, run_id)["decisions"]] == ["Ben"]


def test_an_edit_waits_out_the_check_of_a_colleagues_edit_elsewhere_in_the_part(ada, ben, api, http):
    run_id, script = written(api, http)
    checked = threading.Event()
    script.roles["judge"] = lambda call: checked.wait(120) and None
    begin_edit(ada, run_id, "p1.c2", "Team is $41 per month.")
    begin_edit(ben, run_id, "p1.c5", "Logs are kept for 30 days.")

    arrive(ben, "Enter")
    ada.keyboard.press("Enter")

    try:
        expect(ada.locator(".action[open]")).to_contain_text("as soon as")
    finally:
        checked.set()
    expect(ada.locator(".sentence.accepted").first).to_contain_text("Team is $41 per month.")
    assert [each["by"] for each in report(http, run_id)["decisions"]] == ["Ben", "Ada"]


def test_an_edit_whose_context_changed_shows_who_changed_what_and_keeps_its_text(ada, ben, api, http):
    run_id, _ = written(api, http)
    mine = "It includes 1,200 build minutes."
    begin_edit(ada, run_id, "p1.c3", mine)
    begin_edit(ben, run_id, "p1.c2", "The Team plan is $41 per month.")
    arrive(ben, "Enter")
    rested(http, run_id)

    ada.keyboard.press("Escape")
    expect(ada.locator(".sentence.accepted")).to_contain_text("plan is $41")
    ada.keyboard.press("e")
    expect(ada.get_by_label("New wording")).to_have_value(mine)
    ada.keyboard.press("Enter")

    expect(ada.get_by_role("alert")).to_contain_text("Ben changed")
    assert [ada.get_by_role("alert").locator(each).inner_text() for each in ("del", "ins")] == ["costs", "is"]
    assert fits(ada)
    arrive(ada, "Enter")
    expect(ada.locator(".sentence[aria-current]")).to_contain_text(mine)


def test_without_javascript_an_overtaken_edit_comes_back_in_a_form(browser, stack, api, http):
    run_id, _ = written(api, http)
    with signed_in(browser, stack, java_script_enabled=False) as page:
        page.goto(f"/runs/{run_id}/text?claim=p1.c2")
        page.locator("summary", has_text="Edit").click()
        page.get_by_label("New wording").fill("Team is $41 per month.")
        theirs = {
            "claim": "p1.c2",
            "action": "edit",
            "text": "<b>Team</b> costs $41 per month.",
            "by": "<i>B",
        }
        http.post(f"/api/runs/{run_id}/review", json=theirs | {"draft": report(http, run_id)["drafts"]["p1"]})
        rested(http, run_id)
        page.get_by_role("button", name="Save the edit").click()

        expect(page.get_by_role("alert")).to_contain_text(re.compile("<i>B changed.*<b>", re.DOTALL))
        page.get_by_role("button", name="Confirm again").click()
        expect(page.locator(".sentence.accepted")).to_contain_text("Team is $41 per month.")


def test_a_send_back_leaves_the_parts_other_items_in_sight_and_in_the_count(ada, api, http):
    run_id, script = doubted(api, http)
    revised = threading.Event()
    script.roles["revise"] = lambda call: revised.wait(120) and model.result(call, {"edits": []})
    ada.goto(f"/runs/{run_id}/review")

    try:
        decide(ada, "b", "Be exact")

        expect(status(ada)).to_have_text("Running")
        expect(ada.locator(".queue li")).to_have_count(2)
        expect(ada.locator(".tabs .count")).to_have_text("2")
        expect(ada.locator(".item")).to_contain_text("being revised")
        assert http.get(f"/api/runs/{run_id}").json()["open_items"] == 2
    finally:
        revised.set()
    expect(ada.locator(".tabs .count")).to_have_text("3")


def test_dropped_sentences_leave_no_empty_heading_and_no_not_found_in_any_format(ben, http):
    text = "{0} is a queue designed for teams.\n\nThe {0} price is {1} per month.\n\n{0} support is by {2}."
    vendors = [("Larkspur", "$49", "email"), ("Quillon", "$900", "phone")]
    sources = [{"name": f"{each[0]}.md", "text": text.format(*each)} for each in vendors]
    asked = {"subjects": ["Larkspur", "Quillon"], "dimensions": ["price", "support"]}
    run_id = finish(
        http, question="Larkspur or Quillon?", pipeline="tech-comparison", sources=sources, **asked
    )
    before = report(http, run_id)
    price = next(each for each in before["claims"] if "$49" in each["text"] and each["part"] != "summary")
    heading = before["claims"][before["claims"].index(price) - 1]
    [cell] = [each["id"] for each in before["claims"] if price["id"] in each["basis"]]

    ben.goto(f"/runs/{run_id}/text?claim={price['id']}")
    decide(ben, "d")

    after = report(http, run_id)
    texts = {each["id"]: each["text"] for each in after["claims"]}
    assert texts[cell] == "—" and heading["id"] not in texts and after["status"] == "verified"
    ben.reload()
    expect(ben.locator(f"a[href$='={heading['id']}']")).to_have_count(0)
    expect(ben.locator("table")).not_to_contain_text("Not found")
    for name in ("md", "html", "pdf", "docx"):
        said = rendered(http, run_id, name)
        assert "Not found" not in said and "removed in review" in said, name
    ben.get_by_role("link", name="Sources").click()
    expect(ben.locator("#sources")).to_contain_text("removed in review")


def rendered(http, run_id, name):
    data = http.get(f"/api/runs/{run_id}/report.{name}").content
    return " ".join(read(f"report.{name}", data).text.split())


def test_the_record_gives_the_sentence_its_fate_the_source_that_won_who_and_why(ada, http, stack):
    run_id = finish(http, sources=[OLD, NEW])
    ada.goto(f"/runs/{run_id}/review")
    first = ada.locator(".sides .passage").first.inner_text()

    decide(ada, "1" if NEW["name"] in first else "2", "Sales confirmed it")

    expect(status(ada)).to_have_text("Quoted")
    records = [ada.locator(".decided").inner_text(), stack.run("review", run_id).stdout]
    for record in (*records, *(rendered(http, run_id, each) for each in ("md", "pdf"))):
        for said in ("Chose blog.md over prices.md", OLD["text"], "Ada", "Sales confirmed it"):
            assert said in " ".join(record.split())
        assert not re.search(r"[0-9a-f]{16}:\d", record)
    assert fits(ada)


def test_an_added_source_brings_in_what_is_new_or_says_why_it_changed_nothing(ada, http):
    run_id = finish(http, question="What do the plans cost?")

    def add(name, text):
        ada.goto(f"/runs/{run_id}/sources")
        ada.get_by_label("Files").set_input_files(file({"name": name, "text": text}))
        with ada.expect_event("load"):
            ada.get_by_role("button", name="Add and check").press("Enter")
        return ada.locator(".addition").first

    addition = add("scale.md", "The Scale plan costs $199 per month.")
    expect(addition).to_contain_text(re.compile("Ada added scale.md"))
    expect(addition.locator("ins")).to_have_text("The Scale plan costs $199 per month.")
    assert [each["status"] for each in report(http, run_id)["claims"] if "$199" in each["text"]] == [
        "supported"
    ]

    expect(add("canteen.md", "Lunch is served at noon.")).to_contain_text(
        re.compile("changed nothing.*none of the report's questions", re.DOTALL)
    )
    expect(add("scale.md", "The Scale plan costs $199 per month.")).to_contain_text("already among")
    assert fits(ada)


def test_a_cell_of_a_long_table_opens_its_panel_beside_it(ada, ben, http):
    rows = [
        f"feature {each}"
        for each in [
            "alpha",
            "bravo",
            "charlie",
            "delta",
            "echo",
            "foxtrot",
            "golf",
            "hotel",
            "india",
            "juliet",
        ]
    ]
    names = ["Larkspur", "Quillon", "Ottermill"]
    sources = [
        {
            "name": f"{name}.md",
            "text": "\n\n".join(f"The {row} of {name} is on." for row in rows),
        }
        for name in names
    ]
    run_id = finish(
        http, question="Which?", pipeline="tech-comparison", sources=sources, subjects=names, dimensions=rows
    )

    for page in (ada, ben):
        page.goto(f"/runs/{run_id}/text")
        page.locator("tr").nth(2).get_by_role("link").last.focus()
        arrive(page, "Enter")

        expect(page.locator(".sentence[aria-current]")).to_be_in_viewport()
        expect(page.locator(".panel .heading")).to_be_in_viewport(ratio=1)
        expect(page.locator(".panel")).to_be_focused()
    assert fits(ada)


def test_undo_brings_back_the_text_its_rulings_and_its_items(ada, api, http):
    run_id, _ = doubted(api, http)
    before = report(http, run_id)
    ada.goto(f"/runs/{run_id}/review")
    dropped = ada.locator(".says").inner_text()
    decide(ada, "d")
    rested(http, run_id)

    decide(ada, "u", "A slip")

    expect(ada.locator(".says")).to_have_text(dropped)
    expect(ada.locator(".decided")).to_contain_text(re.compile("Undone by Ada.*A slip", re.DOTALL))
    after = report(http, run_id)
    assert all(after[key] == before[key] for key in ("claims", "blocks", "review", "status", "decisions"))
    assert fits(ada)


def test_undo_never_takes_back_a_later_decision_that_was_not_seen(ada, ben, api, http):
    run_id, _ = doubted(api, http)
    ada.goto(f"/runs/{run_id}/review")
    decide(ada, "a")
    ada.keyboard.press("u")
    ben.goto(f"/runs/{run_id}/review")
    decide(ben, "a")

    ada.keyboard.press("Enter")

    expect(ada.get_by_role("alert")).to_contain_text("Ben")
    assert [each["by"] for each in report(http, run_id)["decisions"]] == ["Ada", "Ben"]


def test_the_api_and_the_command_line_undo_a_colleagues_decision_only_by_its_id(api, http, stack):
    run_id, _ = doubted(api, http)
    for item in report(http, run_id)["review"][:2]:
        http.post(f"/api/runs/{run_id}/review", json={"item": item["id"], "action": "accept", "by": "Ben"})
    first, second = (each["id"] for each in report(http, run_id)["decisions"])

    unseen = stack.run("review", run_id, "--undo", "--by", "Ada")
    early = http.post(f"/api/runs/{run_id}/undo", json={"decision": first})
    named = http.post(f"/api/runs/{run_id}/undo", json={"decision": second})
    own = stack.run("review", run_id, "--undo", "--by", "Ben")

    assert unseen.returncode == 2 and f"--decision {second}" in " ".join(unseen.stderr.split())
    assert (early.status_code, named.json()["type"], own.returncode) == (409, "review.undone", 3)
    assert len(report(http, run_id)["review"]) == 3
