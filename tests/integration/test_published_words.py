"""`verified` means that the published words were checked, where they stand."""

import json

import pytest

from copydesk.contracts.commands import Decide, Pause, Resume
from copydesk.contracts.request import ResearchRequest
from copydesk.report import files
from tests import fake_model as model
from tests.integration.conftest import PRICES, judging, texts, writing

LARKSPUR, QUILLON, IT = (
    "Larkspur is a hosted job queue.",
    "Quillon is a self-hosted job queue.",
    "It has no audit log.",
)
QUEUES = {
    "question": "Which job queue has no audit log",
    "sources": [{"name": "queues.md", "text": f"{LARKSPUR} {QUILLON} {IT}"}],
}
LIMIT = "The Team plan allows 5 users by default."


def fact(text, **more):
    return {"text": text, "cites": ["P1"], **more}


def under_headings(call):
    paragraphs = [
        {"subheading": "Larkspur", "sentences": [fact("The queue is hosted.")]},
        {"subheading": "Quillon", "sentences": [fact("The queue is self-hosted."), fact(IT)]},
    ]
    return {"heading": "Findings", "paragraphs": paragraphs}


def reading_pronouns(call):
    """Passes "It has no audit log" only where the last product named before it is Quillon."""

    def wrong(claim):
        said = claim.get("under", "")
        said = said if "Findings >" in said else " ".join(model.before(call.prompt, claim))
        return claim["text"] == IT and said.rfind("Quillon") <= said.rfind("Larkspur")

    return model.result(call, model.judge(call.prompt, wrong))


def polishing(*changes):
    return {"changes": [{"id": key, "text": text} for key, text in changes]}


def objecting_to(text):
    def grammar(call):
        found = [key for key, said in model.open_to_panel(call.prompt).items() if said == text]
        issues = [{"claim": key, "severity": "major", "problem": "Cut it."} for key in found]
        return {"issues": issues, "status": "fail" if issues else "pass"}

    return grammar


@pytest.mark.parametrize(
    ("write", "change"),
    [
        (None, ("p1.c3", "")),
        (None, ("p1.c3", "Larkspur is a job queue.")),
        (under_headings, ("p1.c4", "")),
        (under_headings, ("p1.c4", "Larkspur again")),
    ],
    ids=["sentence deleted", "sentence reworded", "subheading deleted", "subheading reworded"],
)
async def test_a_polish_that_changes_what_a_pronoun_means_is_discarded(research, write, change):
    run = await research(
        {**QUEUES, "pipeline": "polished"}, write=write, polish=polishing(change), judge=reading_pronouns
    )

    [polished] = run.of("polish.applied")
    assert (polished.kept, polished.discarded) == ((), (change[0],))
    assert run.report.status == "verified" and polished.draft == run.of("draft.written")[0].draft


async def test_a_harmless_polish_stands_once_the_sentences_after_it_have_passed_again(research):
    run = await research(
        {**QUEUES, "pipeline": "polished"}, polish=polishing(("p1.c2", "")), judge=reading_pronouns
    )

    assert texts(run.script.of("judge")[-1]) == [QUILLON, IT]
    assert [each.text for each in run.report.claims[1:]] == [QUILLON, IT] and run.report.status == "verified"


@pytest.mark.parametrize(("write", "cut"), [(None, QUILLON), (under_headings, "Quillon")])
async def test_a_revisers_deletion_has_the_sentences_after_it_judged_again(research, write, cut):
    def revise(call):
        doomed = [key for key, text in model.draft(call.prompt).items() if text == cut]
        return {"result": {"edits": [{"op": "delete", "target": each, "sentences": []} for each in doomed]}}

    run = await research(
        {**QUEUES, "pipeline": "panel"},
        write=write,
        grammar=objecting_to(cut),
        revise=revise,
        judge=reading_pronouns,
    )

    assert (run.report.status, run.claim(IT).status) == ("needs_review", "unsupported")


async def test_a_claim_that_failed_and_was_left_as_it_is_gets_no_second_judge(research):
    verdicts = iter([judging(lambda claim: "email" in claim["text"])])

    def revise(call):
        return {"result": {"edits": []}}

    run = await research(judge=lambda call: next(verdicts, lambda _: None)(call), revise=revise)

    assert (len(run.script.of("judge")), len(run.script.of("revise"))) == (1, 2)
    assert (run.report.status, run.claim("email").status) == ("needs_review", "unsupported")


async def test_a_claim_that_is_changed_and_changed_back_is_still_failed(research):
    wordings = iter(["Support is by email, for $9.", "Support answers by email."])

    def revise(call):
        return {
            "result": {"edits": [{"op": "replace", "target": "p1.c4", "sentences": [fact(next(wordings))]}]}
        }

    run = await research(judge=judging(lambda claim: "email" in claim["text"]), revise=revise)

    assert len(run.script.of("judge")) == 1 and run.claim("email").status == "unsupported"


def noting_the_lost_default(call):
    form = model.judge(call.prompt)
    for claim, ruling in zip(call.prompt["claims"], form["rulings"], strict=True):
        if claim["text"] == "The Team plan allows 5 users." and "cites" in claim:
            ruling |= {"verdict": "minor", "problem": "It lacks “by default”."}
    return model.result(call, form)


LOST = {"question": "How many users", "pipeline": "stitched", "sources": [{"text": LIMIT}]}


async def test_a_minor_factual_issue_is_mended_and_checked_before_the_summary_is_written(research):
    run = await research(
        LOST, write=writing(fact("The Team plan allows 5 users.")), judge=noting_the_lost_default
    )

    assert [call.role for call in run.script.calls[2:6]] == ["judge", "revise", "judge", "stitch"]
    assert [each.text for each in run.report.claims if "users" in each.text] == [LIMIT, LIMIT]
    assert (run.report.status, run.report.suggestions) == ("verified", ())
    assert [each.verdict.attempt for each in run.of("verdict.reached") if each.part == "p1"] == [1]


async def test_what_the_check_of_a_mend_finds_against_an_unchanged_sentence_is_not_lost(research):
    later = "Support for the Team plan is by email."

    def judge(call):
        form = noting_the_lost_default(call)
        if not any(claim["text"] == LIMIT for claim in model.drafted(call.prompt)):
            return form
        if not (found := [key for key, text in model.passages(call.prompt).items() if "phone" in text]):
            return {"searches": ["phone replaced email"]}
        for claim, ruling in zip(call.prompt["claims"], form["result"]["rulings"], strict=True):
            if claim["text"] == later:
                ruling |= {"verdict": "outdated", "problem": "It is by phone now.", "passage": found[0]}
        return form

    sources = [{"text": f"{LIMIT} {later}"}, {"text": "In May, phone calls replaced the old channel."}]
    run = await research(
        {"question": "How many users has the Team plan", "sources": sources},
        write=writing(fact("The Team plan allows 5 users."), fact(later)),
        judge=judge,
        revise={"result": {"edits": [{"op": "replace", "target": "p1.c2", "sentences": [fact(LIMIT)]}]}},
    )

    assert (run.report.status, run.claim("by email").status) == ("needs_review", "unsupported")
    assert [item.problem for item in run.report.review] == ["It is by phone now."]


async def test_a_mend_that_fails_is_discarded_and_the_stitcher_is_warned(research):
    worse = {
        "op": "replace",
        "target": "p1.c2",
        "sentences": [fact("The Team plan allows 50 users by default.")],
    }

    run = await research(
        LOST,
        write=writing(fact("The Team plan allows 5 users.")),
        judge=noting_the_lost_default,
        revise={"result": {"edits": [worse]}},
    )

    [claim] = model.established(run.script.of("stitch")[0].prompt)
    assert (claim["text"], claim["caution"]) == ("The Team plan allows 5 users.", "It lacks “by default”.")
    assert [each.claims for each in run.report.suggestions] == [("p1.c2",)]
    assert LIMIT in model.passages(run.script.of("judge")[-1].prompt).values()


async def test_an_english_body_fails_a_german_report_until_it_is_translated(research):
    german = {
        "The Team plan costs $41 per month.": "Der Team-Tarif kostet 41 $ pro Monat.",
        "The Team plan includes 1,200 build minutes.": "Der Team-Tarif umfasst 1.200 Minuten für den Build.",
        "Support answers by email.": "Der Kundendienst antwortet per E-Mail.",
    }

    def translate(call):
        claims = model.draft(call.prompt)
        targets = [each["claim"] for each in call.prompt["issues"]]
        edits = [{"op": "replace", "target": k, "sentences": [fact(german[claims[k]])]} for k in targets]
        return {"result": {"edits": edits}}

    english = await research({"language": "de"})
    translated = await research({"language": "de"}, revise=translate)
    quoted = await research({"language": "de", "engine": "extractive"})

    assert english.report.status == quoted.report.status == "needs_review"
    assert {item.problem for item in english.report.review} == {
        "It is in English, and the report's language is de."
    }
    assert "quotations are in English" in quoted.report.review[0].problem
    assert translated.report.status == "verified"
    assert [each.text for each in translated.report.claims[1:]] == [*german.values()]


async def test_a_figure_of_the_planners_is_not_given_and_one_of_the_users_is(research):
    def plan(call):
        titles = ["The 99.9% guarantee", "Costs for 12 people", "Support"]
        return {
            "parts": [{"title": t, "goal": "G", "questions": [{"text": "Team plan cost"}]} for t in titles]
        }

    run = await research(
        {"pipeline": "general-in-parts", "question": "What does the Team plan cost for 12 people"},
        plan=plan,
        revise={"result": {"edits": []}, "edits": []},
    )

    assert (run.claim("99.9%").status, run.claim("12 people").status) == ("unsupported", "supported")


async def test_the_planners_scenario_is_stated_as_an_assumption_and_supports_only_an_analysis(research):
    scenario = "A team that runs 3,000 builds a month."
    draft = writing(
        fact("The Team plan costs $41 per month.", label="price"),
        {"text": "At 3,000 builds a month it costs $41.", "kind": "analysis", "rests_on": ["price"]},
        {"text": "Most teams run 3,000 builds a month.", "kind": "prose"},
    )

    run = await research(
        {"pipeline": "priced", "subjects": ["Team"], "dimensions": ["price"]},
        frame={"subjects": ["Team"], "scenario": scenario},
        write=draft,
    )

    assert [(i.claim_id, i.rule) for i in run.of("verdict.reached")[0].verdict.issues] == [
        ("p1.c4", "figure")
    ]
    for publish in (False, True):
        assert (
            f"not taken from a source: {scenario}" in files.render(run.report, "md", publish=publish).decode()
        )
    assert json.loads(files.render(run.report, "json", publish=True))["assumption"] == scenario


async def test_a_pause_during_planning_approves_no_plan(api, client, settle, held):
    question = "What does the Team plan cost, once paused?"
    api.script(question, plan=held.answer)
    request = ResearchRequest(question=question, sources=[{"text": PRICES}], approve_plan=True)
    run_id = await client.submit(request)
    await held.arrival()

    await client.send(run_id, Pause())
    held.release()
    async for each in client.events(run_id, follow=True):
        if each.event.type == "plan.made":
            break
    await client.send(run_id, Resume())

    assert (await client.wait(run_id)).cause == "plan"
    await client.send(run_id, Resume())
    assert (await settle(run_id)).report.status == "verified"


async def test_dropping_a_sentence_has_the_pronoun_after_it_judged_again(research, client, settle):
    run = await research(QUEUES, judge=reading_pronouns, revise={"result": {"edits": []}})

    await client.send(run.id, Decide(claim="p1.c3", draft=run.report.drafts["p1"], action="drop"))

    after = await settle(run.id)
    assert (after.report.status, after.claim(IT).status) == ("needs_review", "unsupported")


async def test_a_polished_signpost_has_the_whole_paragraph_that_it_announces_judged_again(research):
    paragraphs = [
        [fact(LARKSPUR), {"text": "Now to Quillon and its features.", "kind": "prose"}],
        [{"text": "One thing matters most here.", "kind": "prose"}, fact(IT)],
    ]

    run = await research(
        {**QUEUES, "pipeline": "polished"},
        write={"heading": "Findings", "paragraphs": [{"sentences": each} for each in paragraphs]},
        polish=polishing(("p1.c3", "Now to its features in detail.")),
        judge=reading_pronouns,
    )

    assert run.of("polish.applied")[0].discarded == ("p1.c3",) and run.report.status == "verified"


async def test_a_planner_cannot_publish_a_statement_as_a_scenario_or_a_figure_as_a_gap(research):
    scenarios = iter(["Team loses jobs when 3,000 run at once.", "A team with 3,000 builds."])
    loaded = {"answer": [{"text": "Why do 40% of zeppelins vanish?"}]}

    run = await research(
        {"pipeline": "priced", "subjects": ["Team"], "dimensions": ["price"]},
        frame=lambda call: {"subjects": ["Team"], "scenario": next(scenarios), "extra_questions": loaded},
        research=lambda call: model.result(call, model.research(call.prompt)),
    )

    assert run.report.assumption == "A team with 3,000 builds."
    assert [(item.kind, "40%" in item.problem) for item in run.report.review] == [("gap", True)]


@pytest.mark.parametrize(("year", "items"), [(2029, []), (2031, ["gap"])])
async def test_what_a_researcher_leaves_open_may_name_a_year_that_it_found(research, year, items):
    def partly(call):
        typed, *rest = model.research(call.prompt)["answers"]
        open_point = {"unknown": [f"Has it changed since {year}?"]}
        return model.result(
            call,
            {
                "answers": [
                    each if each["question"] == "p1.q1" else each | open_point for each in (typed, *rest)
                ]
            },
        )

    run = await research(
        {"pipeline": "priced", "sources": [{"name": "a.md", "text": "The Team plan costs $41 from 2029."}]},
        frame={"subjects": [], "extra_questions": {"answer": [{"text": "When did the Team plan start?"}]}},
        research=partly,
    )

    assert run.report.gaps and [each.kind for each in run.report.review] == items


async def test_a_polish_of_a_fact_and_of_the_summary_that_rests_on_it_keeps_both(research):
    plainer = "The Team plan is $41 per month."

    run = await research(
        {"pipeline": "finished"}, polish=polishing(("p1.c2", plainer), ("summary.c3", plainer))
    )

    applied = run.of("polish.applied")
    assert [(each.part, len(each.kept), each.discarded) for each in applied] == [
        ("p1", 1, ()),
        ("summary", 1, ()),
    ]
