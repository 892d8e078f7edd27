"""The user's own questions, further questions, and another run's sources, through the services."""

import json

import pytest

from copydesk.client import Refused
from copydesk.contracts.ask import Ask
from copydesk.contracts.commands import AddAnswer, AddSources, Cancel, Decide, Resume, Undo
from copydesk.contracts.request import SourceRef
from copydesk.report.decisions import in_words
from copydesk.report.page import words
from copydesk.runs.added_sources import sources_given
from tests import fake_model as model
from tests.integration.test_gateway_api import brief, caller, rested
from tests.site import Site, article

FERRY = {
    "name": "ferry.md",
    "text": "The crossing costs $14 per person.\n\nThe ferry carries 60 cars.\n\n"
    "Dogs travel on the upper deck.",
}


async def test_the_planners_queries_ride_on_the_plan_and_a_typed_question_it_ignores_is_a_gap(research):
    def frame(call):
        [key] = [key for key, text in call.prompt["need_queries"].items() if text == "What is the fare?"]
        return {"subjects": [], "queries": {key: ["crossing costs per person"]}}

    def researcher(call):
        form = model.research(call.prompt)
        for asked, answer in zip(call.prompt["questions"], form["answers"], strict=True):
            if asked["text"] == "What is the fare?":
                [cited] = call.prompt["lookups"][0]["found"][:1]
                answer["findings"] = [{"text": model.passages(call.prompt)[cited], "cites": [cited]}]
            elif asked["text"].startswith("Who insures"):
                answer["findings"] = []
        return {"result": form}

    request = {"pipeline": "regulatory", "sources": [FERRY], "question": "What is the fare? Who insures it"}
    run = await research(request, frame=frame, research=researcher)

    assert run.claim("$14").status == "supported" and not run.script.of("queries")
    assert "answer: Who insures it" in " ".join(item.problem for item in run.report.review)


async def test_a_query_that_copies_the_placeholder_gets_its_subject(research, client):
    def frame(call):
        queries = {key: ["{subject} fares"] for key in call.prompt["need_queries"]}
        return {"subjects": ["Seaway"], "queries": queries}

    request = {"pipeline": "company-ai-adoption", "sources": [FERRY], "approve_plan": True}
    run = await research({**request, "question": "Does Seaway use AI?"}, frame=frame)

    parts = (await client.state(run.id)).plan.parts
    assert {question.queries for part in parts for question in part.questions} == {("Seaway fares",)}


async def test_an_edited_plan_is_the_one_that_is_reported(research, client, settle):
    subjects = ["Larkspur", "Ottermill", "Quillon"]
    request = {"pipeline": "tech-comparison", "subjects": subjects, "sources": [{"collection": "vendors"}]}
    run = await research(
        {**request, "question": "Compare them", "engine": "extractive", "approve_plan": True}
    )
    plan = (await client.state(run.id)).plan.model_dump(mode="json")
    plan["parts"][3]["questions"][0]["text"] = "What does Ottermill Cloud cost?"
    plan["parts"][3]["questions"].append({"id": "new", "text": "How long is the trial?"})
    del plan["parts"][1]

    await client.send(run.id, Resume(plan=plan))

    report = (await settle(run.id)).report
    texts = [each.text for each in report.claims]
    assert "$120" in texts[texts.index("What does Ottermill Cloud cost?") + 1]
    assert "14-day" in texts[texts.index("How long is the trial?") + 1]
    assert report.title == "Ottermill and Quillon compared" and "Larkspur" not in " ".join(texts)


async def test_in_a_brief_on_long_sources_the_researcher_writes_queries_before_its_first_look(research):
    notes = "\n\n".join(f"## Day {n}\n\nThe fare was not discussed on day {n}." for n in range(130))

    def queries(call):
        assert "sources" not in call.prompt
        return {"queries": [{"question": "p1.q1", "queries": ["crossing costs per person"]}]}

    request = {"sources": [FERRY, {"name": "log.md", "text": notes}], "question": "What is the fare"}
    run = await research(request, queries=queries)

    first = run.script.of("research")[0].prompt
    assert [call.role for call in run.script.calls][:2] == ["queries", "research"]
    assert "$14" in model.passages(first)[first["lookups"][0]["found"][0]]


async def test_a_further_question_starts_from_the_reports_claims_and_is_checked_again_when_added(
    research, client, settle, api
):
    run = await research({"sources": [FERRY], "question": "What does the crossing cost"})
    script = api.script(question := "How many cars does the ferry carry on a crossing?")

    reply = await client.ask(run.id, question)

    assert "$14" in script.of("research")[0].prompt["established"][0]["text"]
    assert (reply.status, reply.sentences[0].citations[0].source) == ("verified", "ferry.md")
    assert (await client.status(reply.run_id)).budget_usd == 1 and reply.cost_usd > 0
    assert (await client.cost(run.id)).spent_usd == run.report.cost_usd
    await client.send(run.id, AddAnswer(answer=reply.run_id))
    added = await settle(run.id)
    assert (added.report.status, added.claim("60 cars").part) == ("verified", "p2")
    assert "60 cars" in json.dumps(run.script.of("judge")[-1].prompt["claims"])
    with pytest.raises(Refused, match="no run nonesuch"):
        await client.send(run.id, AddSources(sources=[SourceRef(run="nonesuch")]))


async def test_a_reviewer_closes_a_gap_with_a_passage_of_their_own_finding(research, client, settle):
    question = "What does the crossing cost? Where may pets go"
    run = await research({"sources": [FERRY], "question": question, "engine": "extractive"})
    [gap] = run.report.review
    passage = f"{run.report.sources[0].key}:2"

    def edit(text, cited):
        return client.send(run.id, Decide(item=gap.id, action="edit", text=text, cites=[cited]))

    with pytest.raises(Refused, match="no passage of the sources"):
        await edit("Dogs travel on the upper deck.", "nonesuch:1")
    with pytest.raises(Refused, match="3"):
        await edit("Dogs travel on deck 3.", passage)
    await edit("Dogs travel on the upper deck.", passage)

    after = await settle(run.id)
    assert (after.report.status, after.report.gaps, after.claim("Dogs").status) == (
        "verified",
        (),
        "accepted",
    )
    assert [each.passage for each in after.claim("Dogs").citations] == [passage]
    [decision] = after.report.decisions
    assert decision.cited == ("ferry.md",)
    assert "Cited: ferry.md" in words(in_words(decision))
    await client.send(run.id, Undo(decision=decision.id))
    assert (await settle(run.id)).report.undone[0].decision.cited == decision.cited


def test_a_run_on_anothers_sources_outlives_it_and_can_be_asked_and_refreshed(stack, tmp_path):
    (file := tmp_path / "timetable.md").write_text(f"{FERRY['text']}\n\nThe last boat leaves at nine.")
    options = ["--pipeline", "brief", "--engine", "extractive"]
    assert (
        stack.run("run", "Where do dogs travel?", *options, "--source", file, "--id", "lender").returncode
        == 0
    )
    later = stack.run(
        "run", "What does the crossing cost?", *options, "--source", "run:lender", "--id", "heir"
    )
    assert later.returncode == stack.run("delete", "lender", "--now").returncode == 0, later.stderr
    file.unlink()

    asked = stack.run("ask", "heir", "How many cars does the ferry carry?", "--add", "--out", tmp_path)
    found = stack.run("search", "last boat", "--source", "run:heir", "--json")
    assert "leaves at nine" in json.loads(found.stdout.splitlines()[0])["text"]
    unknown = stack.run("ask", "heir", "Who is the captain?")
    gone = stack.run("run", "Why?", *options, "--source", "run:lender")
    refreshed = stack.run("refresh", "heir", "--out", tmp_path / "again")

    assert (asked.returncode, asked.stdout) == (0, "“The ferry carries 60 cars.” [1]\n\n[1] timetable.md\n")
    assert unknown.returncode == 1 and unknown.stdout.startswith("Not found: Who is the captain?")
    assert gone.returncode == 2 and "There is no run lender" in gone.stderr
    assert refreshed.returncode == 0, refreshed.stderr
    for folder in (tmp_path, tmp_path / "again"):
        assert all(words in (folder / "report.md").read_text() for words in ("$14", "60 cars"))


def test_a_question_is_asked_and_its_answer_added_over_http(stack):
    with caller(stack.process) as http:
        run_id = http.post("/api/runs", json=brief(sources=[FERRY], question="Where do dogs travel?")).json()[
            "run_id"
        ]
        rested(http, run_id)
        asked = http.post(f"/api/runs/{run_id}/ask", json={"question": "What does the crossing cost?"})
        assert asked.json() == http.get(asked.headers["location"]).json()
        assert "$14" in asked.json()["sentences"][0]["citations"][0]["quote"]
        for wrong in ({"question": " "}, {"question": "Why?", "id": run_id}):
            assert http.post(f"/api/runs/{run_id}/ask", json=wrong).status_code == 422
        assert http.post("/api/runs/nonesuch/ask", json={"question": "Why?"}).status_code == 404
        added = http.post(f"/api/runs/{run_id}/answers", json={"answer": asked.json()["run_id"]})
        assert added.json()["type"] == "answer.added" and rested(http, run_id)["status"] == "verified"
        assert "$14" in http.get(f"/api/runs/{run_id}/report.md").text
        pages = ("", "/plan", "/text", "/revisions")
        assert {http.get(f"/runs/{run_id}{each}").status_code for each in pages} == {200}


async def test_a_reply_names_the_row_and_column_of_each_cell_that_it_quotes(research, client):
    fares = {"name": "fares.csv", "text": "Route,Adult,Child\nHarbour,$4,$2\nIsland,$11,$6\n"}
    run = await research(
        {"sources": [FERRY, fares], "question": "Where do dogs travel", "engine": "extractive"}
    )

    reply = await client.ask(run.id, "What about the Island route?")

    said = [sentence.text for sentence in reply.sentences]
    assert said[-2:] == ["Island, Adult: $11", "Island, Child: $6"]


@pytest.mark.parametrize("cancelled", ["while it is read", "afterwards"])
async def test_a_source_whose_adding_was_cancelled_is_used_by_nothing(
    research, client, settle, held, cancelled
):
    run = await research()
    text = "The Team plan allows dogs on board."
    slow = {"/slow": lambda _: held.answer(None) or article("Slow", "Nothing of note is said here.")}
    with Site(slow) as site:
        # Sources are stored eight at a time, so these are in the catalogue while the page is awaited.
        added = [{"name": f"dogs{n}.md", "text": f"{text} Rule {n}."} for n in range(8)]
        if cancelled == "afterwards":
            run.script.roles["any"] = held.answer
        else:
            added.append({"url": site.url("/slow")})
        await client.send(run.id, AddSources(sources=added))
        await held.arrival()
        await client.send(run.id, Cancel())
        held.release()
        await settle(run.id)

    reply = await client.ask(
        run.id, Ask(question="Does the Team plan allow dogs on board?", engine="extractive")
    )

    assert not any("dogs on board." in sentence.text for sentence in reply.sentences)
    assert "dogs" not in str((await client.search("dogs on board", run_id=run.id)).extracts)
    assert [source.name for source in sources_given(await client.state(run.id))] == ["prices.md"]
    await client.send(run.id, AddSources(sources=added[:1]))
    assert [source.uri for source in (await settle(run.id)).report.sources] == ["prices.md", "dogs0.md"]


async def test_each_added_source_gets_its_own_reason_for_changing_nothing(research, client, settle):
    run = await research({"engine": "extractive"})
    added = [
        *(await client.state(run.id)).request.sources,
        {"name": "broken.pdf", "text": "Not one."},
        {"name": "weather.md", "text": "It rained in Oslo."},
    ]

    await client.send(run.id, AddSources(sources=added))

    [addition] = (await settle(run.id)).report.additions
    for reason in (
        "prices.md was already",
        "broken.pdf could not be read",
        "weather.md was among the best evidence for none",
    ):
        assert reason in addition.why_nothing
