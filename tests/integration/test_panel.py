"""The grammar, style and seo domains beside the fact check."""

import asyncio
import json

import pytest

from tests import fake_model as model
from tests.integration.conftest import PRICES, texts
from tests.workspace import until

PANEL = {"pipeline": "panel"}


def objecting(words, severity="major"):
    def judge(call):
        found = [key for key, text in model.open_to_panel(call.prompt).items() if words in text]
        issues = [
            {"claim": key, "severity": severity, "problem": f"Not “{words}”.", "fix": "Reword."}
            for key in found
        ]
        return {"issues": issues, "status": "fail" if issues and severity != "minor" else "pass"}

    return judge


def rewording(old, new):
    def revise(call):
        return {"result": json.loads(json.dumps(model.revise(call.prompt)).replace(old, new))}

    return revise


async def test_grammar_and_style_read_only_text_whose_facts_have_passed(research):
    def write(call):
        return json.loads(
            json.dumps(model.write(call.prompt)).replace("$41", "$47").replace("includes", "include")
        )

    def revise(call):
        signpost = {"text": "Next comes the build service.", "kind": "prose"}
        insert = {"op": "insert", "target": "p1.c2", "sentences": [signpost]}
        inserts = [insert] if "seo" in call.prompt["how_to_fix"] else []
        return {"result": {"edits": [*model.revise(call.prompt)["edits"], *inserts]}}

    run = await research(
        {**PANEL, "keywords": ["build service"]}, write=write, revise=revise, grammar=objecting("include ")
    )

    verdicts = [each.verdict for each in run.of("verdict.reached")]
    assert [{issue.domain for issue in each.issues} for each in verdicts] == [
        {"facts", "seo"},
        set(),
    ]
    assert len(run.script.of("grammar")) == len(run.script.of("style")) == 1
    assert not any("$47" in call.text for call in (*run.script.of("grammar"), *run.script.of("style")))
    assert (run.report.status, run.report.suggestions) == ("verified", ())


async def test_a_style_judge_that_never_passes_leaves_suggestions_and_each_rewording_is_fact_checked(
    research,
):
    run = await research(
        {**PANEL, "voice": "Never mention email."},
        style=objecting("email"),
        revise=rewording("answers", "replies"),
    )

    assert run.script.of("style")[0].prompt["voice"] == "Never mention email."
    assert [len(run.script.of(role)) for role in ("style", "seo")] == [3, 0]
    assert texts(run.script.of("judge")[1]) == ["Support replies by email."]
    assert run.report.status == "verified" and [each.claims for each in run.report.suggestions] == [
        ("p1.c4",)
    ]


async def test_a_pass_with_a_major_issue_is_synthetic_and_only_that_domain_checks_again(research):
    answers = iter(
        [{"issues": [{"claim": "p1.c2", "severity": "major", "problem": "Bad."}], "status": "pass"}]
    )

    run = await research(PANEL, grammar=lambda call: next(answers, None))

    assert [each.domains for each in run.of("check.repeated")] == [("grammar",)]
    assert [len(run.script.of(role)) for role in ("grammar", "style", "judge", "revise")] == [2, 1, 1, 0]


async def test_minor_points_of_style_are_fixed_and_fact_checked_without_a_person(research):
    run = await research(
        PANEL, style=objecting("The Team", "minor"), revise=rewording("The Team", "That Team")
    )

    assert (run.report.status, run.report.suggestions) == ("verified", ())
    assert [claim.status for claim in run.report.claims if "That Team" in claim.text] == ["supported"] * 2
    assert len(run.of("verdict.reached")) == 1 and "That Team" in run.script.of("judge")[-1].text


async def test_suggestions_are_accepted_in_bulk(research, stack, settle):
    answers = iter([lambda call: {"result": {"edits": []}}, rewording("The Team", "That Team")])
    run = await research(PANEL, style=objecting("The Team", "minor"), revise=lambda call: next(answers)(call))
    assert (run.report.status, len(run.report.suggestions)) == ("verified", 2)

    result = await asyncio.to_thread(stack.run, "review", run.id, "--accept-suggestions")

    after = await settle(run.id)
    assert result.returncode == 0 and after.report.suggestions == ()
    assert [claim.status for claim in after.report.claims if "That Team" in claim.text] == ["supported"] * 2


@pytest.mark.system
def test_a_checker_can_serve_one_domain_and_another_takes_a_domain_that_is_defined_later(workspace, api):
    (workspace.folder / "own" / "domains").mkdir(parents=True)
    workspace.env["COPYDESK_PIPELINES_DIR"] = "own"
    script = api.script("What is in the Team plan?")
    workspace.up("--checkers", "0")
    facts = workspace.start("serve", "checker", "--domain", "facts")
    until(lambda: "service.ready" in facts.output())
    (workspace.folder / "own" / "late.yaml").write_text("extends: brief\ndomains: [facts, tone]\n")
    (workspace.folder / "own" / "domains" / "tone.yaml").write_text(
        "description: Tone.\nrevision: Be kind.\n"
    )
    (workspace.folder / "prices.md").write_text(PRICES)

    run = workspace.start("run", "What is in the Team plan?", "--pipeline", "late", "--source", "prices.md")
    until(lambda: "task.finished" in facts.output())
    assert not script.of("tone")
    workspace.start("serve", "checker", COPYDESK_PIPELINES_DIR="")

    assert run.wait() == 0 and len(script.of("tone")) == 1
