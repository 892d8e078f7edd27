"""False claims test the judge on every run."""

import json

import pytest

from copydesk.contracts.request import ResearchRequest
from copydesk.report import files
from tests import fake_model as model
from tests import rendered
from tests.in_process import whole_stack
from tests.integration.conftest import PRICES, writing

PAGE = (
    f"{PRICES} Backups are encrypted at rest. The Team plan does not include a sandbox. "
    "Builds may be slower at night. Revenue increased by 12% in the last year."
)
ONE_FACT = writing({"text": "The Team plan costs $41 per month.", "cites": ["P1"]})


def planted(call):
    return [claim for claim in call.prompt["claims"] if model.twisted(call.prompt, claim)]


def passing(how_many):
    """A judge that lets so many of the false claims through."""

    def judge(call):
        missed = [claim["id"] for claim in planted(call)[:how_many]]
        rulings = [
            {"id": r["id"], "verdict": "pass"} if r["id"] in missed else r
            for r in model.judge(call.prompt)["rulings"]
        ]
        return model.result(call, {"rulings": rulings})

    return judge


async def test_a_judge_that_passes_everything_verifies_nothing(research):
    draft = writing({"text": "The Team plan comes with a dedicated engineer.", "cites": ["P1"]})

    run = await research(write=draft, judge=passing(99))

    assert run.report.status == "needs_review" and {each.status for each in run.report.claims} == {
        "unchecked"
    }
    assert [[i.synthetic for i in each.verdict.issues] for each in run.of("verdict.reached")] == [[True]] * 3
    assert "false claims that were planted" in run.report.review[0].problem and not run.script.of("revise")


@pytest.mark.parametrize(("missed", "status"), [(0, "verified"), (1, "verified"), (2, "needs_review")])
async def test_a_judge_fails_when_it_passes_half(research, missed, status):
    run = await research({"sources": [{"text": PAGE}]}, write=ONE_FACT, judge=passing(missed))

    checks = len(run.script.of("judge"))
    assert run.report.status == status
    said = f"it caught {checks * (4 - missed)} of {checks * 4}."
    assert said in files.render(run.report, "md").decode()


async def test_false_claims_look_like_the_others_and_reach_nobody_else(research):
    def judge(call):
        form = model.judge(call.prompt, lambda claim: claim["text"].endswith("$41 per month."))
        gossip = " ".join(f"It clashes with {each['id']}. See “{each['text']}”" for each in planted(call))
        for ruling in form["rulings"]:
            ruling["problem"] = f"It is overstated. {gossip}"
        return model.result(call, form)

    run = await research({"sources": [{"text": PAGE}]}, write=ONE_FACT, judge=judge)

    [call] = run.script.of("judge")
    false, [heading, real] = planted(call), model.drafted(call.prompt)
    assert len(false) == 4 and not any("may" in each["text"] or "$41" in each["text"] for each in false)
    assert all(each.keys() - {"doubtful"} == real.keys() - {"doubtful"} for each in false)
    assert [each["id"] for each in call.prompt["claims"]] == [f"claim-{n}" for n in range(1, 7)]
    assert not {each["id"] for each in false} & {
        key for each in (heading, real) for key in each.get("after", [])
    }
    elsewhere = [each.text for each in run.script.of("revise")] + [
        each.model_dump_json() for each in run.events
    ]
    assert not any(each["text"][:-1] in text for each in false for text in elsewhere)
    assert run.report.review[0].problem == "It is overstated."


async def test_a_report_says_when_no_false_claim_could_be_made(research):
    run = await research({"sources": [{"text": "The Team plan may cost about $41 per month."}]})

    assert run.report.status == "verified" and not planted(run.script.of("judge")[0])
    assert "no false claim could be made" in files.render(run.report, "md").decode()


async def test_with_the_test_off_every_form_of_the_report_says_so(workspace, api):
    workspace.env["COPYDESK_TEST_JUDGE"] = "false"
    script = api.script("What does the Team plan cost, untested?")
    with whole_stack(workspace, api):
        async with workspace.connect() as client:
            request = ResearchRequest(
                question="What does the Team plan cost, untested?", pipeline="brief", sources=[{"text": PAGE}]
            )
            report = await client.report((await client.wait(await client.submit(request))).run_id)

    assert report.status == "verified" and not planted(script.of("judge")[0])
    for publish in (False, True):
        for name in ("md", "html", "pdf", "docx"):
            text = rendered.read(f"report.{name}", files.render(report, name, publish=publish)).text
            assert "The judge was not tested" in " ".join(text.split())
    assert json.loads(files.render(report, "json"))["judge_test"]["off"]
    assert json.loads(files.render(report, "json", publish=True))["judge_tested"] is False


async def test_a_judge_that_is_shown_only_a_table_is_tested_on_its_rows(research):
    table = "| | 2031 | 2030 |\n|---|---|---|\n| Team plan cost | $41 | $35 |"
    draft = writing({"text": "The Team plan cost $41 in 2031.", "cites": ["P1"]})

    run = await research({"sources": [{"name": "prices.md", "text": table}]}, write=draft)

    tested = run.report.judge_test
    assert (run.report.status, tested.planted, tested.caught) == ("verified", 2, 2)
