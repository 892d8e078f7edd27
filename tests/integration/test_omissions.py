"""An authored report is read once against the pages that it cites."""

from tests import fake_model as model
from tests.fake_api import Prose
from tests.integration.test_authoring import RATES, REQUEST, report_of, researcher

WAIVER = "New customers are spared it in their first year."
WITH_WAIVER = {**REQUEST, "sources": [{"name": "tarn.md", "text": f"{RATES}\n\n## Offers\n\n{WAIVER}"}]}


async def test_what_a_page_goes_on_to_say_fails_a_sentence_that_the_judge_passed(research):
    def omissions(call):
        [verdict] = [key for key, text in call.prompt["report"].items() if text.startswith("Budget")]
        [waiver] = [key for key, text in model.passages(call.prompt).items() if text == WAIVER]
        found = {"sentence": verdict, "passage": waiver, "problem": "It is waived.", "fix": "Say so."}
        return {"result": {"misleading": [found]}}

    def revise(call):
        [issue] = call.prompt["issues"]
        assert model.passages(call.prompt)[issue["see"]] == WAIVER
        text = "Budget $40.00 a month after the first year."
        mended = {"text": text, "kind": "analysis", "cites": [*issue["cites"], issue["see"]]}
        return {"result": {"edits": [{"op": "replace", "target": issue["claim"], "sentences": [mended]}]}}

    run = await research(
        WITH_WAIVER, research=researcher, author=report_of(), omissions=omissions, revise=revise
    )

    [issue] = run.of("verdict.reached")[0].verdict.issues
    assert (issue.severity, issue.problem) == ("major", "It is waived.")
    assert run.report.status == "verified" and run.claim("after the first year").status == "supported"
    [reading] = run.script.of("omissions")
    assert "Storage / A month: $25.00 [P1]" in reading.prompt["report"].values()


async def test_a_report_is_not_verified_until_that_reading_has_been_made(research):
    run = await research(REQUEST, research=researcher, author=report_of(), omissions=Prose("Fine."))

    assert run.report.status != "verified"
    verdicts = [each.verdict for each in run.of("verdict.reached")]
    assert len(verdicts) == 3
    assert all("reading against the cited pages failed" in each.issues[0].problem for each in verdicts)


async def test_an_editor_who_only_adds_a_sentence_is_told_before_an_attempt_is_lost(research):
    def omissions(call):
        [rate] = [key for key, text in call.prompt["report"].items() if text.startswith("Tarn storage")]
        return {
            "result": {"misleading": [{"sentence": rate, "passage": "P1", "problem": "No.", "fix": "Add."}]}
        }

    def revise(call):
        [issue] = call.prompt["issues"]
        told = "stays failed" in call.prompt.get("your_last_answer_was_rejected", "")
        texts = ["Storage at Tarn costs $0.25 per GB." if told else "Tarn storage costs $0.25 per GB."]
        said = [{"text": text, "cites": issue["cites"]} for text in [*texts, "That is its rate."]]
        return {"result": {"edits": [{"op": "replace", "target": issue["claim"], "sentences": said}]}}

    run = await research(REQUEST, research=researcher, author=report_of(), omissions=omissions, revise=revise)

    assert run.report.status == "verified" and len(run.of("verdict.reached")) == 2
    assert len(run.script.of("revise")) == 2
