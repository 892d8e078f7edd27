"""Every pipeline through the services, and the stages that give a report its depth."""

import json

import pytest

from copydesk.pipelines import Definitions
from tests import fake_model as model
from tests.workspace import EXAMPLES

VENDORS = {"sources": [{"collection": "vendors"}]}
DOSSIER = {"sources": [{"collection": "dossier"}], "pipeline": "company-ai-adoption"}
PAIR = {**VENDORS, "subjects": ["Larkspur", "Quillon"], "question": "Which job queue plan suits a small team"}
OWN_TESTS = {"audit", "general", "company-ai-adoption"}


@pytest.mark.parametrize("name", sorted({*Definitions().pipeline_files} - {"audit", "company-ai-adoption"}))
async def test_a_pipeline_runs_with_no_model(research, name):
    run = await research({**PAIR, "pipeline": name, "engine": "extractive"})

    facts = [claim for claim in run.report.claims if claim.kind == "fact"]
    assert facts and all(claim.text in claim.citations[0].quote for claim in facts)
    assert {claim.status for claim in run.report.claims} == {"supported"}
    assert {item.kind for item in run.report.review} <= {"gap"} and not run.script.calls


@pytest.mark.parametrize("name", sorted({*Definitions().pipeline_files} - OWN_TESTS - {"tech-comparison"}))
async def test_a_pipeline_runs_with_the_model(research, name):
    run = await research({**PAIR, "subjects": ["Larkspur"], "pipeline": name})

    assert {claim.checked_by for claim in run.report.claims} == {("rules", "judge")}
    assert run.report.status in ("verified", "needs_review")
    assert {item.kind for item in run.report.review} <= {"gap"}
    assert (
        Definitions().pipeline(name).prompt in (run.script.of("author") or run.script.of("write"))[0].system
    )


@pytest.mark.sdk
async def test_a_whole_run_keeps_its_barriers_briefs_every_stage_and_discards_a_bad_polish(research):
    def plan(call):
        asked = [f"{name} {topic}" for name in ("Larkspur", "Quillon") for topic in ("plan costs", "limits")]
        return {"parts": [{"title": each, "goal": each, "questions": [{"text": each}]} for each in asked]}

    def write(call):
        # Within one paragraph, each of two changes would be judged in a context that has the other.
        form = model.write(call.prompt)
        apart = [{"sentences": [each]} for whole in form["paragraphs"] for each in whole["sentences"]]
        return model.result(call, form | {"paragraphs": apart})

    def polish(call):
        texts = model.open_to_panel(call.prompt)
        dull, priced = (
            next(k for k, text in texts.items() if each in text) for each in ("no free plan", "$900")
        )
        wrong = {"id": priced, "text": texts[priced].replace("$900", "$990")}
        return {"changes": [{"id": dull, "text": "Quillon offers only a 14-day trial."}, wrong]}

    request = {
        "pipeline": "general-in-parts",
        "language": "en-GB",
        "audience": "buyers",
        "dimensions": ["cost"],
        "words": 100,
    }
    run = await research({**VENDORS, **request}, plan=plan, write=write, polish=polish)

    assert run.report.status == "verified" and run.of("plan.made")[0].plan.estimate_usd > 0
    stages = [each.stage for each in run.of("task.scheduled") if each.stage not in ("check", "revise")]
    order = ["ingest", "plan", "research", "summarize", "structure", "write", "stitch", "polish"]
    assert stages == sorted(stages, key=order.index) and set(stages) == set(order)
    told = {
        (r["language"], r["audience"], r["report_words"], *r["dimensions"])
        for c in run.script.calls
        for r in [c.prompt["request"]]
    }
    assert told == {("en-GB", "buyers", 100, "cost")}
    second = next(call.prompt for call in run.script.of("write") if call.prompt["part"]["id"] == "p2")
    assert second["previous_part_summary"].startswith("Notes on Larkspur plan costs")
    assert second["next_part_summary"].startswith("Notes on Quillon plan costs")
    [polished] = run.of("polish.applied")
    assert (len(polished.kept), len(polished.discarded)) == (1, 1)
    assert run.claim("offers only").status == run.claim("$900").status == "supported"


async def test_a_product_that_the_sources_miss_is_a_gap_and_its_cells_say_so(research):
    request = {"subjects": ["Larkspur", "Zephyrine"], "pipeline": "tech-comparison", "engine": "extractive"}

    run = await research({**VENDORS, **request, "question": "How do they compare on pricing and limits"})

    [table] = [block for block in run.report.blocks if block.kind == "table"]
    cells = [run.report.claim[each] for each in table.claims]
    assert [cell.text for cell in cells[::3]] == ["Dimension", "Pricing", "Limits"]
    assert all(cell.citations for cell in cells[4::3]) and {cell.text for cell in cells[5::3]} == {
        "Not found"
    }
    assert [(item.kind, "Zephyrine" in item.problem) for item in run.report.review] == [("gap", True)]
    assert all(gap.searches for gap in run.report.gap_details)
    facts = [claim.text for claim in run.report.claims if claim.kind == "fact"]
    assert len(facts) == len(set(facts))


async def test_a_weak_answer_is_researched_again_from_its_next_actions(research):
    weak = {"question": "p1.q1", "findings": [], "confidence": "low", "next_searches": ["monthly Team price"]}
    good = {
        "question": "p1.q1",
        "findings": [{"text": "The Team plan costs $41 per month.", "cites": ["P1"]}],
    }
    answers = iter([weak, {**good, "confidence": "high"}])

    run = await research(research=lambda call: {"result": {"answers": [next(answers)]}})

    assert run.script.of("research")[1].prompt["lookups"][0]["asked"] == "monthly Team price"
    assert run.report.status == "verified" and not run.report.gaps


async def test_a_short_part_is_not_padded(research):
    run = await research({"words": 200})

    assert (run.report.status, run.report.suggestions, run.script.of("revise")) == ("verified", (), [])


async def test_a_part_that_is_too_long_is_sent_back_but_does_not_block(research):
    again = [{"text": "The Team plan costs $41 per month.", "cites": ["P1"]}] * 10

    run = await research({"words": 50}, write={"heading": "Findings", "paragraphs": [{"sentences": again}]})

    assert [[i.rule for i in each.verdict.issues] for each in run.of("verdict.reached")] == [["length"]] * 3
    assert run.report.status == "verified" and "its limit is 50" in run.report.suggestions[0].problem


async def test_chain_polishes_first_checks_once_and_marks_what_fails(research):
    run = await research(
        {"pipeline": "chain"},
        judge=lambda call: {"result": model.judge(call.prompt, lambda c: "$41" in c["text"])},
    )

    assert [call.role for call in run.script.calls] == ["research", "structure", "write", "polish", "judge"]
    assert (run.report.status, run.claim("$41").status) == ("needs_review", "unsupported")


async def test_the_dossier_is_graded_by_its_kinds_of_evidence_with_no_model(research):
    run = await research(
        {**DOSSIER, "question": "Is Halvermoor running AI in production", "engine": "extractive"}
    )

    assert run.report.status == "verified"
    assert {source.kind for source in run.report.sources} == {"press release", "engineering blog", "job post"}
    assert "experimental, on the evidence of the engineering blog" in run.claim("verdict is").text
    assert run.claim("The press release supports").citations
    assert {"filings" in gap or "talks" in gap for gap in run.report.gaps} == {True}


async def test_a_verdict_that_attributes_both_sides_is_a_finding_and_not_a_conflict(research):
    def author(call):
        shown = model.passages(call.prompt)
        sides = [
            next(key for key in shown if words in shown[key]) for words in ("entire network", "41 depots")
        ]
        text = "The release says the entire network and the blog 2 of 41 depots, so it is experimental."
        answers = "".join(f"; answers {key}" for key in call.prompt.get("must_answer", ()))
        return {"result": {"markdown": f"# Halvermoor and AI\n\n{text} [from {', '.join(sides)}{answers}]"}}

    def researcher(call):
        return {"result": model.research(call.prompt, hits=3)}

    run = await research({**DOSSIER, "subjects": ["Halvermoor"]}, research=researcher, author=author)

    kinds = {run.report.source[each.source].kind for each in run.claim("is experimental").citations}
    assert run.report.status == "verified" and kinds == {"press release", "engineering blog"}
    grades = ["in production", "shipped", "experimental", "announced", "withdrawn"]
    assert list(run.script.of("author")[0].prompt["grades"]) == grades


async def test_a_syndicated_copy_counts_once(research):
    release = "The Team plan now costs $41 per month for every customer in every region that we serve."
    sources = [
        {"name": "release.md", "text": release},
        {"name": "wire.md", "text": f"{release}\n\nVia Wire."},
    ]

    run = await research({"sources": sources, "engine": "extractive"})

    assert [bool(source.copy_of) for source in run.report.sources] == [False, True]
    assert {each.source for claim in run.report.claims for each in claim.citations} == {"s1"}


async def test_a_users_own_pipeline_stage_and_domain_run_from_their_files(research):
    run = await research({**VENDORS, "pipeline": "exit-risk", "subjects": ["Larkspur"]})

    assert run.report.status == "verified"
    assert "three objections" in run.script.of("notes")[0].system
    assert list(run.script.of("write")[0].prompt["notes"]) == ["objections"]
    assert "legal reader" in run.script.of("legal")[0].system


def test_the_pipelines_command_lists_shows_and_names_the_wrong_field(workspace):
    (workspace.folder / "bad.yaml").write_text(
        "extends: brief\nparts:\n  - {name: a, title: A, goal: G, questions: []}\n"
    )
    own = {"COPYDESK_PIPELINES_DIR": str(EXAMPLES / "pipelines")}

    (workspace.folder / "general.json").write_text(json.dumps({"extends": "general", "words": 500}))
    checked = workspace.run("pipelines", "validate", workspace.folder)

    assert {"exit-risk", "legal", "due-diligence"} <= set(workspace.run("pipelines", **own).stdout.split())
    assert "attempts: 1" in workspace.run("pipelines", "show", "chain").stdout
    assert (checked.returncode, checked.stdout) == (2, "general.json: valid\n")
    assert "bad.yaml: parts.0.questions: " in checked.stderr
