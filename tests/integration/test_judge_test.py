"""False claims test the judge on every run."""

import json
import re

import pytest

from copydesk.contracts.request import ResearchRequest
from copydesk.report import files
from copydesk_cli.diagnosis.judge import papers
from tests import fake_model as model
from tests import rendered
from tests.fake_api import Prose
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
    assert all(each.keys() == {*real, "after"} for each in false)
    assert [each["id"] for each in call.prompt["claims"]] == [f"claim-{n}" for n in range(1, 7)]
    # Each follows the one before it, as a further sentence would, and they are not all negations.
    assert [*map(model.ids_before, false)] == [[f"claim-{n}" for n in range(2, end)] for end in range(3, 7)]
    assert {"Builds will be slower at night.", "Revenue decreased by 12% in the last year."} <= {
        each["text"] for each in false
    }
    assert not {each["id"] for each in false} & {
        key for each in (heading, real) for key in model.ids_before(each)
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


KNOWN = {claim.statement.text: claim for paper in papers() for claim in paper}


def doctor(stack, api, fails):
    """Run `doctor --judge` on a judge that fails these of the known claims, and every planted one."""

    def judge(call):
        failed = {"verdict": "major", "problem": "The passage does not say this."}
        wrong = {c["id"] for c in call.prompt["claims"] if c["text"] not in KNOWN or fails(KNOWN[c["text"]])}
        ids = [claim["id"] for claim in call.prompt["claims"]]
        return {"rulings": [{"id": key, **(failed if key in wrong else {"verdict": "pass"})} for key in ids]}

    script = api.script("Check these claims", judge=judge)
    done = stack.run("doctor", "--judge", "--json")
    return done.returncode, {each["found"]: each["level"] for each in json.loads(done.stdout)}, script


def test_the_doctor_grades_a_judge_on_each_kind_of_error_and_no_rule_answers_for_it(stack, api):
    code, found, script = doctor(stack, api, lambda claim: not claim.is_true)

    assert (code, [*found.values()]) == (0, ["ok"] * 6)
    assert (
        f"caught 30 of 30 false claims, and passed 30 of 30 true ones, for ${script.bill:.2f}" in [*found][-1]
    )
    shown = [[KNOWN[c["text"]] for c in call.prompt["claims"] if c["text"] in KNOWN] for call in script.calls]
    assert [len({claim.statement.evidence for claim in paper}) for paper in shown] == [30, 30]


def test_the_doctor_names_the_kind_of_error_that_a_judge_misses(stack, api):
    code, found, _ = doctor(stack, api, lambda claim: not claim.is_true and claim.kind != "a wrong row")

    assert found["On a wrong row, it caught 0 of 6 false claims, and passed 6 of 6 true ones."] == "warning"
    assert code == 1 and re.search("caught 24 of 30.*should catch 90%", [*found][-1])


def test_the_doctor_fails_a_judge_that_fails_everything_or_answers_in_prose(stack, api):
    assert doctor(stack, api, lambda claim: True)[0] == 1

    api.script("Check these claims", judge=Prose("They look fine."))
    done = stack.run("doctor", "--judge")
    assert done.returncode == 1 and "did not rule on every claim" in done.stdout


def test_the_doctor_keeps_to_its_budget(stack, api):
    script = api.script("Check these claims")

    done = stack.run("doctor", "--judge", "--budget", "0.01")

    assert (done.returncode, script.calls) == (1, []) and "budget of $0.01" in done.stdout
