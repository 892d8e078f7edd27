"""A person's words stay theirs: nothing rewrites them, and nothing presents them as a source's."""

import asyncio

import pytest

from copydesk.client import Refused
from copydesk.contracts.commands import Decide
from copydesk.report import files
from tests import fake_model as model
from tests.integration.conftest import judging
from tests.rendered import read

DEMO = {
    "question": "Which job queue suits a small team",
    "pipeline": "tech-comparison",
    "subjects": ["Larkspur", "Ottermill", "Quillon"],
    "sources": [{"collection": "vendors"}],
    "engine": "extractive",
}
SEATS = (
    "# Larkspur pricing\n\n| Plan | Price | Seats |\n|---|---|---|\n| Team | $41 | 5 |\n| Pro | $98 | 20 |"
)
TABLED = {
    **DEMO,
    "subjects": ["Larkspur", "Ottermill"],
    "dimensions": ["seats"],
    "sources": [{"name": "larkspur.md", "text": SEATS}],
}
FALSE = "Larkspur never loses a job."


@pytest.fixture
def edit(client, settle):
    async def reword(run, claim, text, **more):
        draft = (await client.report(run.id)).drafts[claim.partition(".")[0]]
        await client.send(
            run.id, Decide(by="ana", claim=claim, draft=draft, action="edit", text=text, **more)
        )
        return await settle(run.id, run.script)

    return reword


async def test_a_table_cell_that_repeats_an_edit_is_no_quotation_and_has_no_source(
    research, edit, stack, tmp_path
):
    run = await research(DEMO)
    cell = next(each for each in run.report.claims if each.basis)

    for text in (FALSE, "Larkspur loses every job."):
        after = await edit(run, cell.basis[0], text)

        said = [each for each in after.report.claims if each.text == text]
        assert {each.id for each in said} == {cell.basis[0], cell.id} and after.report.status == "verified"
        assert {(each.status, each.quoted, each.citations) for each in said} == {("accepted", False, ())}
        assert f"“{text}" not in files.render(after.report, "md", publish=True).decode()
    await asyncio.to_thread(stack.run, "report", run.id, "--bundle", "--out", tmp_path)
    assert (await asyncio.to_thread(stack.run, "verify", tmp_path)).returncode == 0


async def test_an_edited_cell_goes_back_to_a_person_when_the_sentence_beneath_it_changes(
    research, edit, client, settle
):
    run = await research(DEMO)
    cell = next(each for each in run.report.claims if each.basis)
    await edit(run, cell.id, "Good enough for us")

    after = await edit(run, cell.basis[0], FALSE)

    [item] = after.report.review
    assert after.report.claim[cell.id].text == "Good enough for us"
    assert item.claims == (cell.id,) and "ana accepted this" in item.problem
    await client.send(run.id, Decide(item=item.id, action="accept"))
    assert (await settle(run.id)).report.status == "verified"


@pytest.mark.parametrize(
    ("text", "cited"), [("Team is $41 per month.", True), ("Team is free of charge.", False)]
)
@pytest.mark.parametrize("kind", ["fact", "analysis"])
async def test_an_edit_and_its_repeat_keep_a_citation_only_if_the_source_bears_them_out(
    research, edit, text, cited, kind
):
    def judge(call):
        def wrong(claim):
            beneath = [call.prompt["other_claims"][each]["text"] for each in claim.get("rests_on", [])]
            restates = claim["under"].endswith("Summary") if beneath else False
            return claim["text"] not in beneath if restates else "free" in claim["text"]

        return judging(wrong)(call)

    def revise(call):
        form = model.revise(call.prompt)
        for each in form["edits"]:
            each["sentences"][0]["kind"] = kind
        return form

    run = await research({"pipeline": "stitched"}, judge=judge, revise=revise)

    after = await edit(run, "p1.c2", text)

    said = [each for each in after.report.claims if each.text == text]
    assert after.report.status == "verified" and [each.kind for each in said] == [kind, "fact"]
    assert {(each.status, bool(each.citations)) for each in said} == {("accepted", cited)}


async def test_an_accepted_sentence_is_not_the_editors_when_its_context_changes(research, edit):
    run = await research(judge=judging(lambda claim: "carrier pigeon" in claim["text"]))
    await edit(run, "p1.c4", "It answers by carrier pigeon.")

    after = await edit(run, "p1.c2", "Team is $41 per month.")

    assert after.claim("pigeon").status == "unsupported" and not run.script.of("revise")
    assert [item.claims for item in after.report.review] == [("p1.c4",)]


async def test_a_rule_is_overridden_only_by_name_and_the_answer_names_it(research, edit, stack, client):
    run = await research()
    wrong = "The Team plan costs $45 per month."

    with pytest.raises(Refused, match=r"\$45.*override the figure rule") as refusal:
        await edit(run, "p1.c2", wrong, reason="For the record")
    named = await edit(run, "p1.c2", wrong, reason="By phone", override=refusal.value.rules)
    flags = ["--claim", "p1.c2", "--edit", wrong.replace("45", "46"), "--reason", "By letter"]
    bare = await asyncio.to_thread(stack.run, "review", run.id, *flags)
    unchanged = await client.report(run.id)
    flagged = await asyncio.to_thread(stack.run, "review", run.id, *flags, "--override", "figure")

    assert named.report.decisions[0].overrode[0].startswith("figure: ") and not named.claim("$45").citations
    assert "Overrode the rule figure" in files.render(named.report, "md").decode()
    assert bare.returncode != 0 and "override the figure rule" in bare.stderr
    assert unchanged.claims == named.report.claims
    assert flagged.returncode == 0 and "Overrode the figure rule" in flagged.stderr


@pytest.mark.parametrize("form", ["md", "html", "pdf", "docx"])
async def test_every_published_format_says_which_words_no_source_backs(research, edit, form):
    run = await research(judge=judging(lambda claim: "free" in claim["text"]))

    after = await edit(run, "p1.c2", "Team is free of charge.")

    text = " ".join(read(files.file_name(form), files.render(after.report, form, publish=True)).text.split())
    assert "Team is free of charge. (reviewer's statement, not from a source)" in text
    assert text.count("reviewer's") == 1


@pytest.mark.parametrize("fields", [TABLED, {"pipeline": "general"}], ids=["no judge", "judge"])
async def test_an_edited_title_heading_caption_or_cell_is_marked_in_every_published_format(
    research, edit, client, settle, fields
):
    run = after = await research(fields)
    prose = {
        (block.kind, block.level): claim
        for block in run.report.blocks
        for claim in block.claims
        if run.report.claim[claim].kind == "prose"
    }
    wordings = dict(
        zip(prose.values(), (f"Vendor {letter} is bankrupt" for letter in "BCDEFGH"), strict=False)
    )
    assert ("heading", 1) in prose and (fields is not TABLED or {("caption", 0), ("table", 0)} <= set(prose))

    for claim, text in wordings.items():
        after = await edit(after, claim, text)
    while after.report.review:
        await client.send(run.id, Decide(item=after.report.review[0].id, action="accept"))
        after = await settle(run.id)

    assert all(after.report.claim[each].reviewers_word for each in wordings)
    for form in ("md", "html", "pdf", "docx"):
        text = " ".join(
            read(files.file_name(form), files.render(after.report, form, publish=True)).text.split()
        )
        for said in wordings.values():
            assert f"{said} (reviewer's statement, not from a source)" in text, form


async def test_a_figure_under_an_edited_label_is_the_reviewers_and_its_table_can_be_removed(
    research, edit, client, settle
):
    rows = "| Plan | Price |\n|---|---|\n| Team | $41 |\n| Solo | $9 |"
    run = await research(
        {
            "question": "What is the price of each plan, Team and Solo",
            "engine": "extractive",
            "sources": [{"name": "a.md", "text": rows}],
        }
    )
    label = next(claim for claim in run.report.claims if claim.text == "Team")

    after = await edit(run, label.id, "Enterprise")

    assert (after.claim("$41").status, after.claim("$41").reviewers_word) == ("accepted", True)
    assert after.claim("$9").status == "supported"
    [row] = [
        row for row in files.render(after.report, "md", publish=True).decode().splitlines() if "41" in row
    ]
    assert "reviewer" in row
    await client.send(
        run.id, Decide(claim=label.id, draft=after.report.drafts[label.part], action="drop", whole=True)
    )
    assert not any(block.columns or block.kind == "caption" for block in (await settle(run.id)).report.blocks)


async def test_with_no_judge_a_reviewers_citation_is_kept_as_theirs(research, edit):
    run = await research({"engine": "extractive"})
    cited = run.claim("$41")

    after = await edit(run, cited.id, "A month of Team is $41.", cites=[cited.citations[0].passage])

    assert after.claim("A month").citations == cited.citations
    assert "reviewer's reading of the source" in files.render(after.report, "md", publish=True).decode()


@pytest.mark.parametrize("fields", [{"engine": "extractive"}, {}, {"pipeline": "general"}, DEMO])
async def test_dropping_a_questions_only_answer_leaves_a_gap(research, client, settle, fields):
    run = await research(fields)
    state = await client.state(run.id)
    question = next(key for claim in state.body[0].claims.values() for key in claim.answers)

    while answers := [key for key, claim in state.claims.items() if question in claim.answers]:
        draft = state.part_of(answers[0]).draft.version
        await client.send(run.id, Decide(claim=answers[0], draft=draft, action="drop"))
        after, state = await settle(run.id), await client.state(run.id)

    assert any(gap.dropped for gap in after.report.gap_details)
