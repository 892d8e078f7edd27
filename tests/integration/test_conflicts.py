"""Sources that disagree are one decision, which only a person makes and which then holds."""

import pytest

from copydesk.contracts.commands import AddSources, Cancel, Decide
from tests import fake_model as model
from tests.integration.conftest import judging, texts, writing


def price(amount):
    return f"The Larkspur Team plan costs ${amount} per month."


def priced(*amounts, **more):
    sources = [{"name": f"{each}.md", "text": price(each)} for each in amounts]
    return {"question": "Larkspur Team plan cost", "sources": sources, **more}


def citing(prompt, amount):
    return [key for key, text in model.passages(prompt).items() if f"${amount}" in text]


def every_passage(call):
    return model.result(call, model.research(call.prompt, hits=12))


def only(amount, *cited):
    def write(call):
        cites = [key for each in (amount, *cited) for key in citing(call.prompt, each)]
        return writing({"text": price(amount), "cites": cites})

    return write


def published(run):
    return {each.text for each in run.report.claims if "$" in each.text}


@pytest.mark.parametrize("chosen", [49, 69])
@pytest.mark.parametrize(
    ("engine", "write"),
    [("extractive", None), ("claude", None), ("claude", only(49)), ("claude", only(49, 59, 69))],
    ids=["quoted", "all written", "one written", "one written and all cited"],
)
async def test_three_prices_are_one_item_and_one_is_published(
    research, client, settle, engine, write, chosen
):
    run = await research(priced(49, 59, 69, engine=engine), research=every_passage, write=write)
    [item] = run.report.review
    assert {each.quote for each in item.evidence} == {price(49), price(59), price(69)}
    assert all(each in item.problem for each in ("$49", "$59", "$69"))

    await client.send(run.id, Decide(item=item.id, action="choose", text=f"{chosen}.md"))

    after = await settle(run.id)
    assert (after.report.status, published(after)) == ("verified", {price(chosen)})


async def test_a_grammar_issue_does_not_let_the_editor_delete_a_disputed_claim(research):
    def grammar(call):
        issues = [{"claim": key, "severity": "major", "problem": "Cut it."} for key in ("p1.c2", "p1.c3")]
        return {"issues": issues, "status": "fail"}

    def write(call):
        form = only(49)(call)
        form["paragraphs"][0]["sentences"].append({"text": "Here is more.", "kind": "prose"})
        return form

    cuts = [{"op": "delete", "target": each, "sentences": []} for each in ("p1.c2", "p1.c3")]
    run = await research(
        priced(49, 59, pipeline="panel"),
        research=every_passage,
        write=write,
        grammar=grammar,
        revise={"result": {"edits": cuts}},
    )

    assert run.of("draft.revised")[0].refused == ("delete p1.c2: only a person may change it",)
    assert [item.kind for item in run.report.review] == ["conflict"] and published(run) == {price(49)}


@pytest.mark.parametrize("engine", ["extractive", "claude"])
async def test_a_conflict_that_is_sent_back_is_not_closed_by_deleting_its_claims(
    research, client, settle, engine
):
    def revise(call):
        targets = [each["claim"] for each in call.prompt["issues"] if "claim" in each]
        return {"result": {"edits": [{"op": "delete", "target": each, "sentences": []} for each in targets]}}

    run = await research(priced(49, 59, engine=engine), research=every_passage, revise=revise)

    await client.send(run.id, Decide(item="r1", action="send_back", text="Sort this out."))

    after = await settle(run.id)
    assert [item.kind for item in after.report.review] == ["conflict"]
    assert published(after) == {price(49), price(59)}


async def test_a_conflict_that_is_sent_back_can_be_reworded_to_give_both_sides(research, client, settle):
    both = "One page says that the Team plan costs $49 per month, and another says $59 per month."

    def revise(call):
        cites = [*citing(call.prompt, 49), *citing(call.prompt, 59)]
        edit = {"op": "replace", "target": "p1.c2", "sentences": [{"text": both, "cites": cites}]}
        return {"result": {"edits": [edit]}}

    run = await research(priced(49, 59), research=every_passage, write=only(49), revise=revise)

    await client.send(run.id, Decide(item="r1", action="send_back", text="Give both."))

    after = await settle(run.id)
    assert (after.report.status, published(after)) == ("verified", {both})


@pytest.fixture
async def chosen(research, client, settle):
    run = await research(priced(49, 59), research=every_passage, write=only(49))
    await client.send(run.id, Decide(item="r1", action="choose", text="49.md"))
    return await settle(run.id, run.script)


async def test_a_persons_edit_against_the_choice_opens_the_conflict_again(chosen, client, settle):
    edit = Decide(
        claim="p1.c2",
        draft=chosen.report.drafts["p1"],
        action="edit",
        text=price(59),
        reason="R",
        override=["figure"],
    )

    await client.send(chosen.id, edit)

    [item] = (await settle(chosen.id)).report.review
    assert (item.kind, {each.quote for each in item.evidence}) == ("conflict", {price(49), price(59)})
    await client.send(chosen.id, Decide(item=item.id, action="accept"))
    assert (await settle(chosen.id)).report.status == "verified"


async def test_an_editor_that_keeps_the_losing_price_opens_the_conflict_again(research, client, settle):
    run = await research(
        priced(49, 59), research=every_passage, write=only(49), revise={"result": {"edits": []}}
    )

    await client.send(run.id, Decide(item="r1", action="choose", text="59.md"))

    [item] = (await settle(run.id)).report.review
    assert item.kind == "conflict" and "A person chose 59.md" in item.problem


async def test_a_new_price_after_a_choice_is_offered_with_every_earlier_one(chosen, client, settle):
    await client.send(chosen.id, AddSources(sources=priced(79)["sources"]))
    [item] = (await settle(chosen.id)).report.review
    assert {each.quote for each in item.evidence} == {price(49), price(59), price(79)}

    await client.send(chosen.id, Decide(item=item.id, action="choose", text="79.md"))

    after = await settle(chosen.id)
    assert (after.report.status, published(after)) == ("verified", {price(79)})


async def test_a_source_that_is_added_to_an_open_conflict_joins_it(research, client, settle):
    run = await research(priced(49, 59), research=every_passage, write=only(49))

    await client.send(run.id, AddSources(sources=priced(79)["sources"]))

    [item] = (await settle(run.id)).report.review
    assert {each.quote for each in item.evidence} == {price(49), price(59), price(79)}


def noticing_the_end(call):
    ended = [key for key, text in model.passages(call.prompt).items() if "discontinued" in text]
    form = model.judge(call.prompt)
    for claim, ruling in zip(call.prompt["claims"], form["rulings"], strict=True):
        if "$49" in claim["text"] and set(ended) & set(claim.get("compare_with", [])):
            ruling |= {"verdict": "conflict", "problem": "The plan has ended.", "passage": ended[0]}
    return model.result(call, form)


@pytest.mark.parametrize("news", ["The Team plan has been discontinued.", "Our plan has been discontinued."])
@pytest.mark.parametrize("accepted", [False, True])
async def test_an_added_source_reaches_the_judge_on_few_words(research, client, settle, news, accepted):
    run = await research(priced(49), judge=noticing_the_end)
    if accepted:
        edit = "Larkspur's Team plan costs $49 per month."
        await client.send(
            run.id, Decide(claim="p1.c2", draft=run.report.drafts["p1"], action="edit", text=edit)
        )
        assert (await settle(run.id)).report.status == "verified"

    await client.send(run.id, AddSources(sources=[{"name": "update.md", "text": news}]))

    [item] = (await settle(run.id)).report.review
    assert (item.kind, item.evidence[1].quote) == ("conflict", news)


def without_cost(report):
    return report.model_dump(exclude={"cost_usd"})


async def test_cancelling_the_check_of_an_added_source_leaves_the_report_verified(
    research, client, settle, held
):
    run = await research(priced(49))
    run.script.roles["judge"] = held.answer
    await client.send(run.id, AddSources(sources=priced(59)["sources"]))
    await held.arrival()

    await client.send(run.id, Cancel())
    held.release()

    assert without_cost((await settle(run.id)).report) == without_cost(run.report)
    await client.send(run.id, AddSources(sources=priced(59)["sources"]))
    report = (await settle(run.id)).report
    assert [item.kind for item in report.review] == ["conflict"]
    assert [(each.names, each.items) for each in report.additions] == [(("59.md",), (report.review[0].id,))]


async def test_cancelling_a_send_back_restores_the_text_and_the_item(research, client, settle, held):
    run = await research(judge=judging(lambda claim: "email" in claim["text"]))
    reworded = {
        "op": "replace",
        "target": "p1.c4",
        "sentences": [{"text": "Support is by mail.", "cites": ["P1"]}],
    }
    run.script.roles |= {"revise": {"result": {"edits": [reworded]}}, "judge": held.answer}
    await client.send(run.id, Decide(item="r1", action="send_back", text="Again."))
    await held.arrival()
    assert texts(run.script.of("judge")[-1]) == ["Support is by mail."]

    await client.send(run.id, Cancel())
    held.release()

    assert without_cost((await settle(run.id)).report) == without_cost(run.report)
    await client.send(run.id, Decide(item="r1", action="send_back", text="Again."))
    assert (await settle(run.id)).claim("by mail").status == "supported"


async def test_the_record_tells_apart_two_sides_of_one_name(research, client, settle):
    sources = [
        {"name": "prices.md", "text": f"The Team plan costs ${price} per month."} for price in (41, 47)
    ]
    run = await research({"sources": sources, "engine": "extractive"})

    await client.send(run.id, Decide(item="r1", action="choose", text="s2"))

    [decision] = (await settle(run.id)).report.decisions
    assert "$47" in decision.chosen and "$41" in decision.rejected[0]
