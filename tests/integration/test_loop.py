"""The write and check loop, through the running services and the real SDK."""

import json

import pytest

from tests import fake_model as model
from tests.fake_api import REFUSAL, Prose, Truncated
from tests.integration.conftest import judging, texts, writing


def planting(wrong, right="$41"):
    return lambda call: json.loads(json.dumps(model.write(call.prompt)).replace(right, wrong))


@pytest.mark.sdk
async def test_a_wrong_figure_fails_a_rule_and_only_that_claim_is_revised(research):
    run = await research(write=planting("$47"))

    first, second = (each.verdict for each in run.of("verdict.reached"))
    [issue] = first.issues
    assert (issue.rule, issue.claim_id, first.status) == ("figure", "p1.c2", "fail")
    assert "$47" in issue.problem and "$41" in issue.problem
    assert [each.changed for each in run.of("draft.revised")] == [("p1.c2",)]
    assert (second.attempt, second.status, run.report.status) == (2, "pass", "verified")
    assert texts(run.script.of("judge")[1]) == [each.text for each in run.report.claims[1:]]
    claim = run.claim("$41")
    assert claim.checked_by == ("rules", "judge") and "$41" in claim.citations[0].quote
    assert run.report.cost_usd == run.script.bill > 0


async def test_a_judge_that_never_passes_gets_three_drafts_and_the_editor_only_the_latest_issues(research):
    rounds = iter(["first", "second", "third"])

    def judge(call):
        name = next(rounds, "mended")
        found = {"$41": ("major", f"{name} objection"), "1,200": ("minor", f"{name} quibble")}
        rulings = {each["id"]: each for each in model.judge(call.prompt)["rulings"]}
        for claim in model.drafted(call.prompt):
            for verdict, problem in (said for figure, said in found.items() if figure in claim["text"]):
                rulings[claim["id"]] |= {"verdict": verdict, "problem": problem}
        return {"result": {"rulings": [*rulings.values()]}}

    def revise(call):
        claims = model.draft(call.prompt)
        edits = [
            {"op": "replace", "target": key, "sentences": [{"text": f"Yes, {claims[key]}", "cites": ["P1"]}]}
            for key in (issue["claim"] for issue in call.prompt["issues"])
        ]
        return {"result": {"edits": edits}}

    run = await research(judge=judge, revise=revise)

    assert (len(run.script.of("write")), len(run.of("draft.revised")), len(run.of("check.finished"))) == (
        1,
        2,
        3,
    )
    second, last = (
        [issue["problem"] for issue in call.prompt["issues"]] for call in run.script.of("revise")[:2]
    )
    assert (second, last) == (["first objection", "first quibble"], ["second objection"])
    assert "first objection" not in run.script.of("revise")[1].raw.decode()
    assert run.report.status == "needs_review"
    assert [(item.kind, item.claims, len(item.tries)) for item in run.report.review] == [
        ("unsupported", ("p1.c2",), 3)
    ]


@pytest.mark.sdk
async def test_the_judge_is_another_model_and_sees_none_of_the_editors_work(research):
    def researcher(call):
        form = model.research(call.prompt)
        form["answers"][0]["findings"][0]["text"] = "PRIVATE-REASONING"
        return {"result": form}

    run = await research(
        research=researcher, write=writing({"text": "The Team plan costs $41 per month.", "cites": ["P1"]})
    )

    [writer], [judge] = run.script.of("write"), run.script.of("judge")
    assert "PRIVATE-REASONING" in writer.text and "PRIVATE-REASONING" not in judge.raw.decode()
    assert judge.model != writer.model
    assert [each["role"] for each in judge.body["messages"]].count("assistant") == 0
    assert [tool["name"] for call in run.script.calls for tool in call.body["tools"]] == [
        "StructuredOutput"
    ] * 3


async def test_an_edit_to_a_claim_that_was_not_flagged_is_refused(research):
    def revise(call):
        form = model.revise(call.prompt)
        return {"result": {"edits": [*form["edits"], {"op": "delete", "target": "p1.c3", "sentences": []}]}}

    run = await research(write=planting("$47"), revise=revise)

    assert run.of("draft.revised")[0].refused == ("delete p1.c3: not flagged",)
    assert run.claim("1,200").status == "supported"


@pytest.mark.parametrize(
    "answer",
    [
        Prose("No criterion is satisfied"),
        REFUSAL,
        Truncated(),
        {"result": {"rulings": [{"id": "p1.c1", "verdict": "pass"}]}},
    ],
    ids=["prose", "refusal", "truncated", "incomplete"],
)
@pytest.mark.sdk
async def test_an_unusable_judgement_is_a_synthetic_fail_and_the_same_draft_is_checked_again(
    research, answer
):
    answers = iter([answer, answer])

    run = await research(judge=lambda call: next(answers, None))

    first, second = (each.verdict for each in run.of("verdict.reached"))
    assert first.status == "fail" and [issue.synthetic for issue in first.issues] == [True]
    assert (second.attempt, second.status) == (2, "pass")
    assert [call.role for call in run.script.calls] == ["research", "write", *["judge"] * 3]


async def test_claims_that_no_judge_ever_ruled_on_stay_unchecked(research):
    run = await research(judge=Prose("Looks fine to me."))

    assert len(run.script.of("judge")) == 6
    assert run.report.status == "needs_review"
    assert {claim.status for claim in run.report.claims} == {"unchecked"}


async def test_an_invented_passage_or_url_fails_a_rule_and_reaches_no_reference(research):
    draft = writing(
        {"text": "The Team plan costs $41 per month.", "cites": ["P1"]},
        {"text": "The plan is popular.", "cites": ["P99"]},
        {"text": "Prices are at https://made-up.example/prices today.", "cites": ["P1"]},
    )

    run = await research(write=draft, revise={"result": {"edits": []}})

    assert {(i.claim_id, i.rule) for i in run.of("verdict.reached")[-1].verdict.issues} == {
        ("p1.c3", "citation"),
        ("p1.c4", "url"),
    }
    assert run.claim("popular").citations == ()
    assert [source.uri for source in run.report.sources] == ["prices.md"]


async def test_an_editor_cannot_pass_by_deleting_or_relabelling_its_facts(research):
    edits = [{"op": "replace", "target": "p1.c2", "sentences": [{"text": "It costs $47.", "kind": "prose"}]}]
    answers = iter([edits, [{"op": "delete", "target": "p1.c2", "sentences": []}]])

    run = await research(
        write=writing({"text": "The Team plan costs $47 per month.", "cites": ["P1"]}),
        revise=lambda call: {"result": {"edits": next(answers)}},
    )

    rules = [{issue.rule for issue in each.verdict.issues} for each in run.of("verdict.reached")]
    assert rules == [{"figure"}, {"figure", "coverage"}, {"coverage"}]
    assert [item.kind for item in run.report.review] == ["gap"]


async def test_an_analysis_may_compute_and_is_in_doubt_while_its_fact_is(research):
    draft = writing(
        {"text": "The Team plan costs $41 per month.", "cites": ["P1"], "label": "price"},
        {
            "text": "A year comes to $492.",
            "kind": "analysis",
            "rests_on": ["price"],
            "calculations": ["41 * 12"],
        },
        {"text": "That is below Contoso's price.", "kind": "analysis", "rests_on": ["price"]},
    )

    run = await research(
        write=draft,
        revise={"result": {"edits": []}},
        judge=judging(lambda claim: "$41" in claim["text"] or "Contoso" in claim["text"]),
    )

    assert [claim.status for claim in run.report.claims[1:]] == ["unsupported", "unchecked", "unsupported"]
    assert run.claim("$492").checked_by == ("rules", "judge")
    assert {item.claims for item in run.report.review} == {
        (run.claim(each).id,) for each in ("$41", "Contoso")
    }


async def test_a_finding_that_quotes_one_passage_and_names_another_gets_its_own(research):
    def miscited(call):
        [other] = [key for key, text in model.passages(call.prompt).items() if "$41" not in text]
        finding = {"text": f"{other}: The Team plan costs $41 per month.", "cites": [other]}
        return {"result": {"answers": [{"question": "p1.q1", "findings": [finding], "confidence": "high"}]}}

    text = "The Team plan costs $41 per month.\n\nThe Team plan is popular."
    run = await research({"sources": [{"text": text}]}, research=miscited)

    assert [each.verdict.status for each in run.of("verdict.reached")] == ["pass"]
    assert run.report.claims[1].text == run.report.claims[1].citations[0].quote


async def test_a_reviser_is_shown_the_passage_that_a_miscited_claim_needs(research):
    def write(call):
        return writing(
            {"text": "Refunds need 10 days.", "cites": ["P1"]}, {"text": "It costs $41.", "cites": ["P1"]}
        )

    run = await research(
        {"sources": [{"text": "The Team plan costs $41.\n\nRefunds take 10 days.\n\nReturns take 10 days."}]},
        write=write,
    )

    reviser = run.script.of("revise")[0]
    assert "Refunds take 10 days." in model.passages(reviser.prompt).values()
    assert "You are writing the whole brief" not in reviser.system


async def test_a_finding_that_is_only_ids_is_sent_back(research):
    def ids_at_first(call):
        if "your_last_answer_was_rejected" not in call.prompt:
            finding = {"text": "P1, P2, P3", "cites": ["P1"]}
            return {
                "result": {"answers": [{"question": "p1.q1", "findings": [finding], "confidence": "high"}]}
            }
        return None

    run = await research(research=ids_at_first)

    assert "not its id" in run.script.of("research")[1].prompt["your_last_answer_was_rejected"]


async def test_a_copied_finding_loses_the_citations_that_have_nothing_to_do_with_it(research):
    texts = ["The Team plan costs $41.", "Each Team plan costs $41 a month.", "Team refunds take ten days."]

    def cite_all(call):
        finding = {"text": texts[0], "cites": list(model.passages(call.prompt))}
        assert len(finding["cites"]) == 3
        return {"result": {"answers": [{"question": "p1.q1", "findings": [finding], "confidence": "high"}]}}

    run = await research({"sources": [{"text": each} for each in texts]}, research=cite_all)

    assert sorted(model.passages(run.script.of("write")[0].prompt).values()) == sorted(texts[:2])


@pytest.mark.parametrize("text", ["$41 per month", "Findings"])
async def test_a_sentence_that_is_cut_down_to_a_figure_or_label_does_not_pass(research, text):
    cut = {"op": "replace", "target": "p1.c2", "sentences": [{"text": text, "cites": ["P1"]}]}

    run = await research(write=planting("$47"), revise={"result": {"edits": [cut]}})

    assert [issue.rule for issue in run.of("verdict.reached")[-1].verdict.issues] == ["fragment"]
    allowed = run.script.of("revise")[0].prompt["allowed"]
    assert (allowed["target"], allowed["op"]) == (["p1.c2"], ["replace", "delete"])
